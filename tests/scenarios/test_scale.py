"""Long runs, many shapes and long names."""

import math
import struct

from harness import LARGE, PROGRAMS, RECORDER, ScenarioTest, cupti_path, duration_ns, scenario

RECORD_ROW = 8


def recorded_threads(profile):
    """Of all launches, by profile_format.h. No report shows those of a folded row."""
    body, at, threads = profile.read_bytes(), 24, 0
    while at < len(body):
        kind, size = struct.unpack_from("<II", body, at)
        if kind == RECORD_ROW:
            *shape, launches, folded = struct.unpack_from("<8x6I48xQ72xd", body, at + 8)
            threads += launches * math.prod(shape) + folded
        at += 8 + size
    return threads


class Limits(ScenarioTest):
    def test_totals_stay_exact_with_100000_shapes(self):
        run = self.profile("many_shapes", 100_000, ROOFPROBE_MODE="time", ROOFPROBE_TIMING="all")
        self.assertEqual(
            run.report["totals"]["time_ns"], sum(truth.total_ns for truth in run.truth.values())
        )
        joined = [
            row for row in run.report["kernels"] if {"folded", "many_shapes"} & {*row["flags"]}
        ]
        self.assertEqual(sorted(row["name"] for row in joined), ["increment", "triple"])
        self.assertGreater(run.report["run"]["folded_launches"], 0)
        self.assertGreaterEqual(
            sum(row["launches"] for row in joined), run.report["run"]["folded_launches"]
        )
        self.assertIn("folded", run.stderr)
        (profile,) = run.profiles
        self.assertEqual(recorded_threads(profile), sum(range(101)) * sum(range(1001)))

    def test_kernels_past_the_limit_share_a_row(self):
        command = scenario("many_kernels", 17_000, 1)
        run = self.compare(
            command, ROOFPROBE_MODE="time", ROOFPROBE_TIMING="all", ROOFPROBE_QUIET=1
        )
        totals = run.report["totals"]
        self.assertEqual(
            (totals["launches"], totals["time_ns"]), (17_000, 17_000 * duration_ns(LARGE))
        )
        self.assertIn("folded", run.row("(other kernels)")["flags"])

    def test_names_of_64_kib(self):
        stem = "increment_" + "x" * 65536
        names = [stem + "a", f"_Z{len(stem)}{stem}Piii"]
        run = self.profile(
            "repeat", names[0], 9, LARGE, names[1], 8, LARGE, ROOFPROBE_TRUST="increment"
        )
        self.assert_roofline(run.row(names[0]), LARGE)
        self.assertTrue(stem in run.row(names[1])["name"])
        self.assertLess(len(run.stderr), 5000)


class Crowds(ScenarioTest):
    def profile_crowd(self, **variables):
        """How many of the light launches ran under counters."""
        run = self.profile("crowd", 60, ROOFPROBE_REPLAY_BUDGET=0, **variables)
        self.assertEqual(len(run.rows("increment")), 20)
        for row in run.rows("increment"):
            self.assert_roofline(row, LARGE)
        return run.truth["triple"].under_counters

    def test_launches_between_the_samples_are_left_alone(self):
        for release in ("13.0", "12.8"):
            with self.subTest(release):
                self.assertEqual(self.profile_crowd(ROOFPROBE_CUPTI=cupti_path(release)), 2)

    def calls_without_replay(self, *arguments, **variables):
        run, calls = self.with_calls(
            self.profile, *arguments, ROOFPROBE_REPLAY_BUDGET=0, **variables
        )
        for row in run.rows("tensor_bf16"):
            self.assertEqual(row["flop"]["tensor"], 2 * 4096**3)
        return run, calls

    def test_a_kernel_that_ends_every_window_costs_one_more_round(self):
        run, calls = self.calls_without_replay("interrupted_crowd", 80, ROOFPROBE_SKIP="set_flag")
        self.assertEqual(sum(not row["unmeasured"] for row in run.report["kernels"]), 20)
        self.assertLessEqual(calls.count("cuptiProfilerBeginPass"), 3 + 1)

    def test_a_product_of_the_common_type_needs_one_session(self):
        run, calls = self.calls_without_replay("repeat", "tensor_bf16", 50, 4096)
        self.assertIsNone(run.row("tensor_bf16")["unmeasured"])
        self.assertEqual(calls.count("cuptiRangeProfilerEnable"), 1)

    def test_the_hooks_that_serialise_threads_go_with_the_counters(self):
        self.profile_crowd(FAKE_CUPTI_CALLS=self.folder / "calls")
        calls = [call for call in (self.folder / "calls").read_text().split() if "Profiler" in call]
        self.assertEqual(calls[-2:], ["cuptiProfilerEndSession", "cuptiProfilerDeInitialize"])

    def test_the_range_profiler_steps_in_where_the_selective_one_fails(self):
        for call in (
            "CounterDataImageCalculateScratchBufferSize",
            "CounterDataImageInitializeScratchBuffer",
            "BeginSession",
            "SetConfig",
            "BeginPass",
            "EnableProfiling",
            "DisableProfiling",
            "EndPass",
            "FlushCounterData",
        ):
            with self.subTest(call):
                self.assertGreater(
                    self.profile_crowd(FAKE_CUPTI_FAIL=f"cuptiProfiler{call} 999 1 9"), 2
                )


