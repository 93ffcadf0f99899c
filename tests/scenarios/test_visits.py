"""CUPTI leaves a program that goes on, and comes back when it is needed."""

from harness import LARGE, SMALL, ScenarioTest, cupti_path, scenario


class Visits(ScenarioTest):
    def profile_calls(self, *arguments, **variables):
        return self.with_calls(self.profile, *arguments, **variables)

    def test_it_leaves_beside_launching_threads(self):
        run, calls = self.profile_calls("threads_outlast_visit", ROOFPROBE_MODE="time")
        self.assertIn("cuptiFinalize", calls)
        self.assertIsNone(run.report["cost"]["parked_because"])
        total_ns = run.row("increment")["time_ns"]["total"]
        self.assertAlmostEqual(total_ns / run.bare.truth["increment"].total_ns, 1, delta=0.01)

    def test_slow_events_do_not_lengthen_tiny_kernels(self):
        run = self.profile("rounds_of_threads", 150, FAKE_CUDA_SLOW_EVENTS_NS=12_000)
        self.assertLess(run.report["run"]["traced_launches"], run.report["totals"]["launches"] / 2)
        total_ns = run.row("increment")["time_ns"]["total"]
        self.assertAlmostEqual(total_ns / run.bare.truth["increment"].total_ns, 1, delta=0.01)
        self.assertEqual(run.report["coverage"]["fraction"], 1)

    def test_it_stays_away_from_new_rows_of_the_same_work(self):
        run = self.profile("arguments_change_once", ROOFPROBE_REPLAY_BUDGET=0)
        self.assertEqual(run.report["cost"]["visits"], 1)
        self.assert_work(run.row("increment"), LARGE)
        self.assert_work(run.row("triple"), SMALL)

    def test_it_comes_back_for_new_code(self):
        for release in ("12.8", "13.0"):
            with self.subTest(release):
                run, calls = self.profile_calls(
                    "after_visit", "load", ROOFPROBE_CUPTI=cupti_path(release)
                )
                self.assertIn("cuptiFinalize", calls)
                self.assertEqual(run.report["cost"]["visits"], calls.count("cuptiSubscribe"))
                self.assertEqual(run.row("tensor_bf16")["flop"]["tensor"], 2 * 4096**3)

    def test_a_conditional_body_counts_only_in_the_visit_that_made_it(self):
        run = self.compare(scenario("conditional_across_visits"), ROOFPROBE_MODE="time")
        self.assertEqual(run.report["cost"]["visits"], 2)
        self.assertEqual(run.launches["triple"], run.bare.truth["triple"].launches - 30)
        self.assertIn("conditional graph nodes", run.stderr)
        self.assertNotIn("no launch missed", run.stderr)

    def test_it_stays_once_there_is_a_second_context(self):
        run, calls = self.profile_calls("after_visit", "context")
        self.assertEqual(calls.count("cuptiFinalize"), calls.count("cuptiSubscribe") - 1)
        self.assertIn("more than one context", run.report["cost"]["parked_because"])

    def test_it_stays_in_a_delayed_run(self):
        command = scenario("after_visit", "load")
        run, calls = self.with_calls(self.compare, command, ROOFPROBE_DELAY=0.05)
        self.assertNotIn("cuptiFinalize", calls)
        self.assertIn("delayed", run.report["cost"]["parked_because"])

    def test_a_visit_that_is_never_over_parks(self):
        run = self.profile("loads_without_end", ROOFPROBE_MODE="time")
        self.assertIn("kept coming", run.report["cost"]["parked_because"])
        self.assertTrue(run.report["run"]["thinned"])

    def test_what_is_not_a_kernel_is_estimated_for_the_time_away(self):
        run = self.profile("sets_between_launches", 12000)
        self.assertLess(run.report["run"]["traced_launches"], 12000 * 50 / 3)
        self.assertAlmostEqual(run.report["activity"]["memsets"] / 12000, 1, delta=0.03)

    def test_it_stays_for_a_graph_that_was_updated_under_counters(self):
        run, calls = self.profile_calls("update_under_counters", ROOFPROBE_REPLAY_BUDGET=0)
        self.assertNotIn("cuptiFinalize", calls)
        self.assertIn("updated under counters", run.report["cost"]["parked_because"])

    def test_it_comes_back_for_cuda_profiler_start(self):
        run = self.compare(scenario("after_visit", "start"), ROOFPROBE_MODE="time")
        self.assertEqual(run.launches, {"tensor_bf16": 1})
        self.assertFalse(run.report["run"]["thinned"])
        self.assertEqual(
            run.row("tensor_bf16")["time_ns"]["total"], run.truth["tensor_bf16"].total_ns
        )
