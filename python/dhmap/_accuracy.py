"""Compares two sides' tensors from their files, which needs no torch."""

from __future__ import annotations

from functools import partial
from typing import Literal, TypedDict

from . import _native
from ._result import FilePath, Printer, Result, json_of, warn_of

Precision = Literal["float", "fp16", "bf16", "int8"]


class _Place(TypedDict):
    key: str
    module: str
    op: str | None
    source: str | None
    file: str | None
    method: str | None


class _OptionalFigures(TypedDict, total=False):
    mismatched: int  # for indices and truth values
    test_key: str  # where the op was folded or replaced


class Point(_Place, _OptionalFigures):
    """A dict with the keys of a point of the JSON result."""

    shape: list[int]
    dtype: str
    compared: int
    max_abs_error: float | None
    mse: float | None
    sqnr_db: float | None
    cosine: float | None
    nan: int
    inf: int
    min: float | None
    max: float | None


class Culprit(_Place):
    """A dict with the keys of a culprit of the JSON result."""

    reason: str
    span: list[str]


class Accuracy(Result[Point]):
    """A comparison's points, in source order. The attributes are the keys of the JSON."""

    def __init__(self, printer: Printer) -> None:
        document = json_of(printer)
        super().__init__(document, document["points"], printer)
        self.verdict: Literal["agrees", "diverges", "inconclusive"] | None = document["verdict"]
        self.precision: Precision = document["precision"]
        self.limit_db: float = document["limit_db"]
        self.runs: int = document["runs"]
        self.doubt: str | None = document["doubt"]
        self.culprits: list[Culprit] = document["culprits"]
        self.points: list[Point] = document["points"]
        self.missing: list[str] = document["missing"]
        self.unpaired: list[str] = document["unpaired"]
        self.warnings: list[str] = document["warnings"]
        self.notes: list[str] = document["notes"]
        # Where check_accuracy replayed, the comparison in which error builds up along the model.
        self.end_to_end: Accuracy | None = None

    def _has_page(self) -> bool:
        return True

    def __repr__(self) -> str:
        blamed = "".join(f", at {culprit['key']}" for culprit in self.culprits[:1])
        return f"<dhmap.Accuracy: {self.verdict or 'one side'}{blamed}, {len(self.points)} points>"


def compare_files(**arguments: object) -> Accuracy:
    """As `accuracy`, but its warnings are only listed."""
    return Accuracy(partial(_native.accuracy, held=_native.open_accuracy(**arguments)))


def accuracy(
    reference: FilePath | None,
    test: FilePath,
    *,
    map: FilePath | None = None,
    program: FilePath | None = None,
    buffer: FilePath | None = None,
    reference_map: FilePath | None = None,
    reference_program: FilePath | None = None,
    reference_buffer: FilePath | None = None,
    precision: Precision | None = None,
    method: str | None = None,
    force: bool = False,
) -> Accuracy:
    """Compares two sides, as `dhmap accuracy` does. With no reference, lists the test's tensors.

    `reference` and `test` are each a run's folder, an ETDump with logged tensors, or a safetensors
    file. `map`, `program` and `buffer` are the test's record, program and debug buffer, where those
    are not beside it; `reference_map`, `reference_program` and `reference_buffer` are the
    reference's. `precision` says how much error to expect, where the files do not show it. `method`
    compares only that method. `force` goes on where the inputs differ, or files do not belong
    together.
    """
    made = compare_files(
        reference=reference,
        test=test,
        map=map,
        program=program,
        buffer=buffer,
        reference_map=reference_map,
        reference_program=reference_program,
        reference_buffer=reference_buffer,
        precision=precision,
        method=method,
        force=force,
    )
    warn_of(made.warnings)
    return made
