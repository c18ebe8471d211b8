"""Lowers and runs a model with ExecuTorch. Only this module and its callers need it."""

from __future__ import annotations

import contextlib
import os
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import sympy
import torch
from executorch.exir import (
    EdgeProgramManager,
    ExecutorchProgramManager,
    to_edge_transform_and_lower,
)
from executorch.exir.backend.partitioner import Partitioner
from executorch.extension.pybindings import portable_lib
from torch.export._tree_utils import reorder_kwargs
from torch.utils._pytree import tree_leaves

from ._errors import Status, from_status, wrong_type


class Call(NamedTuple):
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


def _call(inputs: Any) -> Call:
    if isinstance(inputs, Mapping):
        return Call((), dict(inputs))
    if not isinstance(inputs, (tuple, list, torch.Tensor)):
        raise wrong_type("inputs", "a tensor, a tuple or a dict", inputs)
    return Call((inputs,) if isinstance(inputs, torch.Tensor) else tuple(inputs), {})


def list_calls(model: Any, inputs: Any) -> dict[str, Call]:
    """Each method that is to be run, with its inputs."""
    is_manager = isinstance(model, (EdgeProgramManager, ExecutorchProgramManager))
    if not is_manager and not isinstance(model, Mapping):
        return {"forward": _call(inputs)}
    methods = sorted(model.methods if is_manager else model)
    if isinstance(inputs, Mapping) and inputs and set(inputs) <= set(methods):
        return {name: _call(each) for name, each in inputs.items()}
    if len(methods) != 1:
        raise from_status(Status.ARGUMENT, f"inputs must be a dict by method, of {methods}")
    return {methods[0]: _call(inputs)}


@contextlib.contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    modes = [(each, each.training) for each in module.modules()]
    # An exported module refuses eval(), and has its mode built in.
    if not isinstance(module, torch.fx.GraphModule):
        module.eval()
    try:
        yield
    finally:
        for each, training in modes:
            each.training = training


def _export(model: Any, call: Call | None, dynamic_shapes: Any) -> Any:
    if isinstance(model, torch.export.ExportedProgram):
        if dynamic_shapes is not None:
            raise from_status(Status.ARGUMENT, "an exported program has its dynamic shapes already")
        return model
    if not isinstance(model, torch.nn.Module):
        raise wrong_type("model", "a module, an exported program or a program manager", model)
    if call is None:
        raise from_status(Status.ARGUMENT, "every method that is a module needs inputs")
    with _evaluating(model):
        return torch.export.export(model, *call, dynamic_shapes=dynamic_shapes)


def _list_partitioners(given: Any) -> list[Any]:
    listed = list(given) if isinstance(given, (list, tuple)) else [given]
    for each in listed:
        if not isinstance(each, Partitioner):
            raise wrong_type("a partitioner", "an instance of Partitioner", each)
    return listed


