"""Records a .tflite model's operator profile, for `dhmap report`.

The ai-edge-litert wheel's Python API has no profiler, so this calls the C API of its library.
"""

from __future__ import annotations

import contextlib
import csv
import ctypes
import importlib.util
import os
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

from ._errors import ArgumentError, Error

__all__ = ["record"]

_CPU = 1
_LOCK_TO_WRITE = 1
_PROFILER_CAPACITY = 512 * 1024
_Layout = c_int * 17  # a rank, and eight sizes and strides
_KEEP_PAYLOAD = ctypes.CFUNCTYPE(None, c_void_p)(lambda _: None)


class _Event(ctypes.Structure):
    """LiteRT's ProfiledEventData."""

    _fields_ = (
        ("tag", c_char_p),
        ("event_type", c_int),
        ("start_timestamp_us", c_uint64),
        ("elapsed_time_us", c_uint64),
        ("memory", c_size_t * 6),
        ("event_metadata1", c_uint64),
        ("event_metadata2", c_uint64),
        ("event_source", c_int),
    )


class _TensorType(ctypes.Structure):
    """LiteRtRankedTensorType. The layout is passed on unread."""

    _fields_ = (("element_type", c_int), ("layout", _Layout))


_NUMBERS = [field[0] for field in _Event._fields_ if field[0] not in ("tag", "memory")]


class _Library:
    """Calls LiteRT's functions by their names less "LiteRt", and destroys what it creates."""

    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        spec = importlib.util.find_spec("ai_edge_litert")
        folders = (spec.submodule_search_locations if spec else None) or []
        paths = [path for folder in folders for path in Path(folder).glob("libLiteRt.*")]
        if not paths:
            raise ImportError("recording needs LiteRT's library: pip install 'ai-edge-litert>=2.3'")
        self._library = ctypes.CDLL(str(paths[0]))
        self._cleanup = cleanup

    def call(self, name: str, *arguments: object) -> None:
        status = self._library["LiteRt" + name](*arguments)
        if status:
            raise Error(f"LiteRt{name} failed with status {status}; LiteRT's log says why")

    def get(self, name: str, *arguments: object) -> c_void_p:
        result = c_void_p()
        self.call(name, *arguments, byref(result))
        return result

    def count(self, name: str, *arguments: object) -> int:
        result = c_size_t()
        self.call(name, *arguments, byref(result))
        return result.value

    def create(self, kind: str, name: str, *arguments: object) -> c_void_p:
        result = self.get(name, *arguments)
        self._cleanup.callback(self._library["LiteRtDestroy" + kind], result)
        return result


