"""The ROOFPROBE_* variables."""

from harness import LARGE, ROOFPROBE, VECTOR_ADD, ScenarioTest, cupti_path, read_report, scenario

TWO_KERNELS = ("repeat", VECTOR_ADD, 20, LARGE, "triple", 20, LARGE)


class Variables(ScenarioTest):
    def test_a_bad_value_gets_one_warning_and_the_default(self):
        bad = (
            ("MODE", "fast"),
            ("KERNELS", "("),
            ("SKIP", "[a"),
            ("QUIET", "maybe"),
            ("CACHE", "\x1b[31m\nhot"),
            ("COMMAND", "yes"),
            ("RUN_ID", "last"),
            ("OUTPUT", "~no-such-user/out"),
            ("DELAY", "-1"),
            ("DELAY", "2,5"),
            ("OVERHEAD", "nan"),
            ("WATCHDOG", "9" * 5000),
        )
        for name, value in bad:
            with self.subTest(name, value=value[:10]):
                run = self.profile(*TWO_KERNELS, warnings=1, **{f"ROOFPROBE_{name}": value})
                self.assertRegex(run.warnings[0], f"ROOFPROBE_{name}=.*Set it to")
                self.assertNotIn("\x1b", run.stderr)
                self.assert_roofline(run.row("triple"), LARGE)

    def test_a_misspelt_name_gets_the_nearest_one(self):
        typos = {"OUPUT": "OUTPUT", "KERNEL": "KERNELS", "mode": "MODE", "QUITE": "QUIET"}
        for typed, meant in typos.items():
            with self.subTest(typed):
                run = self.profile(*TWO_KERNELS, warnings=1, **{f"ROOFPROBE_{typed}": 1})
                self.assertRegex(run.warnings[0], f"ROOFPROBE_{typed}\\b.*ROOFPROBE_{meant}\\?")

    def test_empty_values_mean_the_default(self):
        run = self.profile(*TWO_KERNELS, ROOFPROBE_MODE="", ROOFPROBE_OUTPUT="", ROOFPROBE_SKIP="")
        self.assert_roofline(run.row("triple"), LARGE)

    def test_a_tilde_is_the_home_folder(self):
        (self.folder / "cupti.so").symlink_to(cupti_path("13.0"))
        run = self.compare(
            scenario(*TWO_KERNELS), ROOFPROBE_OUTPUT="~/out", ROOFPROBE_CUPTI="~/cupti.so"
        )
        self.assertGreater(read_report(self.folder / "out")["totals"]["timed_launches"], 0)
        command = [ROOFPROBE, "run", "--output=~/flag", *scenario(*TWO_KERNELS)]
        flagged = self.start(command, ()).finish()
        self.assertEqual(read_report(self.folder / "flag")["totals"]["launches"], 40)
        self.assertEqual([*run.folder.iterdir(), *flagged.folder.iterdir()], [])

    def test_off(self):
        run = self.compare(scenario(*TWO_KERNELS), ROOFPROBE_MODE="off")
        self.assertEqual((run.stderr, run.output.exists()), ("", False))
        self.assertEqual(run.truth, run.bare.truth)

    def test_time(self):
        run = self.profile(*TWO_KERNELS, ROOFPROBE_MODE="time")
        self.assertEqual(run.truth, run.bare.truth)
        self.assertEqual(run.row("triple")["timed_launches"], 20)
        self.assert_unmeasured(run.row("triple"), "time mode")

    def test_detail(self):
        row = self.profile(*TWO_KERNELS, ROOFPROBE_MODE="Detail").row("triple")
        self.assert_roofline(row, LARGE)
        self.assertIsNotNone(row["detail"])

    def test_quiet_and_label(self):
        run = self.profile(*TWO_KERNELS, ROOFPROBE_QUIET=1, ROOFPROBE_LABEL="night 7")
        self.assertEqual((run.stderr, run.report["run"]["label"]), ("", "night 7"))

    def test_filters_match_the_name_in_the_report(self):
        for name, pattern in (("KERNELS", "^vector_add$"), ("SKIP", "^tri")):
            with self.subTest(name):
                run = self.profile(*TWO_KERNELS, **{f"ROOFPROBE_{name}": pattern})
                self.assert_roofline(run.row(VECTOR_ADD), LARGE, inputs=2)
                self.assert_unmeasured(run.row("triple"), "left out")
                self.assertEqual(run.truth["triple"].under_counters, 0)

    def test_a_cold_cache_and_its_kernel_stays_out_of_the_report(self):
        run = self.profile(*TWO_KERNELS, ROOFPROBE_CACHE="cold")
        self.assert_roofline(run.row("triple"), LARGE)
        self.assertEqual(run.row("triple")["cache"], "cold")
        self.assertIn("roofprobe_empty_l2", run.truth)
