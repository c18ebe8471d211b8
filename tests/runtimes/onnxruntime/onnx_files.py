"""Writes small ONNX models and profiles, and reads reports of them."""

import json
from pathlib import Path

from harness import Case

DATA = Path(__file__).resolve().parent / "data"


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, content):
    content = content.encode() if isinstance(content, str) else content
    return varint(number << 3 | 2) + varint(len(content)) + content


def number(key, value):
    return varint(key << 3) + varint(value)


def node(name, op, source="x", rest=b""):
    """`source` names the inputs, between spaces. The result is called "NAME:0"."""
    inputs = b"".join(field(1, value) for value in source.split())
    return field(1, inputs + field(2, f"{name}:0") + field(3, name) + field(4, op) + rest)


def weight(name, *sizes, dtype=1):
    return field(5, b"".join(number(1, size) for size in sizes) + number(2, dtype) + field(8, name))


def value(name, *sizes, dtype=1, listed=13):
    """`listed` is 11 for an input, 12 for an output, and 13 for any other value."""
    axes = [field(2, size) if isinstance(size, str) else number(1, size) for size in sizes]
    tensor = number(1, dtype) + field(2, b"".join(field(1, axis) for axis in axes))
    return field(listed, field(1, name) + field(2, field(1, tensor)))


def model(*parts):
    return b"\x08\x08" + field(7, b"".join(parts))


def kernel(name, op, ts, suffix="_kernel_time", tid=1, dur=5):
    event = {"cat": "Node", "ph": "X", "name": name + suffix, "ts": ts, "dur": dur, "tid": tid}
    return {**event, "args": {"op_name": op}}


def shaped(event, inputs, output):
    event["args"]["input_type_shape"] = [{"float": shape} for shape in inputs]
    event["args"]["output_type_shape"] = [{"float": output}]
    return event


def model_run(ts, dur, tid=1):
    return {"cat": "Session", "ph": "X", "name": "model_run", "ts": ts, "dur": dur, "tid": tid}


class OnnxCase(Case):
    def run_of(self, name, level, against=None, by="event"):
        trace = DATA / f"{name}.{level}.json.gz"
        return self.report(trace, "--map", DATA / f"{against or name}.onnx", by=by)

    def files(self, parts, *events):
        """The words that name a whole run of these events, and a model of these parts."""
        trace = self.write("t.json", [*events, model_run(0, 1000)])
        return [trace, "--map", self.write("m.onnx", model(*parts))]

    def claims(self, report, name, match, nodes):
        row = self.row(report, name + "_kernel_time")
        self.assertEqual((row["match"], row["nodes"]), (match, nodes))
        return row

    def nodes_of(self, path):
        self.dhmap("pack", path, "--from", path, "-o", "out.dhmap")
        return json.loads((self.folder / "out.dhmap").read_text())["methods"][0]["nodes"]
