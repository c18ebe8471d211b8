"""Writes a model with external data, a tied weight, an unread one and a branch, with onnx."""

import numpy
import onnx
from onnx import TensorProto, helper, numpy_helper

values = numpy.random.default_rng(0).random((3, 8, 8), numpy.float32)
weights = {"first": values[0], "tied": values[0], "branch": values[1], "unread": values[2, :4]}


def tensor(name):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [8, 8])


def branch(name, node):
    return helper.make_graph([node], name, [], [tensor(node.output[0])])


nodes = [
    helper.make_node("MatMul", ["x", "first"], ["a"], "/embed/MatMul"),
    helper.make_node("MatMul", ["a", "tied"], ["b"], "/head/MatMul"),
    helper.make_node("Constant", [], ["two"], "/head/Constant", value=numpy_helper.from_array(numpy.float32([2]))),
    helper.make_node("Mul", ["b", "two"], ["c"], "/head/Mul"),
    helper.make_node(
        "If", ["flag"], ["y"], "/gate/If",
        then_branch=branch("then", helper.make_node("Add", ["c", "branch"], ["d"], "/gate/open/Add")),
        else_branch=branch("else", helper.make_node("Neg", ["c"], ["e"], "/gate/shut/Neg")),
    ),
]
inputs = [tensor("x"), helper.make_tensor_value_info("flag", TensorProto.BOOL, [])]
stored = [numpy_helper.from_array(value, name) for name, value in weights.items()]
model = helper.make_model(helper.make_graph(nodes, "main", inputs, [tensor("y")], stored))
onnx.checker.check_model(model)
onnx.save(model, "model.onnx", save_as_external_data=True, location="weights.bin", size_threshold=64)
