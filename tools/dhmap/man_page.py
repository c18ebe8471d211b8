"""Prints the man page of the dhmap command that is named, from that command's own help."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

from help_text import ask, inner_commands, items, titled_blocks

CLOSING = r""".SH "EXIT STATUS"
.TP
0
Yes.
.TP
1
No: nothing was found, a check or a captured run failed, or there is a regression.
.TP
2
Bad usage or bad input.
.SH FILES
.TP
.IB PROGRAM .dhmap
The sidecar, which
.B dhmap pack
writes and
.B \-\-program
finds.
"""


def literal(text: str) -> str:
    """Text that roff prints as it is."""
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + re.sub(r"[^\x00-\x7f]", lambda found: rf"\[u{ord(found[0]):04X}]", text)


def tagged(block: str) -> Iterator[str]:
    for term, text in items(block):
        yield from (".TP", ".B " + literal(term), literal(text))


def displayed(lines: list[str]) -> Iterator[str]:
    yield from (".PP", ".nf", *(literal(line) for line in lines), ".fi")


def paragraph(block: str) -> Iterator[str]:
    lines = block.splitlines()
    if block.startswith("usage:"):
        for line in lines:
            yield from (".PP", ".B " + literal(line.removeprefix("usage:").strip()))
    elif lines[0] == "options:":
        yield from tagged(block)
    elif any(line.startswith(" ") for line in lines):
        yield from displayed(lines)
    else:
        yield from (".PP", *map(literal, lines))


def section(*command: str) -> Iterator[str]:
    """A command's help, and then that of each command under it."""
    name = " ".join(command)
    text = ask(sys.argv[1], *command, "--help")
    yield f'.SS "{name}"'
    for block in filter(None, text.split("\n\n")):
        yield from paragraph(block)
    for inner, _ in inner_commands(command, text):
        yield from section(*command, inner)


def page() -> Iterator[str]:
    text = ask(sys.argv[1], "--help")
    summary, titled = text.split("\n\n")[0], titled_blocks(text)
    yield f'.TH DHMAP 1 "" "{ask(sys.argv[1], "--version")}" "User Commands"'
    yield from (".nh", ".ad l", ".SH NAME", r"dhmap \- attribute a device profile to its source")
    yield from (".SH SYNOPSIS", *paragraph(titled["usage"]))
    yield from (".SH DESCRIPTION", literal(summary))
    yield "Results go to standard output, and diagnostics to standard error."
    yield ".SH COMMANDS"
    for command, _ in items(titled["commands"]):
        yield from section(command)
    yield from ('.SH "TRACE FORMATS"', "Traces are recognised by content.")
    yield from tagged(titled["traces"])
    yield from (".SH EXAMPLES", *displayed(titled["example"].splitlines()[1:]))


if __name__ == "__main__":
    print(*page(), CLOSING, sep="\n", end="")
