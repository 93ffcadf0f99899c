"""Runs a program on the stand-ins with and without the recorder, and compares the two runs."""

import collections
import functools
import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["SCENARIO_BUILD"]).resolve()
RECORDER = BUILD / "lib/libroofprobe.so"
ROOFPROBE = BUILD / "bin/roofprobe"
STAND_INS = BUILD / "tests/fake_cuda"
PROGRAMS = BUILD / "tests/scenarios"

# Only a hang takes this long.
PATIENCE_S = 60

VECTOR_ADD = "_Z10vector_addPiii"
LARGE = 25_000_000
SMALL = 2_500_000

# What the stand-in really ran of one kernel.
Truth = collections.namedtuple("Truth", "launches under_counters replays total_ns")


def cupti_path(release):
    return STAND_INS / f"cupti-{release}/libcupti.so.{release.split('.')[0]}"


ON_CUPTI_12 = {"ROOFPROBE_CUPTI": cupti_path("12.8")}


def scenario(*arguments, program="scenario"):
    return [str(PROGRAMS / program), *map(str, arguments)]


def duration_ns(n, inputs=1):
    """How long the stand-in's streaming kernels take."""
    return 2000 + 4 * (inputs + 1) * n // 2000


def read_report(*paths):
    done = subprocess.run(
        [ROOFPROBE, "report", *paths, "--format", "json"], capture_output=True, check=False
    )
    if done.returncode:
        raise AssertionError(f"roofprobe report gave {done.returncode}: {done.stderr.decode()}")
    return json.loads(done.stdout)


class Run:
    """One run of a command in a folder of its own. A variable set to None is left out."""

    def __init__(self, folder, command, preloads=(), **variables):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.output = self.folder / "roofprobe-out"
        self.truth_folder = Path(tempfile.mkdtemp(dir=folder))
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "LD_LIBRARY_PATH": f"{STAND_INS}/driver:{cupti_path('13.0').parent}",
            "LD_PRELOAD": " ".join(map(str, preloads)),
            "FAKE_CUDA_TRUTH": self.truth_folder,
            **variables,
        }
        self.process = subprocess.Popen(
            command,
            cwd=self.folder,
            env={name: str(value) for name, value in environment.items() if value is not None},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        )
        self.stdout = self.stderr = ""
        self.status = None

    def meet(self):
        """Waits for the program's next meet_test()."""
        for line in self.process.stdout:
            self.stdout += line.decode()
            if line == b"here\n":
                return
        raise AssertionError(f"the program ended early: {self.finish().stderr}")

    def let_go(self):
        self.process.stdin.write(b"\n")

    def finish(self):
        try:
            stdout, stderr = self.process.communicate(timeout=PATIENCE_S)
        finally:
            self.stop()
        self.stdout += stdout.decode(errors="replace")
        self.stderr += stderr.decode(errors="replace")
        self.status = self.process.returncode
        return self

    def stop(self):
        self.process.kill()
        self.process.__exit__(None, None, None)

    def wait_for_launches(self, count, timed=0):
        """Reads the running program's profile until it holds so many launches."""
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            report = self.profiles and read_report(self.output)
            totals = report["totals"] if report else collections.Counter()
            if totals["launches"] >= count and totals["timed_launches"] >= timed:
                return report
            time.sleep(0.05)
        raise AssertionError(f"the profile never showed {count} launches, {timed} timed")

    @property
    def profiles(self):
        return sorted(self.output.glob("*.roofprobe"))

    @property
    def run_sizes(self):
        """How many profiles have each run id."""
        ids = [read_report(path)["run"]["id"] for path in self.profiles]
        return sorted(collections.Counter(ids).values()) if all(ids) else ids

    @property
    def warnings(self):
        return re.findall(r"^roofprobe: \D.*", self.stderr, re.MULTILINE)

    @functools.cached_property
    def report(self):
        return read_report(self.output)

    @functools.cached_property
    def truth(self):
        sums = collections.defaultdict(lambda: Truth(0, 0, 0, 0))
        for path in self.truth_folder.iterdir():
            for name, *figures in map(str.split, path.read_text().splitlines()):
                sums[name] = Truth(*(a + int(b) for a, b in zip(sums[name], figures, strict=True)))
        return dict(sums)

    @property
    def launches(self):
        counts = collections.Counter()
        for row in self.report["kernels"]:
            counts[row["mangled_name"]] += row["launches"]
        return dict(counts)

    def rows(self, name):
        """The rows of one kernel, the quickest first."""
        rows = [row for row in self.report["kernels"] if row["mangled_name"] == name]
        return sorted(rows, key=lambda row: row["time_ns"]["median"] or 0)

    def row(self, name):
        rows = self.rows(name)
        if len(rows) != 1:
            raise AssertionError(f"{name} has {len(rows)} rows:\n{self.stderr}")
        return rows[0]


