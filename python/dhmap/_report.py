"""Time: `report`, `explain` and `events`."""

from __future__ import annotations

import builtins
import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union

from . import _native
from ._options import Options, Reading, Selection, only, reading, refuse_others
from ._result import FilePath, Input, Printer, Result, import_pandas, json_of, with_warnings

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

Traces = Union[Input, Sequence[FilePath]]
View = Literal["op", "event", "type", "module", "line", "backend", "kernel"]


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
    metadata: list[builtins.bytes]  # with metadata=True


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
    dtype: str | None
    flops: float | None
    rate: float | None
    kernels: list[str]
    bytes: float | None
    repeats: int


class Finding(TypedDict):
    """A dict with the keys of a finding of `dhmap explain`."""

    code: str
    per_run: float
    share: float
    message: str
    advice: str
    source: str | None
    members: list[dict[str, Any]]
    method: str | None
    phase: str | None
    kernels: list[str]
    reasons: list[str]
    calls: int


class Explanation(Result[Finding]):
    """What stands out, with the most time first."""

    def __init__(self, printer: Printer) -> None:
        document = json_of(printer)
        super().__init__(document, document["findings"], printer)
        self.findings: list[Finding] = self.rows
        self.unit: str = document["unit"]

    def __repr__(self) -> str:
        return str(self)


class Events(Result[dict[str, Any]]):
    """Every event, with parents before their children."""

    def __init__(self, printer: Printer) -> None:
        lines = printer(format="jsonl").splitlines()
        super().__init__({}, [json.loads(line.decode(errors="replace")) for line in lines], printer)


class Report(Result[Row]):
    """A profile's rows, costliest first. The attributes are the keys of the JSON report."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        super().__init__(document, document["rows"], None)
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

    def __repr__(self) -> str:
        return f"<dhmap.Report by {self.by}: {len(self)} rows, {self.total} {self.unit}>"

    def _has_page(self) -> bool:
        return True

    def view(
        self, by: View | None = None, *, top: int | None = None, **selection: Unpack[Selection]
    ) -> Report:
        """The same runs in another view, without reading them again.

        `by` and `top` are as for `report`, and `selection` is its options that choose what to see.
        """
        refuse_others(selection, Selection)
        return view_of(self._opened(), by, top, selection)

    def explain(self, **selection: Unpack[Selection]) -> Explanation:
        """What stands out in these runs.

        `selection` is the options of `report` that choose what to see. Each replaces the report's
        own.
        """
        refuse_others(selection, Selection)
        chosen = {**self._selection, **selection}
        return Explanation(partial(_native.explain, held=self._opened(), **chosen))

    def events(self) -> Events:
        """The events behind the rows."""
        return Events(partial(_native.events, held=self._opened()))

    def to_pandas(self) -> pandas.DataFrame:
        """One line for each row, and one column for each key."""
        pandas = import_pandas()
        always = [key for key in Row.__annotations__ if key in Row.__required_keys__]
        frame = pandas.DataFrame(self.rows, columns=None if self.rows else always)
        # A None among integers would turn them all into floats.
        for key in ("instruction", "min", "max"):
            kind = "Int64" if key == "instruction" else "UInt64"
            frame[key] = pandas.array([dict(row)[key] for row in self.rows], dtype=kind)
        return frame


def view_of(
    held: _native.Held, by: View | None, top: int | None, selection: Mapping[str, Any]
) -> Report:
    printer = partial(_native.report, held=held, by=by, top=top, **selection)
    made = Report(json_of(printer))
    made._printer, made._held, made._selection = printer, held, dict(selection)
    return made


def report(
    traces: Traces,
    map: Input | None = None,
    *,
    by: View | None = None,
    top: int | None = None,
    samples: bool = False,
    metadata: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Attributes the events of one or more traces, as `dhmap report` does with the same options.

    `traces` may also be a folder, or the trace, program and map in any order. `map` is a sidecar, a
    record or a model graph. Bytes are a file's content. The view `by` is by op, or by module where
    there is a `depth`. `top` keeps that many rows, and one for the rest. `samples` adds each row's
    raw samples and their runs; `metadata` adds the bytes that each of its events carried.

    The `options` are those that `dhmap report --help` describes:

    - What to see: `stat`, `fold`, `depth`, and the regular expressions `focus` and `ignore`.
    - Which runs: `method`, `skip`, and `runs`, which is as "1:", a list of such, or a dict by name.
    - The model: `program`, `force`, `hide` (a path or a list), `dims` (a dict of symbolic sizes),
      and `reasons` (what `collect_reasons` gathered).
    - The trace: `trace_format`, `instruction`, `id_arg`, and `tick_unit` and `clock_hz`, which take
      one value or a dict by backend.
    - CSV: `id_column`, `duration_column`, `start_column`, `end_column`, `separator` and
      `decimal_mark`.
    """
    refuse_others(options, Options)
    held = with_warnings(_native.open_profile(map=map, **reading(traces, options)))
    selection = only(options, Selection)
    made = view_of(held, by, top, selection)
    if samples or metadata:
        wanted = {"by": by, "top": top, "samples": samples, "metadata": metadata, **selection}
        for row, fields in zip(made.json["rows"], _native.raw_fields(held=held, **wanted)):
            row.update(fields)
    return made


def explain(traces: Traces, map: Input | None = None, **options: Unpack[Options]) -> Explanation:
    """Says what stands out, as `dhmap explain` does. The arguments are as for `report`."""
    refuse_others(options, Options)
    held = with_warnings(_native.open_profile(map=map, **reading(traces, options)))
    return Explanation(partial(_native.explain, held=held, **only(options, Selection)))


def events(traces: Traces, map: Input | None = None, **options: Unpack[Reading]) -> Events:
    """Lists every event, as `dhmap events` does.

    The arguments are as for `report`, less the options that choose what to see.
    """
    refuse_others(options, Reading)
    held = _native.open_profile(map=map, keeps_cut_runs=True, **reading(traces, options))
    return Events(partial(_native.events, held=with_warnings(held)))
