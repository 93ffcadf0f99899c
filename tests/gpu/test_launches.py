"""Every launch is counted once, and its row has its own numbers."""

import json
import os
import signal

from harness import CASES, HERE, MILLION, GpuTest


class Launches(GpuTest):
    def test_every_route_from_four_threads(self):
        for program in (CASES, HERE / "cases-shared"):
            with self.subTest(program=program.name):
                report = self.case("routes", program=program)
                counts = {row["grid"][0]: row["launches"] for row in report["kernels"]}
                self.assertEqual(counts, dict.fromkeys(range(1, 7), 100))

    def test_two_sizes_on_one_grid_get_two_rows(self):
        rows = self.rows(self.case("two_sizes"), "increment")
        self.assert_increments(rows, 20, 16 * MILLION, 64 * MILLION)

    def test_an_argument_that_keeps_changing_makes_one_row(self):
        rows = self.rows(self.case("changing_argument"), "increment")
        self.assert_increments(rows, 200, 16 * MILLION)

    def test_data_dependent_work_is_flagged_and_has_no_rate(self):
        row = self.row(self.case("data_dependent"), "increment_some")
        self.assertIsNone(row["fraction_of_roof"])
        self.assertTrue(row["flags"] and row["unmeasured"])

    def test_warm_up_does_not_decide_the_figures(self):
        row = self.row(self.case("warm_up"), "increment_some")
        self.assertEqual(row["flop"]["fp32"], 80 * MILLION)
        self.assertEqual(row["bound"], "dram")

    def test_overlap_is_flagged(self):
        row = self.row(self.case("overlapping_streams"), "increment")
        self.assertEqual(row["flop"]["fp32"], 16 * MILLION)
        self.assertIn("overlapped", row["flags"])

    def test_a_chain_of_dependent_launches_is_timed_end_to_end(self):
        report = self.case("dependent_launch")
        row = self.row(report, "dependent")
        self.assertEqual(row["flop"]["fp32"], 16 * MILLION)
        self.assertIn("started_early", row["notes"])
        self.assertEqual(row["flags"], [])
        self.assert_near(row["time_ns"]["median"], row["time_ns"]["sampled"], 0.1)

    def test_bulk_copies_are_requested_bytes_and_textures_unknown(self):
        report = self.case("bulk_and_texture")
        self.assertEqual(self.row(report, "bulk_copy")["bytes"]["requested"], 8 << 20)
        textured = self.row(report, "fetch_texture")
        self.assertIsNone(textured["bytes"]["requested"])
        self.assertIn("texture", textured["unmeasured"])

    def test_a_reloaded_module_gets_its_own_row(self):
        rows = self.rows(self.case("reloaded_module"), "reloaded")
        self.assertEqual(
            sorted((row["flop"]["fp32"], row["launches"]) for row in rows), [(1, 10), (2, 10)]
        )

    def test_reset_and_a_second_context(self):
        rows = self.rows(self.case("contexts"), "increment")
        self.assert_increments(rows, 10, *[MILLION] * 4)

    def test_profiler_start_and_stop_narrow_the_recording(self):
        row = self.row(self.case("profiler_api"), "increment")
        self.assertEqual((row["grid"][0], row["launches"]), (200, 10))

    def test_a_fault_leaves_a_report_that_names_the_kernel(self):
        for aborts, status in ((0, 3), (1, -signal.SIGABRT)):
            with self.subTest(aborts=aborts):
                report = self.case("fault", aborts, status=status)
                self.assertEqual(report["run"]["complete"], not aborts)
                self.assertIn("write_nowhere", report["processes"][0]["last_kernels"][-1])

    def test_eight_threads_in_a_long_loop(self):
        report = self.profile(CASES, "loop_eight_threads", 30, timeout=40)
        self.assertEqual(report["totals"]["launches"], 240_000)
        self.assertTrue(all(row["flop"]["fp32"] == 256 for row in report["kernels"]))

    def test_events_do_not_lengthen_the_kernels_of_eight_threads(self):
        loop = (CASES, "loop_eight_threads", 300)
        traced = self.profile(*loop, ROOFPROBE_MODE="time", ROOFPROBE_TIMING="all")
        report = self.profile(*loop)
        self.assertEqual(report["coverage"]["fraction"], 1)
        self.assert_near(report["totals"]["time_ns"], traced["totals"]["time_ns"], 0.05)

    def test_the_end_of_a_trace_in_a_graph_leaves_no_spoilt_time(self):
        report = self.profile(CASES, "loop_graph", 60, ROOFPROBE_MODE="time", ROOFPROBE_OVERHEAD=20)
        self.assertTrue(report["run"]["thinned"])
        for row in report["kernels"]:
            times = row["time_ns"]
            self.assert_near(times["total"] / row["launches"], times["median"], 0.05)

    def test_memory_stays_level_over_fifty_million_graph_launches(self):
        report = self.profile(CASES, "loop_graph", 1000, timeout=150)
        memory = json.loads(report["result"].stdout)
        self.assertEqual(report["totals"]["launches"], 50 * MILLION)
        self.assertLess(memory["late_kib"] - memory["early_kib"], 2048)


