"""Branches and loops: real exports, and programs laid out as ExecuTorch's emitter would."""

import json
import random
from pathlib import Path

from executorch_files import etrecord, node, pte
from harness import CAPTURES, Case, capture, main

DATA = Path(__file__).resolve().parent / "data/control_flow"
PLUMBING = "plumbing"
LOOP_END = ["executorch_prim::et_copy_index.tensor", "executorch_prim::add.Scalar"]
LOOP_END += ["executorch_prim::eq.Scalar"]
DELEGATE = ("delegate", "Toy")


def kernels(*names):
    return [("kernel", name if "::" in name else f"aten::{name}.out") for name in names]


def chain(*ops, first=10):
    """Nodes that each read the one before, with handles from `first`."""
    return [
        node(f"n{i}", f"aten.{op}.default", i, [f"n{i - 1}"]) for i, op in enumerate(ops, first)
    ]


def loop(body, carries=0, inputs=1):
    """A map, or with carries a scan, at the start of a method."""
    copies = kernels("aten::copy_") * carries
    head = kernels("aten::sym_size.int") + copies
    tail = [*copies, *kernels(*LOOP_END), ("jump", len(head)), *kernels("executorch_prim::sub")]
    return head + kernels("select_copy") * inputs + body + tail


def branch(at, yes, no):
    otherwise = at + len(yes) + 3
    return [("jump", otherwise), *yes, ("move",), ("jump", otherwise + len(no)), *no]


