"""Hands ExecuTorch's objects to the C importer, as an ETRecord in memory that has no weights."""

from __future__ import annotations

import io
import json
import zipfile
from typing import Any

import torch
from executorch.exir.serde.export_serialize import _TORCH_TO_SERIALIZE_DTYPE
from executorch.exir.serde.serialize import GraphModuleSerializer

from ._errors import Status, from_status
from ._lowered_graph import Graph, Op, Result, read_edge_graph, recover_edge_graph

# The members that the importer reads graphs from. A method's name follows each.
_EDGE = "edge_dialect_exported_program/"
_TRANSFORMED = "edge_after_transform/"


def _results(op: Op) -> dict[str, Any]:
    """An example of each of the op's results, by name."""
    example = op.node.meta.get("val")
    if not isinstance(example, (list, tuple)) or op.lowered is not None:
        return {op.name: example}
    return {_name(Result(op, position)): each for position, each in enumerate(example)}


def _name(value: Result | str) -> str:
    if isinstance(value, str):
        return value
    is_later = value.position and value.op.lowered is None
    return f"{value.op.name}:{value.position}" if is_later else value.op.name


def _tensor(example: torch.Tensor) -> dict[str, Any]:
    sizes: list[dict[str, Any]] = [
        {"as_int": size} if isinstance(size, int) else {"as_expr": {"expr_str": str(size)}}
        for size in example.shape
    ]
    return {"dtype": int(_TORCH_TO_SERIALIZE_DTYPE.get(example.dtype, 0)), "sizes": sizes}


def _node(op: Op) -> dict[str, Any]:
    """One node, as ExecuTorch serialises it, less the constants."""
    serializer = GraphModuleSerializer(None, [])
    arguments: list[dict[str, Any]] = [
        {"as_operator": serializer.serialize_operator(wrapped)}
        for wrapped in op.node.args[:1]
        if callable(wrapped)
    ]
    arguments += [{"as_name": _name(value)} for value in op.inputs]
    arguments += [{"as_graph": {"graph": {"nodes": _nodes(body)}}} for body in op.bodies]
    if op.lowered is not None:
        inner = _program(read_edge_graph(op.lowered.original_module))
        module = {"backend_id": op.lowered.backend_id, "original_module": inner}
        arguments.insert(0, {"as_string": json.dumps(module)})
    metadata = {**serializer.serialize_metadata(op.node), "debug_handle": str(op.handle)}
    if op.module is not None:
        metadata["nn_module_stack"] = f"{op.module},{op.module},"
    return {
        "name": op.name,
        "target": serializer.serialize_operator(op.target),
        "inputs": [{"arg": argument} for argument in arguments],
        "outputs": [{"as_name": name} for name in _results(op)],
        "metadata": metadata,
    }


def _nodes(ops: list[Op]) -> list[dict[str, Any]]:
    return [_node(op) for op in ops]


def _program(graph: Graph) -> dict[str, Any]:
    examples = {name: node.meta.get("val") for name, node in graph.placeholders.items()}
    for op in graph.ops:
        examples.update(_results(op))
    tensors = {name: _tensor(each) for name, each in examples.items() if torch.is_tensor(each)}
    results = [{"as_name": _name(value)} if value else {} for value in graph.results]
    signature = {
        "input_specs": [{"user_input": {"as_name": name}} for name in graph.arguments],
        "output_specs": [{"user_output": each} for each in results],
    }
    body = {"nodes": _nodes(graph.ops), "tensor_values": tensors}
    return {"graph_module": {"graph": body, "signature": signature}}


def _archive(graphs: dict[str, Graph], others: dict[str, object]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("ETRECORD_V0", "")
        for member, graph in graphs.items():
            archive.writestr(member, json.dumps(_program(graph)))
        for member, value in others.items():
            archive.writestr(member, json.dumps(value))
    return content.getvalue()


def from_record(record: Any) -> bytes:
    programs = record.edge_dialect_program
    if not programs or not record._debug_handle_map:
        text = "this ETRecord lacks its graph or its program: take it after to_executorch()"
        raise from_status(Status.ARGUMENT, text)
    programs = programs if isinstance(programs, dict) else {"forward": programs}
    graphs = {_EDGE + method: read_edge_graph(program) for method, program in programs.items()}
    for member, program in (record.graph_map or {}).items():
        if member.startswith(_TRANSFORMED):
            graphs[member] = read_edge_graph(program)
    others = {
        "debug_handle_map": record._debug_handle_map,
        "delegate_map": record._delegate_map,
        "export_graph_id": getattr(record, "export_graph_id", None),
    }
    return _archive(graphs, others)


def from_manager(manager: Any) -> bytes:
    if getattr(manager, "_etrecord", None) is not None:
        return from_record(manager.get_etrecord())
    handle_map = manager.debug_handle_map
    graphs = {
        _EDGE + method: recover_edge_graph(manager.exported_program(method), handle_map[method])
        for method in sorted(manager.methods)
    }
    return _archive(graphs, {"debug_handle_map": handle_map, "delegate_map": manager.delegate_map})
