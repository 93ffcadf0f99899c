"""No hangs. The stand-in ends the process wherever a GPU would hang."""

import select

from harness import LARGE, ON_CUPTI_12, PATIENCE_S, ScenarioTest, scenario


class Waiters(ScenarioTest):
    def assert_only_timed(self, run, waiter, reason):
        self.assertEqual(run.truth[waiter].under_counters, 0)
        self.assert_unmeasured(run.row(waiter), reason)
        self.assertEqual(run.row(waiter)["timed_launches"], run.row(waiter)["launches"])

    def test_a_kernel_that_waits_for_another_stream(self):
        for waiter in ("wait_on_volatile", "wait_on_atomic", "wait_with_unknown_code"):
            for stream in ("early", "late"):
                with self.subTest(waiter, stream=stream):
                    run = self.profile("wait_for_stream", waiter, stream)
                    self.assert_only_timed(run, waiter, "wait|alone")

    def test_kernels_after_the_waiting_get_their_roofline(self):
        run = self.profile("wait_for_stream", "wait_on_volatile", "early", 120)
        self.assert_work(run.row("triple"), LARGE)

    def test_a_kernel_that_waits_for_the_host(self):
        for waiter in ("wait_on_volatile", "wait_on_atomic"):
            for memory in ("pinned", "plain"):
                with self.subTest(waiter, memory=memory):
                    run = self.profile("wait_for_host", waiter, memory)
                    self.assert_only_timed(run, waiter, "wait|alone")

    def test_communication_kernels_whose_code_shows_no_wait(self):
        for waiter in ("ncclDevKernel_AllReduce", "nvshmemi_barrier"):
            with self.subTest(waiter):
                run = self.profile("wait_for_stream", waiter, "late")
                self.assert_only_timed(run, waiter, "communication")

    def test_detail_mode_is_as_careful(self):
        run = self.profile("wait_for_stream", "wait_on_atomic", "late", ROOFPROBE_MODE="detail")
        self.assert_only_timed(run, "wait_on_atomic", "wait|alone")

    def test_cupti_does_not_come_back_while_a_kernel_waits(self):
        for cause in ("load", "start"):
            with self.subTest(cause):
                run = self.compare(scenario("waits_after_visit", cause))
                self.assertEqual(run.report["cost"]["visits"], 1)

    def test_cupti_12_does_not_stop_tracing_while_a_kernel_waits(self):
        for cause in ("leave", "pause", "exit"):
            with self.subTest(cause):
                command = scenario("waits_during_visit", cause)
                run = self.compare(command, **ON_CUPTI_12)
                self.assertEqual(run.launches["wait_on_volatile"], 1)

    def test_a_stream_that_waits_for_the_host(self):
        run = self.profile("stream_waits_for_host")
        self.assertEqual(run.truth["triple"].under_counters, 0)

    def test_a_kernel_that_never_ends(self):
        run = self.compare(scenario("persistent_kernel", "again"))
        self.assertEqual(run.launches, {"increment": 6, "wait_on_volatile": 2})
        self.assert_roofline(run.row("increment"), LARGE)

    def test_another_context_ends_while_a_kernel_waits(self):
        self.assert_only_timed(self.profile("other_context_ends"), "wait_on_volatile", "wait|alone")

    def test_a_kernel_that_polls_is_sampled_if_the_user_vouches_for_it(self):
        command = ("repeat", "take_lock", 20, LARGE)
        self.assert_only_timed(self.profile(*command), "take_lock", "wait")
        self.assert_roofline(self.profile(*command, ROOFPROBE_TRUST="lock").row("take_lock"), LARGE)

    def test_the_watchdog_names_a_stalled_kernel_and_a_remedy_that_works(self):
        command = ("wait_for_stream", "hidden_wait", "late")
        stalled = self.start(scenario(*command), FAKE_CUDA_HANGS=1, ROOFPROBE_WATCHDOG=0.05)
        self.assertTrue(select.select([stalled.process.stderr], [], [], PATIENCE_S)[0])
        warning = stalled.process.stderr.readline().decode()
        self.assertIn("kernel 'hidden_wait'", warning)
        pattern = warning.split("ROOFPROBE_SKIP='")[1].split("'")[0]
        self.assert_only_timed(
            self.profile(*command, ROOFPROBE_SKIP=pattern), "hidden_wait", "SKIP"
        )
        self.assert_only_timed(self.profile(*command, ROOFPROBE_MODE="time"), "hidden_wait", "time")


class Replays(ScenarioTest):
    def test_no_replay_when_memory_is_short(self):
        run = self.profile("memory_in_use", 95, 1)
        self.assert_unmeasured(run.row("increment"), "memory")
        self.assert_timed(run.row("increment"), LARGE)

    def test_a_recurring_kernel_needs_no_spare_memory(self):
        self.assert_roofline(self.profile("memory_in_use", 95, 20).row("increment"), LARGE)

    def test_a_full_gpu_keeps_its_last_memory(self):
        run = self.profile("memory_in_use", 100, 20)
        self.assertEqual(run.truth["increment"].under_counters, 0)
        self.assert_unmeasured(run.row("increment"), "memory")

    def test_other_threads_are_held_outside_the_driver_during_a_sample(self):
        run = self.profile("loading_thread", FAKE_CUDA_SLOW_LOADS=1)
        self.assertEqual(run.row("increment")["work_from"], "counters")

    def test_no_replay_while_another_thread_uses_the_context(self):
        for context in ("primary", "created"):
            with self.subTest(context):
                run = self.profile("second_thread", context)
                self.assertEqual(run.truth["increment"].replays, 0)
