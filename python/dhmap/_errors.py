"""The package's exceptions. The extension module makes them with the functions at the end."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterator
from contextlib import contextmanager


class Status(enum.IntEnum):
    """The C library's dhm_status."""

    MEMORY = 1
    ARGUMENT = 2
    IO = 3
    UNRECOGNISED = 4
    MALFORMED = 5
    VERSION = 6
    LIMIT = 7
    MISMATCH = 8
    AMBIGUOUS = 9
    NOT_FOUND = 10
    DUPLICATE = 11
    ID_FORBIDDEN = 20
    ID_REQUIRED = 21
    ID_DUPLICATE = 22
    ID_INVALID = 23
    NODES_AND_HANDLES = 24
    NO_SOURCE = 25
    NULL_NODE = 26
    NO_HANDLES = 27


class Error(Exception):
    """A failure, with its status and as much of its place as is known."""

    status: Status = Status.ARGUMENT
    file: str | None = None
    line: int | None = None
    column: int | None = None
    offset: int | None = None


class ArgumentError(Error, ValueError):
    """An argument is missing, contradictory or out of range. Refused inserts raise this."""


class ArgumentTypeError(Error, TypeError):
    """An argument has the wrong type."""


class MismatchError(Error):
    """A map, program or trace belongs to another model."""


class OutOfMemoryError(Error, MemoryError):
    """The library could not allocate."""


class MapWarning(UserWarning):
    """Something in a map or a trace was doubtful, or had to be left out."""


_CLASSES: dict[Status, type[Error]] = {
    Status.MEMORY: OutOfMemoryError,
    Status.ARGUMENT: ArgumentError,
    Status.MISMATCH: MismatchError,
    **{status: ArgumentError for status in Status if status >= Status.ID_FORBIDDEN},
}


def from_status(number: int, text: str) -> Error:
    status = Status(number)
    error = _CLASSES.get(status, Error)(text)
    error.status = status
    return error


def from_library(
    number: int, text: bytes, file: bytes, line: int, column: int, offset: int
) -> Error:
    error = from_status(number, text.decode(errors="replace"))
    error.file = os.fsdecode(file) or None
    error.line = line or None
    error.column = column or None
    error.offset = offset if offset >= 0 else None
    return error


def wrong_type(name: str, wanted: str, value: object) -> Error:
    return ArgumentTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


@contextmanager
def needing_executorch(function: str) -> Iterator[None]:
    """Turns a failed import into one that says what to install."""
    try:
        yield
    except ImportError as error:
        text = f"{function}() needs ExecuTorch: pip install executorch"
        raise ImportError(text) from error
