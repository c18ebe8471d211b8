from __future__ import annotations

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

from . import _native
from ._errors import MapWarning
from ._pack import FilePath, Input

if TYPE_CHECKING:
    import pandas


class _OptionalFields(TypedDict, total=False):
    members: list[dict[str, Any]]  # these four by op
    standard_error: float | None
    degrees_of_freedom: float | None
    delegate_call: bool
    quantiles: list[float]
    accounted: dict[str, int]  # in every view but by event
    rest: bool  # on the row for all that is beyond `top`
    samples: list[int]  # these two with samples=True
    sample_runs: list[int]
    metadata: list[bytes]  # with metadata=True


class Row(_OptionalFields):
    """A dict with the keys of a row of the JSON report."""

    method: str | None
    instruction: int | None
    name: str
    backend: str | None
    track: str | None
    match: Literal["exact", "inferred", "partition", "overhead", "unknown"]
    kind: str
    estimate: bool
    handles: list[int]
    nodes: list[str]
    ops: list[str | None]
    serves: list[int]
    op: str | None
    module: str | None
    source: str | None
    file: str | None
    phase: str | None
    label: str | None
    unit: str
    count: int
    total: int
    self: int
    min: int | None
    p10: float | None
    p50: float | None
    p90: float | None
    max: int | None
    mean: float | None
    per_run: float
    stddev: float | None


class Report(Sequence[Row]):
    """A profile's rows, costliest first. The attributes are the keys of the JSON report."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self.rows: list[Row] = document["rows"]
        self.by: str = document["by"]
        self.unit: str = document["unit"]
        self.runs: dict[str, int] = document["runs"]
        self.wall: int = document["wall"]
        self.total: int = document["total"]
        self.accounted: dict[str, int] = document["accounted"]
        self.other_units: dict[str, dict[str, Any]] = document["other_units"]
        self.methods: list[dict[str, Any]] = document.get("methods", [])  # by op only
        self.load: dict[str, Any] = document["load"]
        self.warnings: list[str] = document["warnings"]
        self.notes: list[str] = document.get("notes", [])

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        return self.rows[index]

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<dhmap.Report by {self.by}: {len(self)} rows, {self.total} {self.unit}>"

    def to_pandas(self) -> pandas.DataFrame:
        """One line for each row, and one column for each key."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas() needs pandas: pip install pandas") from error
        always = [key for key in Row.__annotations__ if key in Row.__required_keys__]
        frame = pandas.DataFrame(self.rows, columns=None if self.rows else always)
        # A None among integers would turn them all into floats.
        for key in ("instruction", "min", "max"):
            kind = "Int64" if key == "instruction" else "UInt64"
            frame[key] = pandas.array([dict(row)[key] for row in self.rows], dtype=kind)
        return frame


def _by_backend(setting: object) -> list[tuple[object, object]]:
    if isinstance(setting, Mapping):
        return list(setting.items())
    return [] if setting is None else [(None, setting)]


def _run_words(runs: object) -> tuple[object, ...]:
    if isinstance(runs, Mapping):
        return tuple(f"{name}={ranges}" for name, ranges in runs.items())
    return () if runs is None else tuple(runs) if isinstance(runs, (list, tuple)) else (runs,)


def report(
    traces: Input | Sequence[FilePath],
    map: Input | None = None,
    *,
    program: Input | None = None,
    by: Literal["op", "event", "type", "module", "line", "backend"] = "op",
    samples: bool = False,
    metadata: bool = False,
    method: str | None = None,
    skip: int = 0,
    top: int | None = None,
    force: bool = False,
    instruction: int | None = None,
    trace_format: str | None = None,
    tick_unit: str | Mapping[str, str] | None = None,
    clock_hz: float | Mapping[str, float] | None = None,
    id_arg: str | None = None,
    id_column: str | None = None,
    duration_column: str | None = None,
    start_column: str | None = None,
    end_column: str | None = None,
    separator: str | None = None,
    decimal_mark: str | None = None,
    runs: str | Sequence[str] | Mapping[str, str] | None = None,
    stat: Literal["mean", "median", "min"] = "mean",
) -> Report:
    """Attributes the events of one or more traces, as `dhmap report` does with the same options.

    `traces` may also be a folder, or the trace, program and map in any order. `runs` is what --runs
    takes, as "1:", ["prefill=0", "decode=1:"] or {"prefill": "0", "decode": "1:"}.
    Bytes are a file's content. `tick_unit` and `clock_hz` may be dicts by backend.
    `samples` adds each row's raw samples and their runs; `metadata` adds the bytes that each of
    its events carried.
    """
    text, raw_fields = _native.report(
        traces=tuple(traces) if isinstance(traces, (list, tuple)) else (traces,),
        map=map,
        program=program,
        by=by,
        samples=samples,
        metadata=metadata,
        method=method,
        skip=skip,
        top=top,
        force=force,
        instruction=instruction,
        trace_format=trace_format,
        clocks=(
            *((backend, unit, None) for backend, unit in _by_backend(tick_unit)),
            *((backend, None, hz) for backend, hz in _by_backend(clock_hz)),
        ),
        id_arg=id_arg,
        id_column=id_column,
        duration_column=duration_column,
        start_column=start_column,
        end_column=end_column,
        separator=separator,
        decimal_mark=decimal_mark,
        runs=_run_words(runs),
        stat=stat,
    )
    document = json.loads(text)
    for row, fields in zip(document["rows"], raw_fields):
        row.update(fields)
    for warning in document["warnings"]:
        warnings.warn(warning, MapWarning, stacklevel=2)
    return Report(document)
