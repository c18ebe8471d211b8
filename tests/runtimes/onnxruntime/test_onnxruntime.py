"""ONNX models as maps, and ONNX Runtime 1.32's traces of them (see record.py)."""

import gzip
import json

from harness import VIEWS, main
from onnx_files import DATA, OnnxCase, field, kernel, model, model_run, node

STEM = ["/stem/conv/Conv", "/stem/bn/BatchNormalization", "/stem/act/Relu"]
HEAD = ["/head/fc/MatMul", "/head/fc/Add", "/head/Relu"]


class Importer(OnnxCase):
    def test_modules_come_from_names(self):
        modules = {
            "/encoder/layer.0/fc1/MatMul": "encoder.layer.0.fc1",
            "/features/features.1/conv/conv.0/conv.0.0/Conv": "features.1.conv.0.0",
            "/Add": "",
            "stem/conv": "stem",
            "fused head/fc1/MatMulAddFusion": "head",
            "/block/relu/Relu_output_0_nchwc": "block",
            "net/dense/MatMul;net/other/BiasAdd": "net.dense",
            "Conv_12": None,
        }
        path = self.write("m.onnx", model(*(node(name, "Conv") for name in modules)))
        self.assertEqual({n["name"]: n.get("module") for n in self.nodes_of(path)}, modules)

    def test_pytorch_metadata_gives_the_module_and_line(self):
        stack = 'File "net.py", line 9, in forward\n    x = self.fc(x)\nFile "fc.py", line 3, in go'
        entries = {"name_scopes": "['', 'enc', 'enc.fc', 'linear']", "stack_trace": stack}
        metadata = b"".join(
            field(9, field(1, f"pkg.torch.onnx.{key}") + field(2, text))
            for key, text in entries.items()
        )
        path = self.write("m.onnx", model(node("node_linear", "Gemm", rest=metadata)))
        trace = self.write("t.json", [kernel("node_linear", "Gemm", 0)])
        row = self.claims(
            self.report(trace, "--map", path), "node_linear", "exact", ["node_linear"]
        )
        self.assertEqual((row["module"], row["source"]), ("enc.fc", "fc.py:3"))

    def test_weights_are_not_parsed(self):
        path = self.write("m.onnx", model(field(5, b"\xff" * 5000), node("a", "Relu")))
        self.assertEqual([n["op"] for n in self.nodes_of(path)], ["Relu"])

    def test_damage_is_named(self):
        deep = node("a", "Relu")
        for _ in range(40):
            deep = node("if", "If", rest=field(5, field(6, deep)))
        for content, cause in (
            ((DATA / "residual.onnx").read_bytes()[:900], "cut off"),
            (model(field(1, b"\x0f")), "no protobuf field"),
            (model(field(1, field(3, "a"))), "no operator"),
            (model(deep), "nest deeper"),
        ):
            self.refused("show", self.write("m.onnx", content), saying=["m.onnx", cause])