class _Session:
    """One signature of a model, compiled for the CPU with the profiler on."""

    def __init__(self, api: _Library, path: bytes, signature: str | None, threads: int) -> None:
        self._api = api
        self._settings = {
            b"runtime_options_string": b"enable_profiling = true\n",
            b"xnnpack": b"num_threads = %d\n" % threads,
        }
        self._environment = api.create("Environment", "CreateEnvironment", 0, None)
        model = api.create("Model", "CreateModelFromFile", self._environment, path)
        self._index, self._signature = self._find_signature(model, signature)
        self._compiled = api.create(
            "CompiledModel", "CreateCompiledModel", self._environment, model, self._options()
        )
        self._inputs, self._outputs = self._buffers("Input"), self._buffers("Output")
        self._profiler = api.get("CompiledModelGetProfiler", self._compiled)

    def _options(self) -> c_void_p:
        options = self._api.create("Options", "CreateOptions")
        self._api.call("SetOptionsHardwareAccelerators", options, _CPU)
        for key, text in self._settings.items():
            opaque = self._api.get("CreateOpaqueOptions", key, text, _KEEP_PAYLOAD)
            self._api.call("AddOpaqueOptions", options, opaque)
        return options

    def _find_signature(self, model: c_void_p, wanted: str | None) -> tuple[c_size_t, c_void_p]:
        keys = []
        for index in map(c_size_t, range(self._api.count("GetNumModelSignatures", model))):
            signature = self._api.get("GetModelSignature", model, index)
            keys.append(ctypes.string_at(self._api.get("GetSignatureKey", signature)).decode())
            if wanted in (None, keys[-1]):
                return index, signature
        raise ArgumentError(f"the model has no signature {wanted}; it has: {', '.join(keys)}")

    def _layouts(self, side: str) -> ctypes.Array[ctypes.Array[c_int]]:
        """Unlike the model's own, these have no size left open."""
        count = self._api.count(f"GetNumSignature{side}s", self._signature)
        layouts = (_Layout * count)()
        own = self._compiled, self._index
        if side == "Output":
            self._api.call("GetCompiledModelOutputTensorLayouts", *own, c_size_t(count), layouts, 1)
            return layouts
        for place, layout in enumerate(layouts):
            self._api.call("GetCompiledModelInputTensorLayout", *own, c_size_t(place), layout)
        return layouts

    def _buffers(self, side: str) -> ctypes.Array[c_void_p]:
        api = self._api
        buffers: list[c_void_p] = []
        for layout in self._layouts(side):
            place = c_size_t(len(buffers))
            tensor = api.get(f"GetSignature{side}TensorByIndex", self._signature, place)
            kind = _TensorType()
            api.call("GetRankedTensorType", tensor, byref(kind))
            kind.layout = layout
            needs = api.get(
                f"GetCompiledModel{side}BufferRequirements", self._compiled, self._index, place
            )
            maker = "CreateManagedTensorBufferFromRequirements"
            buffers.append(api.create("TensorBuffer", maker, self._environment, byref(kind), needs))
        return (c_void_p * len(buffers))(*buffers)

    def fill(self, inputs: Sequence[bytes] | None) -> None:
        if inputs is not None and len(inputs) != len(self._inputs):
            raise ArgumentError(f"the model takes {len(self._inputs)} inputs, not {len(inputs)}")
        for place, buffer in enumerate(map(c_void_p, self._inputs)):
            size = self._api.count("GetTensorBufferPackedSize", buffer)
            data = bytes(size) if inputs is None else memoryview(inputs[place]).tobytes()
            if len(data) != size:
                raise ArgumentError(f"input {place} takes {size} bytes, not {len(data)}")
            memory = c_void_p()
            self._api.call("LockTensorBuffer", buffer, byref(memory), _LOCK_TO_WRITE)
            ctypes.memmove(memory, data, size)
            self._api.call("UnlockTensorBuffer", buffer)

    def run(self, times: int) -> None:
        inputs = c_size_t(len(self._inputs)), self._inputs
        outputs = c_size_t(len(self._outputs)), self._outputs
        for _ in range(times):
            self._api.call("RunCompiledModel", self._compiled, self._index, *inputs, *outputs)

    def profile(self, runs: int) -> list[list[object]]:
        self._api.call("ResetProfiler", self._profiler)
        self._api.call("StartProfiler", self._profiler)
        self.run(runs)
        count = c_int()
        self._api.call("GetNumProfilerEvents", self._profiler, byref(count))
        if count.value >= _PROFILER_CAPACITY:
            raise ArgumentError(f"{runs} runs overflow LiteRT's profiler; ask for fewer")
        events = (_Event * count.value)()
        self._api.call("GetProfilerEvents", self._profiler, count, events)
        return [[e.tag.decode(), *(getattr(e, name) for name in _NUMBERS)] for e in events]

    def summary(self) -> str:
        text = self._api.get("GetProfileSummary", self._profiler, self._compiled)
        return ctypes.string_at(text).decode()


def record(
    model: str | os.PathLike[str],
    events: str | os.PathLike[str],
    *,
    runs: int = 20,
    warmup: int = 1,
    threads: int = 1,
    signature: str | None = None,
    inputs: Sequence[bytes] | None = None,
) -> str:
    """Runs `model` on the CPU, writes its events to the CSV file `events`, and returns the summary.

    It is run `warmup` times unrecorded and then `runs` times, with `threads` for XNNPACK.
    `signature` defaults to the model's first. `inputs` holds the bytes or the array of each of its
    inputs, in order, and defaults to zeros.
    """
    if runs < 1 or threads < 1 or warmup < 0:
        raise ArgumentError("runs and threads must be positive, and warmup must not be negative")
    path = os.fsencode(Path(model).resolve(strict=True))
    with contextlib.ExitStack() as cleanup:
        session = _Session(_Library(cleanup), path, signature, threads)
        session.fill(inputs)
        session.run(warmup)
        rows = session.profile(runs)
        summary = session.summary()
    with open(events, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["tag", *_NUMBERS], *rows])
    return summary
