"""Torch's tensors to and from safetensors files, so that no further package is needed."""

from __future__ import annotations

import json
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._result import FilePath

_CODES = {
    "bool": "BOOL",
    "uint8": "U8",
    "int8": "I8",
    "uint16": "U16",
    "int16": "I16",
    "uint32": "U32",
    "int32": "I32",
    "uint64": "U64",
    "int64": "I64",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "bfloat16": "BF16",
    "float16": "F16",
    "float32": "F32",
    "float64": "F64",
}


def need_torch() -> Any:
    try:
        import torch
    except ImportError as error:
        raise ImportError("this helper runs a model, and needs torch: pip install torch") from error
    return torch


def name_in_run(key: str, run: int) -> str:
    return f"{key}@{run}" if run else key


def save_tensors(path: FilePath, tensors: Mapping[str, Any], metadata: Mapping[str, str]) -> None:
    """Leaves out what the format has no type for, such as complex numbers."""
    torch = need_torch()
    header: dict[str, Any] = {"__metadata__": dict(metadata)}
    kept = []
    offset = 0
    for name, tensor in tensors.items():
        code = _CODES.get(str(getattr(tensor, "dtype", "")).removeprefix("torch."))
        if code:
            end = offset + tensor.numel() * tensor.element_size()
            header[name] = {"dtype": code, "shape": [*tensor.shape], "data_offsets": [offset, end]}
            kept.append(tensor)
            offset = end
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with open(path, "wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for tensor in kept:
            # A fresh copy, since a view of one element can have any stride and still be contiguous.
            flat = torch.empty(tensor.numel(), dtype=tensor.dtype).copy_(tensor.detach().flatten())
            file.write(flat.view(torch.uint8).numpy())


def load_tensors(path: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """The tensors and metadata of a file that dhmap has just written, and so checks nothing."""
    torch = need_torch()
    dtypes = {code: name for name, code in _CODES.items()}
    content = bytearray(path.read_bytes())
    start = 8 + struct.unpack_from("<Q", content)[0]
    tensors = {}
    header = json.loads(content[8:start])
    for name, entry in header.items():
        first, end = entry.get("data_offsets", (0, 0))
        if end > first:
            part = memoryview(content)[start + first : start + end]
            tensors[name] = torch.frombuffer(part, dtype=getattr(torch, dtypes[entry["dtype"]]))
    return tensors, header["__metadata__"]
