"""Operator lists for selective builds, as `dhmap ops` has them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from . import _native
from ._errors import Status, from_status
from ._maps import Listing, open_map
from ._result import FilePath, Input, Result, with_warnings

__all__ = ["OperatorList", "diff", "read", "why"]


class OperatorList(Result[dict[str, Any]]):
    """The operators of a list, with their flags. It prints and saves as selected_operators.yaml."""

    def __init__(self, held: _native.Held) -> None:
        super().__init__({}, _native.operators(held=held), partial(_native.oplist, held=held))
        self._held = held

    def __or__(self, other: OperatorList | FilePath) -> OperatorList:
        return OperatorList(_native.merge_oplists(held=self._opened(), other=_held_of(other)))

    def has(self, operator: str, *, root: bool = False, training: bool = False) -> bool:
        """Whether it selects `operator`, and as a `root` or for `training` where that is asked."""
        return _native.oplist_has(held=self._opened(), op=operator, root=root, training=training)

    def has_dtype(self, kernel_tag: str, dtype: str) -> bool:
        """Whether it selects `dtype` for the kernel that has `kernel_tag`."""
        return _native.oplist_has(held=self._opened(), op=kernel_tag, dtype=dtype or "")

    def save(
        self, path: FilePath, format: str | None = "yaml", *, source_root: FilePath | None = None
    ) -> Path:
        """Writes the YAML to `path`, whatever its suffix. There is no other `format`."""
        if format not in (None, "yaml"):
            raise from_status(Status.ARGUMENT, f"an operator list is saved as yaml, not {format}")
        return super().save(path, "yaml")


def _held_of(source: OperatorList | FilePath) -> _native.Held:
    return (source if isinstance(source, OperatorList) else read(source))._opened()


def read(
    first: FilePath, *more: FilePath, root: bool = True, training: bool = True
) -> OperatorList:
    """All that these programs, maps and lists need.

    `first` and `more` are their paths. `root` and `training` are the flags of the operators in a
    bare list of names.
    """
    held = with_warnings(_native.open_oplist(path=first, root=root, training=training))
    for path in more:
        other = with_warnings(_native.open_oplist(path=path, root=root, training=training))
        held = _native.merge_oplists(held=held, other=other)
    return OperatorList(held)


def diff(needed: OperatorList | FilePath, available: OperatorList | FilePath) -> Listing:
    """What `needed` has and `available` lacks. Each is a list, or a path as `read` takes it."""
    printer = partial(_native.oplist_diff, held=_held_of(needed), other=_held_of(available))
    return Listing(printer, "missing")


def why(operator: str, map: Input | None = None, *, program: Input | None = None) -> Listing:
    """The modules and lines that pull in the kernel of `operator`.

    A name without an overload stands for all of them. `map` and `program` are as for `show`.
    """
    return Listing(partial(_native.why, held=open_map(map, program), op=operator), "uses")
