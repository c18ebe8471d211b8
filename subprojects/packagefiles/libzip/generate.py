#!/usr/bin/env python3
"""Stands in for libzip's CMake build: prints its `sources`, or the C file of its `errors`."""

import json
import re
import sys
from pathlib import Path

LIB = Path(__file__).resolve().parent / "lib"
LEFT_OUT = re.compile("crypto|winzip_aes|win32|uwp|bzip2|xz|zstd")
KINDS = {
    "L": "ZIP_ET_LIBZIP",
    "N": "ZIP_ET_NONE",
    "S": "ZIP_ET_SYS",
    "Z": "ZIP_ET_ZLIB",
    "E": "ZIP_DETAIL_ET_ENTRY",
    "G": "ZIP_DETAIL_ET_GLOBAL",
}


def print_table(name: str, header: str) -> None:
    """Each error's kind and text stand in the comment beside its number."""
    errors = re.findall(
        r"#define ZIP_ER_\w+ +(\d+) +/\* (\w) (.*?) *\*/", (LIB / header).read_text()
    )
    print(f"const struct _zip_err_info {name}[] = {{")
    for number, kind, text in errors:
        print(f"    [{number}] = {{{KINDS[kind]}, {json.dumps(text)}}},")
    print(f"}};\nconst int {name}_count = {len(errors)};")


if sys.argv[1] == "sources":
    print(*sorted(f"lib/{path.name}" for path in LIB.glob("*.c") if not LEFT_OUT.search(path.name)))
else:
    print('#include "zipint.h"')
    print_table("_zip_err_str", "zip.h")
    print_table("_zip_err_details", "zipint.h")
