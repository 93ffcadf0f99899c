"""Launches belong to the NVTX range that their thread is in."""

from harness import LARGE, ScenarioTest, duration_ns


class Ranges(ScenarioTest):
    def test_nested_wide_and_registered_names(self):
        ranges = {entry["name"]: entry for entry in self.profile("ranges").report["ranges"]}
        self.assertEqual(
            {name: entry["launches"] for name, entry in ranges.items()},
            {"step": 70, "aten::add": 20, "graph": 40, "größe": 5},
        )
        self.assertEqual(ranges["graph"]["depth"], ranges["step"]["depth"] + 1)
        self.assertEqual(ranges["aten::add"]["flop"]["fp32"], 20 * LARGE)
        self.assertEqual(ranges["step"]["self_ns"], 10 * duration_ns(LARGE))

    def test_each_domain_has_its_own_stack(self):
        ranges = self.profile("crossing_domains").report["ranges"]
        top = ranges[0]["depth"]
        self.assertCountEqual(
            [(entry["name"], entry["depth"] - top, entry["launches"]) for entry in ranges],
            [("fetch", 0, 1), ("step", 1, 1), ("step", 0, 2)],
        )

    def test_past_the_limit_launches_go_to_the_enclosing_range(self):
        ranges = self.profile("many_ranges", 10_000).report["ranges"]
        self.assertEqual((ranges[0]["name"], ranges[0]["launches"]), ("all", 10_000))
        self.assertLess(len(ranges), 10_000)

    def test_another_nvtx_tool_keeps_its_place(self):
        run = self.profile("ranges", NVTX_INJECTION64_PATH=self.folder / "tool.so")
        self.assertEqual(run.report["ranges"], [])
