"""A mount that does not answer holds no launch, and holds the exit only for a while."""

import os
import shutil
import time

from harness import LARGE, PATIENCE_S, PROGRAMS, RECORDER, ScenarioTest, scenario

STALLING = (RECORDER, PROGRAMS / "libstalled_disk.so")
ALL_LAUNCHES = {"increment": 26, "triple": 25}


class StalledDisk(ScenarioTest):
    def run_while_stalled(self, **variables):
        """The program makes all its launches while a file is being opened."""
        run = self.start(scenario("firsts_between_meetings"), STALLING, **variables)
        run.meet()
        deadline = time.monotonic() + PATIENCE_S
        while not (run.folder / "waiting").exists():
            self.assertLess(time.monotonic(), deadline, "nothing was opened there")
            time.sleep(0.01)
        run.let_go()
        run.meet()
        return run

    def test_a_disk_that_comes_back_gets_the_whole_profile(self):
        run = self.run_while_stalled(ROOFPROBE_OUTPUT="stalled")
        run.output = run.folder / "stalled"
        (run.folder / "released").touch()
        self.assertEqual((run.finish().status, run.warnings, run.launches), (0, [], ALL_LAUNCHES))
        self.assertTrue(run.report["run"]["complete"])
        self.assert_roofline(run.row("triple"), LARGE)

    def test_a_stalled_calibration_does_not_cost_the_profile(self):
        run = self.run_while_stalled(ROOFPROBE_CALIBRATION="stalled").finish()
        self.assertEqual((run.status, run.launches), (0, ALL_LAUNCHES))
        self.assertTrue(run.report["run"]["complete"])
        self.assertRegex(run.warnings[0], "'stalled' does not answer.*ROOFPROBE_CALIBRATION")

    def test_the_program_ends_all_the_same(self):
        commands = (("failed_execs",), ("failed_execs", "execv"), ("leave_by", "_exit"))
        runs = [self.start(scenario(*c), STALLING, ROOFPROBE_OUTPUT="stalled") for c in commands]
        self.assertEqual([run.finish().status for run in runs], [0, 6, 4])
        self.assertEqual([len(run.warnings) for run in runs], [1, 0, 0])
        self.assertRegex(runs[0].warnings[0], "'stalled' does not answer.*ROOFPROBE_OUTPUT")

    def test_a_reporter_that_stalls_does_not_hold_the_exit(self):
        library = self.folder / "lib" / RECORDER.name
        reporter = self.folder / "bin/roofprobe"
        pipe = self.folder / "pipe"
        library.parent.mkdir()
        reporter.parent.mkdir()
        shutil.copy(RECORDER, library)
        os.mkfifo(pipe)
        reporter.write_text(f"#!/bin/sh\nexec cat {pipe} 2>&-\n")
        reporter.chmod(0o755)
        self.addCleanup(lambda: os.close(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)))
        run = self.profile("two_phases", 0, preloads=(library,), warnings=1)
        self.assertIn("'roofprobe report roofprobe-out'", run.warnings[0])
        self.assertTrue(run.report["run"]["complete"])
