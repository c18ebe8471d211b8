"""Exports, quantizes and runs models, and holds dhmap's rows against the graphs that ran.

usage: check_models.py DHMAP [FOLDER]

A row may claim only the nodes between its kernel's inputs and outputs in the optimised graph. A
FOLDER keeps the recordings for the next time.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import models
import onnx
import recording

SCHEMES = ("float", "int8", "int4", "qdq", "qoperator")
LAYERS = {"MatMul", "Gemm", "Conv"}
# ONNX Runtime makes up kernels of these types where it moves a node, so they may be unknown.
MOVED = {"Transpose", "Reshape", "Squeeze", "Unsqueeze", "QuantizeLinear", "DequantizeLinear"}


def dhmap(*words):
    command = [sys.argv[1], *map(str, words), "--format", "json"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def between(producers, inputs, outputs):
    nodes, waiting = set(), list(outputs)
    while waiting:
        value = waiting.pop()
        if value in producers and value not in inputs and producers[value].name not in nodes:
            nodes.add(producers[value].name)
            waiting += producers[value].input
    return nodes


def wrong_claims(rows, model, saved):
    """Also returns how many rows were checked: a kernel whose result was renamed cannot be."""
    producers = {value: node for node in onnx.load(model).graph.node for value in node.output}
    faults, checked = [], 0
    for kernel in onnx.load(saved).graph.node:
        row = rows.get(f"{kernel.name}_kernel_time")
        if row and row["nodes"] and all(value in producers for value in kernel.output):
            checked += 1
            if not set(row["nodes"]) <= between(producers, kernel.input, kernel.output):
                faults.append(f"{kernel.name} claims {row['nodes']}")
    return faults, checked


def check_run(model, level):
    trace, saved = recording.profile(model, level)
    done = dhmap("report", trace, "--map", model, "--by", "event")
    if done.returncode:
        return [done.stderr]
    report = json.loads(done.stdout)
    faults, checked = wrong_claims({row["name"]: row for row in report["rows"]}, model, saved)
    unknown = [row for row in report["rows"] if row["match"] == "unknown"]
    print(f"{trace.stem}: {checked} rows checked, {len(unknown)} unknown")
    faults += [f"{row['name']} is unknown" for row in unknown if row["op"] not in MOVED]
    as_saved = dhmap("report", trace, "--map", saved)
    faults += [as_saved.stderr] if as_saved.returncode else json.loads(as_saved.stdout)["warnings"]
    return faults + report["warnings"]


def check_pairing(original, quantized):
    """Each layer must be in the module that it has in the float model, and so be paired with it."""
    old, new = (recording.profile(model, "extended")[0] for model in (original, quantized))
    done = dhmap("diff", old, new, "--old-map", original, "--new-map", quantized)
    if not done.stdout:
        return [done.stderr]
    return [
        f"{member['op']} in {member['module']} is not paired"
        for row in json.loads(done.stdout)["rows"]
        for member in row["members"]
        if member["op"] in LAYERS and member["module"] and not row["new"]
    ]


def check_stale(one, other):
    done = dhmap("report", recording.profile(one, "all")[0], "--map", other)
    return [] if "does not belong" in done.stderr else [f"it passes for {one.name}"]


def faults_of(folder, name, exporter):
    original = recording.export(models.MODELS[name], exporter, folder / f"{name}-{exporter}.onnx")
    for scheme in SCHEMES:
        model = recording.quantize(original, scheme)
        faults = [fault for level in recording.LEVELS for fault in check_run(model, level)]
        faults += check_pairing(original, model) if model != original else []
        yield from (f"{model.name}: {fault}" for fault in faults)
    if name in models.EDITED:
        path = folder / f"{name}-{exporter}-edited.onnx"
        edited = recording.export(models.EDITED[name], exporter, path)
        for one, other in ((original, edited), (edited, original)):
            yield from (f"{other.name}: {fault}" for fault in check_stale(one, other))


def main(folder):
    faults = [
        fault
        for name in models.MODELS
        for exporter in ("script", "dynamo")
        if exporter == "dynamo" or name not in models.DYNAMO_ONLY
        for fault in faults_of(folder, name, exporter)
    ]
    print(*faults, f"{len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[2] if len(sys.argv) > 2 else scratch)))