def _by_method(name: str, given: Any, methods: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        raise wrong_type(name, "a dict by method", given)
    for method in given.keys() - methods.keys():
        raise from_status(Status.ARGUMENT, f"{name} names {method!r}, which is no method")
    return given


def _partitioners(given: Any, methods: Mapping[str, Any]) -> Any:
    if given is None:
        from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner

        return [XnnpackPartitioner()]
    if not isinstance(given, Mapping):
        return _list_partitioners(given)
    given = _by_method("partitioners", given, methods)
    return {method: _list_partitioners(each) for method, each in given.items()}


def lower(model: Any, calls: dict[str, Call], partitioners: Any, dynamic_shapes: Any) -> Any:
    """The finished program manager."""
    if isinstance(model, (EdgeProgramManager, ExecutorchProgramManager)):
        if partitioners is not None or dynamic_shapes is not None:
            text = "a program manager has its partitions and its dynamic shapes already"
            raise from_status(Status.ARGUMENT, text)
        return model.to_executorch() if isinstance(model, EdgeProgramManager) else model
    if not isinstance(model, Mapping):
        model, dynamic_shapes = {"forward": model}, {"forward": dynamic_shapes}
    shapes = _by_method("dynamic_shapes", dynamic_shapes or {}, model)
    partitioners = _partitioners(partitioners, model)
    programs = {
        name: _export(each, calls.get(name), shapes.get(name)) for name, each in model.items()
    }
    edge = to_edge_transform_and_lower(programs, partitioner=partitioners, generate_etrecord=True)
    return edge.to_executorch()


def _flatten(manager: Any, method: str, call: Call) -> list[Any]:
    specification = manager.exported_program(method).call_spec.in_spec
    try:
        keywords = reorder_kwargs(call.keywords, specification) if call.keywords else {}
    except (KeyError, ValueError, AssertionError):
        raise from_status(Status.ARGUMENT, f"{method} was exported with other keywords") from None
    inputs = list(tree_leaves((call.arguments, keywords)))
    if len(inputs) != specification.num_leaves:
        text = f"{method} was exported with {specification.num_leaves} inputs, not {len(inputs)}"
        raise from_status(Status.ARGUMENT, text)
    return inputs


def _placeholders(manager: Any, method: str) -> list[Any]:
    """An example of each of the method's inputs, or None for one that is a constant."""
    program = manager.exported_program(method)
    examples = {node.name: node.meta.get("val") for node in program.graph.nodes}
    return [examples.get(name) for name in program.graph_signature.user_inputs]


def sizes_of(manager: Any, calls: dict[str, Call]) -> dict[str, int]:
    """The value that the inputs give each symbolic size, as `dims` takes it."""
    sizes = {}
    for method, call in calls.items():
        for example, given in zip(_placeholders(manager, method), _flatten(manager, method, call)):
            for symbol, size in zip(getattr(example, "shape", ()), getattr(given, "shape", ())):
                expression = symbol.node.expr if isinstance(symbol, torch.SymInt) else None
                if expression is not None and len(expression.free_symbols) == 1:
                    (name,) = expression.free_symbols
                    for value in sympy.solve(expression - size, name):
                        sizes[f"{method}:{name}"] = int(value)
    return sizes


def _as_laid_out(given: Any, example: Any) -> Any:
    """The runtime takes a tensor only in the order of dimensions that it was exported with."""
    if not isinstance(given, torch.Tensor) or not isinstance(example, torch.Tensor):
        return given
    is_channels_last = example.dim() == 4 and tuple(example.dim_order()) == (0, 2, 3, 1)
    layout = torch.channels_last if is_channels_last else torch.contiguous_format
    return given.detach().contiguous(memory_format=layout)


def _register_kernels() -> None:
    """Importing these adds the kernels of quantized models and of language models."""
    with contextlib.suppress(ImportError, OSError):
        import executorch.kernels.quantized
    with contextlib.suppress(ImportError, OSError, AssertionError):
        import executorch.extension.llm.custom_ops.custom_ops  # noqa: F401


def _run(module: Any, method: str, arguments: list[Any], count: int) -> None:
    try:
        for _ in range(count):
            module.run_method(method, arguments)
    except (RuntimeError, ValueError) as error:
        raise from_status(Status.ARGUMENT, f"ExecuTorch could not run {method}: {error}") from error


def _drop_leading_runs(trace: Path, period: int) -> None:
    """Takes the first of every `period` blocks off the list of the ETDump that was just written."""
    dump = bytearray(trace.read_bytes())

    def follow(at: int) -> int:
        return at + int(struct.unpack_from("<i", dump, at)[0])

    root = follow(4)  # after the size
    fields = 2 * root - follow(root)  # a table's offset to its vtable counts backwards
    listing = follow(root + struct.unpack_from("<H", dump, fields + 6)[0])
    blocks = [follow(listing + 4 + 4 * i) for i in range(follow(listing) - listing)]
    del blocks[::period]
    offsets = (block - (listing + 4 + 4 * i) for i, block in enumerate(blocks))
    struct.pack_into(f"<{1 + len(blocks)}I", dump, listing, len(blocks), *offsets)
    trace.write_bytes(dump)


def record(
    manager: Any, program: Path, calls: dict[str, Call], trace: Path, runs: int, warm_up: int
) -> None:
    """Runs each method in turn, and writes the trace of all but the warm-up."""
    _register_kernels()
    weights = next(iter(getattr(manager, "_tensor_data", None) or {}), None)
    data = weights and os.fspath(program.with_name(f"{weights.removesuffix('.ptd')}.ptd"))
    module = portable_lib._load_for_executorch(os.fspath(program), data, enable_etdump=True)
    inputs = {
        method: list(
            map(_as_laid_out, _flatten(manager, method, call), _placeholders(manager, method))
        )
        for method, call in calls.items()
    }
    # Writing a trace starts the next one afresh, and leaves the caches cold for one more run.
    lead = min(warm_up, 1)
    for count in (warm_up, lead + runs) if warm_up else (runs,):
        for method, arguments in inputs.items():
            _run(module, method, arguments, count)
        module.write_etdump_result_to_file(os.fspath(trace))
    if lead:
        _drop_leading_runs(trace, lead + runs)
