"""CUPTI comes and goes. The restless recorder makes it do so every few launches."""

import os
import re
import sys

from harness import CASES, HERE, MILLION, GpuTest, read_report, run
from turns import Job

RESTLESS = f"{HERE / 'librestless.so'} {HERE / 'libcrash_trace.so'}"
TRACING_VISITS = int(os.environ.get("TRACING_VISITS", "1000"))
COUNTING_VISITS = int(os.environ.get("COUNTING_VISITS", "100"))
PATIENCE_S = int(os.environ.get("VISITS_PATIENCE_S", "200"))

# The job, with the steps after which its result is compared; the launches between two changes.
JOBS = {
    "threads": ([CASES, "churning_threads", 100], 40),
    "training": (["train_gpt2.py", 40], 10),
    "decoding": (["torch_jobs.py", "graph_decoding", 60], 2),
    "jax": (["jax_jobs.py", "training", 1000], 1),
}


class Visits(GpuTest):
    def test_it_tells_where_code_was_loaded_from(self):
        for mode in ("light", "roofline"):
            (row, *_) = self.case("two_sizes", ROOFPROBE_MODE=mode)["kernels"]
            self.assertEqual(row["code"]["loaded_from"], str(CASES))
        (row, *_) = self.case("graph_updates", ROOFPROBE_MODE="light")["kernels"]
        self.assertEqual(row["code"]["loaded_from"], str(CASES))

    def test_a_parked_cupti_stops_tracing_and_events_take_over(self):
        traced = self.profile(
            CASES, "loop_graph", 20, ROOFPROBE_MODE="time", ROOFPROBE_TIMING="all"
        )
        report = self.profile(
            CASES, "loop_graph", 20, ROOFPROBE_MODE="time", CUDA_MODULE_LOADING="EAGER"
        )
        self.assertIn("eager", report["cost"]["parked_because"].lower())
        self.assertLess(report["run"]["traced_launches"], report["totals"]["launches"] / 2)
        # Two ticks of the GPU's timer, on kernels of a microsecond.
        self.assert_near(report["totals"]["time_ns"], traced["totals"]["time_ns"], 0.064)

    def test_a_kernel_that_comes_after_cupti_has_left_is_measured(self):
        report = self.case("late_kernel", 4)
        self.assertIsNone(report["cost"]["parked_because"])
        self.assertGreaterEqual(report["cost"]["visits"], 2)
        self.assert_increments(self.rows(report, "latecomer"), 1, MILLION)

    def test_it_does_not_come_back_while_a_kernel_waits(self):
        self.assertEqual(self.profile(CASES, "late_waiter", 4)["cost"]["visits"], 1)


class Hooks(GpuTest):
    """While CUPTI's hooks are in, eight threads take four to five times as long."""

    def fastest_round(self, result):
        return float(re.search(r"fastest round: (\S+)", result.stderr)[1])

    def test_none_stay_where_cupti_does(self):
        bare = self.fastest_round(run([CASES, "threads_after_sample", 1]))
        ways = {
            "threads_after_sample": {"CUDA_MODULE_LOADING": "EAGER"},
            "threads_after_pause": {},
            "threads_after_reset": {},
            "threads_after_second_context": {},
            "threads_beside_persistent_kernel": {},
        }
        for cupti in ["", *os.environ.get("OTHER_CUPTI", "").split()]:
            guest = {"GUEST": HERE / "libcases_guest.so", "GUEST_CUPTI": cupti}
            with_guest = {"threads_after_guest": guest} if cupti else {}
            for case, variables in (ways | with_guest).items():
                with self.subTest(case, cupti=cupti):
                    report = self.profile(CASES, case, 4, ROOFPROBE_CUPTI=cupti, **variables)
                    self.assertIsNotNone(report["cost"]["parked_because"])
                    self.assertLess(report["cost"]["setup_ns"], 3e9)  # It waited for no kernel.
                    self.assertGreater(report["cost"]["sampled_launches"], 0)
                    self.assertEqual(report["run"]["dropped_records"], 0)
                    self.assertLess(self.fastest_round(report["result"]), 2.5 * bare)


class Restless(GpuTest):
    """ONLY_JOBS narrows the jobs. Each also runs with every library in OTHER_CUPTI."""

    def start(self, name, cupti, visits, **variables):
        command, launches = JOBS[name]
        folder = self.new_folder()
        # Preloaded, it is the copy that a framework gets too, as if it had brought it.
        variables |= {"LD_PRELOAD": f"{RESTLESS} {cupti}", "ROOFPROBE_OUTPUT": folder}
        variables |= {"RESTLESS_VISITS": visits, "RESTLESS_LAUNCHES": launches}
        return Job(*command, RUN_UNTIL_FILE=folder / "done", **variables), folder

    def visit_all(self, visits, **variables):
        """One job at a time: on a shared GPU, each change would wait for the others' turns."""
        names = os.environ.get("ONLY_JOBS", " ".join(JOBS)).split()
        libraries = ["", *os.environ.get("OTHER_CUPTI", "").split()]
        bare = {name: Job(*JOBS[name][0]) for name in names if name != "threads"}
        jobs = {
            (name, cupti): self.start(name, cupti, visits, **variables)
            for name in names
            for cupti in libraries
        }
        values = {name: job.finish()["value"] for name, job in bare.items()}
        for (name, cupti), (job, folder) in jobs.items():
            with self.subTest(name, cupti=cupti):
                result = job.finish(PATIENCE_S)
                progress = re.findall(r"restless: .*", result["stderr"])
                print(name, cupti, *progress[-1:], file=sys.stderr)
                self.assertEqual(result["status"], 0, result["stderr"][-2000:])
                self.assertIn(f" {visits} visits", progress[-1])
                if name in values:  # The other checks its own result.
                    self.assertAlmostEqual(result["value"] / values[name], 1, delta=0.02)
                report = read_report(folder)
                is_parked = report["cost"]["parked_because"] is not None
                self.assertEqual(is_parked, "CUDA_MODULE_LOADING" in variables)
                self.assertEqual(report["run"]["dropped_records"], 0)

    def test_tracing(self):
        self.visit_all(TRACING_VISITS, ROOFPROBE_MODE="time")

    def test_counting(self):
        self.visit_all(COUNTING_VISITS)

    def test_counting_while_cupti_stays(self):
        self.visit_all(COUNTING_VISITS, CUDA_MODULE_LOADING="EAGER")
