"""Models from ONNX Runtime's quantizers."""

import json

from harness import main
from onnx_files import DATA, OnnxCase, field, kernel, model, node, weight


class RealRuns(OnnxCase):
    def report_of(self, name):
        return self.report(DATA / name / "profile.json.gz", "--map", DATA / name / "model.onnx")

    def test_each_kernel_has_just_its_own_nodes(self):
        for name in ("int4_block", "int8_residual", "gelu_tanh"):
            report = self.report_of(name)
            truth = json.loads((DATA / name / "truth.json").read_text())
            found = {row["name"]: sorted(row["nodes"]) for row in report["rows"] if row["nodes"]}
            self.assertEqual(found, {event: sorted(nodes) for event, nodes in truth.items()})
            self.assertEqual(report["warnings"], [])

    def test_a_layer_takes_its_line_from_its_bias_or_else_its_module_from_its_weight(self):
        report = self.report_of("int8_residual")
        biased = self.row(report, "node_MatMul_8_quant_kernel_time")
        self.assertEqual((biased["op"], biased["module"]), ("MatMul + Add", "fc1"))
        self.assertEqual(biased["source"], "model.py:22")
        plain = self.row(report, "node_linear_1_quant_kernel_time")
        self.assertEqual((plain["op"], plain["module"], plain["source"]), ("MatMul", "proj", None))
        self.assertIn("quantizer dropped the source lines", report["notes"][0])


class WrittenModels(OnnxCase):
    def modules(self, *parts):
        return [item.get("module") for item in self.nodes_of(self.write("m.onnx", model(*parts)))]

    def test_a_weight_names_its_module_unless_it_is_tied(self):
        head = node("q", "QGemm", "x s z embed.weight_quantized")
        self.assertEqual(self.modules(head), ["embed"])
        self.assertEqual(self.modules(node("g", "Gather", "embed.weight x"), head), [None, None])

    def test_a_quantize_node_is_in_the_module_that_reads_it(self):
        name = "/norm/Add_output_0_QuantizeLinear"
        readers = [node(f"/attn/{m}/MatMul_quant", "MatMulInteger", f"{name}:0") for m in "qk"]
        modules = self.modules(node(name, "DynamicQuantizeLinear"), *readers)
        self.assertEqual(modules, ["attn", "attn.q", "attn.k"])

    def test_a_convolution_is_not_in_the_normalisation_that_was_folded_into_it(self):
        scopes = field(9, field(1, "pkg.torch.onnx.name_scopes") + field(2, "['', 'bn', 'norm']"))
        self.assertEqual(
            self.modules(node("node_Conv_3", "Conv", "x conv.weight", scopes)), ["conv"]
        )

    def test_with_no_shapes_a_bias_between_two_fusions_is_left_out(self):
        parts = [node("fc", "MatMulNBits"), node("bias", "Add", "fc:0 b"), weight("b", 8)]
        events = [kernel("fc", "MatMulNBits", 1), kernel("BiasGelu", "BiasGelu", 10)]
        report = self.report(*self.files([*parts, node("act", "Gelu", "bias:0")], *events))
        self.claims(report, "fc", "exact", ["fc"])
        self.claims(report, "BiasGelu", "inferred", ["act"])

    def test_diff_pairs_a_float_layer_with_its_quantized_self(self):
        old = self.write("old.json", [kernel("/fc/Gemm", "Gemm", 0, dur=9)])
        new = self.write("new.json", [kernel("/fc/Gemm_quant", "QGemm", 0, dur=4)])
        maps = ["--old-map", self.write("old.onnx", model(node("/fc/Gemm", "Gemm")))]
        maps += ["--new-map", self.write("new.onnx", model(node("/fc/Gemm_quant", "QGemm")))]
        rows = json.loads(self.dhmap("diff", old, new, *maps, "--format", "json").stdout)["rows"]
        self.assertEqual(
            [(row["module"], row["old"], row["new"]) for row in rows], [("fc", 9000, 4000)]
        )


if __name__ == "__main__":
    main()
