"""Exports real architectures, and checks their sizes and planned memory against the exporter.

Memory is checked again with the backend renamed, to one that dhmap cannot look into.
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

from xnnpack_trial.score import output_of

RENAMED = {b"XnnpackBackend": b"UnknownBackend", b"VulkanBackend": b"SecretBackend"}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dhmap")
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'qwen*'")
    parser.add_argument("--captures", type=Path, help="keep captures here, and reuse them")
    return parser.parse_args()


def partitioners(backend):
    from executorch.backends.vulkan.partitioner.vulkan_partitioner import VulkanPartitioner
    from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner

    return backend and [{"xnnpack": XnnpackPartitioner, "vulkan": VulkanPartitioner}[backend]()]


def quantize(exported, inputs):
    import torch
    from executorch.backends.xnnpack.quantizer import xnnpack_quantizer
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    config = xnnpack_quantizer.get_symmetric_quantization_config(True, is_dynamic=True)
    model = prepare_pt2e(exported.module(), xnnpack_quantizer.XNNPACKQuantizer().set_global(config))
    model(*inputs)
    return torch.export.export(convert_pt2e(model), inputs)


def capture(case, folder):
    import torch
    from bytes_trial import truth
    from executorch import exir

    torch.manual_seed(0)
    model, inputs = case.build()
    model.eval().requires_grad_(False)
    for value in model.state_dict().values():  # fresh biases are alike, and would be stored once
        if value.is_floating_point():
            value.add_(0.02 * torch.rand_like(value))
    exported = torch.export.export(model, inputs, dynamic_shapes=case.dynamic_shapes)
    weights = truth.layer_weights(
        model, truth.used_modules(exported), (torch.nn.Linear,) * case.quantized
    )
    edge = exir.to_edge_transform_and_lower(
        quantize(exported, inputs) if case.quantized else exported,
        partitioner=partitioners(case.backend),
        compile_config=exir.EdgeCompileConfig(_check_ir_validity=False),
        generate_etrecord=True,
    )
    with truth.watch_emitter() as emitted:
        manager = edge.to_executorch(exir.ExecutorchBackendConfig(**case.late or {}))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.pte").write_bytes(manager.buffer)
    manager.write_tensor_data_to_file(str(folder))
    manager.get_etrecord().save(str(folder / "model.etrecord"))
    files = [path.read_bytes() for path in folder.glob("*.pt[ed]")]
    tied = {}  # a weight that is stored once is its first reader's
    for name, value in model.named_parameters(remove_duplicate=False):
        content = value.numpy().tobytes()
        if content in tied and sum(file.count(content) for file in files) == 1:
            weights[name.rpartition(".")[0]] = [0]
        tied[content] = name
    answers = {
        "total": sum(map(len, files)),
        "weights": weights,
        "copied": truth.copied_bytes(model, files),
        "least_copy": truth.LEAST_COPY,
        "memory": truth.planned_memory(manager.exported_program(), emitted),
    }
    (folder / "truth.json").write_text(json.dumps(answers))


def check_size(dhmap, folder, want):
    size = json.loads(output_of(dhmap, "size", folder, "--format=json"))
    if not size["total"] == want["total"] == sum(row["bytes"] for row in size["rows"]):
        yield f"the total is {size['total']}, not {want['total']}"
    found = {row["module"]: row["weights"] for row in size["rows"]}
    for module, sizes in want["weights"].items():
        if found.get(module, 0) not in sizes:
            yield f"{module} has {found.get(module)} bytes of weights, not {sizes[0]}"
    copied = sum(
        finding["bytes"]
        for finding in size["findings"]
        if finding["code"] == "duplicate" and finding["constants"][0]["bytes"] >= want["least_copy"]
    )
    if copied != want["copied"]:
        yield f"{copied} bytes are copies, not {want['copied']}"
    yield from size["warnings"]


def check_memory(dhmap, program, want):
    (method,) = json.loads(output_of(dhmap, "memory", program, "--format=json"))["methods"]
    for key in "planned", "state":
        if method[key] != want[key]:
            yield f"{program.name}: {key} is {method[key]}, not {want[key]}"
    wrong = [i for i, (a, b) in enumerate(zip(method["live"], want["live"], strict=True)) if a != b]
    if wrong:
        yield f"{program.name}: the live bytes differ at instructions {wrong[:8]}"
    if not sum(row["bytes"] for row in method["rows"]) == method["peak_live"] == max(want["live"]):
        yield f"{program.name}: the peak is {method['peak_live']}, not {max(want['live'])}"


def check(dhmap, folder, want, scratch):
    content = (folder / "model.pte").read_bytes()
    for known, unknown in RENAMED.items():
        content = content.replace(known, unknown)
    (scratch / "renamed.pte").write_bytes(content)
    yield from check_size(dhmap, folder, want)
    for program in folder, scratch / "renamed.pte":
        yield from check_memory(dhmap, program, want["memory"])


def run_trial(arguments, scratch):
    from bytes_trial.models import CASES

    logging.disable(logging.WARNING)
    for name, case in CASES.items():
        folder = (arguments.captures or scratch) / name
        if not any(fnmatch.fnmatch(name, pattern) for pattern in arguments.patterns):
            continue
        if not (folder / "truth.json").exists():
            capture(case, folder)
        want = json.loads((folder / "truth.json").read_text())
        try:
            faults = list(check(arguments.dhmap, folder, want, scratch))
        except subprocess.CalledProcessError as refusal:
            faults = [refusal.stderr]
        counts = f"{len(want['weights'])} layers, {len(want['memory']['live'])} instructions"
        print(f"{name}: {counts}, {len(faults)} faults", *faults[:12], sep="\n  ", flush=True)
        yield not faults


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        results = list(run_trial(parse_arguments(), Path(scratch)))
    print(f"{sum(results)} of {len(results)} models right")
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
