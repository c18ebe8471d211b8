"""Quantizes, lowers and runs a model with ExecuTorch, and compares that run with PyTorch's."""

from __future__ import annotations

import math
import tempfile
from pathlib import Path
from typing import Any

from . import _accuracy_eager as eager
from . import _accuracy_graph as graph
from ._accuracy import Accuracy, Precision, compare_files
from ._accuracy_files import name_in_run, need_torch, save_tensors
from ._errors import ArgumentError
from ._result import FilePath, warn_of

Runs = list[tuple[Any, ...]]

# The runtime starts each tensor in the debug buffer at a multiple of this.
_ALIGNMENT = 64

_CASTS = ("aten.to", "aten._to_copy", "aten.type_as")


def _cast(runs: Runs, dtype: Any) -> Runs:
    torch = need_torch()

    def cast(tensor: Any) -> Any:
        return tensor.to(dtype) if tensor.is_floating_point() else tensor

    return [torch.utils._pytree.tree_map_only(torch.Tensor, cast, run) for run in runs]


def _quantize(exported: Any, quantize: Any, calibration: Runs) -> Any:
    if not hasattr(quantize, "annotate"):
        return quantize(exported)
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    prepared = prepare_pt2e(exported.module(), quantize)
    for run in calibration:
        prepared(*run)
    return convert_pt2e(prepared)


def _lower(exported: Any, lower: Any) -> Any:
    from executorch.exir import to_edge_transform_and_lower

    if lower is None or isinstance(lower, list) or hasattr(lower, "partition"):
        partitioners = lower if lower is None or isinstance(lower, list) else [lower]
        lowered = to_edge_transform_and_lower(
            exported, partitioner=partitioners, generate_etrecord=True
        )
    else:
        lowered = lower(exported)
    return lowered.to_executorch() if hasattr(lowered, "to_executorch") else lowered


def _logged_size(plan: Any) -> int | None:
    """More than one run logs, or None where it cannot be logged.

    A full buffer aborts the process and a loop has no bound, while fp16 and bf16 damage the dump.
    """
    from executorch.exir.tensor import get_scalar_type

    def size_of(index: int) -> int:
        value = plan.values[index].val
        if type(value).__name__.endswith("TensorList"):
            return sum(size_of(item) for item in value.items if item >= 0)
        if not hasattr(value, "sizes"):
            return 0
        width: int = get_scalar_type(value.scalar_type).itemsize
        return int(math.prod(value.sizes)) * width + _ALIGNMENT

    types = {each.val.scalar_type.name for each in plan.values if hasattr(each.val, "scalar_type")}
    calls = [instruction.instr_args for instruction in plan.chains[0].instructions]
    loops = any(
        getattr(call, "destination_instruction", at + 1) <= at for at, call in enumerate(calls)
    )
    if loops or types & {"HALF", "BFLOAT16"}:
        return None
    total = sum(size_of(index) for index in plan.outputs)
    for call in calls:
        # A kernel's results are its last argument, and a delegate logs all of its own.
        arguments = getattr(call, "args", [])
        total += sum(map(size_of, arguments[-1:] if hasattr(call, "op_index") else arguments))
    return total + _ALIGNMENT


def _run(program: Any, runs: Runs, folder: Path) -> Path:
    """Returns the file that holds or names the tensors."""
    from executorch.extension.pybindings.portable_lib import _load_for_executorch_from_buffer

    size = _logged_size(program.executorch_program.execution_plan[0])
    logging = {"enable_etdump": True, "debug_buffer_size": size * len(runs)} if size else {}
    content = program.buffer
    module = _load_for_executorch_from_buffer(content, **logging)
    tensors = {}
    for at, run in enumerate(runs):
        arguments = need_torch().utils._pytree.tree_leaves(run)
        for position, output in enumerate(module.run_method("forward", arguments)):
            tensors[name_in_run(f"output:{position}", at)] = output
    for name in "debug.bin", "outputs.safetensors":
        (folder / name).unlink(missing_ok=True)  # an earlier result may still have it mapped
    if size:
        module.write_etdump_result_to_file(str(folder / "run.etdump"), str(folder / "debug.bin"))
        return folder / "run.etdump"
    save_tensors(folder / "outputs.safetensors", tensors, {"method": "forward"})
    return folder / "outputs.safetensors"


def _compare(
    reference: Any, runs: Runs, files: dict[str, Any], replay: bool, precision: Precision | None
) -> Accuracy:
    folder = files["test"].parent
    saved = folder / "reference.safetensors"
    eager.save_reference(reference, runs, saved)
    if not replay:
        return compare_files(reference=saved, **files, precision=precision)
    replayed = folder / "replay.safetensors"
    eager.replay(reference, runs, path=replayed, **files)
    result = compare_files(reference=replayed, **files, precision=precision)
    whole = compare_files(reference=saved, **files, precision=precision)
    # A cast to integers has no error of its own, so a replay cannot see what it makes of noise.
    if not result.culprits and any(culprit["op"] in _CASTS for culprit in whole.culprits):
        result = whole
    result.end_to_end = whole
    return result


def check_accuracy(
    model: Any,
    inputs: eager.Inputs,
    *,
    quantize: Any = None,
    lower: Any = None,
    calibration: eager.Inputs | None = None,
    dtype: Any = None,
    test_model: Any = None,
    tap: bool = True,
    replay: bool = True,
    precision: Precision | None = None,
    folder: FilePath | None = None,
) -> Accuracy:
    """Finds the ops at which the model, quantized and lowered, parts from itself in PyTorch.

    `model` and `inputs` are as for `save_reference`. `quantize` is a PT2E quantizer, which is
    calibrated on `calibration` or else on the inputs, or a function from an ExportedProgram to a
    quantized module or program. `lower` is a partitioner, a list of them, or a function from an
    ExportedProgram to a program manager that was made with generate_etrecord=True.
    `dtype` casts the module and its inputs first, and `test_model` is lowered in the model's stead.

    `tap` shows the inside of delegates, and `replay` each op's own error, as the functions of those
    names do. After a replay, the result's `end_to_end` is the comparison with the plain model.
    `precision` is as for `accuracy`. The files are kept in `folder`, where one is given.
    """
    runs = eager.list_runs(inputs)
    reference = eager.export(model, runs[0])
    test_runs = _cast(runs, dtype) if dtype else runs
    test = model if test_model is None else test_model
    if dtype and isinstance(test, need_torch().export.ExportedProgram):
        raise ArgumentError("an ExportedProgram cannot be cast to a dtype; give the module")
    if dtype or quantize is not None:
        # Casting changes the weights in place, and so may quantizing.
        test = graph.copy_of(test).to(dtype) if dtype else graph.copy_of(test)
    exported = reference if test is model else eager.export(test, test_runs[0])
    if quantize is not None:
        samples = runs if calibration is None else eager.list_runs(calibration)
        samples = _cast(samples, dtype) if dtype else samples
        exported = eager.export(_quantize(exported, quantize, samples), test_runs[0])
    program = _lower(graph.tap(exported) if tap else exported, lower)
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(folder or scratch)
        kept.mkdir(parents=True, exist_ok=True)
        files = {"map": kept / "model.etrecord", "program": kept / "model.pte"}
        files["program"].write_bytes(program.buffer)
        program.get_etrecord().save(str(files["map"]))
        files["test"] = _run(program, test_runs, kept)
        result = _compare(reference, runs, files, replay, precision)
    warn_of(result.warnings)
    return result
