"""The processes of one job are one run, and no two jobs are."""

import json
import shlex
import subprocess
import sys

from harness import RECORDER, ROOFPROBE, ScenarioTest, read_report, scenario

APP = shlex.join(scenario("rank", "RANK", 0))
RUN = f"{ROOFPROBE} run --"
PRELOAD = f"env LD_PRELOAD={RECORDER}"
SBATCH = {"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "SLURM_NTASKS": 8}

# torchrun.py NODE NODES ATTEMPTS COMMAND...: two workers a node, started as torchrun starts them.
TORCHRUN = """
import os, subprocess, sys
node, nodes, attempts = map(int, sys.argv[1:4])
for attempt in range(attempts):
    shared = dict(os.environ, WORLD_SIZE=str(2 * nodes), LOCAL_WORLD_SIZE="2", MASTER_ADDR="head",
                  MASTER_PORT="29500", TORCHELASTIC_RUN_ID="none",
                  TORCHELASTIC_RESTART_COUNT=str(attempt))
    workers = [subprocess.Popen(sys.argv[4:], env=dict(shared, RANK=str(2 * node + i)),
                                start_new_session=True) for i in range(2)]
    assert [worker.wait() for worker in workers] == [0, 0]
"""

POOL = """
import multiprocessing, os, sys
if __name__ == "__main__":
    for method in ("fork", "spawn", "forkserver"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.map(os.system, sys.argv[1:]) == [0]
"""


def twice(command):
    return f"{command}; {command}; true"


def script(commands):
    return shlex.join(["sh", "-c", commands])


class RunsTest(ScenarioTest):
    def python(self, name, source):
        (self.folder / name).write_text(source)
        return shlex.join([sys.executable, "-S", str(self.folder / name)])

    def shell(self, commands, **variables):
        """Runs them in a shell that is not preloaded."""
        run = self.start(["sh", "-ec", commands], (), **variables).finish()
        self.assertEqual((run.status, run.warnings), (0, []), run.stderr)
        return run

    def assert_runs(self, commands, sizes, **variables):
        with self.subTest(commands):
            self.assertEqual(self.shell(commands, **variables).run_sizes, sizes)


class Identity(RunsTest):
    def test_a_program_started_twice(self):
        for way in (PRELOAD, RUN):
            self.assert_runs(twice(f"{way} {APP}"), [1, 1])
            self.assert_runs(twice(f"{way} {APP}"), [1, 1], **SBATCH)
        self.assert_runs(f"export LD_PRELOAD={RECORDER}; {twice(APP)}", [1, 1])

    def test_a_script_that_starts_a_program_twice(self):
        for way in (PRELOAD, RUN):
            self.assert_runs(twice(f"{way} {script(twice(APP))}"), [2, 2])

    def test_roofprobe_run_begins_a_run_inside_another(self):
        for way in (PRELOAD, RUN):
            self.assert_runs(f"{way} {script(twice(f'{RUN} {APP}'))}", [1, 1])

    def test_a_command_typed_twice_at_a_preloaded_prompt(self):
        typed = shlex.quote(f"{APP}\n{APP}\n{script(twice(APP))}")
        for way in (PRELOAD, RUN):
            self.assert_runs(f"echo {typed} | {way} bash --rcfile /dev/null -i", [1, 1, 2])

    def test_the_jobs_of_a_preloaded_server(self):
        self.assert_runs(f"{PRELOAD} {script(twice(f'setsid --wait {APP}'))}", [1, 1])

    def test_programs_that_outlive_their_script(self):
        orphan = f"(sleep 0.2; {APP}) &"
        self.assert_runs(f"{RUN} {script(orphan * 2)}", [2])

    def test_a_parent_that_has_written_over_its_environment(self):
        source = """
import ctypes, subprocess, sys
start, end = map(int, open("/proc/self/stat").read().split()[49:51])
ctypes.memset(start, 0, end - start)
for _ in range(2):
    subprocess.run(sys.argv[1:], env=__import__("os").environ, check=True)
"""
        self.assert_runs(f"{PRELOAD} {self.python('titled.py', source)} {APP}", [2])

    def test_multiprocessing(self):
        for way in (PRELOAD, RUN):
            self.assert_runs(f"{way} {self.python('pool.py', POOL)} {shlex.quote(APP)}", [3])

    def test_a_chosen_id(self):
        run = self.shell(twice(f"{ROOFPROBE} run --run-id night-7 {APP}"))
        self.assertEqual((run.report["run"]["id"], len(run.report["processes"])), ("night-7", 2))


class Launchers(RunsTest):
    def setUp(self):
        super().setUp()
        self.torchrun = self.python("torchrun.py", TORCHRUN)

    def test_torchrun_with_a_restart(self):
        for way in (PRELOAD, RUN):
            self.assert_runs(twice(f"{way} {self.torchrun} 0 1 2 {APP}"), [4, 4], **SBATCH)
            self.assert_runs(twice(f"{self.torchrun} 0 1 1 {way} {APP}"), [2, 2])

    def test_steps_of_srun(self):
        """Each task is a node with a torchrun of its own."""
        for way in (PRELOAD, RUN):
            task = f"SLURM_STEP_ID=$step SLURM_PROCID=$i {way} {self.torchrun} $i 2 1 {APP}"
            steps = f"for step in 0 1; do for i in 0 1; do {task}; done; done"
            self.assert_runs(steps, [4, 4], **SBATCH)

    def test_a_prompt_that_srun_started(self):
        typed = shlex.quote(f"{twice(f'{RUN} {APP}')}; {twice(f'{PRELOAD} {APP}')}")
        self.assert_runs(f"echo {typed} | bash --norc -i", [1] * 4, **SBATCH, SLURM_STEP_ID=0)

    def test_jobs_that_a_profiled_script_submits(self):
        self.assert_runs(f"{RUN} {script(f'SLURM_JOB_ID=1 {APP}; SLURM_JOB_ID=2 {APP}')}", [1, 1])

    def test_open_mpi_hands_no_variable_to_other_nodes(self):
        rank = f"OMPI_COMM_WORLD_RANK=$i {APP}"
        self.assert_runs(
            f"{RUN} {script(f'i=0; {rank}')}; i=1; {PRELOAD} {rank}",
            [2],
            OMPI_COMM_WORLD_SIZE=2,
            OMPI_COMM_WORLD_LOCAL_SIZE=1,
            PMIX_NAMESPACE=5,
        )

    def test_nodes_that_share_only_an_address(self):
        for way in (PRELOAD, RUN):
            with self.subTest(way):
                nodes = "".join(f"{way} {self.torchrun} {i} 2 1 {APP} & " for i in range(2))
                run = self.shell(f"{nodes} wait; sleep 0.3; {nodes} wait")
                self.assertEqual([p["rank"] for p in run.report["processes"]], [0, 1, 2, 3])
                self.assertEqual(run.report["run"]["job"], "head:29500")
                same = read_report(run.output, "--run", run.report["run"]["id"])
                self.assertEqual(same, run.report)


class Choice(RunsTest):
    @staticmethod
    def ask(*words):
        return subprocess.run([ROOFPROBE, *words], capture_output=True, text=True, check=False)

    def test_the_last_run_is_the_default(self):
        run = self.shell(f"RANK=1 {RUN} {APP}; {PRELOAD} {APP}")
        first, last = sorted(map(read_report, run.profiles), key=lambda r: -r["totals"]["launches"])
        first_id = first["run"]["id"]
        shown = self.ask("report", run.output, "--format", "json")
        self.assertEqual(json.loads(shown.stdout), last)
        self.assertRegex(shown.stderr, f"last of 2 runs, {last['run']['id']}.*{first_id}")
        self.assertEqual(read_report(run.output, "--run", first_id), first)
        self.assertEqual(read_report(*run.profiles, "--run", "last"), last)
        for merged in (read_report(run.output, "--run", "all"), read_report(*run.profiles)):
            self.assertEqual((merged["totals"]["launches"], merged["run"]["id"]), (30, None))
        self.assertIn("different runs", self.ask("report", run.output, "--run", "all").stdout)
        self.assertIn("10 launches", self.ask("explain", run.output).stdout)
        self.assertIn("20 launches", self.ask("explain", run.output, "--run", first_id).stdout)
        unknown = self.ask("explain", run.output, "--run", "other")
        self.assertEqual(unknown.returncode, 2)
        self.assertIn(first_id, unknown.stderr)

    def test_an_earlier_run_does_not_pass_for_one_that_recorded_nothing(self):
        run = self.shell(f"{RUN} {APP}; {RUN} true")
        earlier = read_report(*run.profiles)
        refused = self.ask("report", run.output)
        self.assertEqual((refused.returncode, refused.stdout), (2, ""))
        self.assertIn(f"--run {earlier['run']['id']}", refused.stderr)
        self.assertEqual(read_report(run.output, "--run", earlier["run"]["id"]), earlier)
        self.shell(f"RANK=2 {PRELOAD} {APP}", ROOFPROBE_OUTPUT=run.output)
        self.assertEqual(read_report(run.output)["totals"]["launches"], 30)
