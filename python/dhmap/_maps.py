"""Questions about a map: `show`, `lookup`, `check` and `compose`."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from . import _native
from ._errors import Status, from_status, wrong_type
from ._options import Reading, reading, refuse_others
from ._report import Traces
from ._result import FilePath, Input, Printer, Result, json_of, with_warnings, words

if TYPE_CHECKING:
    from typing_extensions import Unpack

Stage = Union[Input, dict[str, Any]]


class Listing(Result[dict[str, Any]]):
    """The list under one key of a command's JSON."""

    def __init__(self, printer: Printer, key: str) -> None:
        document = json_of(printer)
        super().__init__(document, document[key], printer)


class Summary(Result[dict[str, Any]]):
    """A map's instructions, each with its method. `methods` has their delegation too."""

    def __init__(self, printer: Printer) -> None:
        document = json_of(printer)
        self.program: dict[str, Any] | None = document["program"]
        self.methods: list[dict[str, Any]] = document["methods"]
        rows = [
            {"method": method["name"], **instruction}
            for method in self.methods
            for instruction in method["instructions"]
        ]
        super().__init__(document, rows, printer)


class Check(Listing):
    """The findings, worst first. It has `passed` where none of them is an error."""

    def __init__(self, printer: Printer, strict: bool) -> None:
        super().__init__(printer, "findings")
        self.counts: dict[str, int] = self.json["counts"]
        self.coverage: list[dict[str, Any]] = self.json.get("coverage") or []
        self.passed: bool = not self.counts["error"] and not (strict and self.counts["warning"])


def open_map(map: Input | None, program: Input | None) -> _native.Held:
    return with_warnings(_native.open_map(map=map, program=program), depth=2)


def show(map: Input | None = None, *, program: Input | None = None) -> Summary:
    """What a map holds, as `dhmap show` lists it.

    `map` is a sidecar, a record or a model graph, as a path or as its bytes. It is joined with
    `program`, which alone finds "<program>.dhmap".
    """
    return Summary(partial(_native.show, held=open_map(map, program)))


def lookup(
    map: Input | None = None,
    *,
    id: int | str | None = None,
    handle: int | None = None,
    module: str | None = None,
    line: str | None = None,
    method: str | None = None,
    instruction: int | None = None,
    program: Input | None = None,
) -> Listing:
    """Finds source ops, as `dhmap lookup` does.

    Give one of a delegate's `id`, a debug `handle`, a `module` (a path or a pattern, with its
    submodules) and a `line` such as "model.py:15". `method` and `instruction` narrow the search,
    and `instruction` alone lists its source ops. `map` and `program` are as for `show`.
    """
    query: dict[str, object] = {"id": id, "handle": handle, "module": module}
    if line is not None:
        if not isinstance(line, str):
            raise wrong_type("line", "a str", line)
        file, _, number = line.rpartition(":")
        if not file or not (number.isascii() and number.isdigit()):
            raise from_status(Status.ARGUMENT, f"line takes FILE:N, not {line!r}")
        query.update(file=file, line=int(number))
    held = open_map(map, program)
    printer = partial(_native.lookup, held=held, method=method, instruction=instruction, **query)
    return Listing(printer, "matches")


def check(
    map: Input | None = None,
    traces: Traces = (),
    *,
    min_coverage: float | None = None,
    strict: bool = False,
    ignore: str | Sequence[str] = (),
    **options: Unpack[Reading],
) -> Check:
    """Lints a map, as `dhmap check` does.

    `map`, `traces` and the `options` are as for `events`. `min_coverage` is the percentage of the
    traces' time that must be attributed. `ignore` leaves out the findings of those codes, and with
    `strict` a warning fails the check too.
    """
    refuse_others(options, Reading)
    if min_coverage is not None and not traces:
        raise from_status(Status.ARGUMENT, "min_coverage needs traces")
    wanted = {"check": True, "min_coverage": min_coverage, "ignore": words(ignore)}
    held = _native.open_profile(map=map, **wanted, **reading(traces, options))
    return Check(partial(_native.findings, held=with_warnings(held)), strict)


def _content(stage: Stage) -> Input:
    if not isinstance(stage, dict):
        return stage
    try:
        return json.dumps(stage).encode()
    except (TypeError, ValueError) as error:
        raise from_status(Status.ARGUMENT, f"a map must be plain data: {error}") from None


def compose(first: Stage, second: Stage, *later: Stage, output: FilePath) -> Path:
    """Joins the maps of successive stages into the sidecar `output`, as `dhmap compose` does.

    `first`, `second` and each `later` stage are paths, bytes, or dicts with the keys of a
    hand-written map.
    """
    if not isinstance(output, (str, os.PathLike)):
        raise wrong_type("output", "a path", output)
    stages = [_content(stage) for stage in (first, second, *later)]
    held = _native.open_map(map=stages[0])
    for stage in stages[1:]:
        held = _native.compose(first=held, second=_native.open_map(map=stage))
    paths = [stage for stage in stages if not isinstance(stage, bytes) and os.path.exists(stage)]
    if os.path.exists(output) and any(os.path.samefile(output, path) for path in paths):
        raise from_status(Status.ARGUMENT, f"{os.fsdecode(output)} is one of the inputs")
    _native.sidecar(held=with_warnings(held), output=output)
    return Path(os.fsdecode(output))
