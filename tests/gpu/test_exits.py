"""Counts survive the ways out of a program that run no destructor."""

from harness import GpuTest


class Exits(GpuTest):
    def assert_counted(self, name, launches):
        report = self.case(name, status=4)
        self.assertEqual(self.row(report, "increment")["launches"], launches)
        self.assertFalse(report["run"]["complete"])

    def test_a_signal_handler_that_leaves(self):
        self.assert_counted("leave_in_handler", 20)

    def test_quick_exit_and_its_handler(self):
        self.assert_counted("leave_by_quick_exit", 40)

    def test_a_failed_exec_and_then_a_good_one(self):
        self.assert_counted("leave_by_second_exec", 40)
