"""Exports one model, runs it with the profiler on, and writes the right answers beside it."""

import copy
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from . import truth
from .models import Case

RUNS = 5


class CannotRun(Exception):
    """ExecuTorch's runtime refuses some programs that its exporter writes."""


def quantize(model: Any, inputs: tuple[Any, ...], flow: str) -> Any:
    from executorch.backends.xnnpack.quantizer import xnnpack_quantizer as quantizers
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    config = quantizers.get_symmetric_quantization_config(
        is_per_channel=flow != "q8t", is_dynamic=flow.startswith("dq")
    )
    if flow == "sym":
        spec = replace(config.input_activation, qscheme=torch.per_tensor_symmetric)
        config = replace(config, input_activation=spec, output_activation=spec)
    quantizer = quantizers.XNNPACKQuantizer().set_global(config)
    prepared = prepare_pt2e(torch.export.export(model, inputs).module(), quantizer)
    prepared(*inputs)
    return convert_pt2e(prepared)


def quantize_to_four_bits(model: Any) -> Any:
    from torchao.quantization import Int8DynamicActivationIntxWeightConfig, PerGroup, quantize_

    config = Int8DynamicActivationIntxWeightConfig(torch.int4, PerGroup(32))
    quantize_(model, config)
    return model


def prepare(case: Case) -> Any:
    torch.manual_seed(0)
    model, inputs = case.build()
    model = model.eval()
    if case.flow in ("f16", "bf16", "dq16"):
        dtype = torch.bfloat16 if case.flow == "bf16" else torch.float16
        model = model.to(dtype)
        inputs = tuple(x.to(dtype) if x.is_floating_point() else x for x in inputs)
    if case.flow in ("q8", "q8t", "sym", "dq", "dq16"):
        model = quantize(model, inputs, case.flow)
    elif case.flow == "q4":
        model = quantize_to_four_bits(model)
    shapes = (({0: torch.export.Dim("batch", max=4)},),) if case.flow == "shapes" else None
    return torch.export.export(model, inputs, dynamic_shapes=shapes), inputs


def lower(exported: Any, flow: str, record: Path) -> Any:
    from executorch import exir
    from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
    from executorch.devtools import generate_etrecord

    config = exir.EdgeCompileConfig(_check_ir_validity=False)
    partitioner = XnnpackPartitioner(per_op_mode=flow == "ops", enable_bf16=flow == "bf16")
    if flow == "legacy":
        edge = exir.to_edge(exported, compile_config=config)
        before = copy.deepcopy(edge)
        program = edge.to_backend(partitioner).to_executorch()
        generate_etrecord(str(record), before, program)
        return program
    program = exir.to_edge_transform_and_lower(
        exported, partitioner=[partitioner], compile_config=config, generate_etrecord=True
    ).to_executorch()
    program.get_etrecord().save(str(record))
    return program


def run(folder: Path, inputs: tuple[Any, ...]) -> None:
    import executorch.kernels.quantized  # noqa: F401 (registers the quantized kernels)
    from executorch.extension.pybindings.portable_lib import _unsafe_reset_threadpool
    from executorch.runtime import Runtime

    _unsafe_reset_threadpool(1)
    program = Runtime.get().load_program(
        folder / "model.pte", enable_etdump=True, debug_buffer_size=0
    )
    try:
        method = program.load_method("forward")
        for _ in range(RUNS):
            method.execute(inputs)
    except RuntimeError as error:
        raise CannotRun(str(error).splitlines()[0]) from error
    program.write_etdump_result_to_file(str(folder / "run.etdump"), str(folder / "debug.bin"))


def right_answers(buffer: bytes, payloads: dict[bytes, Any], runtimes: list[Any]) -> dict[int, Any]:
    from executorch.exir._serialize._program import deserialize_pte_binary

    program = deserialize_pte_binary(buffer).program
    plan = next(plan for plan in program.execution_plan if plan.name == "forward")
    if len(runtimes) != len(plan.delegates) or None in runtimes:
        raise RuntimeError("the probe cannot read this release of XNNPACK: update truth.py")
    answers = {}
    for index, instruction in enumerate(plan.chains[0].instructions):
        delegate = getattr(instruction.instr_args, "delegate_index", None)
        if delegate is not None:
            payload = program.backend_delegate_data[plan.delegates[delegate].processed.index].data
            answers[index] = truth.answers(payloads[bytes(payload)], runtimes[delegate])
    return answers


def capture(case: Case, folder: Path, probe: truth.Probe) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    exported, inputs = prepare(case)
    with truth.watch_export() as payloads:
        buffer = lower(exported, case.flow, folder / "model.etrecord").buffer
    (folder / "model.pte").write_bytes(buffer)
    probe.runtimes.clear()
    run(folder, inputs)
    answers = right_answers(buffer, payloads, probe.runtimes)
    (folder / "truth.json").write_text(json.dumps(answers))


def inspector_share(folder: Path) -> float:
    """How much of the time of XNNPACK's operators ExecuTorch's Inspector ties to any source op."""
    from executorch.devtools import Inspector

    inspector = Inspector(str(folder / "run.etdump"), etrecord=str(folder / "model.etrecord"))
    events = [e for block in inspector.event_blocks for e in block.events if e.is_delegated_op]
    total = sum(sum(event.perf_data.raw) for event in events)
    tied = sum(sum(e.perf_data.raw) for e in events if e.debug_handles or e.op_types)
    return float(tied / total) if total else 0.0
