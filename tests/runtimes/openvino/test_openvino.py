"""OpenVINO's executable graph and counters, on a real run and on small tables written here."""

import json

from harness import TESTS, Case, main

DATA = TESTS / "runtimes/openvino/data"
GRAPH, COUNTERS, MODEL = DATA / "exec_graph.xml", DATA / "counters.csv", DATA / "model.onnx"
HEADER = "layerName;execStatus;layerType;execType;realTime (ms);cpuTime (ms)\n"


def nodes_by_layer(report):
    return {row["name"]: row["nodes"] for row in report["rows"]}


def ran(name, kind="Convolution"):
    return f"{name};Status.EXECUTED;{kind};jit;0.100;0.400\n"


class RealRun(Case):
    def test_both_files_give_each_layer_its_nodes(self):
        truth = json.loads((DATA / "truth.json").read_text())
        for trace in GRAPH, COUNTERS:
            report = self.report(trace, "--map", MODEL)
            self.assertEqual(nodes_by_layer(report), truth)
            self.assertEqual((report["total"], report["warnings"]), (413_000, []))

    def test_a_table_that_lost_its_last_lines_is_not_blamed_on_the_model_alone(self):
        start = self.write("cut.csv", "".join(COUNTERS.read_text().splitlines(keepends=True)[:8]))
        self.refused("report", start, "--map", MODEL, saying="unless the trace is cut off")

    def test_a_reorder_is_overhead_for_the_next_layer(self):
        report = self.report(GRAPH, "--map", MODEL)
        row = self.row(report, "node_cumsum_abcd_acdb_node_conv2d_3/WithoutBiases")
        self.assertEqual((row["match"], row["module"]), ("overhead", "second"))

    def test_a_folder_means_the_graph(self):
        self.assertEqual(self.report(DATA)["rows"], self.report(GRAPH, "--map", MODEL)["rows"])

    def test_decimal_commas(self):
        table = self.write("counters.csv", COUNTERS.read_text().replace(";0.", ";0,"))
        self.assertEqual(self.report(table)["total"], 413_000)

    def test_columns_in_another_order_and_spelling(self):
        text = COUNTERS.read_text().replace("realTime (ms)", "Real time [ms]")
        lines = [";".join(reversed(line.split(";"))) for line in text.splitlines()]
        self.assertEqual(self.report(self.write("mine.csv", "\n".join(lines)))["total"], 413_000)

    def test_each_request_is_a_run(self):
        report = self.report(self.write("detailed.csv", COUNTERS.read_text() * 3))
        self.assertEqual((sum(report["runs"].values()), report["total"]), (3, 3 * 413_000))

    def test_an_npu_counts_real_time(self):
        report = self.report(self.corpus("openvino/resnet50-npu-counters.csv"))
        self.assertAlmostEqual(report["total"], 2_060_000, delta=5000)


