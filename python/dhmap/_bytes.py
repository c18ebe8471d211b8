"""Bytes: `size` and `memory`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Union

from . import _native
from ._errors import Status, from_status
from ._options import Grouping, refuse_others
from ._result import FilePath, Printer, Result, json_of, warn_of, words

if TYPE_CHECKING:
    from typing_extensions import Unpack

Files = Union[FilePath, Sequence[FilePath]]


class Size(Result[dict[str, Any]]):
    """The rows, which sum to `total`. The attributes are the keys of the JSON."""

    def __init__(self, printer: Printer) -> None:
        document = json_of(printer)
        super().__init__(document, document["rows"], printer)
        self.total: int = document["total"]
        self.duplicated: int = document["duplicated"]
        self.findings: list[dict[str, Any]] = document["findings"]
        self.base: int | None = document.get("base")
        self.exceeds: bool = document.get("exceeds", False)
        self.warnings: list[str] = document["warnings"]

    def _has_page(self) -> bool:
        return self.base is None


class Memory(Result[dict[str, Any]]):
    """The tensors alive at each method's peak. `methods` has each one's figures."""

    def __init__(self, printer: Printer) -> None:
        document = json_of(printer)
        self.methods: list[dict[str, Any]] = document["methods"]
        self.warnings: list[str] = document["warnings"]
        rows = [{"method": each["method"], **row} for each in self.methods for row in each["rows"]]
        super().__init__(document, rows, printer)

    def _has_page(self) -> bool:
        return True


def size(
    program: Files,
    map: FilePath | None = None,
    *,
    data: Files = (),
    by: Literal["module", "op", "kind", "dtype", "backend"] | None = None,
    top: int | None = None,
    base: Files | None = None,
    base_map: FilePath | None = None,
    base_data: Files = (),
    fail_above: float | None = None,
    force: bool = False,
    **grouping: Unpack[Grouping],
) -> Size:
    """Says what fills a program, as `dhmap size` does.

    `program` is a path, a folder or a list of its files, `map` its sidecar or record, and `data`
    its files of weights. `force` uses a map even where it does not belong. The view `by` is by
    module where there is a map. `top`, and the `grouping` options `fold`, `depth`, `focus` and
    `ignore`, are as for `report`.

    With `base`, an older program that may have a `base_map` and `base_data`, the rows are the
    changes. Growth of more than `fail_above` percent raises nothing, but sets `exceeds`.
    """
    refuse_others(grouping, Grouping)
    if base is None and (fail_above is not None or base_map is not None or base_data):
        raise from_status(Status.ARGUMENT, "fail_above, base_map and base_data need a base")
    sides = {
        "held": _native.open_size(program=words(program), map=map, data=words(data), force=force)
    }
    if base is not None:
        sides["base"] = _native.open_size(
            program=words(base), map=base_map, data=words(base_data), force=force
        )
    made = Size(partial(_native.size, by=by, top=top, fail_above=fail_above, **sides, **grouping))
    warn_of(made.warnings)
    return made


def memory(
    program: Files,
    map: FilePath | None = None,
    *,
    method: str | None = None,
    top: int | None = None,
    force: bool = False,
    **grouping: Unpack[Grouping],
) -> Memory:
    """Says what fills a program's planned memory, as `dhmap memory` does.

    `method` keeps only that method, and `top` that many rows of each. `program`, `map`, `force` and
    `grouping` are as for `size`.
    """
    refuse_others(grouping, Grouping)
    wanted = {"map": map, "method": method, "top": top, "force": force, **grouping}
    made = Memory(
        partial(_native.memory, held=_native.open_memory(program=words(program), **wanted))
    )
    warn_of(made.warnings)
    return made
