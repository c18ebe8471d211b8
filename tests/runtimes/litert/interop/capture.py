"""Records a model under probe.c, and finds which operators' results each event wrote.

The results come from LiteRT's own kernels, with no delegate. Usage: capture.py PROBE MODEL FOLDER
"""

import collections
import csv
import ctypes
import json
import math
import struct
import sys
import types
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

DELEGATE_EVENT = "8"
TOLERANCE = 0.1  # of a result's spread, since quantized kernels round differently


def import_record():
    """The helper needs none of the package's compiled part, so that is not built."""
    package = sys.modules["dhmap"] = types.ModuleType("dhmap")
    package.__path__ = [str(Path(__file__).resolve().parents[4] / "python/dhmap")]
    from dhmap.litert import record

    return record


def reference_results(model):
    """The inputs, each operator's name and result, and the operators that read each result."""
    interpreter = Interpreter(
        str(model),
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    inputs = []
    for tensor in interpreter.get_input_details():
        values = np.random.default_rng(0).uniform(0, 8, tensor["shape"])
        inputs.append((values / 8 if values.ndim == 4 else values).astype(tensor["dtype"]))
        interpreter.set_tensor(tensor["index"], inputs[-1])
    interpreter.invoke()
    flat = schema.ModelT.InitFromPackedBuf(model.read_bytes(), 0)
    graph = flat.subgraphs[0]
    results = []
    for op in graph.operators:
        # A quantized result is also its float's, as where the two are one lookup table.
        quantizes = (
            flat.operatorCodes[op.opcodeIndex].builtinCode == schema.BuiltinOperator.QUANTIZE
        )
        for named in op.outputs[0], *op.inputs[: int(quantizes)]:
            value = interpreter.get_tensor(int(op.outputs[0]))
            results.append((graph.tensors[named].name.decode(), value))
    readers = collections.defaultdict(list)
    for op in graph.operators:
        name = graph.tensors[op.outputs[0]].name.decode()
        readers[graph.tensors[op.inputs[0]].name.decode()].append(name)
    return inputs, results, readers


def read_changes(path):
    changes = collections.defaultdict(list)
    data, at = path.read_bytes(), 0
    while at < len(data):
        reading, first, end, size = struct.unpack_from("4Q", data, at)
        changes[reading].append((first, end, data[at + 32 : at + 32 + size]))
        at += 32 + size
    return changes


def distance(change, result):
    """How near the bytes come to the result, at the best place where it covers the change."""
    first, end, data = change
    best = math.inf
    for start in range(0, min(first, len(data) - result.nbytes) + 1, 16):
        if start + result.nbytes >= end and 2 * (end - first) > result.nbytes:
            found = np.frombuffer(data, result.dtype, result.size, start).astype(float)
            best = np.fmin(best, np.sqrt(np.mean((found - result.ravel()) ** 2)) / result.std())
    return best


def writers(changes, results):
    """The nearest results, of which there are several where an operator only moves data."""
    distances = [
        (min((distance(change, value) for change in changes), default=math.inf), name)
        for name, value in results
        if value.size >= 8 and value.std() > 0
    ]
    best = min(distances)[0]
    return [name for d, name in distances if best < TOLERANCE and d <= 2 * best + 1e-5]


def main(probe, model, folder):
    inputs, results, readers = reference_results(model)
    record = import_record()
    library = ctypes.CDLL(str(probe))
    library.probe_start(bytes(folder / "changes.bin"))
    summary = record(model, folder / "events.csv", runs=1, warmup=0, inputs=inputs)
    library.probe_stop()
    (folder / "summary.txt").write_text(summary)
    changes = read_changes(folder / "changes.bin")
    with open(folder / "events.csv", newline="") as file:
        events = [row for row in csv.DictReader(file) if row["event_type"] == DELEGATE_EVENT]
    # An event that read the clock several times has a duration that is no reading's number.
    durations = [int(e["elapsed_time_us"]) for e in events if e["event_metadata2"] == "0"]
    repeated = collections.Counter(int(e["elapsed_time_us"]) for e in events)
    single = [n for n, later in zip(durations, durations[1:] + [math.inf]) if n < later]
    truth = {n: writers(changes[n], results) for n in single if repeated[n] == 1}
    # An operator may first reshape its input, and that event writes a copy of the input.
    for event in events:
        if event["tag"].startswith("Static Reshape"):
            names = truth.get(int(event["elapsed_time_us"]), [])
            names += [reader for name in names for reader in readers[name]]
    (folder / "truth.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(*map(Path, sys.argv[1:]))
