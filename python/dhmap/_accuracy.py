"""Compares two sides' tensors from their files, which needs no torch."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from . import _native
from ._errors import MapWarning
from ._pack import FilePath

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


class Accuracy:
    """A comparison. The attributes are the keys of the JSON result, and str() gives the table."""

    def __init__(self, document: Mapping[str, Any], table: str) -> None:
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
        self._table = table

    def __str__(self) -> str:
        return self._table

    def __repr__(self) -> str:
        blamed = "".join(f", at {culprit['key']}" for culprit in self.culprits[:1])
        return f"<dhmap.Accuracy: {self.verdict or 'one side'}{blamed}, {len(self.points)} points>"


def compare_files(**arguments: object) -> Accuracy:
    """As `accuracy`, but its warnings are only listed."""
    document, table = _native.accuracy(**arguments)
    return Accuracy(json.loads(document), table)


def warn_of(result: Accuracy) -> Accuracy:
    """Issues the result's warnings at the line that called the caller."""
    for warning in result.warnings:
        warnings.warn(warning, MapWarning, stacklevel=3)
    return result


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
    output: FilePath | None = None,
    format: Literal["table", "csv", "json", "html", "safetensors"] = "html",
    source_root: FilePath | None = None,
) -> Accuracy:
    """Compares two sides, as `dhmap accuracy` does with the same options.

    With None for the reference it lists the test's tensors. Where `output` is given, the result is
    also written there, as a page unless `format` names another.
    """
    return warn_of(
        compare_files(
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
            output=output,
            format=format,
            source_root=source_root,
        )
    )
