"""The recorder under ThreadSanitizer."""

import platform
from pathlib import Path

from harness import PROGRAMS, ScenarioTest, cupti_path, scenario

SUPPRESSIONS = Path(__file__).with_name("races.supp")

# Older sanitizer runtimes cannot start in the address space of newer kernels.
FIXED_ADDRESSES = ["setarch", platform.machine(), "--addr-no-randomize"]


class Races(ScenarioTest):
    def assert_clean(self, *arguments, **variables):
        preload = ["env", f"LD_PRELOAD={PROGRAMS}/librecorder_tsan.so"]
        run = self.start(
            FIXED_ADDRESSES + preload + scenario(*arguments, program="scenario_tsan"),
            preloads=(),
            TSAN_OPTIONS=f"suppressions={SUPPRESSIONS} atexit_sleep_ms=0",
            **variables,
        ).finish()
        self.assertNotIn("ThreadSanitizer", run.stderr, run.stderr)
        self.assert_counted(self.assert_like(self.start(scenario(*arguments), ()).finish(), run))

    def test_32_threads(self):
        self.assert_clean("threads", 32, 1000)

    def test_32_threads_without_replays(self):
        self.assert_clean("threads", 32, 400, ROOFPROBE_REPLAY_BUDGET=0)

    def test_a_guest(self):
        self.assert_clean("guest", cupti_path("13.0"), "unsubscribe", "graph")

    def test_ranges(self):
        self.assert_clean("ranges")

    def test_a_plan_made_beside_the_first_context(self):
        self.assert_clean("threads", 4, 100, FAKE_CUDA_SLOW_START=1)
