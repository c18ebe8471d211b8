"""Lists the ops of an edge graph, or recovers them from the graph that it was lowered to.

Lowering moves ops into partitions, swaps the others for their out variants, renames them, and
overwrites the debug handle of each that emits an instruction with that instruction's number.
"""

from __future__ import annotations

import heapq
import itertools
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from executorch.exir import memory
from executorch.exir.debug_handle_utils import get_greatest_ancestor_node_identifier
from executorch.exir.delegate import executorch_call_delegate
from executorch.exir.dialects.edge._ops import EdgeOpOverload
from executorch.exir.passes.executorch_prim_ops_registry import (
    _PYTHON_SYM_OPS_TO_EXECUTORCH_SYM_OPS,
)
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import GraphModule, Node

# What lowering puts in the place of a view and of Python's arithmetic on sizes.
_REPLACED = {
    memory.view: torch.ops.aten.view_copy.default,
    **{prim: op for op, prim in reversed(_PYTHON_SYM_OPS_TO_EXECUTORCH_SYM_OPS.items())},
}


@dataclass(eq=False)
class Op:
    node: Node
    name: str
    target: Any
    handle: int | None
    inputs: list[Result | str] = field(default_factory=list)  # a str is a weight or an argument
    bodies: list[list[Op]] = field(default_factory=list)
    lowered: Any = None  # the module that it calls, if that was lowered on its own
    is_delegated: bool = False
    module: str | None = None  # where the node itself no longer says


class Result(NamedTuple):
    op: Op
    position: int = 0


@dataclass
class Graph:
    ops: list[Op]
    placeholders: dict[str, Node]
    arguments: list[str]  # the placeholders that the caller passes in
    results: list[Result | str | None]  # what the caller gets back; None for a constant


def _operands(node: Node) -> list[Node]:
    found: list[Node] = []
    torch.fx.map_arg((node.args, node.kwargs), found.append)
    return found


def _attribute(node: Node) -> Any:
    return operator.attrgetter(str(node.target))(node.graph.owning_module)


class _Reader:
    """Turns nodes into ops. As in a record, `getitem` is no op: it stands for its producer."""

    def __init__(self, splices_partitions: bool) -> None:
        self.splices_partitions = splices_partitions
        self.values: dict[Node, Any] = {}  # a result, a name, or a partition's list of those
        self.placeholders: dict[str, Node] = {}

    def read(self, module: GraphModule) -> list[Op]:
        return [op for node in module.graph.nodes for op in self.ops_of(node)]

    def read_program(self, program: ExportedProgram) -> Graph:
        ops = self.read(program.graph_module)
        signature = program.graph_signature
        inputs = zip(program.graph.find_nodes(op="placeholder"), signature.input_specs)
        arguments = [node.name for node, spec in inputs if spec.kind == InputKind.USER_INPUT]
        return Graph(ops, self.placeholders, arguments, self.user_outputs(program, None))

    def user_outputs(self, program: ExportedProgram, fallback: str | None) -> list[Any]:
        outputs = zip(program.graph.output_node().args[0], program.graph_signature.output_specs)
        return [
            self.values.get(node, fallback)
            for node, spec in outputs
            if spec.kind == OutputKind.USER_OUTPUT
        ]

    def ops_of(self, node: Node) -> list[Op]:
        if node.op == "placeholder":
            self.values.setdefault(node, node.name)
            self.placeholders.setdefault(node.name, node)
        if node.op != "call_function" or node.target in (memory.alloc, memory.free):
            return []
        if node.target is operator.getitem:
            whole, position = self.values.get(node.args[0]), node.args[1]
            if isinstance(whole, Result):
                self.values[node] = Result(whole.op, position)
            elif whole is not None:
                self.values[node] = whole[position] if isinstance(whole, list) else whole
            return []
        # A partitioner's call was never in the model's code, so it has no place there.
        is_authored = node.meta.get("stack_trace") or node.meta.get("nn_module_stack")
        if self.splices_partitions and node.target is executorch_call_delegate and not is_authored:
            return self.splice(node)
        return [self.op_of(node)]

    def op_of(self, node: Node) -> Op:
        op = Op(node, node.name, node.target, node.meta.get("debug_handle"))
        for operand in _operands(node):
            attribute = _attribute(operand) if operand.op == "get_attr" else None
            if isinstance(attribute, GraphModule):
                op.bodies.append(self.read(attribute))
            elif hasattr(attribute, "original_module"):
                op.lowered = attribute
            elif operand in self.values:
                op.inputs.append(self.values[operand])
        self.values[node] = Result(op)
        return op

    def splice(self, call: Node) -> list[Op]:
        """The ops of a partition, joined to the call's operands and results."""
        module, *operands = _operands(call)
        program = _attribute(module).original_module
        signature = program.graph_signature
        nodes = zip(program.graph.find_nodes(op="placeholder"), signature.input_specs)
        inputs = (node for node, spec in nodes if spec.kind == InputKind.USER_INPUT)
        for node, operand in zip(inputs, operands):
            self.values[node] = self.values.get(operand, operand.name)
        ops = self.read(program.graph_module)
        for op in _breadth_first(ops):
            op.is_delegated = True
        self.values[call] = self.user_outputs(program, call.name)
        return ops


def _breadth_first(ops: list[Op]) -> Iterator[Op]:
    graphs = [ops]
    for graph in graphs:
        yield from graph
        graphs += (body for op in graph for body in op.bodies)


