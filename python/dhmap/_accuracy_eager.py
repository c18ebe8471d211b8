"""Runs a model's exported graph in PyTorch, and saves each op's results under their keys."""

from __future__ import annotations

import json
import operator
import re
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._accuracy import compare_files
from ._accuracy_files import load_tensors, name_in_run, need_torch, save_tensors
from ._accuracy_graph import is_quantization, is_written_later, op_name, writes_in_place
from ._errors import ArgumentError
from ._result import FilePath

# The arguments of one run, or a list of them.
Inputs = tuple[Any, ...] | list[tuple[Any, ...]]

# Lowering inlines the graphs that these wrap. Each takes its graph after so many settings.
_WRAPPERS = {"wrap_with_set_grad_enabled": 1, "wrap_with_autocast": 4}
_FRAME = re.compile(r'File "([^"\n]*)", line (\d+)')
_FRAMEWORK = re.compile(r"^<|-packages[/\\](torch|torchao|executorch)[/\\]")


def list_runs(inputs: Inputs) -> list[tuple[Any, ...]]:
    runs = inputs if isinstance(inputs, list) else [inputs]
    if not runs or not all(isinstance(run, tuple) for run in runs):
        message = "inputs must be a tuple of the model's arguments, or a list of such tuples"
        raise ArgumentError(message)
    return runs


def export(model: Any, arguments: tuple[Any, ...]) -> Any:
    torch = need_torch()
    is_exported = isinstance(model, torch.export.ExportedProgram)
    return model if is_exported else torch.export.export(model, arguments)


def _module_of(node: Any) -> str:
    path: str = [("",), *(node.meta.get("nn_module_stack") or {}).values()][-1][0]
    return path.removeprefix("L['self']").removeprefix(".")


def _source_of(node: Any) -> str | None:
    frames = _FRAME.findall(node.meta.get("stack_trace") or "")
    own = [f"{file}:{line}" for file, line in frames if not _FRAMEWORK.search(file)]
    return own[-1] if own else None


