"""The evidence for the kinds of memory that preload/interpose/memory.c allows a replay with."""

from harness import CASES, GpuTest

DEVICE, HOST_NUMA = 1, 3
ALL_PINNED_FLAGS, ALL_REGISTERED_FLAGS = 7, 3


class Memory(GpuTest):
    def assert_replays(self, count, *kinds):
        """Each case fails unless its kernel has added exactly 1."""
        for name, argument in kinds:
            with self.subTest(name, argument=argument):
                report = self.profile(CASES, "memory_" + name, argument)
                self.assertEqual(report["cost"]["replayed_launches"], count)

    def test_a_replay_restores_these(self):
        self.assert_replays(
            1,
            ("pitched", 0),
            ("variable", 0),
            ("heap", 0),
            ("array", 0),
            ("array", 1),
            ("pinned", 0),
            ("pinned", ALL_PINNED_FLAGS),
            ("registered", 0),
            ("registered", ALL_REGISTERED_FLAGS),
            ("default_pool", 0),
            ("pool", DEVICE),
            ("virtual", DEVICE),
            ("virtual_aliased", 0),
            ("of_graph", 0),
            ("of_other_context", 0),
            ("of_other_context", 1),
        )

    def test_there_is_no_replay_with_these(self):
        self.assert_replays(0, ("virtual", HOST_NUMA), ("pool", HOST_NUMA))
