from __future__ import annotations

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from . import _native
from ._errors import Status, from_status, wrong_type
from ._reasons import Refusal, refusals
from ._result import FilePath, Input, with_warnings


class ProgramManager(Protocol):
    """ExecuTorch's ExecutorchProgramManager."""

    def exported_program(self, method_name: str) -> Any: ...
    def write_to_file(self, open_file: Any) -> None: ...


class Record(Protocol):
    """ExecuTorch's ETRecord."""

    edge_dialect_program: Any


class _Comparison:
    """Takes writes, and notes whether a file holds the same bytes."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.same = True

    def write(self, data: bytes) -> None:
        view = memoryview(data).cast("B")
        step = 1 << 20
        pieces = (bytes(view[at : at + step]) for at in range(0, len(view), step))
        self.same = self.same and all(self.file.read(len(piece)) == piece for piece in pieces)


def _is_saved_as(manager: Any, program: Input) -> bool:
    if not isinstance(program, (str, bytes, os.PathLike)):
        raise wrong_type("program", "a path", program)
    try:
        with io.BytesIO(program) if isinstance(program, bytes) else open(program, "rb") as file:
            comparison = _Comparison(file)
            manager.write_to_file(comparison)
            return comparison.same and not file.read(1)
    except OSError as error:
        raise from_status(Status.IO, f"{error}; save the program before packing") from None
    except ValueError as error:
        raise from_status(Status.ARGUMENT, f"program: {error}") from None


def pack(
    program: Input,
    source: Input | ProgramManager | Record,
    output: FilePath | None = None,
    *,
    force: bool = False,
    reasons: Iterable[Refusal] = (),
) -> Path:
    """Writes the sidecar of `program` to `output`, or to "<program>.dhmap", and returns that path.

    `source` is a file that `dhmap pack --from` reads, an ETRecord object, or the
    ExecutorchProgramManager that `program` was saved from. Bytes are a file's content.
    `force` packs even where the source describes another program. `reasons` is what
    `collect_reasons` gathered during the export, which `explain` and `show` then give.
    """
    is_manager = hasattr(source, "write_to_file") and hasattr(source, "debug_handle_map")
    if is_manager and not force and not _is_saved_as(source, program):
        text = "the program is not the one that this manager holds; force=True overrides"
        raise from_status(Status.MISMATCH, text)
    if is_manager or hasattr(source, "edge_dialect_program"):
        from . import _executorch  # it needs torch, which whoever has such a source has

        source = _executorch.from_manager(source) if is_manager else _executorch.from_record(source)
    elif not isinstance(source, (str, bytes, os.PathLike)):
        raise wrong_type("source", "a path, bytes, an ETRecord or a program manager", source)
    with_warnings(
        _native.pack(
            program=program, source=source, output=output, force=force, reasons=refusals(reasons)
        )
    )
    return Path(os.fsdecode(program) + ".dhmap" if output is None else os.fsdecode(output))