class RealRuns(OnnxCase):
    def test_an_unoptimised_run_is_exact(self):
        report = self.run_of("residual", "none")
        self.assertEqual((report["runs"], report["warnings"]), ({"main": 2}, []))
        self.assertEqual(report["accounted"]["inferred"] + report["accounted"]["unknown"], 0)
        row = self.claims(report, "/body/body.0/conv1/Conv", "exact", ["/body/body.0/conv1/Conv"])
        self.assertEqual((row["module"], row["count"]), ("body.0.conv1", 2))

    def test_runs_make_the_wall_time_and_loading_is_apart(self):
        events = json.loads(gzip.decompress((DATA / "residual.none.json.gz").read_bytes()))
        runs = [event["dur"] * 1000 for event in events if event["name"] == "model_run"]
        report = self.run_of("residual", "none")
        self.assertEqual((report["wall"], report["total"]), (sum(runs), sum(runs)))
        self.assertNotIn("session_initialization", [row["name"] for row in report["rows"]])
        self.assertEqual(self.report(DATA / "residual.none.json.gz", "--skip", 1)["wall"], runs[1])

    def test_a_kernel_that_keeps_its_name_lists_what_it_absorbed(self):
        self.claims(self.run_of("residual", "basic"), STEM[0], "inferred", STEM[:2])
        report = self.run_of("residual", "extended")
        self.assertEqual(self.claims(report, STEM[0], "inferred", STEM)["module"], "stem")
        self.claims(report, "fused /head/fc/MatMul/MatMulAddFusion", "inferred", HEAD)
        self.assertEqual(report["warnings"], [])

    def test_blocked_kernels_are_found_by_tensor(self):
        report = self.run_of("residual", "all")
        self.claims(report, "/stem/act/Relu_output_0_nchwc", "inferred", STEM)
        block = [f"/body/body.0/{name}" for name in ("conv2/Conv", "Add", "Relu")]
        self.claims(report, "/body/body.0/conv2/Conv_output_0_nchwc", "inferred", block)
        self.claims(report, "ReorderOutput", "overhead", [])
        for view in VIEWS:
            self.assertEqual(self.run_of("residual", "all", by=view)["accounted"]["unknown"], 0)

    def test_the_saved_model_matches_by_name(self):
        report = self.run_of("residual", "all", against="residual.all")
        self.assertEqual({row["match"] for row in report["rows"]}, {"exact", "overhead"})
        self.assertEqual(report["warnings"], [])

    def test_unnamed_nodes_are_found_by_index_and_order(self):
        report = self.run_of("unnamed", "extended")
        claims = sorted(row["handles"] for row in report["rows"] if row["handles"])
        self.assertEqual(
            claims, [[1, 2, 3], [4, 5], [6], [7], [8], [9], [10], [11, 12, 13], [16], [17]]
        )
        self.claims(report, "Softmax_15", "exact", ["Softmax_15"])  # the constant has no index
        saved = self.run_of("unnamed", "extended", against="unnamed.extended")
        self.claims(saved, "Softmax_15", "inferred", ["Softmax -> /Softmax_output_0"])
        self.assertEqual(saved["accounted"]["unknown"], 0)

    def test_anonymous_fusions_are_told_apart_by_order(self):
        events = self.events(DATA / "encoder.extended.json.gz")
        names = list(dict.fromkeys(event["name"] for event in events))
        report = self.run_of("encoder", "extended")
        for kind, members in (
            ("Gelu", ["act/Div", "act/Erf", "act/Add", "act/Mul", "act/Mul_1"]),
            ("SkipLayerNormalization", ["Add", "norm/LayerNormalization"]),
        ):
            found = [self.row(report, name)["nodes"] for name in names if name.startswith(kind)]
            layers = [[f"/encoder/layer.{n}/{member}" for member in members] for n in (0, 1)]
            self.assertEqual(found, layers)
        self.assertEqual(report["accounted"]["unknown"], 0)

    def test_only_the_branch_that_ran_is_expected(self):
        report = self.run_of("branches", "none")
        self.claims(report, '/gate/a"b\\c', "exact", ['/gate/a"b\\c'])
        inner = self.claims(report, "/gate/Sin", "exact", ["/gate/Sin"])
        outer = self.row(report, "/gate/If_kernel_time")
        self.assertLessEqual(outer["self"], outer["total"] - inner["total"])
        self.assertEqual(report["warnings"], [])

    def test_another_model_is_refused(self):
        words = [DATA / "residual.all.json.gz", "--map", DATA / "encoder.onnx"]
        self.refused("report", *words, saying=["does not belong", "--force"])
        forced = self.report(*words, "--force")
        self.assertEqual(forced["accounted"]["exact"] + forced["accounted"]["inferred"], 0)

    def test_a_packed_model_gives_the_same_rows(self):
        path = DATA / "unnamed.onnx"
        self.dhmap("pack", path, "--from", path, "-o", "m.dhmap")
        packed = self.report(DATA / "unnamed.extended.json.gz", "--map", "m.dhmap")
        self.assertEqual(packed["rows"], self.run_of("unnamed", "extended")["rows"])


