"""Says what time, what bytes and what error each line of a delegated model costs."""

from . import ops
from ._accuracy import Accuracy, accuracy
from ._accuracy_check import check_accuracy
from ._accuracy_eager import replay, save_reference
from ._accuracy_graph import tap
from ._builder import DelegateMappingBuilder
from ._bytes import Memory, Size, memory, size
from ._diff import Diff, diff
from ._errors import (
    ArgumentError,
    ArgumentTypeError,
    Error,
    MapWarning,
    MismatchError,
    OutOfMemoryError,
    Status,
)
from ._maps import Check, Listing, Summary, check, compose, lookup, show
from ._native import version as _version
from ._pack import pack
from ._profile import profile
from ._reasons import Reasons, Refusal, collect_reasons
from ._report import Events, Explanation, Finding, Report, Row, events, explain, report
from ._result import Result

__version__: str = _version

__all__ = [
    "Accuracy",
    "ArgumentError",
    "ArgumentTypeError",
    "Check",
    "DelegateMappingBuilder",
    "Diff",
    "Error",
    "Events",
    "Explanation",
    "Finding",
    "Listing",
    "MapWarning",
    "MismatchError",
    "OutOfMemoryError",
    "Reasons",
    "Refusal",
    "Report",
    "Result",
    "Row",
    "Status",
    "Summary",
    "accuracy",
    "check",
    "check_accuracy",
    "collect_reasons",
    "compose",
    "diff",
    "events",
    "explain",
    "lookup",
    "ops",
    "Memory",
    "Size",
    "memory",
    "size",
    "pack",
    "profile",
    "replay",
    "report",
    "save_reference",
    "show",
    "tap",
]
