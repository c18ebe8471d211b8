"""Joins the page's sources, and writes the text before and after its data as C arrays.

usage: embed.py --name=PREFIX OUTPUT.c PAGE.html STYLE.css SCRIPT.js...
"""

import sys
from pathlib import Path


def c_array(name: str, text: str) -> str:
    """An array and not a string literal, whose length compilers may limit."""
    data = text.encode() + b"\0"
    rows = (",".join(map(str, data[at : at + 32])) for at in range(0, len(data), 32))
    return f"const unsigned char {name}[] = {{\n" + ",\n".join(rows) + "};\n"


def main(option: str, output: str, *inputs: str) -> None:
    name = option.partition("=")[2]
    page, style, *scripts = (Path(path).read_text(encoding="utf-8") for path in inputs)
    before, after = page.split("@DATA@")
    code = c_array(f"{name}_before", before.replace("@STYLE@", style))
    code += c_array(f"{name}_after", after.replace("@SCRIPT@", "\n".join(scripts)))
    Path(output).write_text(code, encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