class WrittenRuns(OnnxCase):
    def against(self, path, *events):
        return self.report(self.write("t.json", events), "--map", path)

    def test_two_answers_give_none(self):
        order = [("/left/Abs", "Abs"), ("/right/Neg", "Neg"), ("Gelu", "Gelu")]
        order += [("Gelu_token_1", "Gelu"), ("/Sub", "Sub")]
        events = [kernel(name, op, 10 * at) for at, (name, op) in enumerate(order)]
        report = self.against(DATA / "twins.onnx", *events)
        self.claims(report, "Gelu", "unknown", [])
        self.claims(report, "Gelu_token_1", "unknown", [])
        self.assertIn("/left/Erf", report["notes"][-1])
        self.assertEqual(self.run_of("twins", "extended")["accounted"]["unknown"], 0)

    def test_a_name_with_another_operator_is_no_match(self):
        path = self.write("m.onnx", model(node("a", "Relu"), node("b", "Tanh", "a:0")))
        report = self.against(path, kernel("a", "Relu", 0), kernel("b", "Conv", 10))
        self.claims(report, "b", "unknown", [])
        self.assertIn("may not be the model that ran", report["warnings"][0])

    def test_a_split_lists_the_slices_that_it_replaced(self):
        slices = [node(name, "Slice", "a:0") for name in "bc"]
        path = self.write("m.onnx", model(node("a", "Relu"), *slices))
        name = "c/GatherSliceToSplitFusion"
        report = self.against(path, kernel("a", "Relu", 0), kernel(name, "Split", 10))
        self.claims(report, name, "inferred", ["b", "c"])

    def test_a_scaled_product_lists_its_scale_unless_another_could_hold_it(self):
        chain = [node("a", "MatMul"), node("s", "Mul", "a:0"), node("b", "MatMul", "s:0")]
        path = self.write("m.onnx", model(*chain))
        first, second = "a/MatMulScaleFusion/", "b/MatMulScaleFusion/"
        scaled = kernel(second, "FusedMatMul", 10)
        report = self.against(path, kernel("a", "MatMul", 0), scaled)
        self.claims(report, second, "inferred", ["s", "b"])
        report = self.against(path, kernel(first, "FusedMatMul", 0), scaled)
        self.claims(report, second, "inferred", ["b"])
        self.claims(report, first, "inferred", ["a"])

    def test_fences_are_overhead_and_compiled_subgraphs_are_partitions(self):
        path = self.write("m.onnx", model(node("a", "Relu"), node("b", "Tanh", "a:0")))
        report = self.against(
            path,
            kernel("a", "Relu", 0, "_fence_before"),
            kernel("a", "Relu", 10),
            kernel("NnapiExecutionProvider_NNAPI_77_0_0", "NNAPI_77_0", 20),
        )
        self.assertEqual(self.row(report, "a_fence_before")["match"], "overhead")
        self.claims(report, "NnapiExecutionProvider_NNAPI_77_0_0", "partition", ["b"])

    def test_a_sidecar_is_searched_by_node_name(self):
        path = self.write("m.json", {"methods": [{"name": "m", "nodes": [{"name": "a"}]}]})
        self.claims(self.against(path, kernel("a", "Relu", 0)), "a", "exact", ["a"])

    def test_concurrent_runs_keep_their_own_kernels(self):
        events = [kernel("a", "Relu", 50, dur=7), model_run(0, 100)]
        events += [kernel("a", "Relu", 60, tid=2), model_run(10, 100, tid=2)]
        report = self.report(self.write("t.json", events), "--skip", 1)
        self.assertEqual(self.row(report, "a_kernel_time")["total"], 5000)

    def test_a_run_that_never_ended_is_left_out_with_a_warning(self):
        events = [kernel("a", "Relu", 1), model_run(0, 10), kernel("a", "Relu", 20)]
        report = self.report(self.write("t.json", events))
        self.assertEqual(list(report["runs"].values()), [1])
        self.assertIn("ends within a run", report["warnings"][0])


class Corpus(OnnxCase):
    def test_models_have_the_expected_nodes(self):
        for name, count in (("model", 14), ("model.opt-extended", 9), ("model.opt-all", 8)):
            self.assertEqual(len(self.nodes_of(self.corpus(f"chrome-trace/{name}.onnx"))), count)

    def test_every_level_is_explained_by_the_original(self):
        original = self.corpus("chrome-trace/model.onnx")
        for level in ("none", "extended", "all"):
            trace = self.corpus(f"chrome-trace/ort-1.26-opt-{level}.json")
            report = self.report(trace, "--map", original)
            self.assertEqual(report["accounted"]["unknown"], 0)
            self.assertEqual(report["warnings"], [])
        block = ["block/conv", "block/add", "block/relu"]
        self.claims(report, "block_conv_out_nchwc", "inferred", block)


if __name__ == "__main__":
    main()
