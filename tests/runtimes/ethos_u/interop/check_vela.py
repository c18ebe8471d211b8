"""Compiles models with Vela, and holds dhmap's rows against what Vela says of each layer's size.

usage: check_vela.py DHMAP [FOLDER]

FOLDER keeps the exports, and those that it holds already are used again.
"""

import contextlib
import csv
import io
import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import torch
from models import MODELS
from torch import nn

HELPER = Path(__file__).parents[4] / "python/dhmap/ethos_u.py"
CLAIMS = ("exact", "inferred")
WEIGHTED = ("Conv2D", "DepthwiseConv2D", "FullyConnected")


def export(model, example, target, folder):
    from executorch.backends.arm.ethosu import EthosUCompileSpec, EthosUPartitioner
    from executorch.backends.arm.quantizer import EthosUQuantizer, get_symmetric_quantization_config
    from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    spec = EthosUCompileSpec(target)
    quantizer = EthosUQuantizer(spec)
    quantizer.set_global(get_symmetric_quantization_config())
    observed = prepare_pt2e(
        torch.export.export(model, example).module(check_guards=False), quantizer
    )
    observed(*example)
    with runpy.run_path(str(HELPER))["keep_estimates"](folder):
        program = to_edge_transform_and_lower(
            torch.export.export(convert_pt2e(observed), example),
            partitioner=[EthosUPartitioner(spec)],
            compile_config=EdgeCompileConfig(_check_ir_validity=False),
            generate_etrecord=True,
        ).to_executorch()
    assert b"enable-debug-db" not in program.buffer
    program.get_etrecord().save(str(folder / "model.etrecord"))
    (folder / "model.pte").write_bytes(program.buffer)


def measure(model, example):
    """The modules by their multiply-adds, and the activations by the size of their result."""
    by_macs, by_size = {}, {}

    def note(name, module, result):
        if isinstance(module, (nn.Conv2d, nn.Linear)):
            by_macs.setdefault(result.numel() * module.weight[0].numel(), set()).add(name)
        elif isinstance(module, (nn.Sigmoid, nn.Tanh, nn.SiLU, nn.GELU)):
            by_size[result.numel()] = name

    hooks = [
        module.register_forward_hook(lambda m, _, result, name=name: note(name, m, result))
        for name, module in model.named_modules()
    ]
    model(*example)
    for hook in hooks:
        hook.remove()
    return by_macs, by_size


def read_layers(database):
    """Vela's layers, each with those that run as part of it."""
    tables = {
        table.get("name"): list(csv.DictReader(io.StringIO(table.text.strip())))
        for table in ElementTree.parse(database).getroot()
    }
    sources = {row["id"]: row for row in tables["source"]}
    leaders = {row["id"]: row["group_id"] for row in tables.get("group", ())}
    groups = {}
    for row in tables["perf"]:
        source = sources[row["source_id"]]
        row["size"] = int(source["ofm_w"]) * int(source["ofm_h"]) * int(source["ofm_d"])
        row["source"] = source["operator"]
        groups.setdefault(leaders.get(row["id"], row["id"]), []).append(row)
    return list(groups.values())


def report(dhmap, *words, by="op"):
    command = [dhmap, "report", *words, "--by", by, "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def check_layer(parts, row, modules, by_macs, by_size):
    """Returns how many of the row's modules Vela's figures vouch for."""
    weighted = [
        by_macs[int(p["mac_count"])]
        for p in parts
        if p["source"] == p["operator"] in WEIGHTED and int(p["mac_count"]) in by_macs
    ]
    tables = {by_size.get(p["size"]) for p in parts if p["source"] in ("Table", "LUT")} - {None}
    assert all(modules & names for names in weighted), (row["name"], modules, weighted)
    assert modules & set(by_size.values()) == tables, (row["name"], modules, tables)
    if not any(part["source"] in WEIGHTED for part in parts):
        assert not modules & set().union(*by_macs.values()), (row["name"], modules)
    return len(weighted) + len(tables)


def check(dhmap, folder, by_macs, by_size):
    databases = sorted(folder.glob("call*/output/out_debug.xml"))
    files = ["--map", folder / "model.etrecord", "--program", folder / "model.pte"]
    whole = report(dhmap, *databases, *files)
    summaries = [next(csv.DictReader(p.open())) for p in folder.glob("call*/output/*summary*")]
    assert whole["total"] == sum(int(summary["cycles_total"]) for summary in summaries)
    assert sum(whole["runs"].values()) == 1 and not whole["notes"], whole["notes"]
    assert len({row["instruction"] for row in whole["rows"]} - {None}) == len(databases)
    claims = [row for row in whole["rows"] if row["match"] in CLAIMS]
    modules = {str(row["handles"]): {m["module"] for m in row["members"]} for row in claims}
    vouched = 0
    for database in databases:
        rows = report(dhmap, database, *files, by="event")["rows"]
        for parts in read_layers(database):
            key = parts[0]["name"], int(parts[0]["op_cycles"])
            row = next(row for row in rows if (row["name"], row["self"]) == key)
            claimed = modules[str(row["handles"])] if row["match"] in CLAIMS else set()
            if row["match"] == "overhead" and any(part["operator"] == "LUT" for part in parts):
                claimed = {row["module"]}
            vouched += check_layer(parts, row, claimed, by_macs, by_size)
    assert vouched >= sum(map(len, by_macs.values())) + len(by_size), vouched
    shares = {
        match: f"{cycles / whole['total']:.1%}"
        for match, cycles in whole["accounted"].items()
        if cycles
    }
    print(f"{folder.name}: {len(databases)} calls, {vouched} modules vouched for, {shares}")
    assert whole["accounted"]["partition"] + whole["accounted"]["unknown"] <= 0.05 * whole["total"]


def main(dhmap, kept=None):
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        for name, (make, shape, target) in MODELS.items():
            torch.manual_seed(0)
            model, example = make().eval(), (torch.randn(shape),)
            folder = Path(kept or scratch, name)
            sizes = measure(model, example)
            if not (folder / "model.pte").exists():
                with contextlib.redirect_stdout(io.StringIO()):
                    export(model, example, target, folder)
            check(dhmap, folder, *sizes)


if __name__ == "__main__":
    main(*sys.argv[1:])
