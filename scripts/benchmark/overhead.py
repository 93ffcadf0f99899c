"""What each way of profiling adds: once, and to every step afterwards."""

import statistics
import sys

from benchmark.runs import Place, Run

# The command, its steps, and those under Nsight Compute, which is too slow for more.
WORKLOADS = {
    "training": ("{python} {suite}/workloads/train_gpt2.py {steps}", 80, 60),
    "decoding": ("{python} {suite}/workloads/torch_jobs.py graph_decoding {steps}", 85, 2),
    "one-thread": ("{suite}/cases loop_one_thread {steps}", 70, 2),
    "eight-threads": ("{suite}/cases loop_eight_threads {steps}", 130, 2),
    "bundled": ("{prefix}/bin/roofprobe-kernels --json", 1, 1),
}
REPEATED = ["bare", "idle CUPTI", "time", "roofline"]
REPEATED_WHEN_SHORT = ["bare", "roofline"]
ONCE = ["all timed", "nsight"]
COMPARED = ["bundled", "training"]  # These also run with a cold cache, for the accuracy tables.
FIRST_STEPS = 60
ROUNDS_AT_ONCE = 2

Results = dict[str, dict[str, list[Run]]]


def make_run(place: Place, name: str, way: str, repeat: int) -> Run:
    pattern, steps, nsight_steps = WORKLOADS[name]
    values = {
        "python": sys.executable,
        "suite": place.suite,
        "prefix": place.prefix,
        "steps": {"nsight": nsight_steps, "warm-up": 1}.get(way, steps),
    }
    return Run(place, name, way, [word.format(**values) for word in pattern.split()], repeat)


def run_rounds(
    place: Place, name: str, repeats: range, short: bool, ways: dict[str, list[Run]]
) -> None:
    """Each round has the ways in another order, so that drift favours none."""
    order = [
        (REPEATED[(turn + repeat) % len(REPEATED)], repeat)
        for repeat in repeats
        for turn in range(len(REPEATED))
    ]
    if short:
        order = [(way, repeat) for way, repeat in order if not repeat or way in REPEATED_WHEN_SHORT]
    if 0 in repeats:
        order += [(way, 0) for way in ONCE + ["cold cache"] * (name in COMPARED)]
    runs = [make_run(place, name, way, repeat) for way, repeat in order]
    if 0 in repeats:
        make_run(place, name, "warm-up", 0).finish()  # It reads the libraries from the disk.
    for run in runs:
        run.wait_until_ready()
    for run in runs:
        run.finish()
        ways.setdefault(run.way, []).append(run)


def spread(values: list[float], form: str) -> str:
    middle = format(statistics.median(values), form)
    return (
        middle if len(values) == 1 else f"{middle} ({min(values):{form}} to {max(values):{form}})"
    )


def print_table(name: str, ways: dict[str, list[Run]]) -> None:
    steady_s = statistics.median(run.steady_s() for run in ways["bare"])
    fully_timed_ns = ways["all timed"][0].report()["totals"]["time_ns"]
    print(f"\n{name}: a bare step takes {1e3 * steady_s:.2f} ms")
    print(f"{'':14}{'steady step / bare':28}{'seconds added at first':26}total time / all timed")
    for way in REPEATED + ONCE:
        runs = ways[way]
        steps = min(FIRST_STEPS, len(runs[0].output["steps_s"]))
        first_s = statistics.median(run.first_s(steps) for run in ways["bare"])
        ratios = spread([run.steady_s() / steady_s for run in runs], ".3f")
        added = spread([run.first_s(steps) - first_s for run in runs], ".2f")
        line = f"  {way:11} {ratios:27} {added:25} "
        reports = [run.report() for run in runs if way in ("time", "roofline")]
        if reports:
            line += spread(
                [report["totals"]["time_ns"] / fully_timed_ns for report in reports], ".4f"
            )
        if way == "roofline":
            line += f", {min(report['coverage']['fraction'] for report in reports):.1%} covered"
        print(line.rstrip(), flush=True)


def measure(place: Place, names: list[str], short: bool) -> Results:
    results: Results = {}
    for name in names:
        ways = results.setdefault(name, {})
        for first in range(0, ROUNDS_AT_ONCE if short else 12, ROUNDS_AT_ONCE):
            run_rounds(place, name, range(first, first + ROUNDS_AT_ONCE), short, ways)
        print_table(name, ways)
    return results
