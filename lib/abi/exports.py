#!/usr/bin/env python3
"""Rewrites the version scripts beside this file from the public headers.

With --check LIBDIR it changes nothing, and fails unless the headers, the scripts and the shared
libraries in LIBDIR name the same functions. With --darwin LIBRARY it prints that library's script
as the list that Apple's linker takes.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HEADERS = ROOT / "include" / "dhmap"
LIBRARIES = ("dhmap", "dhmap-profile", "dhmap-recorder")


def library_of(header: Path) -> str:
    if header.name.startswith("recorder"):
        return "dhmap-recorder"
    in_core = f"<dhmap/{header.name}>" in (HEADERS / "dhmap.h").read_text()
    return "dhmap" if in_core else "dhmap-profile"


def declared_in(header: Path) -> set[str]:
    """The functions that a header declares without defining them."""
    code = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S).replace("\\\n", "")
    code = re.sub(r"^static inline .*?^}", "", code, flags=re.S | re.M)
    code = re.sub(r"^\s*#.*", "", code, flags=re.M)
    code = re.sub(r"\btypedef\b[^;{]*;", "", code)
    return set(re.findall(r"\b(dhm_\w+)\(", code))


def declared(library: str) -> set[str]:
    headers = [header for header in HEADERS.glob("*.h") if library_of(header) == library]
    return {name for header in headers for name in declared_in(header)}


def listed(library: str) -> dict[str, set[str]]:
    """Each version node of a library's script, oldest first, with its functions."""
    script = (HERE / f"{library}.map").read_text()
    nodes = re.findall(r"^(DHMAP_[\d.]+) \{(.*?)\}", script, flags=re.S | re.M)
    return {node: set(re.findall(r"\bdhm_\w+", body)) for node, body in nodes}


def exported(path: Path) -> set[str]:
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", path], text=True)
    symbols = (line.split()[-2:] for line in table.splitlines())
    return {name.partition("@")[0] for kind, name in symbols if kind != "A"}  # A: a version node


def current_node() -> str:
    release = re.findall(r"\bversion: '(\d+\.\d+)", (ROOT / "meson.build").read_text())[0]
    return f"DHMAP_{release}"


def rewrite(library: str) -> None:
    """A function keeps the node of the release that brought it."""
    nodes = listed(library)
    nodes.pop(current_node(), None)
    nodes[current_node()] = declared(library).difference(*nodes.values())
    lines = ["/* Written by exports.py from the public headers. */"]
    previous = ""
    for node, names in nodes.items():
        lines.append(f"{node} {{")
        if names:
            lines += ["global:", *(f"    {name};" for name in sorted(names))]
        lines += [f"}} {previous};"] if previous else ["local:", "    *;", "};"]
        previous = node
    (HERE / f"{library}.map").write_text("\n".join(lines) + "\n")


def differences(library: str, folder: Path) -> list[str]:
    wanted = declared(library)
    found = {
        f"{library}.map": set().union(*listed(library).values()),
        f"lib{library}.so": exported(folder / f"lib{library}.so"),
    }
    return [
        f"{place} {'lacks' if name in wanted else 'has the undeclared'} {name}"
        for place, names in found.items()
        for name in sorted(names ^ wanted)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", metavar="LIBDIR", type=Path)
    parser.add_argument("--darwin", metavar="LIBRARY", choices=LIBRARIES)
    options = parser.parse_args()
    folder = options.check
    if options.darwin:
        names = set().union(*listed(options.darwin).values())
        print(*sorted(f"_{name}" for name in names), sep="\n")
    elif folder is None:
        for library in LIBRARIES:
            rewrite(library)
    elif faults := [fault for library in LIBRARIES for fault in differences(library, folder)]:
        sys.exit("\n".join([*faults, "After changing a header, run lib/abi/exports.py."]))


if __name__ == "__main__":
    main()
