"""Builds ETDumps, ETRecords and programs for cases that no real capture shows."""

import io
import json
import struct
import zipfile

from flatbuffer import build, i32, u8, u32, u64


def event(name, instruction, start, end):
    """A named event. An instruction of None puts it outside any."""
    chain = -1 if instruction is None else 0
    return {0: {0: name, 1: i32(chain), 2: i32(instruction or 0), 6: u64(start), 7: u64(end)}}


def delegate_event(identifier, instruction, start, end, metadata=None):
    fields = event(None, instruction, start, end)[0]
    fields.update({3: i32(identifier)} if isinstance(identifier, int) else {4: identifier})
    return {0: {**fields, 5: metadata}}


def kernel(op, instruction, start, end):
    """A kernel's event, and the call around it, which is one tick longer at each end."""
    inner = event(f"native_call_{op}", instruction, start, end)
    return [inner, event("OPERATOR_CALL", instruction, start - 1, end + 1)]


def execute(events, start, end):
    """The block of one run."""
    return ("Execute", [*events, event("Method::execute", None, start, end)])


def etdump(blocks, prefixed=True):
    body = build({1: [{0: name, 3: events} for name, events in blocks]}, b"ED00")
    return struct.pack("<I", len(body)) + body if prefixed else body


def node(name, op, handle, inputs=(), module="", line=1, subgraphs=()):
    arguments = [{"as_tensor": {"name": each}} for each in inputs]
    arguments += [{"as_graph": {"name": "body", "graph": {"nodes": each}}} for each in subgraphs]
    metadata = {
        "stack_trace": f'File "/src/model.py", line {line}, in forward\n    pass',
        "nn_module_stack": f"L__self__,,Net;L__self__{module},{module},Layer",
    }
    if handle is not None:
        metadata["debug_handle"] = str(handle)
    return {
        "name": name,
        "target": f"executorch.exir.dialects.edge.ops.{op}",
        "inputs": [{"name": "", "arg": each} for each in arguments],
        "outputs": [{"as_tensor": {"name": name}}],
        "metadata": metadata,
    }


def archive(members, compression=zipfile.ZIP_STORED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as out:
        for name, content in members.items():
            out.writestr(name, content)
    return data.getvalue()


def etrecord(graphs, handles, delegates=None):
    """Each argument is keyed by method: its nodes, its handles and its delegates by instruction."""
    members = {"ETRECORD_V0": ""}
    for method, nodes in graphs.items():
        program = {"graph_module": {"graph": {"nodes": nodes}}}
        members[f"edge_dialect_exported_program/{method}"] = json.dumps(program)
    members["debug_handle_map"] = json.dumps(handles)
    members["delegate_map"] = json.dumps(delegates or {method: {} for method in handles})
    return archive(members)


def _plan(name, instructions, payloads):
    operators, delegates, calls = [], [], []
    for kind, *details in instructions:
        if kind == "kernel":
            calls.append({0: u8(1), 1: {0: i32(len(operators))}})
            op, _, overload = details[0].partition(".")
            operators.append({0: op, 1: overload})
        elif kind == "delegate":
            calls.append({0: u8(2), 1: {0: i32(len(delegates))}})
            delegates.append({0: details[0], 1: {0: u8(0), 1: u32(len(payloads))}})
            payloads.append(details[1] if len(details) > 1 else b"")
        elif kind == "jump":
            calls.append({0: u8(4), 1: {1: i32(details[0])}})
        else:
            calls.append({0: u8({"move": 3, "free": 5}[kind]), 1: {}})
    return {0: name, 5: [{2: calls}], 6: operators, 7: delegates}


def pte(methods):
    """Methods by name, each a list of ("kernel", "aten::sin.out"), ("delegate", backend, payload),
    ("jump", target), ("move",) and ("free",)."""
    payloads = []
    plans = [_plan(name, calls, payloads) for name, calls in methods.items()]
    return build({1: plans, 3: [{0: each} for each in payloads]}, b"ET12")
