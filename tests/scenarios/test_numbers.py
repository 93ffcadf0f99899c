"""Each figure is right or, where it cannot be, flagged."""

from harness import LARGE, SMALL, VECTOR_ADD, ScenarioTest, duration_ns, scenario


class Rows(ScenarioTest):
    def test_two_alternating_sizes_get_two_rows(self):
        for step in ("same", "counting"):
            with self.subTest(step=step):
                rows = self.profile("two_sizes", step).rows("increment")
                self.assertEqual([row["launches"] for row in rows], [150, 150])
                self.assert_roofline(rows[0], SMALL)
                self.assert_roofline(rows[1], LARGE)

    def test_a_step_number_does_not_multiply_the_rows(self):
        for launches in (3, 20, 500):
            with self.subTest(launches=launches):
                run = self.profile("step_number", launches)
                self.assert_work(run.row("increment"), LARGE)
                self.assertEqual(run.row("increment")["flags"], [])
                self.assertLess(run.truth["increment"].under_counters, 10)

    def test_step_numbers_do_not_use_up_the_limit_on_shapes(self):
        run = self.profile("step_number_in_many_shapes", 300, 100, ROOFPROBE_REPLAY_BUDGET=0)
        self.assertEqual(run.report["run"]["folded_launches"], 0)
        self.assertEqual(len(run.rows("increment")), 300)

    def test_close_sizes_get_their_own_counters_or_say_so(self):
        for sizes, rounds in ((8, 20), (8, 1)):
            with self.subTest(sizes=sizes, rounds=rounds):
                rows = self.profile("growing_size", sizes, rounds).rows("increment")
                measured = [row for row in rows if not row["unmeasured"]]
                self.assertTrue(measured)
                for row in measured:
                    admitted = {"varied", "other_arguments", "sample_differs"} & set(row["notes"])
                    if row["timed_launches"] and not admitted:
                        self.assert_timed(row, row["flop"]["fp32"])

    def test_more_sizes_than_rows_are_flagged(self):
        row = self.profile("growing_size", 300, 1).row("increment")
        self.assertIn("varied", row["flags"])
        self.assertIsNone(row["flop_per_s"])

    def test_pointers_do_not_multiply_the_rows(self):
        self.assert_roofline(self.profile("changing_pointers").row("increment"), LARGE)

    def test_a_reused_handle_is_another_kernel(self):
        for how in ("module", "library", "reset", "release"):
            with self.subTest(how):
                run = self.profile("handle_reuse", how)
                self.assert_work(run.row("increment"), LARGE)
                self.assert_roofline(run.row(VECTOR_ADD), LARGE, inputs=2)


class Flags(ScenarioTest):
    def test_data_dependent_work(self):
        row = self.profile("data_dependent").row("data_dependent")
        self.assertIn("varied", row["flags"])
        self.assertEqual(row["time_ns"]["max"], duration_ns(20 * SMALL))

    def test_overlap_flags_only_the_kernels_that_overlap(self):
        run = self.profile("overlap")
        self.assertIn("overlapped", run.row("increment")["flags"])
        self.assertIn("overlapped", run.row("triple")["flags"])
        self.assertEqual(run.row(VECTOR_ADD)["flags"], [])

    def test_a_throttled_clock(self):
        row = self.profile("repeat", "increment", 9, LARGE, FAKE_CUDA_CLOCK_MHZ=900).row(
            "increment"
        )
        self.assertEqual((row["sm_clock_hz"], row["flags"]), (900e6, ["throttled"]))

    def test_requested_bytes_include_bulk_copies_and_are_unknown_with_textures(self):
        run = self.profile("repeat", "bulk_copy", 9, LARGE, "texture_read", 9, LARGE)
        self.assert_roofline(run.row("bulk_copy"), LARGE)
        self.assertIsNone(run.row("texture_read")["bytes"]["requested"])

    def test_warm_up_does_not_decide_the_figures(self):
        for launches, company in ((1, "alone"), (5, "alone"), (5, "beside")):
            with self.subTest(launches=launches, company=company):
                row = self.profile("warm_up", launches, company).row("data_dependent")
                self.assert_work(row, LARGE)
                self.assertEqual(row["time_ns"]["median"], duration_ns(LARGE))

    def test_blocking_copies_do_not_keep_a_sample_from_being_retaken(self):
        run = self.profile("warm_up_between_copies", FAKE_CUDA_SLOW_COPIES=1)
        self.assert_work(run.row("data_dependent"), LARGE)


class Narrowing(ScenarioTest):
    def test_a_delay(self):
        run = self.compare(scenario("two_phases", 1200), ROOFPROBE_DELAY=1)
        self.assertEqual(run.launches, {"triple": 30})
        self.assert_roofline(run.row("triple"), LARGE)
        self.assertTrue(run.report["run"]["narrowed"])

    def test_profiler_start_and_stop(self):
        for start in ("launch", "api"):
            with self.subTest(start=start):
                run = self.compare(scenario("start_and_stop"), ROOFPROBE_START=start)
                self.assertEqual(run.launches, {"increment": 120, "triple": 60})
                self.assert_roofline(run.row("increment"), LARGE)
                self.assertTrue(run.report["run"]["narrowed"])
                self.assertEqual(run.report["run"]["missed_launches"], 0)
