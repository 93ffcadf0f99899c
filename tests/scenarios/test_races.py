"""The recorder under the sanitizers for threads and for undefined behaviour."""

import platform
from pathlib import Path

from harness import PROGRAMS, ScenarioTest, cupti_path, scenario

SUPPRESSIONS = Path(__file__).with_name("races.supp")

# Older sanitizer runtimes cannot start in the address space of newer kernels.
FIXED_ADDRESSES = ["setarch", platform.machine(), "--addr-no-randomize"]


class Races(ScenarioTest):
    def start_sanitized(self, *arguments, **variables):
        preload = ["env", f"LD_PRELOAD={PROGRAMS}/librecorder_tsan.so"]
        return self.start(
            FIXED_ADDRESSES + preload + scenario(*arguments, program="scenario_tsan"),
            preloads=(),
            TSAN_OPTIONS=f"suppressions={SUPPRESSIONS} atexit_sleep_ms=0",
            **variables,
        )

    def assert_clean(self, *arguments, processes=1, warnings=0, **variables):
        bare = self.start(scenario(*arguments), ()).finish()
        runs = [self.start_sanitized(*arguments, **variables) for _ in range(processes)]
        for run in runs:
            self.assertNotIn("ThreadSanitizer", run.finish().stderr, run.stderr)
            self.assert_counted(self.assert_like(bare, run, warnings))

    def test_32_threads(self):
        self.assert_clean("threads", 32, 1000)

    def test_32_threads_without_replays(self):
        self.assert_clean("threads", 32, 400, ROOFPROBE_REPLAY_BUDGET=0)

    def test_32_threads_timed_by_events(self):
        self.assert_clean("threads", 32, 400, ROOFPROBE_MODE="light", ROOFPROBE_TIMING="all")

    def test_a_guest(self):
        self.assert_clean("guest", cupti_path("13.0"), "unsubscribe", "graph")

    def test_saves_that_failed_execs_ask_for(self):
        self.assert_clean("failed_execs")

    def test_ranges(self):
        self.assert_clean("ranges")

    def test_a_plan_made_beside_the_first_context(self):
        self.assert_clean("threads", 4, 100, FAKE_CUDA_SLOW_START=1)

    def test_ranks_that_compete_for_the_counters(self):
        ranks = {"RANK": 1, "WORLD_SIZE": 2, "FAKE_CUPTI_RESERVATION": self.folder / "gpu"}
        self.assert_clean("threads", 4, 4000, processes=2, warnings=None, **ranks)

    def test_a_replay_that_loses_its_session(self):
        for call in ("PushRange", "PopRange", "Stop"):
            with self.subTest(call):
                failure = f"cuptiRangeProfiler{call} 999 1 1"
                self.assert_clean("crowd", 5, warnings=None, FAKE_CUPTI_FAIL=failure)
