"""With the real driver and launcher: what a run is, and what it stores and writes."""

import shlex
import sys

from harness import CASES, LIBRARY, ROOFPROBE, GpuTest, read_report, run

SECRET = "hf_0123secret"
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
LAUNCH = "import torch\ntorch.ones(1000, device='cuda').sum().item()\n"


def run_ids(folder):
    return [read_report(path)["run"]["id"] for path in folder.glob("*.roofprobe")]


class Identity(GpuTest):
    def script(self, text):
        path = self.new_folder() / "train.py"
        path.write_text(text)
        return path

    def test_each_torchrun_is_one_run_and_stores_no_argument(self):
        folder, script = self.new_folder(), self.script(LAUNCH)
        for way in (["env", f"LD_PRELOAD={LIBRARY}"], [ROOFPROBE, "run", "--"]):
            command = [*way, *TORCHRUN, script, "--hf-token", SECRET]
            result = run(command, 90, ROOFPROBE_OUTPUT=folder, ROOFPROBE_MODE="time")
            self.assertEqual(result.returncode, 0, result.stderr)
        ids = run_ids(folder)
        self.assertEqual([ids.count(name) for name in set(ids) - {None}], [2, 2], ids)
        report = read_report(folder)
        self.assertEqual([process["rank"] for process in report["processes"]], [0, 1])
        self.assertEqual(report["run"]["command"], f"{sys.executable} {script}")
        self.assertEqual([p for p in folder.iterdir() if SECRET.encode() in p.read_bytes()], [])

    def test_a_script_that_starts_a_program_twice_is_one_run(self):
        program = shlex.join([str(CASES), "two_sizes", "0"])
        report = self.profile("sh", "-c", f"{program} && {program} && true", timeout=30)
        self.assertEqual(run_ids(report["folder"]), [report["run"]["id"]] * 2)

    def test_a_data_file_on_descriptor_2_stays_whole(self):
        script = self.script(
            "import os, sys\nos.close(2)\n"
            "assert os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT) == 2\n"
            f"{LAUNCH}os.write(2, b'data')\n"
        )
        data = script.with_name("data")
        self.profile(sys.executable, "-Wignore", script, data, timeout=60, ROOFPROBE_TYPO=1)
        self.assertEqual(data.read_text(), "data")
