"""Exports and runs language models and other real architectures, and checks what dhmap names.

Each is reported from its files, from a sidecar, and from its program manager with no record.
"""

import argparse
import fnmatch
import json
import logging
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from model_trial.score import faults_of
from package import import_package
from xnnpack_trial import truth as operators
from xnnpack_trial.score import output_of, score_capture


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dhmap")
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'llama*'")
    parser.add_argument("--captures", type=Path, help="keep captures here, and reuse them")
    return parser.parse_args()


def run(folder, runs):
    from executorch.extension.pybindings import portable_lib  # isort: skip (it must load first)
    import executorch.extension.llm.custom_ops.custom_ops
    import executorch.kernels.quantized  # noqa: F401 (these two register kernels)
    from executorch.runtime import Runtime

    portable_lib._unsafe_reset_threadpool(1)
    loaded = Runtime.get().load_program(
        folder / "model.pte", enable_etdump=True, debug_buffer_size=0
    )
    method = loaded.load_method("forward")
    for inputs in runs:
        method.execute(inputs)
    loaded.write_etdump_result_to_file(str(folder / "run.etdump"), str(folder / "debug.bin"))


def capture(export, folder, probe, package):
    import torch
    from model_trial.truth import watch_emitter
    from xnnpack_trial.capture import right_answers

    (folder / "packed").mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    with operators.watch_export() as payloads, watch_emitter() as written:
        manager, runs = export()
    (folder / "model.pte").write_bytes(manager.buffer)
    (folder / "written.json").write_text(json.dumps(written))
    manager.get_etrecord().save(str(folder / "model.etrecord"))
    package.pack(manager.buffer, manager, folder / "packed/live_record.dhmap")
    manager._etrecord = None
    package.pack(manager.buffer, manager, folder / "packed/manager.dhmap")
    probe.runtimes.clear()
    run(folder, runs)
    answers = right_answers(manager.buffer, payloads, probe.runtimes)
    (folder / "truth.json").write_text(json.dumps(answers))


def check(dhmap, folder):
    faults = score_capture(dhmap, folder, folder / "packed/files.dhmap").faults
    sidecars = sorted(folder.glob("packed/*.dhmap"))
    for files in [folder], *([folder / "run.etdump", sidecar] for sidecar in sidecars):
        report = json.loads(output_of(dhmap, "report", *files, "--by=event", "--format=json"))
        found = faults_of(report, folder, has_record=files[-1].stem != "manager")
        faults += [f"with {files[-1].name}, {fault}" for fault in found]
    return faults


def run_trial(arguments, scratch):
    probe, package = operators.Probe(scratch), import_package(scratch)
    from model_trial.models import CASES

    logging.disable(logging.WARNING)
    for name, export in CASES.items():
        folder = (arguments.captures or scratch) / name
        if not any(fnmatch.fnmatch(name, pattern) for pattern in arguments.patterns):
            continue
        if not (folder / "truth.json").exists():
            capture(export, folder, probe, package)
        try:
            faults = check(arguments.dhmap, folder)
        except subprocess.CalledProcessError as refusal:
            faults = [refusal.stderr]
        count = len(json.loads((folder / "written.json").read_text()))
        print(f"{name}: {count} instructions, {len(faults)} faults", *faults[:12], sep="\n  ")
        yield not faults


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        results = list(run_trial(parse_arguments(), Path(scratch)))
    print(f"{sum(results)} of {len(results)} models right")
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