class ControlFlow(Case):
    def answers(self, program, record):
        """For each instruction: its handles, or that it is plumbing."""
        self.dhmap("pack", program, "--from", record, "-o", "map.dhmap")
        method = json.loads((self.folder / "map.dhmap").read_text())["methods"][0]
        return [
            PLUMBING if each.get("basis") == PLUMBING else each.get("handles", [])
            for each in method["instructions"]
        ]

    def infer(self, nodes, instructions, stated=None):
        record = self.write("record", etrecord({"forward": nodes}, {"forward": stated or {}}))
        return self.answers(self.write("model.pte", pte({"forward": instructions})), record)

    def in_map(self, nodes, body):
        graph = [node("loop", "higher_order.map_impl", 1, subgraphs=[nodes])]
        return self.infer(graph, loop(body))[2:-5]

    def in_scan(self, nodes, body, inputs):
        graph = [node("loop", "higher_order.scan", 1, subgraphs=[nodes])]
        return self.infer(graph, loop(body, 2, inputs))[3:-7]

    def test_captures_infer_every_body_kernel(self):
        for name in ("cond", "map_loop", "scan_loop"):
            report = self.report(*capture(name, program=True))
            self.assertEqual(report["accounted"]["unknown"], 0)
            for event in json.loads((CAPTURES / name / "expected.json").read_text())["events"]:
                row = self.row(report, event["name"], instruction=event["instruction"])
                if event["truth"] == "body":
                    self.assertEqual((row["match"], row["handles"]), ("inferred", event["one_of"]))
                elif event["truth"] == "none":
                    self.assertEqual((row["match"], row["serves"]), ("overhead", event["within"]))

    def test_real_exports_agree_with_their_emitter(self):
        folders = sorted(DATA.iterdir())
        self.assertGreater(len(folders), 5)
        for folder in folders:
            program, record = folder / "model.pte", folder / "model.etrecord"
            truth = json.loads((folder / "truth.json").read_text())
            for index, answer in enumerate(self.answers(program, record)):
                with self.subTest(folder.name, instruction=index):
                    right, claimed = truth[str(index)] or [], [] if answer == PLUMBING else answer
                    self.assertFalse(right and answer == PLUMBING)
                    if "delegated" in folder.name:
                        self.assertLessEqual(set(claimed), set(right))
                    else:
                        self.assertEqual(claimed, right)
            for words in ([], ["--program", program]):
                report = self.report(folder / "run.etdump", "--map", record, *words)
                self.assertEqual(report["runs"], {"forward": 2})

    def test_repeated_ops_go_by_order(self):
        found = self.in_map(chain("sin", "view_copy", "sin", "add"), kernels("sin", "sin", "add"))
        self.assertEqual(found, [[10], [12], [13]])

    def test_a_view_is_placed_only_where_its_neighbours_settle_it(self):
        nodes = chain("view_copy", "sin", "view_copy", "view_copy")
        view = "executorch_prim::et_view.default"
        self.assertEqual(self.in_map(nodes, kernels(view, "sin")), [[10], [11]])
        self.assertEqual(self.in_map(nodes, kernels("sin", view)), [[11], []])

    def test_a_kernel_that_a_later_pass_added_costs_only_its_own_op(self):
        nodes = chain("sin", "clone", "cos")
        self.assertEqual(self.in_map(nodes, kernels("sin", "copy", "cos")), [[10], [], [12]])
        found = self.in_map(nodes, kernels("sin", "clone", "clone", "cos"))
        self.assertEqual(found, [[10], [], [], [12]])

    def test_scalar_arithmetic_is_not_the_tensor_op_of_the_same_name(self):
        body = kernels("executorch_prim::add.Scalar", "sin")
        self.assertEqual(self.in_map(chain("add", "sin"), body), [[], [11]])

    def test_a_scan_keeps_its_selects_apart_from_its_bodys(self):
        found = self.in_scan(chain("select_copy", "sin"), kernels("select_copy", "sin"), inputs=3)
        self.assertEqual(found, [PLUMBING] * 3 + [[10], [11]])

    def test_a_select_that_a_delegate_may_have_taken_is_left_open(self):
        found = self.in_scan(chain("select_copy", "sin"), [DELEGATE, *kernels("sin")], inputs=2)
        self.assertEqual(found, [PLUMBING, [], [], [11]])

    def test_a_delegate_in_a_body_gets_the_ops_that_no_kernel_runs(self):
        found = self.in_map(chain("mm", "relu", "view_copy", "erf"), [DELEGATE, *kernels("erf")])
        self.assertEqual(found, [[10, 11], [13]])

    def test_a_delegate_gets_no_op_that_a_later_pass_may_have_made_a_kernel(self):
        found = self.in_map(chain("mm", "slice_scatter"), [DELEGATE, *kernels("copy")])
        self.assertEqual(found, [[], []])

    def test_partitioned_graphs_are_ordered_by_their_edges_alone(self):
        nodes = chain("mm", "erf")
        nodes += [node(f"p{i}", "aten.erf.default", i, ["n11"]) for i in (20, 21)]
        nodes += [node("last", "aten.erf.default", 22, ["p20", "p21"])]
        found = self.in_map(nodes, [DELEGATE, *kernels("erf") * 4])
        self.assertEqual(found, [[10], [11], [], [], [22]])

    def test_branches_that_partitioning_may_have_swapped_stay_unknown(self):
        def graph(inputs):
            return [
                node("mm", "aten.mm.default", 1),
                node("a", "higher_order.cond", 2, subgraphs=[chain("sin"), []]),
                node("b", "higher_order.cond", 3, inputs, subgraphs=[chain("sin", first=20), []]),
            ]

        program = [DELEGATE, *branch(1, kernels("sin"), []), *branch(5, kernels("sin"), [])]
        for inputs, expected in (([], [[], []]), (["a"], [[10], [20]])):
            self.assertEqual(self.infer(graph(inputs), program, {0: [1]})[2::4], expected)

    def test_swapped_branches_are_told_apart_by_the_kernels_around_them(self):
        conds = [
            node("a", "higher_order.cond", 2, ["ask"], subgraphs=[chain("sin"), []]),
            node("b", "higher_order.cond", 3, subgraphs=[chain("sin", first=20), []]),
        ]
        first = [DELEGATE, *branch(1, kernels("sin"), [])]
        program = [*first, *kernels("gt"), *branch(6, kernels("sin"), [])]
        for graph in (
            [node("ask", "aten.gt.Scalar", 4), *conds],
            [*conds, node("use", "aten.gt.Scalar", 4, ["b"])],
        ):
            found = self.infer([node("mm", "aten.mm.default", 1), *graph], program, {0: [1], 5: 4})
            self.assertEqual((found[2], found[7]), ([20], [10]))

    def test_no_order_of_a_partitioned_graph_gives_a_wrong_claim(self):
        chance, claims = random.Random(5), 0
        for _ in range(60):
            ops = [chance.choice(["sin", "cos", "mm"]) for _ in range(9)]
            reads = [chance.sample(range(i), min(i, chance.randint(0, 3))) for i in range(9)]
            nodes = [
                node(f"n{i}", f"aten.{op}.default", i + 10, [f"n{j}" for j in reads[i]])
                for i, op in enumerate(ops)
            ]
            order = []
            while len(order) < 9:
                ready = [i for i in range(9) if i not in order and set(reads[i]) <= set(order)]
                order.append(chance.choice(ready))
            taken = {i for i in order if ops[i] == "mm" and chance.random() < 0.7}
            kept = [i for i in order if i not in taken]
            found = self.in_map(nodes, [DELEGATE, *kernels(*(ops[i] for i in kept))])
            self.assertLessEqual(set(found[0]), {i + 10 for i in taken})
            for i, handles in zip(kept, found[1:]):
                self.assertIn(handles, ([], [i + 10]))
                claims += bool(handles)
        self.assertGreater(claims, 100)

    def test_jumps_that_no_emitter_writes_attribute_nothing(self):
        graph = [node("a", "higher_order.cond", 1, subgraphs=[chain("sin"), chain("sin")])]
        for target in (0, 1, 2, 99, 2**31 - 1):
            found = self.infer(graph, [("jump", target), *kernels("sin"), ("jump", 0)])
            self.assertEqual(found, [PLUMBING, [], PLUMBING])


if __name__ == "__main__":
    main()
