"""Exports models with cond, map and scan, and holds dhmap against what the emitter did.

usage: check_control_flow.py DHMAP [FOLDER [CASE...]]

The right answers come from watching ExecuTorch's emitter, so they cover branches that never run.
With FOLDER, the exports are kept there.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import torch
from executorch import exir
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir.backend.partitioner import DelegationSpec, Partitioner, PartitionResult
from executorch.exir.emit._emitter import _Emitter, _TopLevelEmitter
from executorch.runtime import Runtime
from fixture import slim_record
from functorch.experimental import control_flow
from torch import cond
from torch._higher_order_ops.scan import scan
from torch.fx.passes.infra.partitioner import CapabilityBasedPartitioner
from torch.fx.passes.operator_support import create_op_support

ROW, ROWS = torch.ones(8), torch.arange(32.0).reshape(4, 8) / 16 - 0.7


def cond_in_map(net, row, rows):
    def body(x, y):
        x = torch.sin(x)
        x = cond(x.sum() > 0, lambda a: torch.sin(a) * a, lambda a: torch.sin(a) + a, (x,))
        return torch.sin(x + y)

    return torch.sin(control_flow.map(body, torch.sin(rows), row))


def cond_in_scan(net, row, rows):
    def step(carry, x):
        x = cond(x.sum() > 0, lambda a: a.cos(), lambda a: a.cos().cos(), (x,))
        return carry + x, (carry * x).cos()

    return scan(step, row, rows)


def loops_in_cond(net, row, rows):
    def mapped(y, xs):
        return control_flow.map(lambda x, y: (x + y).tanh(), xs, y)

    def scanned(y, xs):
        return scan(lambda carry, x: ((carry + x).tanh(), x.tanh()), y, xs)[1].clone()

    return cond(row.sum() > 0, mapped, scanned, (row, rows)).relu()


def nested_conds(net, row, rows):
    def outer(x):
        return cond(x.mean() > 5, lambda a: a.sin(), lambda a: a.sin().sin(), (x,))

    first = cond(row.sum() > 0, outer, outer, (rows,))
    return cond(row.sum() < 0, lambda a: a.sin(), outer, (first,))


def many_carries(net, row, rows):
    def step(carry, xs):
        a, b = carry[0] + xs[0], carry[1] + xs[1]
        return (a.tanh(), b.tanh()), (a + b, a * b, (a + a).tanh())

    return scan(step, (row, row * 2), (rows, rows + 1))


def own_select_and_copy(net, row, rows):
    def step(carry, x, table=rows):
        first = table[1] + table[2] + x
        scratch = torch.zeros(8)
        scratch.copy_(first)
        return (carry + scratch).clone(), scratch.clone()

    picked = control_flow.map(lambda x, table: table[0] + table[1] * x, rows, rows + 1)
    return scan(step, row, picked)


def map_in_map(net, row, rows):
    def inner(x, y):
        return control_flow.map(lambda a, y: a[0].exp() + y.exp(), x, y)

    return control_flow.map(inner, rows.reshape(2, 2, 8), row)


def views_and_composites(net, row, rows):
    def body(x, y):
        x = x.view(2, 4).view(8).unsqueeze(0).t().reshape(1, 8)
        top = torch.nn.functional.layer_norm(x, (8,)).topk(8).values
        return net.first(top.softmax(-1).double().float()).squeeze(0).view(2, 4)

    return control_flow.map(body, rows, row)


def layers_in_bodies(net, row, rows):
    def yes(x):
        return net.second(torch.cumsum(net.first(x).relu(), 0).erf()).sigmoid().erf()

    def no(x):
        return net.second(x.erf()).erf() + x

    x = net.first(rows).erf()
    return net.second(cond(row.sum() > 0, yes, no, (x,)))


def layers_in_loops(net, row, rows):
    def step(carry, x):
        carry = (net.first(x) + net.second(carry)).erf()
        return carry, carry.erf() * x

    return control_flow.map(lambda x: net.first(x).erf(), scan(step, row, rows)[1])


def parallel_paths(net, row, rows):
    """Partitioning may move either erf, and either cond, past the other."""

    def body(x):
        a = (x * x).erf()
        b = x.erf()
        return a * b.erf() + x.cumsum(0)

    first = cond(row.erf().sum() > 0, body, lambda a: a.erf(), (rows * 3,))
    second = cond(row.sum() > 0, body, lambda a: a.erf(), (rows,))
    return first + second


def scalars(net, row, rows):
    def body(x, y):
        return torch.ones(x.shape[0] + 1).sum() + x.reshape(2, -1).sin().reshape(-1)

    looped = control_flow.map(body, rows, row)
    return cond(rows.shape[0] > 2, lambda a: a.sin(), lambda a: a.cos(), (looped,))


class BodyPartitioner(Partitioner):
    """Gives XNNPACK ops inside bodies too, where its own partitioner never looks."""

    OPS = {"aten.add.Tensor", "aten.mul.Tensor", "aten.tanh.default", "aten.sigmoid.default"}

    def partition(self, exported_program):
        tags = {}
        support = create_op_support(
            lambda _, node: getattr(node.target, "__name__", "") in self.OPS
        )
        for module in exported_program.graph_module.modules():
            partitioner = CapabilityBasedPartitioner(module, support, True)
            for group in partitioner.propose_partitions():
                tag = f"tag{len(tags)}"
                tags[tag] = DelegationSpec("XnnpackBackend", [])
                for node in group.nodes:
                    node.meta["delegation_tag"] = tag
        return PartitionResult(exported_program, tags)


PORTABLE = [cond_in_map, cond_in_scan, loops_in_cond, nested_conds, many_carries]
PORTABLE += [own_select_and_copy, map_in_map, views_and_composites, layers_in_bodies, scalars]
DELEGATED = [layers_in_bodies, layers_in_loops, parallel_paths, cond_in_map, many_carries]
CASES = {model.__name__: (model, None) for model in PORTABLE}
CASES.update({f"{model.__name__}_xnnpack": (model, XnnpackPartitioner) for model in DELEGATED})
CASES.update({f"{model.__name__}_delegated": (model, BodyPartitioner) for model in DELEGATED})


class Net(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model
        self.first, self.second = torch.nn.Linear(8, 8), torch.nn.Linear(8, 8)

    def forward(self, row, rows):
        return self.model(self, row, rows)


@contextlib.contextmanager
def watch_emitter(truth):
    """Fills `truth` with the handles of each instruction that a node emits by itself."""
    owners, run_node, plan = {}, _Emitter.run_node, _TopLevelEmitter.plan

    def watched_node(self, node):
        nodes, before = [node], len(self.chain.instructions)
        if "executorch_call_delegate" in str(node.target):
            nodes = getattr(self.module, node.args[0].target).original_module.graph.nodes
        handles = {each.meta.get("debug_handle") for each in nodes if each.op == "call_function"}
        result = run_node(self, node)
        if len(self.chain.instructions) == before + 1 and node.op == "call_function":
            made = self.chain.instructions[-1]
            owners[id(made)] = (made, sorted(handles - {None}))
        return result

    def watched_plan(self):
        for index, made in enumerate(self.chain.instructions):
            truth[index] = owners[id(made)][1] if id(made) in owners else None
        return plan(self)

    with (
        mock.patch.object(_Emitter, "run_node", watched_node),
        mock.patch.object(_TopLevelEmitter, "plan", watched_plan),
    ):
        yield


def capture(model, partitioner, folder):
    folder.mkdir(parents=True)
    torch.manual_seed(0)
    dynamic = ({}, {0: torch.export.Dim("rows", min=2, max=9)}) if model is scalars else None
    truth = {}
    with torch.no_grad(), watch_emitter(truth):
        edge = exir.to_edge(
            torch.export.export(Net(model).eval(), (ROW, ROWS), dynamic_shapes=dynamic),
            compile_config=exir.EdgeCompileConfig(_check_ir_validity=False),
            generate_etrecord=True,
        )
        program = (edge.to_backend(partitioner()) if partitioner else edge).to_executorch()
    (folder / "model.pte").write_bytes(program.buffer)
    (folder / "truth.json").write_text(json.dumps(truth) + "\n")
    record = folder / "model.etrecord"
    program.get_etrecord().save(str(record))
    slim_record(record, record)
    loaded = Runtime.get().load_program(
        folder / "model.pte", enable_etdump=True, debug_buffer_size=0
    )
    method = loaded.load_method("forward")
    for sign in (1, -1):
        method.execute((ROW * sign, ROWS))
    loaded.write_etdump_result_to_file(str(folder / "run.etdump"), str(folder / "debug.bin"))


def faults_of(dhmap, folder):
    """Prints how many instructions were found, and returns those that are wrong."""
    program, record = folder / "model.pte", folder / "model.etrecord"
    commands = [["pack", program, "--from", record, "-o", "-"]]
    commands += [["report", folder / "run.etdump", "--map", record]]
    commands += [[*commands[1], "--program", program]]
    done = [subprocess.run([dhmap, *each], capture_output=True, check=False) for each in commands]
    if any(each.returncode for each in done):
        return [each.stderr.decode().strip() for each in done if each.returncode]
    truth = json.loads((folder / "truth.json").read_text())
    faults, found = [], 0
    for instruction in json.loads(done[0].stdout)["methods"][0]["instructions"]:
        right, claimed = truth[str(instruction["index"])], instruction.get("handles", [])
        if instruction.get("basis") == "plumbing":
            wrong = bool(right)
        else:
            wrong = not set(claimed) <= set(right or [])
            found += bool(claimed)
        if wrong:
            faults.append(f"{instruction} should have {right}")
    print(f"{folder.name}: {found} of {sum(map(bool, truth.values()))} instructions attributed")
    return faults


def main(dhmap, kept=None, *names):
    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or CASES:
            folder = Path(kept or scratch) / name
            if not folder.exists():
                capture(*CASES[name], folder)
            faults += [f"{name}: {fault}" for fault in faults_of(dhmap, folder)]
    print("\n".join(faults))
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