class _Recorder:
    """Interprets a graph. Beside each value goes its key, or a list of keys, or None."""

    def __init__(self, exported: Any, substitutes: Mapping[str, Any]) -> None:
        self.torch = need_torch()
        self.module = exported.module()
        self.substitutes = substitutes
        self.tensors: dict[str, Any] = {}
        self.producers: dict[str, list[str]] = {}
        self.sources: dict[str, str] = {}
        self.state: dict[str, Any] = {}  # copies of the buffers that the model changes
        self.calls: Counter[str] = Counter()
        self.run = 0

    def record(self, runs: Sequence[tuple[Any, ...]]) -> None:
        for self.run, arguments in enumerate(runs):
            self.calls.clear()
            leaves = self.torch.utils._pytree.tree_leaves(arguments)
            named = [(self._copy(leaf), f"input:{at}") for at, leaf in enumerate(leaves)]
            for value, key in named:
                self.tensors[name_in_run(key, self.run)] = self._copy(value)
            with self.torch.no_grad():
                self._interpret(self.module, named)

    def save(self, path: FilePath, **metadata: str) -> None:
        graph = {"inputs": json.dumps(self.producers), "sources": json.dumps(self.sources)}
        save_tensors(path, self.tensors, {**metadata, **graph})

    def _copy(self, value: Any) -> Any:
        return value.detach().clone() if isinstance(value, self.torch.Tensor) else value

    def _interpret(self, module: Any, arguments: list[tuple[Any, Any]]) -> tuple[Any, Any]:
        values: dict[Any, Any] = {}
        keys: dict[Any, Any] = {}
        for node in module.graph.nodes:
            if node.op == "placeholder":
                values[node], keys[node] = arguments.pop(0)
            elif node.op == "get_attr":
                values[node], keys[node] = self._attribute(module, node), None
            elif node.op == "call_function":
                values[node], keys[node] = self._call(node, values, keys)
        returned = module.graph.output_node().args[0]
        look_up = self.torch.fx.node.map_arg
        return look_up(returned, values.get), look_up(returned, keys.get)

    def _attribute(self, module: Any, node: Any) -> Any:
        value = operator.attrgetter(node.target)(module)
        if is_written_later(node) and node.target not in self.state:
            self.state[node.target] = self._copy(value)
        return self.state.get(node.target, value)

    def _call(self, node: Any, values: dict[Any, Any], keys: dict[Any, Any]) -> tuple[Any, Any]:
        args, kwargs = self.torch.fx.node.map_arg((node.args, node.kwargs), values.get)
        settings = _WRAPPERS.get(getattr(node.target, "__name__", ""))
        if settings is not None:
            passed = [(values[each], keys[each]) for each in node.args[settings + 1 :]]
            return node.target(*args[:settings], lambda: self._interpret(args[settings], passed))  # type: ignore[no-any-return]
        result = node.target(*args, **kwargs)
        if node.target is operator.getitem:
            listed = keys[node.args[0]]
            return result, listed[node.args[1]] if isinstance(listed, (list, tuple)) else None
        if is_quantization(node):
            return result, keys[node.args[0]] if isinstance(result, self.torch.Tensor) else None
        read = self.torch.utils._pytree.tree_leaves([keys[each] for each in node.all_input_nodes])
        return self._name(node, result, [key for key in read if isinstance(key, str)])

    def _name(self, node: Any, result: Any, producers: list[str]) -> tuple[Any, Any]:
        is_list = isinstance(result, (list, tuple))
        outputs = list(result) if is_list else [result]
        if not any(isinstance(output, self.torch.Tensor) for output in outputs):
            return result, None
        call = f"{_module_of(node)}:{op_name(node) or node.target.__name__}"
        keys = [f"{call}:{self.calls[call]}:{at}" for at in range(len(outputs))]
        self.calls[call] += 1
        for at, key in enumerate(keys):
            self.tensors[name_in_run(key, self.run)] = self._copy(outputs[at])
            self.producers[key] = producers
            if source := _source_of(node):
                self.sources[key] = source
            outputs[at] = self._substitute(node, key, outputs[at])
        return (outputs, keys) if is_list else (outputs[0], keys[0])

    def _substitute(self, node: Any, key: str, value: Any) -> Any:
        logged = self.substitutes.get(name_in_run(key, self.run))
        if logged is None:
            return value
        logged = logged.reshape(value.shape)
        # A value that shares its memory with others keeps doing so, and any keeps its layout.
        if writes_in_place(node) or is_written_later(node):
            return value.copy_(logged)
        return self.torch.empty_like(value).copy_(logged)


def save_reference(model: Any, inputs: Inputs, path: FilePath, *, method: str = "forward") -> None:
    """Saves the model's inputs and intermediate values to `path`, as a reference for `accuracy`.

    `model` is a Module or an ExportedProgram, and is left as it is. `inputs` is a tuple of its
    arguments, or a list of those for several runs. `method` is its name in the lowered program.
    """
    runs = list_runs(inputs)
    recorder = _Recorder(export(model, runs[0]), {})
    recorder.record(runs)
    recorder.save(path, method=method)


def replay(
    model: Any,
    inputs: Inputs,
    test: FilePath,
    path: FilePath,
    *,
    map: FilePath | None = None,
    program: FilePath | None = None,
    buffer: FilePath | None = None,
    method: str = "forward",
) -> None:
    """Saves a reference in which each op has been given the test's values as its inputs.

    A comparison with it shows each op's own error, and so finds several faults at once. `test`,
    `map`, `program` and `buffer` are as for `accuracy`. `model`, `inputs`, `path` and `method` are
    as for `save_reference`.
    """
    runs = list_runs(inputs)
    exported = export(model, runs[0])
    with tempfile.TemporaryDirectory() as scratch:
        eager, logged = Path(scratch, "eager.safetensors"), Path(scratch, "logged.safetensors")
        save_reference(exported, runs, eager, method=method)
        files = {"test": test, "map": map, "program": program, "buffer": buffer}
        compare_files(reference=eager, **files, method=method).save(logged)
        tensors, metadata = load_tensors(logged)
    recorder = _Recorder(exported, tensors)
    recorder.record(runs)
    recorder.save(path, method=method, kind="replay", digest=metadata["digest"])
