"""Counts survive the ways out of a program that run no destructor."""

import sys

from harness import LARGE, PROGRAMS, RECORDER, ScenarioTest, read_report, scenario

EXECS = ("execl", "execlp", "execle", "execv", "execvp", "execve", "execvpe", "fexecve", "execveat")

# Each worker ends by os._exit.
WORKERS = """
import ctypes, multiprocessing, sys
from ctypes import byref, c_int, c_void_p

def work(count):
    cuda = ctypes.CDLL("libcuda.so.1")
    context, module, function, data = (c_void_p() for _ in range(4))
    values = (data, c_int(1000), c_int(0))
    parameters = (c_void_p * 3)(*map(ctypes.addressof, values))
    assert not cuda.cuInit(0)
    assert not cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
    assert not cuda.cuCtxSetCurrent(context)
    assert not cuda.cuMemAlloc_v2(byref(data), ctypes.c_size_t(4096))
    assert not cuda.cuModuleLoadData(byref(module), open(sys.argv[1], "rb").read())
    assert not cuda.cuModuleGetFunction(byref(function), module, b"increment")
    for _ in range(count):
        assert not cuda.cuLaunchKernel(function, 8, 1, 1, 256, 1, 1, 0, None, parameters, None)

for count in (20, 21, 22):
    worker = multiprocessing.get_context("fork").Process(target=work, args=(count,))
    worker.start()
    worker.join()
    print(worker.exitcode)
"""


class Exits(ScenarioTest):
    def assert_left(self, run, **launches):
        self.assertEqual(run.launches, launches)
        self.assertFalse(run.report["run"]["complete"])
        self.assertEqual(list(run.output.iterdir()), run.profiles)

    def test_every_way_out(self):
        for how in ("_exit", "_Exit", "abort", *EXECS):
            with self.subTest(how):
                run = self.compare(scenario("leave_by", how))
                self.assert_left(run, increment=20)
                if how in EXECS:
                    self.assertRegex(run.stdout, "a  b c (given|inherited)")

    def test_quick_exit_counts_the_launches_of_its_handlers(self):
        self.assert_left(self.compare(scenario("leave_by", "quick_exit")), increment=20, triple=3)

    def test_recording_goes_on_after_a_failed_exec(self):
        run = self.profile("failed_execs")
        self.assertEqual((len(run.profiles), run.report["run"]["complete"]), (1, True))
        self.assert_left(self.compare(scenario("failed_execs", "execv")), increment=20, triple=3)

    def test_children_leave_their_parents_recording_alone(self):
        for how in ("_exit", "execl"):
            with self.subTest(how):
                run = self.profile("children_leave_by", how)
                self.assertEqual((len(run.profiles), run.report["run"]["complete"]), (1, True))
                self.assert_roofline(run.row("increment"), LARGE)

    def test_a_signal_handler(self):
        self.assert_left(self.compare(scenario("leave_in_handler")), increment=20)

    def test_a_thread_that_is_being_cancelled(self):
        self.assert_left(self.compare(scenario("leave_while_cancelled")), increment=20)

    def test_another_preloaded_library_is_called_too(self):
        watcher = PROGRAMS / "libexit_watcher.so"
        for preloads in ((RECORDER, watcher), (watcher, RECORDER)):
            for how in ("_exit", "execvp"):
                with self.subTest(how, first=preloads[0].name):
                    run = self.compare(scenario("leave_by", how), preloads)
                    self.assertIn(f"watched {how}", run.stdout)
                    self.assert_left(run, increment=20)

    def test_pythons_workers(self):
        cubin = PROGRAMS.parent / "fake_cuda/kernels.cubin"
        run = self.compare([sys.executable, "-c", WORKERS, cubin])
        self.assertEqual(run.stdout, "0\n0\n0\n", run.stderr)
        counts = sorted(read_report(path)["totals"]["launches"] for path in run.profiles)
        self.assertEqual(counts, [20, 21, 22])
