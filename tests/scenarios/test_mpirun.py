"""Ranks under Open MPI's and MPICH's own launchers, all on this machine."""

import shlex
import shutil
import unittest

from harness import RECORDER, ROOFPROBE, ScenarioTest, scenario

MPIRUN = shutil.which("mpirun.openmpi")
HYDRA = shutil.which("mpiexec.hydra")
OPEN_MPI = [MPIRUN, "--allow-run-as-root", "--oversubscribe"]
LOCAL = {"OMPI_MCA_plm": "isolated", "OMPI_MCA_oob_tcp_if_include": "lo"}


class Launchers(ScenarioTest):
    def assert_runs(self, launcher):
        """A script starts a job of two ranks twice."""
        mpirun = shlex.join([*launcher, "-n", "2"])
        app = shlex.join(scenario("rank", "NONE"))
        for job, preloads, sizes in (
            (f"{mpirun} {ROOFPROBE} run -- {app}", (), [2, 2]),
            (f"{mpirun} {ROOFPROBE} run -- {app}", (RECORDER,), [2, 2]),
            (f"{ROOFPROBE} run -- {mpirun} {app}", (), [2, 2]),
            (f"{mpirun} env LD_PRELOAD={RECORDER} {app}", (), [2, 2]),
            (f"LD_PRELOAD={RECORDER} {mpirun} {app}", (), [2, 2]),
            (f"{mpirun} {app}", (RECORDER,), [4]),
        ):
            with self.subTest(job, preloaded=bool(preloads)):
                script = ["sh", "-c", f"exec </dev/null; {job} && {job} && true"]
                run = self.start(script, preloads, **LOCAL, TMPDIR=self.folder).finish()
                self.assertEqual((run.status, run.run_sizes), (0, sizes), run.stderr)

    @unittest.skipUnless(MPIRUN, "needs the package openmpi-bin")
    def test_each_rank_writes_one_prints_and_the_launcher_does_neither(self):
        command = [*OPEN_MPI, "-n", "4", *scenario("rank", "OMPI_COMM_WORLD_RANK")]
        run = self.compare(command, **LOCAL, TMPDIR=self.folder)
        self.assertEqual((run.status, len(run.profiles)), (0, 4), run.stderr)
        self.assert_four_ranks(run.report)
        self.assertEqual(run.stderr.count("roofprobe: "), 1, run.stderr)

    @unittest.skipUnless(MPIRUN, "needs the package openmpi-bin")
    def test_runs_under_open_mpi(self):
        self.assert_runs(OPEN_MPI)

    @unittest.skipUnless(HYDRA, "needs the package mpich")
    def test_runs_under_mpich(self):
        self.assert_runs([HYDRA, "-launcher", "fork", "-hosts", "localhost"])
