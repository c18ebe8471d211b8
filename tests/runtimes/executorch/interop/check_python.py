"""Tries the Python package with the real ExecuTorch: check_python.py DHMAP

It builds the package from this checkout into a scratch folder, unless DHMAP_PACKAGE names a
folder that holds it, such as build/python.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge, to_edge_transform_and_lower
from executorch.exir.backend.backend_api import to_backend
from executorch.exir.backend.utils import DelegateMappingBuilder as OriginalBuilder
from executorch.exir.pass_base import ExportPass
from executorch.runtime import Runtime
from package import ROOT, import_package

SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
DHMAP = sys.argv.pop(1)

dhmap = import_package(FOLDER)
sys.path += [str(ROOT / "examples/executorch"), str(ROOT / "tests/support")]

import executorch_files as files  # noqa: E402
from fusing_backend import FusingPartitioner  # noqa: E402

INPUTS = (torch.ones(2, 4),)
VIEWS = ("op", "event", "type", "module", "line", "backend")


class Block(torch.nn.Module):
    def forward(self, x):
        y = torch.relu(x + x)
        return torch.cos(y)


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = torch.nn.Linear(4, 4)
        self.norm = torch.nn.LayerNorm(4)
        self.block = Block()
        self.register_buffer("seen", torch.zeros(2, 4))

    def forward(self, x):
        y = self.block(self.norm(self.fc(x))).view(4, 2).t()
        self.seen.add_(x)
        return torch.tanh(torch.tanh(y) * 2) + self.seen.sum()


class Branching(torch.nn.Module):
    def forward(self, x):
        y = torch.cond(x.sum() > 0, lambda a: a.tanh().exp(), lambda a: a.sigmoid(), (x * x,))
        return y.tanh()


class Host(torch.nn.Module):
    def __init__(self, lowered):
        super().__init__()
        self.inner = lowered

    def forward(self, x):
        y = torch.sigmoid(self.inner(torch.tanh(x)))
        return torch.sin(y)


def convnet():
    nn = torch.nn
    layers = [nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2), nn.Softplus()]
    return nn.Sequential(*layers, nn.Conv2d(4, 4, 1), nn.Flatten(), nn.Linear(36, 2)).eval()


def lowered(module, backend):
    return to_backend(backend, to_edge(torch.export.export(module, INPUTS)).exported_program(), [])


def simulated_trace(manager):
    """The example backend has no runtime, so this logs what one would."""
    events = []
    plan = manager.executorch_program.execution_plan[0]
    for index, instruction in enumerate(plan.chains[0].instructions):
        start = 1000 * index + 10
        if delegate := manager.delegate_map["forward"].get(index):
            for n in delegate["delegate_map"]:
                events.append(files.delegate_event(n, index, start + 20 * n, start + 21 * n + 5))
            events.append(files.event("DELEGATE_CALL", index, start, start + 900))
        else:
            op = plan.operators[instruction.instr_args.op_index]
            name = f"{op.name.partition('::')[2]}.{op.overload}"
            events += files.kernel(name, index, start, start + 100 + index)
    return files.etdump([files.execute(events, 0, 1000 * len(events))])


def real_trace(path, inputs):
    program = Runtime.get().load_program(path, enable_etdump=True, debug_buffer_size=1 << 20)
    program.load_method("forward").execute(inputs)
    program.write_etdump_result_to_file(str(FOLDER / "run.etdump"), str(FOLDER / "run.bin"))
    return (FOLDER / "run.etdump").read_bytes()


class Lowering(unittest.TestCase):
    maxDiff = None

    def rows(self, module, partitioners, inputs=INPUTS, run=False, shapes=None):
        """The rows by event, once every way to pack has given the same rows in every view."""

        def lower(**options):
            program = torch.export.export(module, inputs, dynamic_shapes=shapes)
            edge = to_edge_transform_and_lower(program, partitioner=partitioners, **options)
            return edge.to_executorch()

        plain, recorded = lower(), lower(generate_etrecord=True)
        program, record = FOLDER / "model.pte", FOLDER / "model.etrecord"
        program.write_bytes(plain.buffer)
        recorded.get_etrecord().save(record)
        trace = real_trace(program, inputs) if run else simulated_trace(plain)

        def reports(source):
            dhmap.pack(program, source)
            checked = subprocess.run([DHMAP, "check", f"{program}.dhmap"], capture_output=True)
            self.assertEqual(checked.returncode, 0, checked.stdout + checked.stderr)
            return {by: dhmap.report(trace, program=program, by=by).rows for by in VIEWS}

        wanted = reports(record)
        for source in (plain, recorded, recorded.get_etrecord()):
            for by, rows in reports(source).items():
                for row, wanted_row in zip(rows, wanted[by], strict=True):
                    self.assertEqual(row, wanted_row)
        return wanted["event"]

    def delegated(self, rows):
        found = [row for row in rows if row["backend"] and row["match"] in ("exact", "inferred")]
        found.sort(key=lambda row: (row["instruction"], row["name"]))
        return [([op.split(".")[1] for op in row["ops"]], row["module"]) for row in found]

    def test_the_example_backend_fuses_and_splits(self):
        found = self.delegated(self.rows(Net(), [FusingPartitioner()]))
        wanted = [(["add", "relu"], "block"), (["cos"], "block"), (["cos"], "block")]
        self.assertEqual(found[:3], wanted)

    def test_a_nested_module_keeps_its_map(self):
        inner = [(["add", "relu"], "inner"), (["cos"], "inner"), (["cos"], "inner")]
        for partitioners, outer in ([], []), ([FusingPartitioner()], [(["sin"], "")]):
            rows = self.rows(Host(lowered(Block(), "FusingBackend")), partitioners)
            self.assertEqual(self.delegated(rows), inner + outer)
            line = Block.forward.__code__.co_firstlineno + 1
            fused = next(row for row in rows if (row["instruction"], row["name"]) == (1, "0"))
            self.assertEqual(fused["source"], f"check_python.py:{line}")

    def test_a_nested_xnnpack_module_is_inferred(self):
        class Scale(torch.nn.Module):
            def forward(self, x):
                return torch.sqrt(x + x)

        rows = self.rows(Host(lowered(Scale(), "XnnpackBackend")), [], run=True)
        self.assertEqual(self.delegated(rows), [(["add"], "inner"), (["sqrt"], "inner")])

    def test_xnnpack_partitions(self):
        rows = self.rows(convnet(), [XnnpackPartitioner()], (torch.ones(1, 3, 8, 8),), run=True)
        self.assertIn((["linear"], "7"), self.delegated(rows))

    def test_branches(self):
        rows = self.rows(Branching(), [], run=True)
        self.assertIn(["aten.exp.default"], [row["ops"] for row in rows])

    def test_arithmetic_on_sizes(self):
        class Flatten(torch.nn.Module):
            def forward(self, x):
                return x.exp().reshape(x.shape[0] * 4).sum()

        rows = self.rows(Flatten(), [], run=True, shapes=({0: torch.export.Dim("n", max=8)},))
        found = {(row["match"], row["op"]) for row in rows if row["instruction"] is not None}
        self.assertIn(("overhead", "executorch_prim::mul.Scalar"), found)
        self.assertIn(("inferred", "aten.reshape"), found)

    def test_a_record_with_transform_passes(self):
        program = torch.export.export(Block(), INPUTS)
        edge = to_edge_transform_and_lower(program, [ExportPass()], generate_etrecord=True)
        manager, path = edge.to_executorch(), FOLDER / "transformed.etrecord"
        manager.get_etrecord().save(path)
        sidecars = (dhmap.pack(manager.buffer, each, FOLDER / "out") for each in (path, manager))
        self.assertEqual(*(sidecar.read_text() for sidecar in sidecars))

    def test_each_method_has_its_graph(self):
        methods = {"encode": Block(), "decode": torch.nn.Tanh()}
        programs = {name: torch.export.export(each, INPUTS) for name, each in methods.items()}
        manager = to_edge(programs, constant_methods={"size": 4}).to_executorch()
        sidecar = json.loads(dhmap.pack(manager.buffer, manager, FOLDER / "two").read_text())
        counts = {method["name"]: len(method.get("nodes", [])) for method in sidecar["methods"]}
        self.assertEqual(counts, {"encode": 3, "decode": 1, "size": 0})


def fx_node(graph, handle):
    node = graph.placeholder("x")
    node.meta.update({} if handle == "absent" else {"debug_handle": handle})
    return node


def random_call(chance, nodes, generated):
    def some(items):
        several = chance.choices(items, k=chance.choice([0, 1, 2, 4, 40]))
        return chance.choice([chance.choice(items), several, several, tuple(several)])

    call = {}
    for name in chance.choice([["nodes"], ["handles"]] * 8 + [[], ["nodes", "handles"]]):
        call[name] = some(nodes if name == "nodes" else [None, 2**32 - 2, *range(12)])
    if chance.random() < (0.1 if generated else 0.9):
        call["identifier"] = chance.choice([int, str])(chance.randrange(-3, 40))
    return call


def outcome(builder, call):
    try:
        return builder.insert_delegate_mapping_entry(**call)
    except Exception:
        return None


class Builder(unittest.TestCase):
    def test_random_calls_agree_with_the_original(self):
        graph = torch.fx.Graph()
        nodes = [None, *(fx_node(graph, each) for each in ["absent", None, *range(30)])]
        for seed in range(400):
            chance, generated = random.Random(seed), bool(seed % 2)
            ours, theirs = dhmap.DelegateMappingBuilder(generated), OriginalBuilder(generated)
            for _ in range(60):
                call = random_call(chance, nodes, generated)
                next_index = theirs._next_index
                wanted = outcome(theirs, call)
                if wanted is None:  # the one difference: our failed insert uses up no identifier
                    theirs._next_index = next_index
                self.assertEqual(outcome(ours, call), wanted, (seed, call))
            mappings = [list(each.get_delegate_mapping().items()) for each in (ours, theirs)]
            self.assertEqual(*mappings, seed)


def print_speeds(entries=200_000):
    """Only printed: a busy machine must not fail the check."""
    graph = torch.fx.Graph()
    nodes = [fx_node(graph, handle) for handle in (1004, 1002, 1003, 1001)]
    names = [f"op{number}" for number in range(entries)]
    cases = {
        "four handles": (True, [{"handles": [1004, 1002, 1003, 1001]}] * entries),
        "four nodes": (True, [{"nodes": nodes}] * entries),
        "named, one node": (False, [{"nodes": nodes[0], "identifier": name} for name in names]),
    }

    def seconds(kind, generated, calls):
        start = time.process_time()
        builder = kind(generated)
        for call in calls:
            builder.insert_delegate_mapping_entry(**call)
        builder.get_delegate_mapping()
        return time.process_time() - start

    for title, case in cases.items():
        kinds = (dhmap.DelegateMappingBuilder, OriginalBuilder)
        ours, theirs = (min(seconds(kind, *case) for _ in range(3)) for kind in kinds)
        print(f"{entries} entries, {title}: dhmap {ours:.3f} s, ExecuTorch {theirs:.3f} s")


if __name__ == "__main__":
    with SCRATCH:
        passed = unittest.main(exit=False).result.wasSuccessful()
    print_speeds()
    sys.exit(not passed)
