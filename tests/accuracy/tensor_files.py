"""Builds safetensors files and runs with logged tensors, for cases that no real capture shows."""

import json
import math
import struct

from executorch_files import archive, etdump, event, node
from flatbuffer import Scalar, i32, u8, u64
from harness import TESTS, Case

DATA = TESTS / "accuracy" / "data"
CODES = {"F32": "f", "F64": "d", "F16": "e", "I64": "q", "I32": "i", "I16": "h", "I8": "b"}
CODES |= {"U64": "Q", "U32": "I", "U16": "H", "U8": "B", "BOOL": "?"}
WAVE = [math.sin(at) for at in range(1, 65)]


def noisy(values, decibels):
    """The values with an error that gives this SQNR."""
    return [value * (1 + 10 ** (-decibels / 20)) for value in values]


def floats(values):
    return struct.pack(f"<{len(values)}f", *values)


def packed(header, data=b""):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def safetensors(tensors, producers=None, **metadata):
    """Each tensor is a list of floats, or a type with a list or with a count and bytes."""
    header = {
        "__metadata__": {**metadata, **({"inputs": json.dumps(producers)} if producers else {})}
    }
    data = b""
    for name, tensor in tensors.items():
        dtype, *rest = tensor if isinstance(tensor, tuple) else ("F32", tensor)
        count = rest[0] if len(rest) > 1 else len(rest[0])
        raw = rest[1] if len(rest) > 1 else struct.pack(f"<{count}{CODES[dtype]}", *rest[0])
        offsets = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": dtype, "shape": [count], "data_offsets": offsets}
        data += raw
    return packed(header, data)


def chain(*keys):
    """The producers of ops that each read the one before."""
    return {key: [before] for before, key in zip(("input:0", *keys), keys)}


class Log:
    """An ETDump and its debug buffer, as they are filled."""

    def __init__(self):
        self.buffer, self.blocks = b"", []

    def start_run(self):
        self.blocks.append(("Execute", []))
        return self

    def tensor(self, values, sizes=None, strides=None, offset=None):
        self.buffer += bytes(-len(self.buffer) % 64)
        start = len(self.buffer) if offset is None else offset
        self.buffer += floats(values)
        sizes, strides = sizes or [len(values)], strides or [1]
        lists = [[Scalar("q", each) for each in numbers] for numbers in (sizes, strides)]
        return {0: u8(6), 1: lists[0], 2: lists[1], 3: Scalar("q", start)}

    def value(self, instruction, tensor, identifier=None):
        value = {0: u8(5), 1: tensor, 7: {0: u8(instruction is None)}}
        debug = {0: u64(0), 1: i32(instruction or 0), 2: value, 4: identifier}
        self.blocks[-1][1].append({2: debug})
        return self

    def kernel(self, instruction, op, values, **layout):
        self.blocks[-1][1].append(event(f"native_call_{op}.out", instruction, 1, 2))
        return self.value(instruction, self.tensor(values, **layout))

    def delegate(self, instruction, *tensors):
        self.blocks[-1][1].append(event("DELEGATE_CALL", instruction, 1, 2))
        for values in tensors:
            self.value(instruction, self.tensor(values))
        return self

    def output(self, values):
        return self.value(None, self.tensor(values))

    def save(self, folder, record):
        folder.mkdir()
        (folder / "run.etdump").write_bytes(etdump(self.blocks))
        (folder / "debug.bin").write_bytes(self.buffer)
        (folder / "model.etrecord").write_bytes(record)
        return folder


def op(name, target, handle, *inputs):
    """A node in a module of its own name, on the line of its handle."""
    return node(name, f"aten.{target}.default", handle, inputs, module=name, line=handle)


def record(methods, **members):
    """Each method is its nodes, the names that it returns, and its handles by instruction. Its
    input is `x`, and every value has 64 floats."""
    content = {"ETRECORD_V0": ""}
    for name, (nodes, returned, _) in methods.items():
        names = ["x", *(each["name"] for each in nodes)]
        values = {each: {"dtype": 7, "sizes": [{"as_int": 64}]} for each in names}
        signature = {
            "input_specs": [{"user_input": {"arg": {"as_tensor": {"name": "x"}}}}],
            "output_specs": [
                {"user_output": {"arg": {"as_tensor": {"name": n}}}} for n in returned
            ],
        }
        module = {"graph": {"nodes": nodes, "tensor_values": values}, "signature": signature}
        content[f"edge_dialect_exported_program/{name}"] = json.dumps({"graph_module": module})
    handles = {name: dict(enumerate(method[2])) for name, method in methods.items()}
    members = {"debug_handle_map": handles, **members}
    return archive({**content, **{name: json.dumps(each) for name, each in members.items()}})


class AccuracyCase(Case):
    def accuracy(self, *words, verdict):
        status = 0 if verdict in ("agrees", None) else 1
        result = json.loads(self.dhmap("accuracy", *words, "--format=json", status=status).stdout)
        self.assertEqual(result["verdict"], verdict)
        return result

    def sides(self, reference, test):
        return self.write("a.safetensors", reference), self.write("b.safetensors", test)

    def blamed(self, *words):
        result = self.accuracy(*words, verdict="diverges")
        return [culprit["key"] for culprit in result["culprits"]]


def keys_of(result):
    return [point["key"] for point in result["points"]]
