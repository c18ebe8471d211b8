"""Turns the profiles of delegated models back into source ops, modules and lines."""

from ._builder import DelegateMappingBuilder
from ._errors import (
    ArgumentError,
    ArgumentTypeError,
    Error,
    MapWarning,
    MismatchError,
    OutOfMemoryError,
    Status,
)
from ._native import version as _version
from ._pack import pack
from ._reasons import Reasons, Refusal, collect_reasons
from ._report import Report, Row, report

__version__: str = _version

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "DelegateMappingBuilder",
    "Error",
    "MapWarning",
    "MismatchError",
    "OutOfMemoryError",
    "Reasons",
    "Refusal",
    "Report",
    "Row",
    "Status",
    "collect_reasons",
    "pack",
    "report",
]