class ScenarioTest(unittest.TestCase):
    maxDiff = 4000

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="roofprobe-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, command, preloads=(RECORDER,), **variables):
        run = Run(self.folder, command, preloads, **variables)
        self.addCleanup(run.stop)
        return run

    def compare(self, command, preloads=(RECORDER,), warnings=0, **variables):
        """Asserts that the recorder changes nothing, and warns so often (None: at most once)."""
        others = [
            path for path in preloads if not path.name.startswith(("libroofprobe", "librecorder"))
        ]
        bare = self.start(command, others, **{**variables, "FAKE_CUPTI_FAIL": None}).finish()
        self.assertNotRegex(bare.stderr, r"stand-in trap| gave \d", "the scenario itself fails")
        return self.assert_like(bare, self.start(command, preloads, **variables).finish(), warnings)

    def assert_like(self, bare, run, warnings=0):
        run.bare = bare
        self.assertEqual(run.status, bare.status, run.stderr)
        self.assertEqual(run.stdout, bare.stdout, run.stderr)
        self.assertIn(len(run.warnings), (0, 1) if warnings is None else (warnings,), run.stderr)
        return run

    def profile(self, *arguments, program="scenario", **options):
        """As compare(), and asserts that every launch was counted exactly once."""
        run = self.compare(scenario(*arguments, program=program), **options)
        self.assert_counted(run)
        self.assertFalse(run.report["run"]["missed_launches"])
        return run

    def with_calls(self, profile, *arguments, **variables):
        """The run that this method makes, and its calls of CUPTI."""
        log = self.folder / "calls"
        log.unlink(missing_ok=True)
        run = profile(*arguments, FAKE_CUPTI_CALLS=log, **variables)
        return run, log.read_text().split()

    def assert_counted(self, run):
        expected = {name: truth.launches for name, truth in run.bare.truth.items()}
        self.assertEqual(run.launches, expected, run.stderr)

    def assert_timed(self, row, n, inputs=1):
        """Every time is that of an undisturbed launch."""
        times = [row["time_ns"][key] for key in ("min", "median", "max")]
        self.assertEqual(times, [duration_ns(n, inputs)] * 3, row["name"])

    def assert_work(self, row, n, inputs=1):
        self.assertIsNone(row["unmeasured"], row["name"])
        self.assertEqual(row["flop"], {"fp16": 0, "fp32": n, "fp64": 0, "tensor": 0})
        self.assertEqual(row["bytes"]["requested"], 4 * (inputs + 1) * n)
        self.assertEqual(row["bytes"]["dram_read"], 4 * inputs * n)
        self.assertEqual(row["bytes"]["dram_write"], 4 * n)

    def assert_roofline(self, row, n, inputs=1):
        self.assert_work(row, n, inputs)
        self.assert_timed(row, n, inputs)

    def assert_unmeasured(self, row, reason):
        self.assertRegex(row["unmeasured"] or "it was measured", reason)
        self.assertIsNone(row["fraction_of_roof"])

    def assert_four_ranks(self, report):
        """The last rank has a GPU of another model."""
        processes = report["processes"]
        self.assertEqual(
            sorted((process["rank"], process["launches"]) for process in processes),
            [(0, 10), (1, 20), (2, 30), (3, 40)],
        )
        self.assertEqual(processes[report["slowest_process"]]["rank"], 3)
        self.assertEqual(sorted(row["launches"] for row in report["kernels"]), [40, 60])
        for row in report["kernels"]:
            self.assert_roofline(row, LARGE)
