"""Shapes, data types, FLOPs, bytes and lines."""

import json

from harness import CAPTURES, TESTS, Case, main

DATA = TESTS / "explain/data"


def tensor(*shape, dtype="float32"):
    return {"dtype": dtype, "shape": list(shape)}


class Work(Case):
    def of_one_node(self, op, inputs, output, *words, source=()):
        """The report of a hand-written map with one op, which took 2 us."""
        values = [{"name": f"in{i}", **tensor(*shape)} for i, shape in enumerate(inputs)]
        node = {"name": "op", "op": op, "inputs": [value["name"] for value in values]}
        method = {
            "name": "forward",
            "nodes": [{**node, "source": [{"file": file, "line": 7} for file in source]}],
            "values": [*values, {"name": "op", **tensor(*output)}],
        }
        trace = self.write("t.csv", "name,duration_us\nop,2\n")
        return self.report(
            trace, "--map", self.write("map", {"methods": [method]}), *words, by="op"
        )

    def test_each_kind_of_product_in_each_spelling(self):
        for op, inputs, output, multiplies in (
            ("aten.linear", [(2, 3, 4), (5, 4), (5,)], (2, 3, 5), 120),
            ("aten.addmm", [(5,), (3, 4), (4, 5)], (3, 5), 60),
            ("Gemm", [(4, 3), (4, 5)], (3, 5), 60),
            ("FULLY_CONNECTED", [(1, 2, 2), (5, 4)], (1, 5), 20),
            ("aten.conv2d", [(1, 4, 8, 8), (6, 2, 3, 3)], (1, 6, 6, 6), 216 * 18),
            ("ConvTranspose", [(1, 4, 3, 3), (4, 6, 2, 2)], (1, 6, 6, 6), 36 * 24),
            ("DEPTHWISE_CONV_2D", [(1, 8, 8, 4), (1, 3, 3, 4)], (1, 6, 6, 4), 144 * 9),
            (
                "aten.scaled_dot_product_attention",
                [(2, 3, 4), (2, 7, 4), (2, 7, 5)],
                (2, 3, 5),
                378,
            ),
        ):
            (row,) = self.of_one_node(op, inputs, output)["rows"]
            self.assertEqual([row["flops"], row["members"][0]["flops"]], [2 * multiplies] * 2, op)
            self.assertEqual(row["rate"], multiplies * 1e6)

    def test_what_the_shapes_leave_open_has_no_flops(self):
        for op, inputs, output in (
            ("aten.relu", [(4,)], (4,)),
            ("llama.custom_sdpa", [(1, 4, 8)] * 3, (1, 4, 8)),
            ("aten.convolution", [(1, 4, 3, 3), (4, 4, 2, 2)], (1, 4, 6, 6)),
        ):
            self.assertIsNone(self.of_one_node(op, inputs, output)["rows"][0]["flops"], op)

    def test_a_lookup_reads_no_more_than_it_writes(self):
        self.assertEqual(self.of_one_node("aten.add", [(4,), (4,)], (4,))["rows"][0]["bytes"], 48)
        (row,) = self.of_one_node("aten.embedding", [(1000, 8), (2,)], (2, 8))["rows"]
        self.assertEqual(row["bytes"], 64 + 8 + 64)

    def test_a_size_may_be_an_expression(self):
        for size, value in {
            "2*n + 1": 11,
            "(n + 1)//2": 3,
            "Max(1, n - 7)": 1,
            "n**2 % 7": 4,
            "n/2": None,
            "n//0": None,
            "n + m": None,
            "(" * 500 + "n" + ")" * 500: None,
        }.items():
            report = self.of_one_node("aten.mm", [(size, 1), (1, 1)], (size, 1), "--dim", "n=5")
            (member,) = report["rows"][0]["members"]
            self.assertEqual(member["flops"], value and 2 * value, size)
            self.assertEqual(member["outputs"], [tensor(value or size, 1)])

    def test_a_real_symbolic_size_is_named_until_it_is_given(self):
        report = self.report(DATA / "refused", by="op")
        first = self.row(report, "aten.linear", module="first")
        batch, rows, _ = first["members"][0]["outputs"][0]["shape"]
        self.assertEqual((batch, first["flops"]), (2, None))
        self.assertIn(f"depend on {rows} are left out", "".join(report["notes"]))
        phases = ["--runs", "a=0:3", "--runs", "b=3:", "--dim", f"{rows}=8", "--dim", f"b:{rows}=1"]
        report = self.report(DATA / "refused", *phases, by="op")
        for phase, count in ("a", 8), ("b", 1):
            first = self.row(report, "aten.linear", module="first", phase=phase)
            self.assertEqual(first["flops"], 2 * 2 * count * 32 * 48)
        self.assertIn("names no", self.report(DATA / "refused", "--dim", "typo=1")["warnings"][0])
        self.refused("report", DATA / "refused", "--dim", "8", saying="NAME=VALUE")

    def test_real_convolutions_have_the_flops_that_pytorch_counts(self):
        (row,) = self.report(DATA / "others", by="backend")["rows"][:1]
        self.assertEqual(row["flops"], 20992)

    def test_a_quantized_row_has_its_kernel_type_and_integer_bytes(self):
        row = self.row(self.report(DATA / "all_int8", by="op"), "aten.conv2d", module="layers.1")
        image, weight = 32 * 48 * 48, 32 * 32 * 9
        self.assertEqual(row["kernels"], ["Convolution (NHWC, QC8) IGEMM"])
        self.assertEqual((row["dtype"], row["flops"]), ("int8", 2 * image * 32 * 9))
        self.assertEqual(row["bytes"], 2 * image + weight + 4 * 32)
        table = self.dhmap("report", DATA / "all_int8", "--width", 200).stdout
        self.assertRegex(
            table, "i8 1\u00d732\u00d748\u00d748 +42.5 MFLOP +[0-9.]+ GFLOP/s +QC8 IGEMM"
        )

    def test_a_decomposed_op_has_its_own_operands_and_the_flops_of_its_parts(self):
        folder = CAPTURES / "transformer_xnnpack"
        name = "aten.scaled_dot_product_attention"
        row = self.row(self.report(folder, by="op"), name, module="layers.0.attn")
        (member,) = row["members"]
        _, heads, length, width = member["outputs"][0]["shape"]
        self.assertEqual(member["inputs"], member["outputs"] * 3)
        self.assertEqual([member["flops"], row["flops"]], [4 * heads * length * length * width] * 2)
        events = [row for row in self.report(folder)["rows"] if "Batch Matrix" in row["name"]]
        self.assertEqual({row["flops"] for row in events}, {None})

    def test_a_decomposed_linear_layer_lists_its_input_before_its_weight(self):
        linear = {"handle": 1, "source_op": "aten.linear"}
        nodes = [
            {"name": "turned", "op": "aten.permute_copy.default", "inputs": ["weight"], **linear},
            {"name": "op", "op": "aten.addmm.default", "inputs": ["bias", "x", "turned"], **linear},
        ]
        shapes = {"x": [4, 16], "weight": [32, 16], "bias": [32], "turned": [16, 32], "op": [4, 32]}
        values = [{"name": name, **tensor(*shape)} for name, shape in shapes.items()]
        method = {"name": "forward", "nodes": nodes, "values": values}
        files = (
            self.write("t.csv", "name,duration_us\nop,2\n"),
            self.write("m", {"methods": [method]}),
        )
        (row,) = self.report(files[0], "--map", files[1], by="op")["rows"]
        inputs = row["members"][0]["inputs"]
        self.assertEqual([each["shape"] for each in inputs], [[4, 16], [32, 16], [32]])

    def test_shapes_that_a_runtime_logged_serve_only_if_every_run_has_them(self):
        def kernel(start, rows):
            shapes = {"input_type_shape": [{"float": [rows, 4]}, {"float": [4, 6]}]}
            shapes["output_type_shape"] = [{"float": [rows, 6]}]
            event = {"cat": "Node", "name": "mm_kernel_time", "ph": "X", "ts": start, "dur": 5}
            return {**event, "pid": 1, "tid": 1, "args": {"op_name": "MatMul", **shapes}}

        node = {"name": "mm", "op": "MatMul", "inputs": ["x", "w"], "outputs": ["y"]}
        model = self.write("map", {"methods": [{"name": "main", "nodes": [node]}]})
        for rows, flops in (3, 2 * 2 * 3 * 4 * 6), (9, None):
            trace = self.write("t.json", json.dumps([kernel(0, 3), kernel(10, rows)]))
            (row,) = self.report(trace, "--map", model, by="op")["rows"]
            self.assertEqual((row["flops"], row["dtype"]), (flops, "float32"))

    def test_the_line_is_the_innermost_outside_the_frameworks_and_what_is_hidden(self):
        packages = "/env/site-packages"
        frames = ["/home/torch/wrap.py", f"{packages}/timm/net.py", f"{packages}/torch/nn/conv.py"]
        frames.append(f"{packages}/kernels/layer/layer.py")
        for words, source in (
            ([], "net.py:7"),
            (["--hide", "timm"], "wrap.py:7"),
            (["--hide", f"{packages}/"], "wrap.py:7"),
            (["--hide", "tim"], "net.py:7"),
            (["--hide", "net.py", "--hide", "/home"], None),
        ):
            report = self.of_one_node("aten.relu", [(1,)], (1,), *words, source=frames)
            self.assertEqual(report["rows"][0]["source"], source)


if __name__ == "__main__":
    main()
