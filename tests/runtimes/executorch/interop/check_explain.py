"""Profiles models in one call, and holds their findings and FLOPs against what was planted and
against PyTorch's own counter."""

import argparse
import logging
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from package import import_package

PLANTED = {"fallback", "conversion", "slow-kernel", "float-in-quantized"}


def counted_flops(model, inputs):
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel
    from torch.utils.flop_counter import FlopCounterMode

    # The counter has no rule for the CPU's fused attention.
    with torch.no_grad(), sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        model.eval()(**inputs) if isinstance(inputs, dict) else model.eval()(inputs)
    return counter.get_total_flops()


def check_planted(dhmap, folder):
    from explain_trial.models import planted

    for name, model, inputs, more, wanted in planted():
        report = dhmap.profile(model, inputs, runs=7, folder=folder / name, stat="median", **more)
        codes = {finding["code"] for finding in report.explain()} & PLANTED
        yield name, wanted in codes if wanted else not codes, sorted(codes)
        if name == "refused":
            reasons = [reason for finding in report.explain() for reason in finding["reasons"]]
            yield "reasons", any("softmax" in reason for reason in reasons), reasons
            flops = sum(row["flops"] or 0 for row in report)
            yield "dynamic", flops == counted_flops(model, inputs), flops


def check_architectures(dhmap, command, folder):
    from explain_trial.models import architectures

    for name, model, inputs in architectures():
        report = dhmap.profile(model, inputs, runs=3, folder=folder / name)
        table = subprocess.check_output([command, "report", folder / name], text=True)
        page = report.save(folder / "report.html").read_text()
        is_shown = str(report) == table.rstrip() and "<title>" in page and str(report.explain())
        yield f"{name} in three lines", bool(is_shown) and not report.warnings, report.warnings
        flops, wanted = sum(row["flops"] or 0 for row in report), counted_flops(model, inputs)
        yield f"{name}'s FLOPs", flops == wanted, (flops, wanted)


def check_methods(dhmap):
    import torch
    from explain_trial.models import Refused

    model = Refused()
    inputs = {"prefill": torch.randn(1, 64, 32), "decode": torch.randn(1, 1, 32)}
    report = dhmap.profile({"prefill": model, "decode": model}, inputs, runs=3)
    flops = {name: sum(r["flops"] or 0 for r in report if r["method"] == name) for name in inputs}
    wanted = {name: counted_flops(model, rows) for name, rows in inputs.items()}
    yield "two methods", report.runs == {"prefill": 3, "decode": 3} and flops == wanted, flops


def check_reasons_by_method(dhmap):
    import torch

    models = {f"axis{axis}": torch.nn.Softmax(axis) for axis in (0, 1)}
    report = dhmap.profile(models, dict.fromkeys(models, torch.randn(32, 32, 32)), stat="median")
    said = {finding["method"]: finding["reasons"] for finding in report.explain()}
    holds = all(f"got dim = {axis}" in said[f"axis{axis}"][0] for axis in (0, 1))
    yield "each method's own reason", holds, said


def check_arguments(dhmap):
    import torch

    model, rows = torch.nn.Linear(16, 32), torch.randn(4, 16)
    shapes = ({0: 2 * torch.export.Dim("half", max=32)},)
    flops = sum(row["flops"] or 0 for row in dhmap.profile(model, rows, dynamic_shapes=shapes))
    yield "a derived size", flops == counted_flops(model, rows), flops
    exported = torch.export.export(model, (rows,))
    for inputs, more in (
        (rows, {"partitioners": "xnnpack"}),
        (rows, {"partitioners": {"foward": []}}),
        (rows, {"dynamic_shapes": shapes}),
        (rows, {"reasons": None}),
        (rows, {"program": "other.pte"}),
        (rows, {"folder": "a\0"}),
        ((rows, rows), {}),
        ({"other": rows}, {}),
        (rows[:2], {}),
        (rows.double(), {}),
    ):
        try:
            dhmap.profile(exported, inputs, **more)
            yield "a bad argument", False, more
        except dhmap.Error as error:
            yield "a bad argument", True, error


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dhmap")
    parser.add_argument("--captures", type=Path, help="keep captures here")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    import torch
    from executorch.extension.pybindings import portable_lib

    torch.manual_seed(0)
    portable_lib._unsafe_reset_threadpool(1)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        dhmap, folder = import_package(Path(scratch)), arguments.captures or Path(scratch)
        for checks in (
            check_planted(dhmap, folder),
            check_architectures(dhmap, arguments.dhmap, folder),
            check_methods(dhmap),
            check_reasons_by_method(dhmap),
            check_arguments(dhmap),
        ):
            for name, holds, seen in checks:
                print(f"{name}: {'right' if holds else 'WRONG'}, {seen}", flush=True)
                failures += not holds
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
