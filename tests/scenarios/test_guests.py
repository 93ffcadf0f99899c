"""Programs with a CUPTI, or a CUPTI client, of their own."""

from harness import LARGE, ON_CUPTI_12, PROGRAMS, VECTOR_ADD, ScenarioTest, cupti_path


class Guests(ScenarioTest):
    def assert_shared(self, run):
        """The guest's output is already known to be that of an unprofiled run."""
        self.assertIn("40 callbacks", run.stdout)
        self.assertGreater(run.report["run"]["yielded_ns"], 0)
        self.assertIn("another profiler", run.stderr)
        self.assertIn("uses CUPTI too", run.report["cost"]["parked_because"])
        self.assertEqual(run.truth[VECTOR_ADD].under_counters, 0)
        self.assertEqual(run.row("tensor_bf16")["flop"]["tensor"], 2 * 4096**3)
        self.assertGreater(run.row("tensor_bf16")["timed_launches"], 10)
        self.assertLess(run.report["activity"]["span_ns"], run.report["run"]["wall_ns"] + 1e9)

    def test_a_guest_that_is_linked_to_cupti(self):
        self.assert_shared(
            self.profile("guest", "linked", "unsubscribe", "graph", program="scenario_with_cupti")
        )

    def test_a_guest_that_opens_cupti(self):
        self.assert_shared(self.profile("guest", cupti_path("13.0"), "unsubscribe", "graph"))

    def test_a_guest_that_finalizes_does_not_break_a_traced_graph(self):
        self.assert_shared(self.profile("guest", cupti_path("13.0"), "finalize", "graph"))

    def test_a_guest_with_another_cupti_is_served_by_the_recorders(self):
        for release in ("12.8", "13.2"):
            with self.subTest(release):
                cupti = cupti_path(release)
                self.assert_shared(self.profile("guest", cupti, "unsubscribe", "graph"))
                run = self.profile("late_linked_guest", cupti, PROGRAMS / "liblinked_guest.so")
                self.assertIn("seen 20 kernels", run.stdout)

    def test_a_newer_guest_gets_no_records_that_it_would_misread(self):
        for release, is_refused in (("12.8", False), ("13.2", True)):
            run = self.profile("guest_traces_nvlink", cupti_path(release))
            self.assertEqual("NVLink gives 14" in run.stderr, is_refused, run.stderr)

    def test_cupti_12_makes_way_for_a_newer_one(self):
        run = self.profile(
            "guest", cupti_path("13.2"), "unsubscribe", "plain", warnings=1, **ON_CUPTI_12
        )
        self.assertIn("second CUPTI", run.warnings[0])
        self.assert_unmeasured(run.row("tensor_bf16"), "another profiler")

    def test_a_second_cupti_does_not_break_a_traced_graph(self):
        self.profile("second_cupti_after_graph", cupti_path("13.2"), warnings=1, **ON_CUPTI_12)

    def test_a_guest_that_starts_during_a_capture(self):
        run = self.profile("guest_starts_during_capture", program="scenario_with_cupti")
        self.assertIn("20 records", run.stdout)

    def test_a_guest_that_reads_counters_gets_them(self):
        run = self.profile("guest_reads_counters", program="scenario_with_cupti", warnings=None)
        self.assertEqual(run.truth["triple"].under_counters, 0)
        self.assert_unmeasured(run.row("triple"), "another profiler")
        self.assert_timed(run.row("triple"), LARGE)

    def test_a_guest_that_subscribes_before_cuda_starts(self):
        run = self.profile("guest_before_cuda", program="scenario_with_cupti")
        self.assertIn("20 callbacks", run.stdout)
        self.assert_roofline(run.row("increment"), LARGE)


class Versions(ScenarioTest):
    def test_the_programs_own_cupti_is_used(self):
        for release, version in (("12.8", 26), ("13.0", 130001)):
            with self.subTest(release):
                run = self.profile("brings_cupti", cupti_path(release))
                self.assertEqual(run.report["run"]["cupti_version"], version)
                self.assert_roofline(run.row("increment"), LARGE)

    def test_an_older_one_is_not_attached(self):
        run = self.profile("brings_cupti", cupti_path("12.4"), warnings=1)
        self.assertEqual(run.report["cost"]["visits"], 0)
        self.assertIn("12.8 or later", run.warnings[0])
        self.assert_unmeasured(run.row("increment"), "too old")
        self.assertIn("event_time", run.row("increment")["notes"])
