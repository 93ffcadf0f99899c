"""The plan of counters is made on a thread while the first context is, and a little longer."""

from harness import LARGE, PROGRAMS, ScenarioTest, scenario


class Starts(ScenarioTest):
    def assert_measured(self, *arguments, **variables):
        run = self.profile(*arguments, FAKE_CUDA_SLOW_START=1, **variables)
        self.assert_roofline(run.row("increment"), LARGE)

    def test_a_launch_at_once(self):
        self.assert_measured("repeat", "increment", 20, LARGE)

    def test_a_constructor_that_uses_cuda_under_dlopen(self):
        self.assert_measured("work_in_constructor", PROGRAMS / "libplugin.so")

    def test_a_fork_at_once(self):
        self.assert_measured("fork_after_context")

    def test_an_exit_at_once(self):
        calls = self.folder / "calls"
        self.compare(scenario("exit_after_context"), FAKE_CUDA_SLOW_START=1, FAKE_CUPTI_CALLS=calls)
        self.assertIn("cuptiProfilerHostConfigAddMetrics", calls.read_text())

    def test_a_change_of_the_environment_at_once(self):
        for function in ("setenv", "putenv", "unsetenv", "clearenv"):
            with self.subTest(function):
                command = scenario("change_variable_after_context", function)
                self.compare(command, FAKE_CUDA_SLOW_START=1)

    def test_changes_of_the_environment_while_the_counters_are_given_back(self):
        self.assert_measured("change_variable_after_work", RANK=0, WORLD_SIZE=2)
