"""What each way of profiling adds: once, and to every step afterwards."""

import statistics
import sys
from contextlib import ExitStack, closing

from benchmark.estimates import RESOLUTION, is_resolved, paired_ratios, spread
from benchmark.runs import Place, Run

# The command, its steps, and those under Nsight Compute, which is too slow for more.
WORKLOADS = {
    # First, so that Nsight Compute has been read from the disk before the training job.
    "bundled": ("{prefix}/bin/roofprobe-kernels --json", 1, 1),
    "training": ("{python} {suite}/workloads/train_gpt2.py {steps}", 80, 60),
    "decoding": ("{python} {suite}/workloads/torch_jobs.py graph_decoding {steps}", 85, 2),
    "one-thread": ("{suite}/cases loop_one_thread {steps}", 70, 2),
    "eight-threads": ("{suite}/cases loop_eight_threads {steps}", 100, 2),
}
REPEATED = ["bare", "idle CUPTI", "time", "roofline"]
REPEATED_WHEN_SHORT = {"training": ["bare", "roofline"]}
RECORDED = ["time", "roofline", "all timed"]
COMPARED = {"bundled": ["cold cache"], "training": ["cold cache", "events"]}  # For accuracy only.
OTHER_STEPS = {"warm-up": 6, "events": 20, "cold cache": 40}
COST_PARTS = ["setup_ns", "sampling_ns", "tracing_ns"]
FIRST_STEPS = 60
ROUNDS_AT_ONCE = 3

Results = dict[str, dict[str, list[Run]]]


def make_run(place: Place, name: str, way: str, repeat: int) -> Run:
    pattern, steps, nsight_steps = WORKLOADS[name]
    values = {
        "python": sys.executable,
        "suite": place.suite,
        "prefix": place.prefix,
        "steps": (OTHER_STEPS | {"nsight": nsight_steps}).get(way, steps),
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
        again = REPEATED_WHEN_SHORT.get(name, [])
        order = [(way, repeat) for way, repeat in order if not repeat or way in again]
    order.append(("all timed", repeats.start))
    if 0 in repeats:
        # The warm-up reads the libraries from the disk, CUPTI's too.
        order = [("warm-up", 0), *order, *((way, 0) for way in ["nsight", *COMPARED.get(name, [])])]
    with ExitStack() as stack:
        runs = [stack.enter_context(closing(make_run(place, name, *turn))) for turn in order]
        for run in runs:
            run.wait_until_ready()
        for run in runs:
            run.finish()
    for run in runs:
        ways.setdefault(run.way, []).append(run)


def steady_ratios(ways: dict[str, list[Run]], way: str) -> list[float]:
    """Against the same round's bare run; for the bare runs, against their mean."""
    own, bare = ({run.repeat: run.steady_s() for run in ways[name]} for name in (way, "bare"))
    if way == "bare":
        bare = dict.fromkeys(bare, statistics.mean(bare.values()))
    return paired_ratios(own, bare)


def unresolved(ways: dict[str, list[Run]]) -> list[str]:
    return [way for way in REPEATED if not is_resolved(steady_ratios(ways, way))]


def added_s(runs: list[Run], bare: list[Run], most_steps: int = FIRST_STEPS) -> list[float]:
    steps = min(most_steps, len(runs[0].output["steps_s"]))
    bare_s = statistics.median(run.first_s(steps) for run in bare)
    return [run.first_s(steps) - bare_s for run in runs]


def print_table(name: str, ways: dict[str, list[Run]]) -> None:
    steady_s = statistics.mean(run.steady_s() for run in ways["bare"])
    reports = {way: [run.report() for run in ways[way]] for way in RECORDED}
    fully_timed_ns = statistics.mean(report["totals"]["time_ns"] for report in reports["all timed"])
    print(f"\n{name}: a bare step takes {1e3 * steady_s:.2f} ms; rounds: {len(ways['bare'])}")
    print(f"{'':14}{'steady step / bare':34}{'seconds added at first':30}total time / all timed")
    for way in [*REPEATED, "all timed", "nsight"]:
        ratios = spread(steady_ratios(ways, way), ".3f")
        line = f"  {way:11} {ratios:33} {spread(added_s(ways[way], ways['bare']), '.2f'):29} "
        if way in reports:
            totals = [report["totals"]["time_ns"] / fully_timed_ns for report in reports[way]]
            line += spread(totals, ".4f")
        print(line.rstrip())
    if rough := unresolved(ways):
        print(f"  Too few rounds to resolve {RESOLUTION:.0%}: {', '.join(rough)}.")
    stated_s = statistics.mean(
        sum(report["cost"][part] for part in COST_PARTS) / 1e9 for report in reports["roofline"]
    )
    whole_s = statistics.mean(added_s(ways["roofline"], ways["bare"], WORKLOADS[name][1]))
    print(f"  The reports state a cost of {stated_s:.2f} s, of {whole_s:.2f} s in all.")
    covered = min(report["coverage"]["fraction"] for report in reports["roofline"])
    print(f"  At least {covered:.1%} of the time has a roofline.", flush=True)
    if WORKLOADS[name][2] >= FIRST_STEPS:
        own_s, theirs_s = (
            statistics.mean(added_s(ways[way], ways["bare"])) for way in ("roofline", "nsight")
        )
        print(f"  Nsight Compute adds {theirs_s / own_s:.1f} times as much to {FIRST_STEPS} steps.")


def measure(place: Place, names: list[str], rounds: int, short: bool) -> Results:
    """Repeats each workload until its steady ratios are resolved, for at most so many rounds."""
    results: Results = {}
    for name in names:
        ways = results.setdefault(name, {})
        try:
            for first in range(0, rounds, ROUNDS_AT_ONCE):
                end = min(first + ROUNDS_AT_ONCE, rounds)
                run_rounds(place, name, range(first, end), short, ways)
                if not unresolved(ways):
                    break
                ratios = spread(steady_ratios(ways, "roofline"), ".3f")
                print(f"{name}, after round {end}: roofline {ratios}", file=sys.stderr)
        finally:
            # Also after an interruption or a failed run.
            if ways:
                print_table(name, ways)
    return results