class Graphs(GpuTest):
    def test_each_node_of_a_line_gets_a_roofline(self):
        for launches in (1, 15):
            with self.subTest(launches=launches):
                rows = self.rows(self.case("graph_line", launches), "increment")
                self.assert_increments(rows, launches, 2 * MILLION, 8 * MILLION, 32 * MILLION)

    def test_updates_are_followed(self):
        rows = self.rows(self.case("graph_updates"), "increment")
        self.assert_increments(rows, 15, 4 * MILLION, 16 * MILLION, 64 * MILLION)

    def test_an_update_pairs_nodes_by_their_edges(self):
        rows = self.rows(self.case("graph_update_by_edges"), "increment")
        self.assertEqual([row["flop"]["fp32"] for row in rows], [16 * MILLION, 32 * MILLION])
        self.assertEqual([row["launches"] for row in rows], [15, 15])

    def test_a_node_with_an_access_policy_window_runs_by_itself(self):
        rows = self.rows(self.case("graph_with_window"), "increment")
        self.assert_increments(rows, 15, 4 * MILLION)

    def test_the_context_of_an_update_is_ignored(self):
        rows = self.rows(self.case("graph_update_with_garbage_context"), "increment")
        self.assert_increments(rows, 15, 16 * MILLION)

    def test_child_graphs(self):
        rows = self.rows(self.case("graph_children"), "increment")
        self.assert_increments(rows, 15, 4 * MILLION, 32 * MILLION)

    def test_a_conditional_graph_gets_totals(self):
        report = self.case("graph_conditional")
        [graph] = report["graphs"]
        body = self.row(report, "increment")
        self.assertEqual(body["launches"], 4 * 14)  # The launch under counters is not traced.
        self.assertIn("counted_by_trace", body["flags"])
        self.assert_near(graph["mean_ns"], 4 * body["time_ns"]["median"], 0.1)
        self.assertEqual(graph["launches"], 15)
        traffic = graph["bytes"]["dram_read"] + graph["bytes"]["dram_write"]
        self.assert_near(traffic, 4 * 8 * 64 * MILLION, 0.1)

    def test_capture_while_another_thread_launches(self):
        self.assertEqual(self.case("capture_beside_launches")["totals"]["launches"], 4200)


class Versions(GpuTest):
    """OTHER_CUPTI lists libraries of CUDA 12.8 or later, and OLD_CUPTI names one of CUDA 11."""

    def setting(self, variable):
        if variable not in os.environ:
            self.skipTest(f"{variable} is not set")
        return os.environ[variable]

    def assert_crowd_measured(self, **variables):
        report = self.case("crowd", ROOFPROBE_REPLAY_BUDGET=0, **variables)
        rows = [row for row in report["kernels"] if row["grid"][0] > 1]
        rows.sort(key=lambda row: row["grid"])
        self.assert_increments(rows, 150, *range(21 * MILLION, 41 * MILLION, MILLION))
        for row in rows:
            self.assert_near(row["bytes"]["l1"], row["bytes"]["requested"], 0.01)
        self.assertLess(report["cost"]["sampled_launches"], 200)  # Two steps have 400.

    def test_launches_between_samples_are_left_alone(self):
        self.assert_crowd_measured()

    def test_other_versions_of_cupti_give_rooflines(self):
        for path in self.setting("OTHER_CUPTI").split():
            with self.subTest(path):
                report = self.case("increments", 15, ROOFPROBE_CUPTI=path)
                self.assert_increments(self.rows(report, "increment"), 15, MILLION)
                self.assert_crowd_measured(ROOFPROBE_CUPTI=path)
                [graph] = self.case("graph_conditional", ROOFPROBE_CUPTI=path)["graphs"]
                self.assert_near(graph["bytes"]["dram_read"], 4 * 4 * 64 * MILLION, 0.1)

    def test_a_conditional_graph_keeps_its_time_after_the_counters(self):
        for path in self.setting("OTHER_CUPTI").split():
            with self.subTest(path):
                report = self.profile(CASES, "graph_conditional", 6, ROOFPROBE_CUPTI=path)
                body_ns = self.row(report, "increment")["time_ns"]["median"]
                self.assert_near(report["graphs"][0]["mean_ns"], 4 * body_ns, 0.1)

    def test_a_profiler_that_comes_late_with_another_cupti_sees_its_kernels(self):
        for path in self.setting("OTHER_CUPTI").split():
            with self.subTest(path):
                guest = {"GUEST": HERE / "libcases_guest.so", "GUEST_CUPTI": path}
                report = self.profile(CASES, "late_guest", **guest)
                self.assertIn("the guest has seen 15 kernels", report["result"].stdout)
                self.assertEqual(report["totals"]["launches"], 30)

    def test_an_older_cupti_gives_times_and_one_message(self):
        report = self.case("increments", 15, ROOFPROBE_CUPTI=self.setting("OLD_CUPTI"))
        self.assertIn("event_time", self.row(report, "increment")["notes"])
        self.assertEqual(report["result"].stderr.count("; reporting"), 1)
