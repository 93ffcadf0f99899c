"""Ranks, by the variables of Slurm and torchrun."""

from harness import LARGE, ScenarioTest, read_report, scenario

SLURM = {"SLURM_NTASKS": 4, "SLURM_JOB_ID": "job", "SLURM_STEP_ID": 0}
TORCHRUN = {"WORLD_SIZE": 4, "TORCHELASTIC_RUN_ID": "job"}


class Launchers(ScenarioTest):
    def run_job(self, rank_variable, *arguments, **variables):
        variables["ROOFPROBE_OUTPUT"] = self.folder / "job"
        command = scenario("rank", rank_variable, *arguments)
        runs = [self.start(command, **variables, **{rank_variable: rank}) for rank in range(4)]
        self.assertEqual([run.finish().status for run in runs], [0] * 4)
        return runs, read_report(self.folder / "job")

    def assert_job(self, runs, report):
        self.assert_four_ranks(report)
        self.assertEqual(report["run"]["job"], "job")
        self.assertEqual([bool(run.stderr) for run in runs], [True, False, False, False])
        self.assertEqual(len(list(self.folder.glob("job/*rank[0-3].roofprobe"))), 4)

    def test_slurm(self):
        self.assert_job(*self.run_job("SLURM_PROCID", **SLURM))

    def test_torchrun_inside_one_slurm_task(self):
        self.assert_job(*self.run_job("RANK", **TORCHRUN, SLURM_PROCID=0, SLURM_NTASKS=1))

    def test_a_batch_script_is_no_rank(self):
        for step in (None, 0xFFFFFFFA):
            with self.subTest(step=step):
                variables = {**SLURM, "SLURM_PROCID": 0, "SLURM_STEP_ID": step}
                run = self.profile("rank", "SLURM_PROCID", **variables)
                self.assertIsNone(run.report["processes"][0]["rank"])
                self.assertNotIn("rank", run.stderr)

    def test_ranks_that_share_a_gpu_take_turns_with_its_counters(self):
        _, report = self.run_job("RANK", 0, **TORCHRUN, FAKE_CUPTI_RESERVATION=self.folder / "gpu")
        (row,) = report["kernels"]
        self.assertEqual(row["launches"], 100)
        self.assert_roofline(row, LARGE)

    def test_a_rank_that_always_wants_the_counters_lets_another_have_them(self):
        shared = {**TORCHRUN, "FAKE_CUPTI_RESERVATION": self.folder / "gpu"}
        first = self.start(scenario("ever_new_shapes", 0, 180), RANK=0, **shared)
        second = self.start(scenario("ever_new_shapes", 500, 140), RANK=1, **shared)
        for run in (second.finish(), first.finish()):
            self.assertEqual(run.status, 0)
            self.assertTrue(any(row["flop"]["fp32"] for row in run.report["kernels"]), run.stderr)

    def test_a_variable_that_only_looks_like_a_rank(self):
        run = self.profile("rank", "NO_SUCH_VARIABLE", RANK="captain")
        self.assertIsNone(run.report["processes"][0]["rank"])
        self.assertIn("increment", run.stderr)
