"""Programs that do not repeat themselves are measured, and cannot tell that they are."""

import os
import re
import statistics

from harness import CASES, HERE, MILLION, PRELOADS, GpuTest, run
from turns import Job

LARGE = 16 * MILLION
KIB = 1024


def own_times(result):
    return [float(time) for time in re.findall(r"^timed (\S+)", result.stderr, re.MULTILINE)]


class Harmless(GpuTest):
    def test_a_loop_that_times_itself_reads_as_bare_and_gets_its_roofline(self):
        (bare,) = own_times(run([CASES, "self_timed"]))
        for cupti in ["", *os.environ.get("OTHER_CUPTI", "").split()]:
            with self.subTest(cupti=cupti):
                report = self.profile(CASES, "self_timed", ROOFPROBE_CUPTI=cupti)
                self.assert_near(own_times(report["result"])[0], bare, 0.03)
                self.assert_increments(self.rows(report, "increment"), 301, LARGE)

    def test_kernels_that_are_timed_once_read_as_bare_and_are_derived(self):
        bare = own_times(run([CASES, "each_kernel_once", 1]))
        report = self.profile(CASES, "each_kernel_once", 1)
        ratios = [a / b for a, b in zip(own_times(report["result"]), bare, strict=True)]
        self.assert_near(statistics.median(ratios), 1, 0.03)
        self.assertLess(max(ratios), 1.5)
        self.assertEqual(report["cost"]["sampled_launches"], 0)
        rows = sorted(report["kernels"], key=lambda row: row["derived"]["flop"]["low"])
        threads = 8 * LARGE
        for row, terms in zip(rows, range(32, 416, 16), strict=True):
            self.assertEqual(set(row["derived"]["flop"].values()), {2 * terms * threads})
            self.assertEqual(row["derived"]["bytes"], {"low": 4 * threads, "high": 8 * threads})
        # Bytes so uncertain give no intensity, but most are bound by their FLOP either way.
        self.assertGreater(sum(row["share_of_time"] for row in rows if row["bound"]), 0.95)

    def test_an_allocation_that_was_planned_succeeds(self):
        self.assert_increments(self.rows(self.case("planned_memory"), "increment"), 40, LARGE)


class Complete(GpuTest):
    def test_a_replays_writes_are_not_the_kernels(self):
        report = self.profile(CASES, "each_kernel_once", 0, ROOFPROBE_REPLAY_BUDGET=1)
        replayed = [row for row in report["kernels"] if row["work_from"] == "counters"]
        self.assertEqual({row["bytes"]["dram_write"] for row in replayed}, {0})

    def test_a_partition_has_a_reason_and_costs_others_nothing(self):
        whole, part = self.rows(self.case("partition"), "increment")
        self.assert_increments([whole], 20, LARGE)
        self.assertEqual((part["launches"], part["partition_sms"]), (30, 16))
        self.assertIn("green context", part["unmeasured"])

    def test_work_that_drifts_is_followed(self):
        flop = sum(4 * LARGE + i * (LARGE // 200) for i in range(200))
        self.assert_near(self.profile(CASES, "drift")["totals"]["flop"]["fp32"], flop, 0.03)

    def test_copies_are_counted_exactly(self):
        for mode, rounds in (("roofline", 10_000), ("light", 100)):
            with self.subTest(mode):
                activity = self.profile(CASES, "transfers", rounds, ROOFPROBE_MODE=mode)["activity"]
                self.assertEqual(activity["copies"], 6 * rounds)
                self.assertEqual(activity["copy_bytes"], 21 * KIB * rounds)
                self.assertEqual(activity["memset_bytes"], (5 * rounds + 128) * KIB)

    def test_a_batch_of_copies_to_an_array_is_counted_without_a_trace(self):
        activity = self.case("batch_to_array", ROOFPROBE_MODE="light")["activity"]
        self.assertEqual((activity["copies"], activity["copy_bytes"]), (1, 16 * KIB))

    def test_a_childs_work_is_not_its_parents(self):
        report = self.profile(HERE / "children")
        self.assertIsNone(self.row(report, "parent")["flop"]["fp32"])
        self.assertRegex(report["result"].stderr, "Missed")

    def test_hot_lines(self):
        report = self.profile(CASES, "drift", ROOFPROBE_MODE="detail")
        hottest = self.row(report, "increment_some")["lines"][0]
        self.assertEqual(hottest["stall"], "long_scoreboard")
        self.assertGreater(hottest["share"], 0.5)


class Jobs(GpuTest):
    def test_jobs_agree_with_bare_runs_and_are_covered(self):
        """By job: the share that its value may be off by, and that must have a roofline."""
        cases = {
            "changing_lengths": (0.02, 0.9),
            "generating": (0, 0.95),
            "benchmarking": (0.03, 0.95),
            "proton": (0, 0.95),
        }
        bare = {name: Job("unusual_jobs.py", name) for name in cases}
        jobs = {
            name: self.start_job("unusual_jobs.py", name, LD_PRELOAD=PRELOADS) for name in cases
        }
        for name, (tolerance, coverage) in cases.items():
            with self.subTest(name):
                reference = bare[name].finish()
                report = self.finish_job(jobs[name], reference=reference)
                self.assert_near(report["job"]["value"], reference["value"], tolerance)
                self.assertGreaterEqual(report["coverage"]["fraction"], coverage)
