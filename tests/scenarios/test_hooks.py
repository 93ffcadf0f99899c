"""Under the counters' hooks, threads launch one at a time. None stay, wherever CUPTI does."""

from harness import LARGE, ON_CUPTI_12, ScenarioTest, cupti_path, scenario

IN, OUT = "cuptiProfilerInitialize", "cuptiProfilerDeInitialize"
MOST_RENEWALS = 112


class Hooks(ScenarioTest):
    def run_with_hooks(self, *arguments, **variables):
        """The run, and each time that hooks went in or out."""
        run, calls = self.with_calls(self.compare, scenario(*arguments), **variables)
        return run, [call for call in calls if call in (IN, OUT)]

    def test_cupti_12_goes_on_tracing_without_them(self):
        for loading in ("LAZY", "EAGER"):
            with self.subTest(loading):
                run, hooks = self.run_with_hooks(
                    "threads_outlast_visit", CUDA_MODULE_LOADING=loading, **ON_CUPTI_12
                )
                self.assertEqual(hooks[-2:], [IN, OUT])
                self.assertEqual(bool(run.report["cost"]["parked_because"]), loading == "EAGER")
                self.assertEqual(run.row("increment")["work_from"], "counters")
                self.assertEqual(run.report["run"]["dropped_records"], 0)
                self.assert_counted(run)

    def test_they_go_before_another_context_comes_and_do_not_return(self):
        run, hooks = self.run_with_hooks("stays_after_sample", "context", **ON_CUPTI_12)
        self.assertEqual(hooks, [IN, OUT])
        self.assert_roofline(run.row("increment"), LARGE)
        self.assert_timed(run.row("triple"), LARGE)
        self.assert_unmeasured(run.row("triple"), "threads")

    def test_detail_mode_takes_counters_all_the_same(self):
        run = self.profile("stays_after_sample", "context", ROOFPROBE_MODE="detail", **ON_CUPTI_12)
        self.assert_work(run.row("triple"), LARGE)

    def test_they_go_with_their_context_and_during_a_pause(self):
        for cause in ("reset", "pause"):
            with self.subTest(cause):
                run, hooks = self.run_with_hooks("stays_after_sample", cause, **ON_CUPTI_12)
                self.assertEqual(hooks, [IN, OUT, IN])
                self.assert_roofline(run.row("triple"), LARGE)

    def test_they_go_before_cupti_12_detaches(self):
        run, calls = self.with_calls(self.compare, scenario("asks_too_much"), **ON_CUPTI_12)
        expected = ["cuptiSubscribe", IN, OUT, "cuptiUnsubscribe", "cuptiFinalize"]
        self.assertEqual([call for call in calls if call in expected], expected)
        self.assert_roofline(run.row("increment"), LARGE)

    def test_they_do_not_return_once_subscriptions_have_leaked_enough(self):
        run, hooks = self.run_with_hooks("resets_often", MOST_RENEWALS + 3, **ON_CUPTI_12)
        self.assertEqual(hooks, [IN, OUT] * MOST_RENEWALS)
        self.assert_counted(run)

    def test_they_go_before_a_guest_starts(self):
        for release, warnings in (("12.8", 0), ("13.2", 1)):
            with self.subTest(release):
                guest = ("guest", cupti_path(release), "unsubscribe", "plain")
                _, hooks = self.run_with_hooks(
                    *guest, warnings=warnings, CUDA_MODULE_LOADING="EAGER", **ON_CUPTI_12
                )
                self.assertEqual(hooks, [IN, OUT])

    def test_they_go_before_a_kernel_that_may_never_end(self):
        for release in ("12.8", "13.0"):
            with self.subTest(release):
                run, hooks = self.run_with_hooks(
                    "persistent_kernel", "first", ROOFPROBE_CUPTI=cupti_path(release)
                )
                self.assertEqual(hooks, [IN, OUT])
                self.assert_roofline(run.row("increment"), LARGE)

    def test_they_go_when_no_plan_can_be_made(self):
        failure = "cuptiDeviceGetChipName 27 1 1"
        _, hooks = self.run_with_hooks(
            "repeat", "increment", 20, LARGE, warnings=1, FAKE_CUPTI_FAIL=failure
        )
        self.assertEqual(hooks, [IN, OUT])
