"""Ranks that compete for one GPU's counters end well, job after job."""

import os
import sys

from harness import PRELOADS, GpuTest, read_report
from turns import Job

RANK_JOBS = int(os.environ.get("RANK_JOBS", "100"))
AT_ONCE = 3  # With more, few ranks would get the counters before they end.


class Ranks(GpuTest):
    def test_many_jobs_beside_a_bare_control(self):
        folder = self.new_folder()
        command = ["rank_jobs.py", RANK_JOBS, AT_ONCE]
        bare = Job(*command)
        profiled = Job(*command, LD_PRELOAD=PRELOADS, ROOFPROBE_OUTPUT=folder)
        for name, job in (("profiled", profiled), ("bare", bare)):
            with self.subTest(name):
                result = job.finish(10 * RANK_JOBS)
                self.assertEqual(result.get("value"), [0] * 2 * RANK_JOBS, result["stderr"][-3000:])
        costs = [read_report(profile)["cost"] for profile in folder.glob("*.roofprobe")]
        sampled = sum(cost["sampled_launches"] > 0 for cost in costs)
        print(f"\n{sampled} of {len(costs)} ranks had the counters", file=sys.stderr)
        self.assertEqual(len(costs), 2 * RANK_JOBS)
        self.assertGreater(sampled, RANK_JOBS / 4)