class FirstLaunches(ScenarioTest):
    def test_python_is_replayed_unless_it_has_loaded_a_model(self):
        python = (PROGRAMS / "libpython.so", RECORDER)
        for preloads, copies, budget, replays in (
            (python, 3, None, 1),
            (python, 100, None, 0),
            (python, 100, 1, 1),
            ((RECORDER,), 100, None, 1),
        ):
            with self.subTest(preloads=preloads, copies=copies, budget=budget):
                run = self.profile(
                    "load_and_launch", copies, preloads=preloads, ROOFPROBE_REPLAY_BUDGET=budget
                )
                self.assertEqual(run.truth["increment"].replays, replays)

    def test_cupti_13_2_gets_rooflines_without_a_replay(self):
        run = self.profile("repeat", "increment", 20, LARGE, ROOFPROBE_CUPTI=cupti_path("13.2"))
        self.assertEqual(run.truth["increment"].replays, 0)
        self.assert_roofline(run.row("increment"), LARGE)


class Thinning(ScenarioTest):
    def assert_estimated(self, run, name):
        row = run.row(name)
        self.assertTrue(run.report["run"]["thinned"])
        self.assertLess(row["timed_launches"], row["launches"] / 2)
        self.assertIn("estimated", row["notes"])
        self.assert_within_its_error(row, run.bare.truth[name].total_ns)

    def assert_within_its_error(self, row, true_ns):
        error = (row["time_ns"]["standard_error"] or 0) / true_ns
        self.assertLess(error, 0.01)
        self.assertAlmostEqual(row["time_ns"]["total"] / true_ns, 1, delta=max(0.01, 4.5 * error))

    def assert_latecomer_measured(self, run):
        row = run.row("tensor_bf16")
        self.assertEqual(row["flop"]["tensor"], 2 * 8192**3)
        self.assertAlmostEqual(
            row["time_ns"]["total"] / run.bare.truth["tensor_bf16"].total_ns, 1, delta=0.01
        )

    def test_direct_launches(self):
        run = self.profile("long_run", 600, "direct")
        self.assert_estimated(run, "data_dependent")
        self.assertGreater(run.row("data_dependent")["time_ns"]["standard_error"], 0)
        self.assert_latecomer_measured(run)

    def test_times_from_while_the_counters_were_held_stand_for_no_later_launch(self):
        run = self.profile("long_run", 1200, "direct", FAKE_CUDA_CONTENTION=1)
        self.assert_within_its_error(
            run.row("data_dependent"), run.truth["data_dependent"].total_ns
        )

    def test_graphs(self):
        run = self.profile("long_run", 400, "graph")
        self.assert_estimated(run, "triple")
        self.assert_latecomer_measured(run)

    def test_a_parked_cupti_stops_tracing_and_its_cost_is_told(self):
        for launches, name in (("direct", "data_dependent"), ("graph", "triple")):
            with self.subTest(launches):
                run = self.profile("long_run", 600, launches, CUDA_MODULE_LOADING="EAGER")
                self.assertIn("stayed attached", run.stderr)
                self.assert_estimated(run, name)
                self.assert_latecomer_measured(run)
                totals = run.report["totals"]
                least_cost_ns = 450 * totals["timed_launches"] + 300 * totals["launches"]
                self.assertGreater(run.report["cost"]["tracing_ns"], least_cost_ns)

    def test_a_setting_times_every_launch(self):
        run = self.profile("long_run", 60, "direct", ROOFPROBE_TIMING="all", ROOFPROBE_MODE="time")
        self.assertFalse(run.report["run"]["thinned"])
        self.assertEqual(
            run.row("data_dependent")["time_ns"]["total"], run.truth["data_dependent"].total_ns
        )
