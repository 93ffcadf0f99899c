"""No counters, no harm."""

import collections

from harness import LARGE, ScenarioTest, duration_ns, scenario

HARDWARE_BUSY = 26
NOT_SUPPORTED = 27
INSUFFICIENT_PRIVILEGES = 35
UNKNOWN = 999
ALWAYS = "1 1000000000"


class Refusals(ScenarioTest):
    def assert_times_only(self, failure, warning, reason):
        run = self.profile("two_phases", 150, warnings=1, FAKE_CUPTI_FAIL=f"{failure} {ALWAYS}")
        self.assertRegex(run.warnings[0], warning)
        for name in ("increment", "triple"):
            self.assert_unmeasured(run.row(name), reason)
            self.assertIsNone(run.row(name)["flop"]["fp32"])
            self.assert_timed(run.row(name), LARGE)

    def test_denied(self):
        for call in ("ProfilerInitialize", "RangeProfilerEnable", "RangeProfilerStart"):
            with self.subTest(call):
                failure = f"cupti{call} {INSUFFICIENT_PRIVILEGES}"
                self.assert_times_only(failure, "denied.*roofprobe doctor", "denied")

    def test_busy(self):
        for call in ("RangeProfilerEnable", "RangeProfilerSetConfig", "RangeProfilerStart"):
            with self.subTest(call):
                failure = f"cupti{call} {HARDWARE_BUSY}"
                self.assert_times_only(failure, "holds.*dcgmi", "another process")

    def test_unsupported(self):
        failure = f"cuptiRangeProfilerEnable {NOT_SUPPORTED}"
        self.assert_times_only(failure, "offers no counters", "offers no counters")

    def test_counters_that_become_free_are_used(self):
        failure = f"cuptiRangeProfilerEnable {HARDWARE_BUSY} 1 1"
        run = self.profile("two_phases", 150, FAKE_CUPTI_FAIL=failure)
        self.assert_roofline(run.row("triple"), LARGE)

    def test_missing_cupti_leaves_times_from_events(self):
        run = self.profile(
            "graph_among_launches", warnings=1, ROOFPROBE_CUPTI=self.folder / "none.so"
        )
        self.assertRegex(run.warnings[0], "not found.*ROOFPROBE_CUPTI")
        self.assert_unmeasured(run.row("increment"), "not found")
        self.assertIn("event_time", run.row("increment")["notes"])

    def test_time_mode_needs_no_permission(self):
        failure = f"cuptiProfilerInitialize {INSUFFICIENT_PRIVILEGES} {ALWAYS}"
        run = self.profile("two_phases", 0, ROOFPROBE_MODE="time", FAKE_CUPTI_FAIL=failure)
        self.assert_timed(run.row("triple"), LARGE)


class EveryCallFails(ScenarioTest):
    """Whatever is still reported must be true."""

    def calls_of(self, command):
        log = self.folder / "calls"
        self.start(command, FAKE_CUPTI_CALLS=log).finish()
        return collections.Counter(log.read_text().split())

    def assert_no_wrong_number(self, row):
        self.assertIn(row["flop"]["fp32"], (None, LARGE))
        self.assertIn(row["bytes"]["dram_read"], (None, 4 * LARGE))
        self.assertEqual(row["unmeasured"] is None, row["fraction_of_roof"] is not None)
        if row["timed_launches"] and "event_time" not in row["notes"]:
            self.assert_timed(row, LARGE)
        elif row["time_ns"]["median"]:
            self.assertAlmostEqual(row["time_ns"]["median"] / duration_ns(LARGE), 1, delta=0.02)

    def fail_each(self, command, select):
        bare = self.start(command, ()).finish()
        calls = {name: count for name, count in self.calls_of(command).items() if select(name)}
        self.assertTrue(calls)
        for name, count in sorted(calls.items()):
            for which in [ALWAYS, *(f"{n} {n}" for n in sorted({1, 2, count}) if 1 < count >= n)]:
                with self.subTest(name, calls=which):
                    run = self.start(command, FAKE_CUPTI_FAIL=f"{name} {UNKNOWN} {which}").finish()
                    self.assert_like(bare, run, warnings=None)
                    self.assertEqual(run.launches["increment"], bare.truth["increment"].launches)
                    self.assert_no_wrong_number(run.row("increment"))
        return calls

    def test_with_launches_and_a_graph(self):
        calls = self.fail_each(scenario("graph_among_launches"), lambda name: True)
        self.assertGreater(len(calls), 25)

    def test_around_a_whole_graph(self):
        self.fail_each(scenario("graph_conditional"), lambda name: name.endswith(("Range", "Stop")))
