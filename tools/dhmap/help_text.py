"""Reads the help that the dhmap command prints from its tables of commands and options."""

from __future__ import annotations

import re
import subprocess


def ask(program: str, *words: str) -> str:
    return subprocess.check_output([program, *words], encoding="utf-8").strip()


def titled_blocks(text: str) -> dict[str, str]:
    """The paragraphs of a help, by the words before their first colon or comma."""
    return {re.split("[:,]", block)[0]: block for block in text.split("\n\n")}


def items(block: str) -> list[tuple[str, str]]:
    """The terms and descriptions of a two-column list under a title."""
    joined = re.sub(r"\n {6,}", "  ", block)
    rows = (line.strip().partition("  ") for line in joined.splitlines()[1:])
    return [(term, " ".join(text.split())) for term, _, text in rows]


def inner_commands(command: tuple[str, ...], text: str) -> list[tuple[str, str]]:
    """The name and summary of each command that the help of `command` lists."""
    listing = titled_blocks(text).get("commands", "")
    # Below the top, each is listed by its whole usage.
    place = len(command) + 1 if command else 0
    return [(term.split()[place], summary) for term, summary in items(listing)]
