"""CUPTI comes and goes. The restless recorder makes it do so every few launches."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

from harness import CASES, HERE, MILLION, GpuTest, read_report, run

RESTLESS = f"{HERE / 'librestless.so'} {HERE / 'libcrash_trace.so'}"
TRACING_VISITS = int(os.environ.get("TRACING_VISITS", "1000"))
COUNTING_VISITS = int(os.environ.get("COUNTING_VISITS", "100"))


def python(script, *arguments):
    return [sys.executable, HERE / "workloads" / script, *arguments]


# The command less its length; the launches between two changes; its length for one visit.
JOBS = {
    "threads": ([CASES, "churning_threads"], 40, 0.7),
    "training": (python("train_gpt2.py"), 10, 0.05),
    "decoding": (python("torch_jobs.py", "graph_decoding"), 2, 0.12),
    "jax": (python("jax_jobs.py", "training"), 1, 2.5),
}


def value_of(result):
    return float(re.findall(r'value"?:? (-?[0-9.e+-]+)', result.stdout)[-1])


class Visits(GpuTest):
    def test_a_kernel_that_comes_after_cupti_has_left_is_measured(self):
        report = self.case("late_kernel", 4)
        self.assertIsNone(report["cost"]["parked_because"])
        self.assertGreaterEqual(report["cost"]["visits"], 2)
        self.assert_increments(self.rows(report, "latecomer"), 1, MILLION)


class Restless(GpuTest):
    """ONLY_JOBS narrows the jobs. OTHER_CUPTI names more libraries for the first of them."""

    def jobs(self):
        names = [name for name in JOBS if name in os.environ.get("ONLY_JOBS", name).split()]
        others = os.environ.get("OTHER_CUPTI", "").split()
        return [(name, {}) for name in names] + [
            (names[0], {"ROOFPROBE_CUPTI": path}) for path in others
        ]

    def visit(self, job, visits, length, **variables):
        name, cupti = job
        command, launches, per_visit = JOBS[name]
        command = [*command, int(length * per_visit) + 10]
        folder = self.new_folder()
        with ThreadPoolExecutor(1) as pool:
            bare = pool.submit(run, command, 300)
            result = run(
                command,
                300,
                LD_PRELOAD=RESTLESS,
                ROOFPROBE_OUTPUT=folder,
                RESTLESS_VISITS=visits,
                RESTLESS_LAUNCHES=launches,
                **cupti,
                **variables,
            )
        return job, visits, bare.result(), result, folder

    def check(self, job, visits, bare, result, folder):
        with self.subTest(job):
            self.assertEqual(result.returncode, 0, result.stdout[-500:] + result.stderr[-2000:])
            self.assertAlmostEqual(value_of(result), value_of(bare), delta=abs(value_of(bare)) / 50)
            report = read_report(folder)
            self.assertIsNone(report["cost"]["parked_because"])
            made = re.search(r"restless: (\d+) visits.*", result.stderr)
            self.assertTrue(made, result.stderr[-2000:])
            print(job, made[0], file=sys.stderr)
            self.assertGreaterEqual(int(made[1]), visits)
            self.assertEqual(report["run"]["dropped_records"], 0)

    def test_tracing(self):
        def trace(job):
            return self.visit(job, TRACING_VISITS, TRACING_VISITS, ROOFPROBE_MODE="time")

        with ThreadPoolExecutor(len(self.jobs())) as pool:
            for outcome in pool.map(trace, self.jobs()):
                self.check(*outcome)

    def test_counting(self):
        """One after another, since a GPU has one set of counters."""
        for job in self.jobs():
            self.check(*self.visit(job, COUNTING_VISITS, 30 * COUNTING_VISITS))
