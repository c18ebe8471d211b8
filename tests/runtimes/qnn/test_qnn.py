"""QNN's profiling table: one real file of the corpus, and others in its layout."""

from harness import TESTS, Case, main

PROFILE = TESTS / "runtimes/qnn/data/profile.csv"
MODEL = ("--map", TESTS / "runtimes/openvino/data/model.onnx")
HEADER = PROFILE.read_text().splitlines()[0]
EXECUTE = "0,EXECUTE,420,US,BACKEND,ROOT,QNN (execute) time"


def node(name, cycles=10):
    return f"0,NODE,{cycles},CYCLES,BACKEND,SUB-EVENT,{name}:OpId_1 (cycles)"


def nodes_by_name(report):
    rows = [row for row in report["rows"] if ":OpId" in row["name"]]
    return {row["name"].partition(":")[0]: row["nodes"] for row in rows}


class Profiles(Case):
    def table(self, *rows):
        return self.write("profile.csv", "\n".join([HEADER, *rows]))

    def test_summaries_and_loading_are_never_added(self):
        report = self.report(PROFILE, *MODEL)
        self.assertEqual((report["runs"], report["unit"]), ({"main": 2}, "cycles"))
        self.assertEqual((report["total"], report["other_units"]), (2 * 23_050, {}))
        self.assertEqual((report["accounted"]["overhead"], report["warnings"]), (2 * 450, []))
        summary = self.row(report, "QNN (execute) time")
        self.assertEqual((summary["kind"], summary["total"]), ("summary", 2_401_000))

    def test_a_count_on_every_name_is_taken_off(self):
        found = nodes_by_name(self.report(PROFILE, *MODEL))
        self.assertEqual(found["node_conv2d_token_0_2"], ["node_conv2d"])
        self.assertEqual(found["node_conv2d_2_token_2_2"], ["node_conv2d_2"])
        self.assertEqual(found["node_add_3"], ["node_add"])
        self.assertEqual(found["node_add_1_3"], ["node_add_1"])

    def test_an_exporters_number_is_kept(self):
        table = self.table(node("node_relu_3"), node("node_relu_2_token_4"))
        self.assertEqual(
            nodes_by_name(self.report(table, *MODEL)),
            {"node_relu_3": ["node_relu_3"], "node_relu_2_token_4": ["node_relu_2"]},
        )

    def test_a_name_that_fits_two_nodes_gets_neither(self):
        table = self.table(node("node_relu_3"), node("node_mean_2"), node("node_add_token_4_2"))
        found = nodes_by_name(self.report(table, *MODEL))
        self.assertEqual((found["node_relu_3"], found["node_mean_2"]), ([], ["node_mean"]))

    def test_a_node_that_became_several_operators_has_them_all(self):
        nodes = [{"name": "/fc/Gemm", "op": "Gemm"}]
        model = self.write("map.json", {"methods": [{"name": "main", "nodes": nodes}]})
        report = self.report(self.table(node("/fc/Gemm"), node("/fc/Gemm_2")), "--map", model)
        self.assertEqual(list(nodes_by_name(report).values()), [["/fc/Gemm"]] * 2)

    def test_another_export_is_refused(self):
        text = PROFILE.read_text().replace("node_conv2d_4_", "node_conv2d_5_")
        self.refused("report", self.write("other.csv", text), *MODEL, saying="no node_conv2d_5")

    def test_two_graphs_of_one_inference_are_one_run(self):
        report = self.report(self.table(*[node("a"), EXECUTE, node("b"), EXECUTE] * 3))
        self.assertEqual((sum(report["runs"].values()), report["total"]), (3, 60))

    def test_a_cut_file_gets_a_warning(self):
        report = self.report(self.table(node("a"), node("b"), EXECUTE, node("a")))
        self.assertIn("cut short", report["warnings"][0])

    def test_what_cannot_be_read_is_explained(self):
        for row, cause in (
            (EXECUTE, "profiling_level"),
            (node("a", "UNKNOWN"), "Time must be a number"),
            (node("a").replace("CYCLES", "TICKS"), "unit must be CYCLES or US"),
        ):
            with self.subTest(cause):
                self.refused("report", self.table(row), saying=cause)

    def test_a_real_profile(self):
        report = self.report(self.corpus("qnn/resnet50-detailed.csv"))
        self.assertEqual((sum(report["runs"].values()), report["total"] // 5), (5, 3_455_548))
        self.assertEqual(sum(row["kind"] == "duration" for row in report["rows"]), 79)
        self.assertEqual(round(report["rows"][0]["self"] / 5), 659_175)


if __name__ == "__main__":
    main()
