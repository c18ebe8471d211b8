"""Compares two profiles."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._options import Options, Selection, only, reading, refuse_others
from ._report import Report, Traces
from ._result import Input, Printer, Result, json_of, warn_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Diff(Result[dict[str, Any]]):
    """The rows, with the largest change first. The attributes are the keys of the JSON diff."""

    def __init__(self, printer: Printer) -> None:
        document = json_of(printer)
        super().__init__(document, document["rows"], printer)
        self.methods: list[dict[str, Any]] = document["methods"]
        self.gate: Literal["passed", "inconclusive", "failed"] | None = document["gate"]
        self.regressed: bool = document["regressed"]
        self.unit: str = document["unit"]
        self.warnings: list[str] = document["warnings"]

    def _has_page(self) -> bool:
        return True


def _open_side(
    side: Report | Traces, map: Input | None, program: Input | None, options: Mapping[str, Any]
) -> _native.Held:
    if isinstance(side, Report):
        return _native.open_timings(held=side._opened())
    own = {**options, "program": options.get("program") if program is None else program}
    return _native.open_timings(map=map, **reading(side, own))


def diff(
    old: Report | Traces,
    new: Report | Traces,
    map: Input | None = None,
    *,
    old_map: Input | None = None,
    new_map: Input | None = None,
    old_program: Input | None = None,
    new_program: Input | None = None,
    by: Literal["op", "type", "module", "kernel"] | None = None,
    top: int | None = None,
    fail_above: float | None = None,
    **options: Unpack[Options],
) -> Diff:
    """Compares two sides, as `dhmap diff` does.

    `old` and `new` are each a `Report`, a JSON report, or files as `report` takes them. `map` and
    the `options`, which are those of `report`, serve both; `old_map`, `new_map`, `old_program` and
    `new_program` serve one. `by` groups the rows, and `top` keeps that many of the largest changes.
    `fail_above` is the percentage by which a run may grow. A gate that fails raises nothing: see
    the result's `regressed` and `gate`.
    """
    refuse_others(options, Options)
    sides = {
        "old": _open_side(old, map if old_map is None else old_map, old_program, options),
        "new": _open_side(new, map if new_map is None else new_map, new_program, options),
    }
    chosen = {"by": by, "top": top, "fail_above": fail_above, **only(options, Selection)}
    made = Diff(partial(_native.diff, **sides, **chosen))
    warn_of(made.warnings)
    return made
