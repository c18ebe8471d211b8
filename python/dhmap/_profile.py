"""From a model to its report in one call."""

from __future__ import annotations

import os
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ._errors import ArgumentTypeError, Status, from_status, needing_executorch, wrong_type
from ._options import Options, refuse_others
from ._pack import pack
from ._reasons import collect_reasons, refusals
from ._report import Report, View, report
from ._result import FilePath


def _check_count(name: str, count: object, least: int) -> None:
    if not isinstance(count, int) or isinstance(count, bool):
        raise wrong_type(name, "an int", count)
    if count < least:
        raise from_status(Status.ARGUMENT, f"{name} must be at least {least}")


def _save(manager: Any, program: Path) -> None:
    try:
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_bytes(manager.buffer)
        manager.write_tensor_data_to_file(os.fspath(program.parent))
    except OSError as error:
        raise from_status(Status.IO, str(error)) from None
    except ValueError as error:
        raise from_status(Status.ARGUMENT, f"folder: {error}") from None


def profile(
    model: Any,
    inputs: Any,
    *,
    partitioners: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None,
    runs: int = 10,
    warm_up: int = 2,
    folder: FilePath | None = None,
    dynamic_shapes: Any = None,
    by: View | None = None,
    top: int | None = None,
    **options: Any,
) -> Report:
    """Exports the model, lowers it, runs it on this machine, and reports its time.

    `model` is a module, an ExportedProgram, a dict of those by method, or an ExecuTorch program
    manager. A module is run as in `eval()`. `inputs` is a tensor, a tuple of arguments or a dict of
    keyword arguments; for several methods it is a dict of those by method, as is torch.export's
    `dynamic_shapes`. `partitioners` is a list, or a dict of lists by method; the default is
    XNNPACK's, and an empty list delegates nothing.

    Each method is run `warm_up` times unrecorded, and then `runs` times. `folder` keeps model.pte,
    its sidecar and run.etdump, for the command line. `by`, `top` and the other `options` are those
    of `report`.
    """
    refuse_others(options, Options)
    if "program" in options:
        raise ArgumentTypeError("profile() makes its own program")
    more_reasons = refusals(options.pop("reasons", ()))
    _check_count("runs", runs, 1)
    _check_count("warm_up", warm_up, 0)
    if folder is not None and not isinstance(folder, (str, os.PathLike)):
        raise wrong_type("folder", "a path", folder)
    with needing_executorch("profile"):
        from . import _running

    calls = _running.list_calls(model, inputs)
    with collect_reasons() as reasons:
        manager = _running.lower(model, calls, partitioners, dynamic_shapes)
    with ExitStack() as cleanup:
        kept = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory()) if folder is None else folder
        )
        program, trace = kept / "model.pte", kept / "run.etdump"
        _save(manager, program)
        pack(program, manager, reasons=[*reasons, *more_reasons])
        _running.record(manager, program, calls, trace, runs, warm_up)
        places = {name: f"{at * runs}:{(at + 1) * runs}" for at, name in enumerate(calls)}
        options.setdefault("dims", _running.sizes_of(manager, calls))
        named = places if len(manager.methods) > 1 else None
        made = report(trace, runs=named, program=program, by=by, top=top, **options)
        # The page shows the program's bytes too, so the files last as long as the report.
        weakref.finalize(made, cleanup.pop_all().close)
        return made
