"""No lost reports."""

import shutil
import signal

from harness import LARGE, PROGRAMS, RECORDER, ScenarioTest, read_report, scenario

DEATHS = ("_exit", "abort", int(signal.SIGTERM), int(signal.SIGKILL))


class Deaths(ScenarioTest):
    def test_what_was_recorded_survives(self):
        for how in DEATHS:
            with self.subTest(how):
                command = scenario("end_when_told", how)
                run = self.start(command)
                run.meet()
                run.wait_for_launches(40, timed=30)
                self.assert_like(self.start(command, ()).finish(), run.finish())
                self.assertEqual(run.launches, {"increment": 20, "triple": 20})
                self.assert_timed(run.row("triple"), LARGE)
                self.assertFalse(run.report["run"]["complete"])
                self.assertEqual(run.report["processes"][0]["last_kernels"][-1], "triple")

    def test_an_abort_in_the_first_moments_names_the_last_kernel(self):
        run = self.compare(scenario("end_at_once", "abort"))
        self.assertFalse(run.report["run"]["complete"])
        self.assertEqual(run.report["processes"][0]["last_kernels"][-1], "triple")

    def test_a_profile_whose_last_records_were_not_read_is_not_complete(self):
        run = self.profile("exit_during_a_copy", FAKE_CUDA_SLOW_COPIES=1)
        self.assertFalse(run.report["run"]["complete"])
        self.assertIn("is incomplete", run.stderr)

    def test_an_exit_status_is_passed_on(self):
        run = self.profile("end_at_once", "exit")
        self.assertEqual((run.status, run.report["run"]["complete"]), (3, True))

    def test_a_running_programs_profile_can_be_read(self):
        run = self.start(scenario("end_when_told", "exit"))
        run.meet()
        self.assertFalse(run.wait_for_launches(40)["run"]["complete"])
        self.assertTrue(run.finish().report["run"]["complete"])
        self.assertEqual(len(run.profiles), 1)

    def test_a_kernel_fault(self):
        for mode in ("roofline", "time"):
            with self.subTest(mode):
                run = self.profile("kernel_fault", ROOFPROBE_MODE=mode)
                self.assertIn("synchronizing gave 700", run.stdout)
                self.assertTrue(run.report["run"]["gpu_fault"])
                self.assertEqual(run.report["processes"][0]["last_kernels"][-1], "out_of_bounds")
                self.assert_timed(run.row("increment"), LARGE)

    def test_launches_in_an_exit_handler_are_counted(self):
        self.assertEqual(self.profile("launch_in_exit_handler").launches["triple"], 3)

    def test_an_exit_from_inside_the_recorder_ends_the_process(self):
        preloads = (RECORDER, PROGRAMS / "libsudden_exit.so")
        command = scenario("two_phases", 0)
        runs = [
            self.start(
                command,
                preloads,
                EXIT_AT_ALLOCATION=n,
                EXIT_AT_ONCE=at_once,
                ROOFPROBE_MODE="time",
                ROOFPROBE_CUPTI="none",
            )
            for n in range(1, 9)
            for at_once in (None, 1)
        ]
        self.assertEqual([run.finish().status for run in runs], [3] * len(runs))

    def test_an_exit_while_other_threads_launch(self):
        run = self.compare(scenario("exit_while_threads_launch"))
        self.assertTrue(run.report["run"]["complete"])
        self.assert_roofline(run.row("increment"), LARGE)


class Processes(ScenarioTest):
    def test_a_forked_child_writes_and_prints_nothing(self):
        run = self.profile("fork_after_cuda")
        self.assertEqual(len(run.profiles), 1)
        self.assertEqual(run.stderr.count(".roofprobe") + run.stderr.count(",roofprobe}"), 1)
        self.assert_roofline(run.row("increment"), LARGE)

    def test_eight_workers_in_one_folder(self):
        run = self.profile("fork_workers")
        counts = sorted(read_report(path)["totals"]["launches"] for path in run.profiles)
        self.assertEqual(counts, list(range(20, 28)))

    def test_exec_keeps_the_pid_but_not_the_file(self):
        run = self.start(scenario("exec"))
        run.meet()
        run.wait_for_launches(20)
        self.assert_like(self.start(scenario("exec"), ()).finish(), run.finish())
        self.assertEqual(len(run.profiles), 2)
        self.assertEqual(run.launches, {"increment": 20, "triple": 7})


class Folders(ScenarioTest):
    def assert_summary_only(self, run, cause):
        self.assertIn(cause, run.warnings[0])
        self.assertIn("ROOFPROBE_OUTPUT", run.warnings[0])
        self.assertIn("increment", run.stderr)
        self.assertEqual([path for path in run.folder.rglob("*") if path.is_file()], [])

    def test_a_full_disk(self):
        preloads = (RECORDER, PROGRAMS / "libfull_disk.so")
        run = self.compare(scenario("two_phases", 100), preloads, warnings=1)
        self.assert_summary_only(run, "No space left")

    def test_a_folder_that_not_even_root_can_make(self):
        (self.folder / "file").touch()
        run = self.compare(
            scenario("two_phases", 100), warnings=1, ROOFPROBE_OUTPUT=self.folder / "file/out"
        )
        self.assert_summary_only(run, "Not a directory")

    def test_a_limit_on_file_size_raises_no_signal(self):
        command = ["sh", "-c", 'ulimit -f 0 && exec "$@"', "sh", *scenario("two_phases", 100)]
        run = self.compare(command, warnings=1, FAKE_CUDA_TRUTH=None)
        self.assert_summary_only(run, "File too large")

    def test_the_folder_is_made_where_the_program_started(self):
        run = self.compare(scenario("change_folder", self.folder), ROOFPROBE_OUTPUT="a/b c")
        self.assertEqual(read_report(run.folder / "a/b c")["totals"]["launches"], 20)

    def test_without_the_reporter_the_profile_stays(self):
        alone = self.folder / "a/b" / RECORDER.name
        alone.parent.mkdir(parents=True)
        shutil.copy(RECORDER, alone)
        run = self.profile("two_phases", 0, preloads=(alone,), warnings=1, PATH=self.folder)
        self.assertIn(f"roofprobe report {run.profiles[0]}", run.warnings[0])

    def test_a_closed_stderr_does_no_harm(self):
        command = ["sh", "-c", 'exec "$@" 2>&-', "sh", *scenario("two_phases", 100)]
        self.assert_counted(self.compare(command, ROOFPROBE_TYPO=1))
