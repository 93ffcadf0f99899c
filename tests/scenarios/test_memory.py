"""A kernel is replayed only if all of the process's memory is of kinds that a replay restores."""

from harness import LARGE, STAND_INS, ScenarioTest

DEVICE, HOST, HOST_NUMA = 1, 2, 3
PINNED, MANAGED = 1, 2
READ, READ_WRITE = 1, 3


class Memory(ScenarioTest):
    def assert_declined(self, run):
        self.assertEqual(run.truth["increment"].replays, 0)
        self.assert_unmeasured(run.row("increment"), "not safe")

    def test_restored_kinds(self):
        for command in (
            ("virtual_memory", DEVICE, 0, DEVICE, 0, READ_WRITE),
            ("memory_pool", DEVICE, PINNED),
            ("registered_memory", 3),
            ("memory_in_module", STAND_INS / "kernels.cubin"),
        ):
            with self.subTest(command):
                run = self.profile(*command)
                self.assertEqual(run.truth["increment"].replays, 1)
                self.assert_work(run.row("increment"), LARGE)

    def test_other_kinds(self):
        for command in (
            ("virtual_memory", HOST, 0, DEVICE, 0, READ_WRITE),
            ("virtual_memory", HOST_NUMA, 0, DEVICE, 0, READ_WRITE),
            ("virtual_memory", 77, 0, DEVICE, 0, READ_WRITE),
            ("virtual_memory", DEVICE, 1, DEVICE, 0, READ_WRITE),
            ("virtual_memory", DEVICE, 0, DEVICE, 1, READ_WRITE),
            ("virtual_memory", DEVICE, 0, HOST_NUMA, 0, READ_WRITE),
            ("virtual_memory", DEVICE, 0, DEVICE, 0, READ),
            ("memory_pool", HOST_NUMA, PINNED),
            ("memory_pool", DEVICE, MANAGED),
            ("registered_memory", 4),
            ("memory_from", "managed"),
            ("memory_from", "managed_variable"),
            ("memory_from", "peer_pool"),
            ("memory_from", "adapter"),
            ("memory_from", "newer_function"),
            ("memory_in_module", STAND_INS / "managed.cubin"),
        ):
            with self.subTest(command):
                self.assert_declined(self.profile(*command))

    def test_a_gpu_that_reaches_all_host_memory(self):
        self.assert_declined(self.profile("memory_pool", DEVICE, PINNED, FAKE_CUDA_HMM=1))
