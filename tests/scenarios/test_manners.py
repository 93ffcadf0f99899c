"""Programs that do not ask for a profile notice nothing."""

import os
import re
import signal
import sys
from pathlib import Path

from harness import LARGE, PROGRAMS, RECORDER, ScenarioTest, scenario

NEIGHBOUR = PROGRAMS / "libneighbour.so"
ORDERS = ((RECORDER,), (RECORDER, NEIGHBOUR), (NEIGHBOUR, RECORDER))

PTX = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry empty() { ret; }\n"
PYTHON = """
import ctypes, os, subprocess
print(hasattr(ctypes.CDLL(None), "cuInit"), ctypes.CDLL(None).abs(-3), flush=True)
print(sorted(set(os.environ) - {"LD_PRELOAD"}), flush=True)
raise SystemExit(subprocess.call(["sh", "-c", "exit 6"]))
"""


class WithoutCuda(ScenarioTest):
    def assert_unchanged(self, command, status=0):
        for preloads in ORDERS:
            with self.subTest(preloads=[path.name for path in preloads]):
                run = self.compare(command, preloads, ROOFPROBE_TYPO=1)
                self.assertEqual((run.status, run.stderr), (status, run.bare.stderr))
                self.assertEqual(self.files(run), self.files(run.bare))
        return run

    @staticmethod
    def files(run):
        return {path.name: path.is_file() and path.read_bytes() for path in run.folder.iterdir()}

    def test_bash(self):
        script = "export A=b; printenv A | tr b c; (cd / && pwd); ls /proc/self/fd; exit 7"
        self.assert_unchanged(["bash", "-c", script], status=7)

    def test_gcc(self):
        (self.folder / "a.c").write_text("int main(void) { return 0; }\n")
        self.assertIn("a.out", self.files(self.assert_unchanged(["gcc", self.folder / "a.c"])))

    def test_python(self):
        run = self.assert_unchanged([sys.executable, "-c", PYTHON], status=6)
        self.assertIn("False 3", run.stdout)

    def test_ptxas(self):
        (self.folder / "a.ptx").write_text(PTX)
        ptxas = Path(os.environ.get("SCENARIO_TOOLKIT", "")) / "ptxas"
        run = self.assert_unchanged([str(ptxas), "-arch=sm_80", self.folder / "a.ptx"])
        self.assertIn("elf.o", self.files(run))

    def test_nvtx_alone(self):
        self.assert_unchanged(scenario("ranges_without_cuda"))


class WithCuda(ScenarioTest):
    def test_a_neighbour_that_wraps_launches_sees_each_once_in_either_order(self):
        for preloads in ORDERS[1:]:
            with self.subTest(preloads=[path.name for path in preloads]):
                run = self.profile("repeat", "increment", 20, LARGE, preloads=preloads)
                self.assertIn("the neighbour saw 20 launches", run.stdout)
                self.assert_roofline(run.row("increment"), LARGE)

    def test_signals_random_numbers_and_the_environment_stay_as_they_were(self):
        self.assertIn("no signal blocked 1", self.profile("host_state").stdout)

    def test_the_recorders_threads_take_no_signal_but_those_of_their_own_faults(self):
        run = self.start(scenario("many_kernels", 1, 20))
        run.meet()
        run.wait_for_launches(20, timed=1)  # Until a thread runs, glibc blocks every signal.
        tasks = map(Path.read_text, Path(f"/proc/{run.process.pid}/task").glob("*/status"))
        helpers = [task for task in tasks if "roofprobe-work" in task]
        (blocked,) = {int(re.search(r"SigBlk:\s(\w+)", task)[1], 16) for task in helpers}
        taken = {number for number in signal.valid_signals() if not blocked >> (number - 1) & 1}
        self.assertEqual(
            taken - {signal.SIGKILL, signal.SIGSTOP},
            {signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL},
        )

    def test_a_program_that_launches_nothing_leaves_nothing(self):
        run = self.compare(scenario("no_launch"))
        self.assertEqual((run.stderr, run.output.exists()), ("", False))
