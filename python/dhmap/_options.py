"""The keywords that several functions share, which are the command's options."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._errors import ArgumentTypeError
from ._reasons import Refusal, refusals
from ._result import FilePath, Input, words


class Grouping(TypedDict, total=False):
    """What to see of any measure."""

    fold: bool
    depth: int | None
    focus: str | None
    ignore: str | None


class Selection(Grouping, total=False):
    """What to see of time."""

    stat: Literal["mean", "median", "min"] | None


class Reading(TypedDict, total=False):
    """How to read traces. `tick_unit` and `clock_hz` may be dicts by backend."""

    program: Input | None
    method: str | None
    skip: int
    runs: str | Sequence[str] | Mapping[str, str] | None  # as "1:" or {"prefill": "0"}
    force: bool
    hide: FilePath | Sequence[FilePath] | None
    dims: Mapping[str, int] | None
    reasons: Iterable[Refusal]
    instruction: int | None
    trace_format: str | None
    tick_unit: str | Mapping[str, str] | None
    clock_hz: float | Mapping[str, float] | None
    id_arg: str | None
    id_column: str | None
    duration_column: str | None
    start_column: str | None
    end_column: str | None
    separator: str | None
    decimal_mark: str | None


class Options(Reading, Selection, total=False):
    """Both."""


def refuse_others(options: Mapping[str, Any], known: Any) -> None:
    for name in options.keys() - known.__optional_keys__:
        raise ArgumentTypeError(f"there is no keyword argument {name!r}")


def only(options: Mapping[str, Any], known: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in known.__optional_keys__}


def _by_backend(setting: object) -> list[tuple[object, object]]:
    if isinstance(setting, Mapping):
        return list(setting.items())
    return [] if setting is None else [(None, setting)]


def reading(traces: object, options: Mapping[str, Any]) -> dict[str, Any]:
    """The extension's arguments for opening these traces."""
    units = ((backend, unit, None) for backend, unit in _by_backend(options.get("tick_unit")))
    rates = ((backend, None, hz) for backend, hz in _by_backend(options.get("clock_hz")))
    return {
        **only(options, Reading),
        **{name: words(options.get(name)) for name in ("runs", "hide", "dims")},
        "traces": tuple(traces) if isinstance(traces, (list, tuple)) else (traces,),
        "clocks": (*units, *rates),
        "reasons": refusals(options.get("reasons", ())),
    }
