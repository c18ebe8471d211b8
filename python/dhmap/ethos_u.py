"""Keeps Vela's cycle estimates while ExecuTorch lowers a model for Arm's Ethos-U.

    with keep_estimates("estimates"):
        edge = to_edge_transform_and_lower(program, partitioner=[...], generate_etrecord=True)

Then `dhmap report estimates/call*/output/out_debug.xml --map model.etrecord` reads them.
"""

from __future__ import annotations

import importlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

__all__ = ["keep_estimates"]

_DATABASE = "output/out_debug.xml"
_KEPT = ("out.tosa", _DATABASE, "output/*.csv")
_VELA_FLAGS = ("--enable-debug-db", "--verbose-performance")


def _with_debugging(compile_specs: Any, folder: str) -> Any:
    module = importlib.import_module("executorch.backends.arm.ethosu.compile_spec")
    spec = module.EthosUCompileSpec._from_list(compile_specs)
    spec.compiler_flags += [flag for flag in _VELA_FLAGS if flag not in spec.compiler_flags]
    spec.dump_intermediate_artifacts_to(folder)
    spec.dump_debug_info(spec.DebugMode.TOSA)
    return spec._to_list()


def _copy_output(scratch: Path, call: Path) -> None:
    (call / "output").mkdir(parents=True, exist_ok=True)
    for pattern in _KEPT:
        for path in scratch.glob(pattern):
            shutil.copyfile(path, call / path.relative_to(scratch))


@contextmanager
def keep_estimates(folder: str | os.PathLike[str]) -> Iterator[list[Path]]:
    """Keeps the files of each partition that is compiled inside the block, in `folder/call<N>`.

    N counts partitions as they are compiled. The list that is yielded gains the path of each
    `out_debug.xml`. Those of an earlier export into the folder are removed first. The compile spec
    needs no debug options, and the program gains none. One thread at a time may use this.
    """
    backend = importlib.import_module("executorch.backends.arm.ethosu.backend").EthosUBackend
    original = backend.preprocess
    databases: list[Path] = []

    def preprocess(edge_program: Any, compile_specs: Any) -> Any:
        call = Path(folder, f"call{len(databases)}")
        # The backend splits Vela's command line at spaces, which the user's folder may have.
        with tempfile.TemporaryDirectory() as scratch:
            result = original(edge_program, _with_debugging(compile_specs, scratch))
            _copy_output(Path(scratch), call)
        databases.append(call / _DATABASE)
        return result

    for stale in Path(folder).glob(f"call[0-9]*/{_DATABASE}"):
        stale.unlink()
    backend.preprocess = staticmethod(preprocess)
    try:
        yield databases
    finally:
        backend.preprocess = staticmethod(original)
