"""Whether a model is the one that ran: shapes, layers that are missing, and order."""

import json

from harness import main
from onnx_files import OnnxCase, field, kernel, model, node, shaped, value, weight


def layers(*widths):
    """A chain of products, numbered as an exporter does."""
    parts = [value("x", 4, widths[0], listed=11)]
    for at in range(len(widths) - 1):
        source = f"fc{at - 1}:0" if at else "x"
        parts += [
            node(f"fc{at}", "MatMul", f"{source} w{at}"),
            weight(f"w{at}", *widths[at : at + 2]),
        ]
    return parts


def run(*widths):
    return [
        shaped(kernel(f"fc{at}", "MatMul", 10 * at), [[4, widths[at]]], [4, widths[at + 1]])
        for at in range(len(widths) - 1)
    ]


class Values(OnnxCase):
    def test_values_are_described_as_pytorch_spells_them(self):
        parts = [node("a", "Gather", "w x"), weight("w", 9, 8, dtype=16)]
        parts += [value("x", "batch", dtype=7, listed=11), value("w", "stale", listed=11)]
        parts += [value("a:0", "batch", 8, dtype=10, listed=12), value("s", dtype=9)]
        path = self.write("m.onnx", model(*parts))
        self.dhmap("pack", path, "--from", path, "-o", "out.dhmap")
        method = json.loads((self.folder / "out.dhmap").read_text())["methods"][0]
        self.assertEqual(
            {item["name"]: (item["dtype"], item["shape"]) for item in method["values"]},
            {
                "w": ("bfloat16", [9, 8]),
                "x": ("int64", ["batch"]),
                "a:0": ("float16", ["batch", 8]),
                "s": ("bool", []),
            },
        )


class Stale(OnnxCase):
    def test_other_shapes_cost_their_own_row(self):
        report = self.report(*self.files(layers(8, 8, 8, 5), *run(8, 8, 8, 6)))
        self.claims(report, "fc1", "exact", ["fc1"])
        self.claims(report, "fc2", "unknown", [])
        self.assertIn("fc2 ran on other shapes", report["warnings"][0])

    def test_mostly_other_shapes_are_refused(self):
        words = self.files(layers(8, 8, 7, 5), *run(8, 8, 9, 6))
        self.refused("report", *words, saying=["does not belong", "fc1 ran on other shapes"])

    def test_one_layer_more_or_fewer_is_refused_though_all_shapes_agree(self):
        words = self.files(layers(8, 8, 8, 8), *run(8, 8, 8))
        self.refused("report", *words, saying=["1 of its layers never ran", "fc2", "--force"])
        self.claims(self.report(*words, "--force"), "fc1", "exact", ["fc1"])
        words = self.files(layers(8, 8, 8), *run(8, 8, 8, 8))
        self.refused("report", *words, saying=["more layers ran", "fc2"])

    def test_a_first_layer_that_never_ran_is_refused(self):
        self.refused(
            "report", *self.files(layers(8, 8, 8, 8), *run(8, 8, 8, 8)[1:]), saying=["fc0"]
        )

    def test_a_node_that_ran_before_its_input_is_refused(self):
        parts = [node("relu", "Relu"), node("tanh", "Tanh", "relu:0")]
        words = self.files(parts, kernel("tanh", "Tanh", 1), kernel("relu", "Relu", 10))
        self.refused("report", *words, saying=["tanh ran before relu"])
        words = self.files(parts, kernel("tanh", "Tanh", 10), kernel("relu", "Relu", 1))
        self.assertEqual(self.report(*words)["warnings"], [])


class Healthy(OnnxCase):
    def test_layers_that_an_optimiser_may_drop_raise_no_doubt(self):
        repeated = [node("again", "MatMul", "x w0")]
        constant = [node("table", "MatMul", "w0 w1")]
        measured = [node("dead", "MatMul", "fc1:0 w0"), node("size", "Shape", "dead:0")]
        for extra in (repeated, constant, measured):
            report = self.report(*self.files(layers(8, 8, 8) + extra, *run(8, 8, 8)))
            self.assertEqual((report["warnings"], report["notes"]), ([], []))

    def test_a_run_that_is_cut_off_proves_nothing_of_later_layers(self):
        path = self.write("m.onnx", model(*layers(8, 8, 8, 8)))
        report = self.report(self.write("t.json", run(8, 8)), "--map", path)
        self.claims(report, "fc0", "exact", ["fc0"])

    def test_another_batch_and_layout_are_the_same_shapes(self):
        parts = [node("a", "Relu"), value("a:0", 1, 3, "height", 9)]
        for shape, match in (([8, 5, 9, 3], "exact"), ([8, 5, 9, 4], "unknown")):
            events = [shaped(kernel("a", "Relu", 1), [shape], shape), kernel("b", "Abs", 10)]
            report = self.report(*self.files([*parts, node("b", "Abs")], *events))
            self.assertEqual(self.row(report, "a_kernel_time")["match"], match)

    def test_notes_say_which_file_has_lines(self):
        self.assertIn("dynamo=True", self.run_of("residual", "all")["notes"][0])
        saved = self.write(
            "m.onnx", model(*layers(8, 8)) + field(8, field(1, "com.microsoft.nchwc"))
        )
        report = self.report(self.write("t.json", run(8, 8)), "--map", saved)
        self.assertIn("original model", report["notes"][0])


if __name__ == "__main__":
    main()
