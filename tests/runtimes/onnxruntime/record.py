"""Builds small ONNX models and profiles them. Run it to make data/ again; it needs onnx and
onnxruntime, and its blocked ("nchwc") kernels need an x86-64 processor."""

import gzip
import os
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

LEVELS = {"none": 0, "basic": 1, "extended": 2, "all": 99}
IMAGE = [1, 16, 4, 4]


class Graph:
    """Adds nodes by their name and operator, and returns each one's output."""

    def __init__(self, shape):
        self.shape = shape
        self.nodes = []
        self.weights = []
        self.random = np.random.default_rng(0)

    def weight(self, *shape):
        values = self.random.random(shape, dtype=np.float32) + 0.5
        self.weights.append(numpy_helper.from_array(values, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def add(self, name, op, *inputs, **attributes):
        output = f"{name}_output_0"
        self.nodes.append(helper.make_node(op, inputs, [output], name, **attributes))
        return output

    def constant(self, name, value):
        return self.add(name, "Constant", value=numpy_helper.from_array(np.float32(value)))

    def conv(self, module, x):
        return self.add(f"{module}/Conv", "Conv", x, self.weight(16, 16, 1, 1))

    def norm(self, module, x):
        statistics = [self.weight(16) for _ in range(4)]
        return self.add(f"{module}/BatchNormalization", "BatchNormalization", x, *statistics)

    def linear(self, module, x):
        x = self.add(f"{module}/MatMul", "MatMul", x, self.weight(16, 16))
        return self.add(f"{module}/Add", "Add", x, self.weight(16))

    def gelu(self, module, x):
        y = self.add(f"{module}/Div", "Div", x, self.constant(f"{module}/root", 2**0.5))
        y = self.add(f"{module}/Erf", "Erf", y)
        y = self.add(f"{module}/Add", "Add", y, self.constant(f"{module}/one", 1))
        y = self.add(f"{module}/Mul", "Mul", x, y)
        return self.add(f"{module}/Mul_1", "Mul", y, self.constant(f"{module}/half", 0.5))

    def layer_norm(self, module, x):
        scale, bias = self.weight(16), self.weight(16)
        return self.add(f"{module}/LayerNormalization", "LayerNormalization", x, scale, bias)

    def model(self, named=True):
        read = {name for node in self.nodes for name in node.input}
        ends = [node.output[0] for node in self.nodes if node.output[0] not in read]
        graph = helper.make_graph(
            self.nodes, "g", [value("x", self.shape)], [value(end) for end in ends], self.weights
        )
        for node in [] if named else graph.node:
            node.name = ""
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def value(name, shape=None):
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)


def residual():
    g = Graph(IMAGE)
    x = g.add("/stem/act/Relu", "Relu", g.norm("/stem/bn", g.conv("/stem/conv", "x")))
    y = g.add("/body/body.0/act/Relu", "Relu", g.conv("/body/body.0/conv1", x))
    y = g.conv("/body/body.0/conv2", y)
    x = g.add("/body/body.0/Relu", "Relu", g.add("/body/body.0/Add", "Add", y, x))
    x = g.add("/head/Flatten", "Flatten", g.add("/head/Pool", "GlobalAveragePool", x))
    x = g.add("/head/Relu", "Relu", g.linear("/head/fc", x))
    x = g.add("/head/drop/Dropout", "Dropout", x)
    g.add("/Softmax", "Softmax", g.add("/Mul", "Mul", x, g.constant("/two", 2)))
    return g


def encoder():
    g = Graph([1, 4, 16])
    x = "x"
    for layer in ("/encoder/layer.0", "/encoder/layer.1"):
        y = g.linear(f"{layer}/fc2", g.gelu(f"{layer}/act", g.linear(f"{layer}/fc1", x)))
        x = g.layer_norm(f"{layer}/norm", g.add(f"{layer}/Add", "Add", x, y))
    return g


def twins():
    """Two fusions that leave no name, side by side."""
    g = Graph([4, 16])
    left, right = g.add("/left/Abs", "Abs", "x"), g.add("/right/Neg", "Neg", "x")
    g.add("/Sub", "Sub", g.gelu("/left", left), g.gelu("/right", right))
    return g


def branches():
    g = Graph([4, 16])
    arms = {}
    for arm, op in (("then_branch", "Sin"), ("else_branch", "Cos")):
        node = helper.make_node(op, ["x"], [arm], f"/gate/{op}")
        arms[arm] = helper.make_graph([node], arm, [], [value(arm)])
    total = g.add("/gate/ReduceSum", "ReduceSum", "x", keepdims=0)
    g.add("/gate/If", "If", g.add('/gate/a"b\\c', "Greater", total, g.weight()), **arms)
    return g


def profile(model, shape, level, folder, runs=2):
    """Returns the paths of the model, its optimised form and the trace."""
    paths = [Path(folder) / name for name in ("model.onnx", "optimised.onnx", "trace.json")]
    onnx.save(model, paths[0])
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = str(Path(folder) / "profile")
    options.optimized_model_filepath = str(paths[1])
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel(LEVELS[level])
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(paths[0], options, ["CPUExecutionProvider"])
    for _ in range(runs):
        session.run(None, {"x": np.ones(shape, np.float32)})
    os.replace(session.end_profiling(), paths[2])
    return paths


def main():
    data = Path(__file__).parent / "data"
    for name, graph, named, levels in (
        ("residual", residual(), True, LEVELS),
        ("unnamed", residual(), False, ["extended"]),
        ("encoder", encoder(), True, ["extended"]),
        ("twins", twins(), True, ["extended"]),
        ("branches", branches(), True, ["none"]),
    ):
        for level in levels:
            with tempfile.TemporaryDirectory() as folder:
                model, optimised, trace = profile(graph.model(named), graph.shape, level, folder)
                (data / f"{name}.onnx").write_bytes(model.read_bytes())
                packed = gzip.compress(trace.read_bytes(), mtime=0)
                (data / f"{name}.{level}.json.gz").write_bytes(packed)
                if level == "all" or not named:
                    (data / f"{name}.{level}.onnx").write_bytes(optimised.read_bytes())


if __name__ == "__main__":
    main()