class Tables(Case):
    def table(self, *rows):
        return self.write("counters.csv", HEADER + "".join(rows))

    def model(self, *names, values=()):
        """A chain of convolutions."""
        nodes = [
            {"name": name, "op": "Conv", "inputs": [before]}
            for before, name in zip(("x", *names), names, strict=False)
        ]
        method = {"name": "main", "nodes": nodes, "values": list(values)}
        return ["--map", self.write("map.json", {"methods": [method]})]

    def test_real_time_is_read_unless_a_column_is_named(self):
        table = self.table(ran("conv"))
        self.assertEqual(self.report(table)["total"], 100_000)
        self.assertEqual(self.report(table, "--duration-column", "cpuTime (ms)")["total"], 400_000)

    def test_a_layer_may_be_called_total(self):
        self.assertEqual(
            self.report(self.table(ran("Total"), "Total;;;;0.1;0.4\n"))["total"], 100_000
        )

    def test_an_export_with_another_number_of_layers_is_refused(self):
        table = self.table(ran("conv"), ran("conv_1"))
        self.refused("report", table, *self.model("conv"), saying="it has no conv_1")
        deeper = self.model("conv", "conv_1", "conv_2")
        self.refused("report", table, *deeper, saying="conv_2 never ran")
        self.assertEqual(len(self.report(table, *deeper, "--force")["warnings"]), 1)

    def test_scoped_names_hold_in_another_export_with_a_warning(self):
        first, second = "/blocks.0/Conv", "/blocks.1/Conv"
        for layers, nodes, cause in (
            ([first], [first, second], f"its {second} never ran"),
            ([first, second], [first], f"it has no {second}"),
        ):
            report = self.report(self.table(*map(ran, layers)), *self.model(*nodes))
            self.assertEqual(nodes_by_layer(report)[first], [first])
            self.assertIn(cause, report["warnings"][0])

    def test_a_linear_layer_named_after_its_bias_has_its_product(self):
        nodes = [
            {"name": "relu", "op": "Relu", "inputs": ["x"]},
            {"name": "product", "op": "MatMul", "inputs": ["relu", "weight"]},
            {"name": "sum", "op": "Add", "inputs": ["product", "bias"]},
        ]
        model = self.write("map.json", {"methods": [{"name": "main", "nodes": nodes}]})
        for kind, expected in ("FullyConnected", ["product", "sum"]), ("Eltwise", ["sum"]):
            report = self.report(self.table(ran("sum", kind)), "--map", model, "--force")
            self.assertEqual(nodes_by_layer(report), {"sum": expected})

    def test_a_layer_too_fast_to_time_is_not_missing(self):
        table = self.table(ran("conv"), "conv_1;Status.NOT_RUN;Convolution;jit;0.000;0.000\n")
        self.assertEqual(self.report(table, *self.model("conv", "conv_1"))["warnings"], [])

    def test_a_layer_that_merges_products_may_hold_the_rest(self):
        table = self.table(ran("conv"), ran("conv_2", "QKVProjection"))
        self.assertEqual(
            self.report(table, *self.model("conv", "conv_1", "conv_2"))["warnings"], []
        )

    def test_a_fused_row_must_read_its_host(self):
        table = self.table(ran("a"), "c;Status.NOT_RUN;Relu;undef;0;0\n", ran("b"))
        self.assertEqual(nodes_by_layer(self.report(table, *self.model("a", "b", "c")))["a"], ["a"])

    def test_a_layer_of_another_size_is_not_claimed(self):
        dims = "".join(f"<dim>{size}</dim>" for size in (4, 8, 5))
        layer = '<layer name="a" type="Convolution"><data execTimeMcs="7" originalLayersNames="a"/>'
        graph = self.write(
            "graph.xml", f"<net>{layer}<output><port>{dims}</port></output></layer></net>"
        )
        for shape, nodes in ([1, 8, 5], ["a"]), ([32, 5], ["a"]), ([4, 9, 5], []):
            report = self.report(graph, *self.model("a", values=[{"name": "a", "shape": shape}]))
            self.assertEqual(nodes_by_layer(report), {"a": nodes})
            self.assertEqual("160 values" in str(report["warnings"]), not nodes)

    def test_what_is_not_a_profile_is_explained(self):
        idle = '<layer name="a"><data execTimeMcs="not_executed"/></layer>'
        for text, cause in (
            (f"<net version='11'><layers>{idle}</layers></net>", "-pc"),
            ("<net version='11'><layers></layers></net>", "a model in OpenVINO's format"),
            (GRAPH.read_text()[:9000], "ends early"),
            (GRAPH.read_text().replace('"119"', '"-119"'), "execTimeMcs must be a number"),
            (
                "conv2d/With... Status.EXECUTED layerType: C execType: j realTime (ms): 0.1\n",
                "cuts names",
            ),
            (HEADER + "conv;Status.EXECUTED;Convolution;jit\n", "realTime (ms) must be a number"),
            (HEADER + ran("a;b"), "is a separator unquoted?"),
        ):
            with self.subTest(cause):
                self.refused("report", self.write("file", text), saying=cause)


if __name__ == "__main__":
    main()
