"""What `dhmap show` says was delegated and left behind."""

import json
from collections import Counter

from executorch_files import pte
from harness import CAPTURES, Case, main
from maps import NODES, delegate, method, node


class Delegation(Case):
    def show(self, *words):
        return json.loads(self.dhmap("show", *words, "--format", "json").stdout)["methods"][0]

    def rows(self, source):
        shown = self.show(self.write("map", source))
        return [tuple(row.values()) for row in shown["delegation"]]

    def test_op_types_by_backend(self):
        nodes = [*NODES, node("sin2", 4, op="aten.sin"), node("x", 5, kind="input"), node("abs", 6)]
        calls = delegate({0: [1, 4]}), delegate({0: [2]}, backend="Npu"), {"handles": [3]}
        expected = [
            ("delegated", "Npu", "aten.cos", 1),
            ("delegated", "Toy", "aten.sin", 2),
            ("left-behind", None, "aten.abs", 1),
            ("left-behind", None, "aten.tan", 1),
        ]
        self.assertEqual(self.rows(method(nodes, *calls)), expected)
        table = self.dhmap("show", "map").stdout
        self.assertRegex(table, r"\ndelegated +Toy +aten.sin +2\nleft behind +aten.abs +1\n")

    def test_kernels_claim_their_nodes_of_a_shared_handle_in_any_order(self):
        nodes = [node("sin", 1), node("bmm", 1), node("cos", 1)]
        kernels = [{"op": f"aten::{name}.out", "handles": [1]} for name in ("cos", "sin")]
        rows = self.rows(method(nodes, delegate({0: [1]}), *kernels))
        placed = [(row[0], row[2]) for row in rows]
        left = [("left-behind", "aten.cos"), ("left-behind", "aten.sin")]
        self.assertEqual(placed, [("delegated", "aten.bmm"), *left])

    def test_what_the_map_cannot_tell_is_unknown(self):
        shared = [node("sin", 1), node("cos", 1)]
        for source in [
            method(shared, delegate({0: [1]}), {"handles": [1]}),
            method(shared, delegate({0: [1]}), {"op": "aten::exp.out", "handles": [1]}),
            method(shared, delegate({0: [1]}), delegate({0: [1]}, backend="Npu")),
            method(shared, {"backend": "Toy"}),
        ]:
            with self.subTest(source=source):
                self.assertEqual({row[0] for row in self.rows(source)}, {"unknown"})

    def test_a_program_alone_counts_its_kernels(self):
        program = pte({"forward": [("kernel", "aten::sin.out")] * 2 + [("delegate", "Toy")]})
        self.assertEqual(self.rows(program), [("left-behind", None, "aten::sin.out", 2)])

    def test_a_real_export_leaves_behind_what_its_program_calls(self):
        folder = CAPTURES / "transformer_xnnpack"
        shown = self.show(folder / "model.etrecord", "--program", folder / "model.pte")
        kernels = [call["op"] for call in shown["instructions"] if call["kind"] == "kernel"]
        left = Counter()
        for row in shown["delegation"]:
            if row["placement"] != "delegated":
                left[row["op"].split(".")[1]] += row["count"]
        self.assertEqual(left, Counter(op.split("::")[1].split(".")[0] for op in kernels))


if __name__ == "__main__":
    main()