def _is_kernel(op: Op) -> bool:
    return not op.is_delegated and isinstance(op.target, (torch._ops.OpOverload, EdgeOpOverload))


def _is_made_late(op: Op) -> bool:
    """Whether a pass made this kernel of an op of the model's, and gave it no handle."""
    return _is_kernel(op) and op.target != torch.ops.aten.copy_.default


def _ancestor(op: Op) -> object:
    """What the ops that ExecuTorch gives one handle have in common."""
    has_history = op.node.meta.get("from_node")
    return get_greatest_ancestor_node_identifier(op.node) if has_history else op


def _restore_handles(top: list[Op], handle_map: Mapping[int, Any]) -> None:
    """The map has those of the top graph. The other kernels' are assigned anew."""
    at_top = set(top)
    lost = []
    for op in _breadth_first(top):
        if op.lowered is not None:
            op.handle = None
        elif _is_kernel(op) and op.handle is not None:
            op.handle = handle_map.get(op.handle) if op in at_top else None
            lost += [] if op in at_top else [op]
        elif op in at_top and op.handle is None and _is_made_late(op):
            lost.append(op)
    kept = [op for op in _breadth_first(top) if op.handle is not None]
    by_ancestor = {_ancestor(op): op.handle for op in kept}
    used = {op.handle for op in kept}
    highest = max((op.handle or 0 for op in top), default=0)
    unused = (handle for handle in itertools.count(highest + 1) if handle not in used)
    for op in lost:
        op.handle = by_ancestor[_ancestor(op)] = by_ancestor.get(_ancestor(op)) or next(unused)


def _functional(target: Any) -> Any:
    """The overload that an out variant stands for: its op's only one, or that with its inputs."""

    def read_arguments(overload: Any) -> list[tuple[str, str]]:
        return [(arg.name, str(arg.type)) for arg in overload._schema.arguments if not arg.is_out]

    if not any(arg.is_out for arg in target._schema.arguments):
        return target
    packet = target.overloadpacket
    overloads = (getattr(packet, name) for name in packet.overloads())
    functional = [each for each in overloads if not any(a.is_out for a in each._schema.arguments)]
    alike = [each for each in functional if read_arguments(each) == read_arguments(target)]
    return alike[0] if alike else functional[0] if len(functional) == 1 else target


def _in_source_order(ops: list[Op]) -> list[Op]:
    """Partitioning moves ops, but handles were assigned in the source's order."""
    keys = {}
    highest = 0
    for position, op in enumerate(ops):
        highest = max(highest, op.handle or 0)
        keys[op] = (highest if op.handle is None else op.handle, position)
    waits_for = {
        op: {value.op for value in op.inputs if isinstance(value, Result) and value.op in keys}
        for op in ops
    }
    consumers: dict[object, list[Op]] = {op: [] for op in ops}
    for op in ops:
        for producer in waits_for[op]:
            consumers[producer].append(op)
    ready = sorted(keys[op] for op in ops if not waits_for[op])
    ordered = []
    while ready:
        ordered.append(ops[heapq.heappop(ready)[1]])
        for consumer in consumers[ordered[-1]]:
            waits_for[consumer].remove(ordered[-1])
            if not waits_for[consumer]:
                heapq.heappush(ready, keys[consumer])
    return ordered


def _restore_names(ops: list[Op]) -> None:
    """Delegated ops kept their names. The others were numbered again without them."""
    taken = set()
    renamed = []
    for op in ops:
        if op.is_delegated and op.name not in taken:
            taken.add(op.name)
        else:
            renamed.append(op)
    counters: dict[str, Iterator[int]] = {}
    for op in renamed:
        stem = re.sub(r"_\d+$", "", op.name)
        numbers = counters.setdefault(stem, itertools.count())
        names = (f"{stem}_{number}" if number else stem for number in numbers)
        op.name = next(name for name in names if name not in taken)


def _restore_graph(ops: list[Op]) -> list[Op]:
    # Lowering adds a copy with no handle to write each changed buffer back.
    ops = [op for op in ops if op.handle is not None or op.target != torch.ops.aten.copy_.default]
    ops = _in_source_order(ops)
    _restore_names(ops)
    for op in ops:
        op.bodies = [_restore_graph(body) for body in op.bodies]
        if op.target in _REPLACED:
            op.target = _REPLACED[op.target]
        elif _is_kernel(op):
            op.target = _functional(
                op.target._op if isinstance(op.target, EdgeOpOverload) else op.target
            )
    return ops


def _restore_modules(ops: list[Op], program: ExportedProgram) -> None:
    """An op that a pass rebuilt belongs to the module whose parameters it alone reads."""
    parameters = program.graph_signature.inputs_to_parameters
    for op in ops:
        read = [each for each in op.node.all_input_nodes if each.name in parameters]
        owners = {parameters[each.name].rpartition(".")[0] for each in read}
        is_sole_reader = all(len(each.users) == 1 for each in read)
        if not op.node.meta.get("nn_module_stack") and len(owners) == 1 and is_sole_reader:
            op.module = owners.pop()


def read_edge_graph(program: ExportedProgram) -> Graph:
    return _Reader(splices_partitions=False).read_program(program)


def recover_edge_graph(program: ExportedProgram, handle_map: Mapping[int, Any]) -> Graph:
    """`program` has been emitted, and `handle_map` gives each of its instructions' handles."""
    graph = _Reader(splices_partitions=True).read_program(program)
    _restore_handles(graph.ops, handle_map)
    _restore_modules(graph.ops, program)
    graph.ops = _restore_graph(graph.ops)
    return graph
