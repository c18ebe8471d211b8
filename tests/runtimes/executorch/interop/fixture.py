"""Copies captures among the data of `make test`: fixture.py DATA_FOLDER CAPTURE_FOLDER...

A record loses its weights, and the folders in its stack traces.
"""

import re
import shutil
import sys
import zipfile
from pathlib import Path

PICKLES = ("_state_dict", "_constants", "_example_inputs", "_outputs", "_inputs")
COPIED = ("model.pte", "run.etdump", "truth.json", "written.json")


def without_folders(graph: bytes) -> bytes:
    graph = re.sub(rb'File \\"[^"]*/site-packages/', rb'File \\"site-packages/', graph)
    return re.sub(rb'File \\"/[^"]*/', rb'File \\"', graph)


def slim_record(source: Path, target: Path) -> None:
    """Keeps only the members that are text. The two paths may be one."""
    with zipfile.ZipFile(source) as record:
        kept = [name for name in record.namelist() if not name.endswith(PICKLES)]
        members = {name: without_folders(record.read(name)) for name in kept}
    with zipfile.ZipFile(target, "w") as slim:
        for name, content in members.items():
            slim.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def copy_capture(folder: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for name in COPIED:
        if (folder / name).exists():
            shutil.copyfile(folder / name, target / name)
    slim_record(folder / "model.etrecord", target / "model.etrecord")


if __name__ == "__main__":
    data, *captures = map(Path, sys.argv[1:])
    for capture in captures:
        copy_capture(capture, data / capture.name)
