"""What every command's result can do: list its rows, print, show in a notebook and be saved."""

from __future__ import annotations

import html
import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Union, overload

from . import _native
from ._errors import MapWarning, Status, from_status, wrong_type

if TYPE_CHECKING:
    import pandas

FilePath = Union[str, "os.PathLike[str]"]
Input = Union[FilePath, bytes]  # a file's path, or its content

# A function of the extension, with all its arguments but the format and the output.
Printer = Callable[..., Any]

AnyRow = TypeVar("AnyRow", bound=Mapping[str, Any])

_FORMATS_BY_SUFFIX = {
    ".txt": "table",
    ".csv": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".md": "markdown",
    ".html": "html",
    ".htm": "html",
    ".pprof": "pprof",
    ".pb.gz": "pprof",
    ".trace.json": "perfetto",
    ".perfetto.json": "perfetto",
    ".safetensors": "safetensors",
}


def warn_of(texts: Iterable[str], depth: int = 1) -> None:
    """Issues each at the line that called the public function, which is `depth` calls above."""
    for text in texts:
        warnings.warn(text, MapWarning, stacklevel=2 + depth)


def with_warnings(held: _native.Held, depth: int = 1) -> _native.Held:
    warn_of(_native.warnings(held=held), depth + 1)
    return held


def words(given: object) -> tuple[object, ...]:
    """One word, several, or a dict of NAME=VALUE, as an option that may be repeated takes them."""
    if isinstance(given, Mapping):
        return tuple(f"{name}={value}" for name, value in given.items())
    return () if given is None else tuple(given) if isinstance(given, (list, tuple)) else (given,)


def json_of(printer: Printer) -> Any:
    return json.loads(printer(format="json").decode(errors="replace"))


def _format_for(path: FilePath) -> str:
    if not isinstance(path, (str, os.PathLike)):
        raise wrong_type("path", "a path", path)
    name = os.fsdecode(path).lower()
    suffixes = [suffix for suffix in _FORMATS_BY_SUFFIX if name.endswith(suffix)]
    if not suffixes:
        known = ", ".join(_FORMATS_BY_SUFFIX)
        raise from_status(Status.ARGUMENT, f"give a format, or a path that ends in one of {known}")
    return _FORMATS_BY_SUFFIX[max(suffixes, key=len)]


class Result(Sequence[AnyRow]):
    """A sequence of rows, each a dict with the keys that the command's JSON gives it.

    A copy or a pickle keeps the rows and the table, but cannot be saved in other formats.
    """

    # These stay out of vars(), which holds the keys of the JSON alone.
    __slots__ = ("__dict__", "__weakref__", "_held", "_printer", "_selection", "_table", "json")

    def __init__(
        self, document: Mapping[str, Any], rows: list[AnyRow], printer: Printer | None
    ) -> None:
        self.json = document
        self.rows = rows
        self._printer = printer
        self._table: str | None = None
        self._held: _native.Held | None = None
        self._selection: dict[str, Any] = {}

    @overload
    def __getitem__(self, index: int) -> AnyRow: ...
    @overload
    def __getitem__(self, index: slice) -> list[AnyRow]: ...
    def __getitem__(self, index: int | slice) -> AnyRow | list[AnyRow]:
        return self.rows[index]

    def __len__(self) -> int:
        return len(self.rows)

    def __str__(self) -> str:
        return self.table() if self._printer else self._table or repr(self)

    def __repr__(self) -> str:
        return f"<dhmap.{type(self).__name__}: {len(self)} rows>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "json": self.json, "_table": str(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Result.__init__(self, {}, [], None)
        for name, value in state.items():
            setattr(self, name, value)

    def _opened(self) -> _native.Held:
        if self._held is None:
            raise from_status(Status.ARGUMENT, "this result is a copy; run the command again")
        return self._held

    def _has_page(self) -> bool:
        return False

    def _repr_html_(self) -> str:
        if not self._has_page() or not self._printer:
            return f"<pre>{html.escape(str(self))}</pre>"
        # The frame keeps the page's styles and scripts apart from the notebook's.
        page = html.escape(self.render("html").decode(errors="replace"))
        size = "width: 100%; height: 820px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{size}" srcdoc="{page}"></iframe>'

    def _print(self, **options: object) -> Any:
        if not self._printer:
            raise from_status(Status.ARGUMENT, "this result is a copy; run the command again")
        return self._printer(**options)

    def table(self, width: int | None = None) -> str:
        """The command's table, fitted to `width` columns, or to 100."""
        text: str = self._print(format="table", width=width).decode(errors="replace")
        return text.rstrip("\n")

    def render(self, format: str, *, source_root: FilePath | None = None) -> bytes:
        """What the command writes with this `--format`. `source_root` is as for `save`."""
        content: bytes = self._print(format=format, source_root=source_root)
        return content

    def save(
        self, path: FilePath, format: str | None = None, *, source_root: FilePath | None = None
    ) -> Path:
        """Writes `path`, whole or not at all, in `format` or else that of its suffix.

        A page shows the code of the model's files that lie in `source_root`.
        """
        if path is None:
            raise wrong_type("path", "a path", path)
        self._print(format=format or _format_for(path), output=path, source_root=source_root)
        return Path(os.fsdecode(path))

    def to_pandas(self) -> pandas.DataFrame:
        """One line for each row, and one column for each key."""
        return import_pandas().DataFrame(self.rows)


def import_pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas() needs pandas: pip install pandas") from error
    return pandas
