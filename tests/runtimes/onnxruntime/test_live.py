"""Runs ONNX Runtime on random models. The edges of the optimised model that it saves say which
nodes each kernel stands for, and no row may claim another."""

import random
import unittest

from harness import Case, main

try:
    import onnx
    import record
except ImportError:
    record = None


def add_layer(g, pick, at, x, other):
    """Appends one of the patterns that ONNX Runtime fuses."""
    is_image = g.shape == record.IMAGE
    kind = pick(["weights"] * 4 + ["join", "silu", "gelu", "norm"])
    if kind == "weights":
        x = g.conv(at, x) if is_image else g.linear(at, x)
        x = g.norm(at, x) if is_image and pick([0, 1]) else x
        x = g.add(f"{at}/skip", "Add", x, other) if pick([0, 0, 1]) else x
        activation = pick([None, "Relu", "Relu", "Sigmoid", "Tanh", "HardSwish", "Dropout"])
        return g.add(f"{at}/act", activation, x) if activation else x
    if kind == "silu":
        return g.add(f"{at}/Mul", "Mul", x, g.add(f"{at}/Sigmoid", "Sigmoid", x))
    if kind == "gelu":
        return g.gelu(at, x)
    x = g.add(f"{at}/Add", "Add", x, other)
    return g.layer_norm(at, x) if kind == "norm" and not is_image else x


def random_graph(seed):
    pick = random.Random(seed).choice
    g = record.Graph(pick([record.IMAGE, [4, 16], [1, 4, 16]]))
    values = ["x"]
    for layer in range(pick(range(3, 14))):
        values.append(add_layer(g, pick, f"/layer{layer}", pick(values[-3:]), pick(values[-4:])))
    return g


def between(graph, inputs, output):
    """The handles of the nodes that compute `output` from `inputs`."""
    producers = {node.output[0]: (at + 1, node) for at, node in enumerate(graph.node)}
    handles, waiting = set(), [output]
    while waiting:
        value = waiting.pop()
        if value in producers and value not in inputs and producers[value][0] not in handles:
            handles.add(producers[value][0])
            waiting += producers[value][1].input
    return handles


@unittest.skipUnless(record, "onnx and onnxruntime are not installed")
class RandomModels(Case):
    def check(self, graph, named, level):
        """Returns how many rows were inferred and checked."""
        model = graph.model(named)
        original, saved, trace = record.profile(model, graph.shape, level, self.folder, runs=1)
        kernels = onnx.load(saved).graph.node
        by_name = {row["name"]: row for row in self.report(trace, "--map", original)["rows"]}
        values = {node.output[0] for node in model.graph.node}
        checked = 0
        for kernel_row in self.report(trace, "--map", saved)["rows"]:
            row = by_name[kernel_row["name"]]
            kernel = kernels[kernel_row["handles"][0] - 1] if kernel_row["handles"] else None
            if kernel and kernel.output[0] in values:
                truth = between(model.graph, kernel.input, kernel.output[0])
                self.assertLessEqual(set(row["handles"]), truth, row["name"])
                checked += row["match"] == "inferred"
        return checked

    def test_no_row_claims_a_node_outside_its_kernel(self):
        checked = 0
        for seed in range(40):
            for named in (True, False):
                for level in ("extended", "all"):
                    with self.subTest(seed=seed, named=named, level=level):
                        checked += self.check(random_graph(seed), named, level)
        self.assertGreater(checked, 300)


if __name__ == "__main__":
    main()
