"""Times from events, with no CUPTI."""

from harness import LARGE, STAND_INS, ScenarioTest, cupti_path, duration_ns, scenario

LIGHT = {"ROOFPROBE_MODE": "light"}


class Light(ScenarioTest):
    def assert_total(self, run, name, share):
        total_ns = sum(row["time_ns"]["total"] for row in run.rows(name))
        self.assertAlmostEqual(total_ns / run.bare.truth[name].total_ns, 1, delta=share)

    def test_times_are_known_and_the_rest_is_null(self):
        calls = self.folder / "calls"
        run = self.profile("repeat", "increment", 5000, LARGE, **LIGHT, FAKE_CUPTI_CALLS=calls)
        row = run.row("increment")
        self.assertFalse(calls.exists())
        self.assertEqual(run.report["run"]["mode"], "light")
        self.assertIsNone(run.report["run"]["cupti_version"])
        self.assertIsNone(run.report["run"]["missed_launches"])
        activity = run.report["activity"]
        self.assertEqual((activity["copies"], activity["memsets"]), (0, 0))
        self.assertEqual((activity["idle_ns"], activity["span_ns"]), (None, None))
        self.assert_unmeasured(row, "light mode")
        self.assertLessEqual({"event_time", "estimated"}, set(row["notes"]))
        self.assertAlmostEqual(row["time_ns"]["median"], duration_ns(LARGE), delta=1000)
        self.assertTrue(50 < row["timed_launches"] < 1000, row["timed_launches"])
        self.assert_total(run, "increment", 0.02)
        self.assertGreater(run.report["cost"]["tracing_ns"], 0)

    def test_work_that_varies_is_estimated_within_its_error(self):
        run = self.profile("long_run", 100, "direct", **LIGHT)
        times = run.row("data_dependent")["time_ns"]
        truth_ns = run.bare.truth["data_dependent"].total_ns
        self.assertLess(times["standard_error"], 0.03 * truth_ns)
        self.assertAlmostEqual(times["total"], truth_ns, delta=5 * times["standard_error"])

    def test_a_kernel_that_is_launched_once_gets_a_time(self):
        run = self.profile("repeat", "increment", 500, LARGE, "triple", 1, LARGE, **LIGHT)
        self.assertEqual(run.row("triple")["timed_launches"], 1)
        self.assert_total(run, "triple", 0.02)

    def test_the_nodes_of_a_graph_are_timed(self):
        run = self.profile("graph_line", 4, 300, **LIGHT)
        for name in ("increment", "triple"):
            self.assertLess(run.row(name)["timed_launches"], 400)
            self.assert_total(run, name, 0.01)

    def test_a_graph_that_is_launched_ahead_of_its_first_readings_is_timed_again(self):
        run = self.profile("graph_line", 1, 3000, **LIGHT)
        self.assertGreater(run.row("increment")["timed_launches"], 3)

    def test_a_graph_whose_copy_fails_runs_as_it_is(self):
        run = self.profile("graph_line", 20, 10, **LIGHT)
        self.assertIsNone(run.row("increment")["time_ns"]["total"])
        self.assert_unmeasured(run.row("increment"), "events cannot time it")

    def test_a_graph_with_branches_has_no_times(self):
        run = self.profile("graph_branches_wait", "wait_on_volatile", **LIGHT)
        self.assertEqual(run.report["totals"]["timed_launches"], 0)

    def test_a_graph_that_owns_objects_is_not_copied(self):
        run = self.profile("graph_with_user_object", **LIGHT)
        self.assertEqual(run.report["totals"]["timed_launches"], 0)

    def test_it_tells_where_code_was_loaded_from(self):
        run = self.profile("origins", **LIGHT)
        origins = {row["mangled_name"]: row["code"]["loaded_from"] for row in run.report["kernels"]}
        cubin = STAND_INS / "kernels.cubin"
        expected = {"increment": "memory", "triple": scenario()[0], "tensor_bf16": str(cubin)}
        self.assertEqual(origins, expected)

    def test_blocking_launches_are_not_timed(self):
        run = self.profile("repeat", "increment", 9, LARGE, **LIGHT, CUDA_LAUNCH_BLOCKING=1)
        self.assertIsNone(run.row("increment")["time_ns"]["total"])

    def test_times_before_the_profiler_api_starts_are_dropped(self):
        run = self.compare(scenario("start_and_stop"), **LIGHT, ROOFPROBE_TIMING="all")
        self.assertEqual(run.launches, self.compare(scenario("start_and_stop")).launches)
        for row in run.report["kernels"]:
            self.assertTrue(0 < row["timed_launches"] <= row["launches"], row)

    def test_timing_every_launch_changes_nothing(self):
        for arguments in (
            ("exported_routes",),
            ("deprecated_routes",),
            ("bad_launches",),
            ("threads", 8, 200),
            ("devices",),
            ("contexts",),
            ("stream_of_another_device",),
            ("handle_reuse", "reset"),
            ("handle_reuse", "release"),
            ("graph_with_transfers",),
            ("graph_updates",),
            ("graph_with_attributes",),
            ("graph_child",),
            ("graph_updated_each_step", 20),
            ("capture_beside_launches",),
            ("wait_for_host", "wait_on_volatile", "plain"),
            ("graph_waits_for_host", "wait_on_volatile"),
            ("stream_waits_for_host",),
            ("fork_after_cuda",),
        ):
            with self.subTest(arguments):
                run = self.profile(*arguments, **LIGHT, ROOFPROBE_TIMING="all")
                self.assertGreater(run.report["totals"]["timed_launches"], 0)

    def test_a_fault_shows_where_it_would(self):
        run = self.compare(scenario("kernel_fault"), **LIGHT, ROOFPROBE_TIMING="all")
        self.assertIsNone(run.row("out_of_bounds")["time_ns"]["total"])

    def test_the_programs_own_profiler_has_cupti_to_itself(self):
        run = self.profile("guest", cupti_path("13.0"), "unsubscribe", "graph", **LIGHT)
        self.assertGreater(run.report["totals"]["timed_launches"], 0)
