"""The source op of each kernel, found without handles or the record.

Each op of the exported program gets a mark in its `custom` metadata, which the exporter copies
to whatever it makes of the op. The emitter is watched to see which mark each instruction bears.
"""

import contextlib
import operator
from unittest import mock

MARK = "written_as"
READERS = {}  # (a weight's name, an op) -> the marks of the op that reads it


def op_name(node):
    wrapped = [each for each in node.args[:1] if callable(each)]
    target = wrapped[0] if wrapped else node.target
    return str(getattr(target, "overloadpacket", None) or f"operator.{target.__name__}")


def module_path(node):
    paths = [path for path, _ in (node.meta.get("nn_module_stack") or {}).values()]
    return paths[-1] if paths and not paths[-1].startswith("_empty_nn_module_stack") else ""


def mark(program):
    """An op that is exported again keeps its first name too, as only a record has the last."""
    for node in program.graph.nodes:
        if node.op == "call_function" and node.target is not operator.getitem:
            marks = [(op_name(node), module_path(node)), *marks_of(node)[-1:]]
            node.meta["custom"] = {MARK: marks}
            for stored in node.all_input_nodes:
                READERS[stored.name, op_name(node)] = marks if stored.op == "placeholder" else []
    return program


def marks_of(node):
    return node.meta.get("custom", {}).get(MARK, [])


def marks_of_kernel(node):
    """A pass that builds a node anew drops its marks, but the weight that it reads still tells."""
    stored = [each.name for each in node.all_input_nodes if each.name.startswith(("p_", "b_"))]
    return marks_of(node) or (stored and READERS.get((stored[0], op_name(node)))) or []


@contextlib.contextmanager
def watch_emitter():
    """Yields a table that fills with each instruction's kernel, and the marks that it bears."""
    from executorch.exir.emit._emitter import _Emitter

    written, run_node = {}, _Emitter.run_node

    def watched(self, node):
        index = len(self.chain.instructions)
        result = run_node(self, node)
        if "executorch_call_delegate" in str(node.target):
            inside = getattr(self.module, node.args[0].target).original_module.graph.nodes
            written[index] = {
                "kernel": None,
                "ops": sorted({op for each in inside for op in marks_of(each)}),
            }
        elif len(self.chain.instructions) > index and node.op == "call_function":
            written[index] = {"kernel": op_name(node), "ops": marks_of_kernel(node)}
        return result

    with mock.patch.object(_Emitter, "run_node", watched):
        yield written
