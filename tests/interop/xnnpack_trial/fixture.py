"""Copies a capture into tests/xnnpack/data: fixture.py CAPTURE_FOLDER...

The record loses its weights, and the folders in its stack traces.
"""

import re
import shutil
import sys
import zipfile
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "xnnpack" / "data"
KEPT = ("ETRECORD_V0", "debug_handle_map", "delegate_map", "edge_dialect_exported_program/forward")


def without_folders(graph: bytes) -> bytes:
    graph = re.sub(rb'File \\"[^"]*/site-packages/', rb'File \\"site-packages/', graph)
    return re.sub(rb'File \\"/[^"]*/', rb'File \\"', graph)


def slim_record(source: Path, target: Path) -> None:
    """Keeps only the members that dhmap reads. The two paths may be one."""
    with zipfile.ZipFile(source) as record:
        members = {name: without_folders(record.read(name)) for name in KEPT}
    with zipfile.ZipFile(target, "w") as slim:
        for name, content in members.items():
            slim.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def copy_capture(folder: Path) -> None:
    target = DATA / folder.name
    target.mkdir(parents=True, exist_ok=True)
    for name in ("model.pte", "run.etdump", "truth.json"):
        shutil.copyfile(folder / name, target / name)
    slim_record(folder / "model.etrecord", target / "model.etrecord")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        copy_capture(Path(argument))
