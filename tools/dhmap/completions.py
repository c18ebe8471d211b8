"""Prints a shell's completions for the dhmap command, from that command's own help.

usage: completions.py DHMAP bash|fish|zsh
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from shlex import quote

from help_text import ask, inner_commands, items, titled_blocks


@dataclass
class Option:
    names: list[str]
    value: str  # empty for a flag
    help: str
    choices: list[str]


@dataclass
class Command:
    path: str  # "dhmap ops list"
    inner: list[tuple[str, str]]
    options: list[Option]


def choices_in(description: str) -> list[str]:
    """The words of a clause that is a list, as in "table (the default), csv or json"."""
    plain = re.sub(r" \(.*?\)", "", description)
    found = re.search(r"(?:^|: |by their )((?:[\w-]+, )*[\w-]+ or [\w-]+)(?:$|;| over )", plain)
    return re.split(", | or ", found[1]) if found else []


def read_option(term: str, description: str, trace_formats: list[str]) -> Option:
    words = term.replace(", ", " ").split()
    names = [word for word in words if word.startswith("-")]
    value = " ".join(words[len(names) :])
    if "--trace-format" in names:
        return Option(names, value, description, trace_formats)
    if re.fullmatch(r"[a-z][a-z0-9|-]*", value):
        return Option(names, value, description, value.split("|"))
    return Option(names, value, description, choices_in(description) if value else [])


def read_commands(program: str, trace_formats: list[str], *path: str) -> Iterator[Command]:
    text = ask(program, *path, "--help")
    inner = inner_commands(path, text)
    listed = items(titled_blocks(text).get("options", "")) or [("--help", "print this help")]
    if not path:
        listed.append(("--version", "print the version"))
    options = [read_option(term, description, trace_formats) for term, description in listed]
    yield Command(" ".join(("dhmap", *path)), inner, options)
    for name, _ in inner:
        yield from read_commands(program, trace_formats, *path, name)


def bash(commands: list[Command]) -> Iterator[str]:
    yield "_dhmap() {"
    yield "    local word command=dhmap words= current=$2 previous=$3"
    yield '    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do'
    yield '        case "$command $word" in'
    yield f'        {"|".join(quote(each.path) for each in commands[1:])}) command+=" $word" ;;'
    yield "        esac"
    yield "    done"
    yield "    # Bash splits --name=value into three words."
    yield "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}"
    yield '    case "$command:$previous:$current" in'
    for command in commands:
        path = quote(command.path)
        for option in (option for option in command.options if option.value):
            patterns = "|".join(f"{path}:{name}:*" for name in option.names)
            yield f"    {patterns}) words={quote(' '.join(option.choices))} ;;"
        names = " ".join(name for option in command.options for name in option.names)
        yield f"    {path}:*:-*) words={quote(names)} ;;"
        if command.inner:
            yield f"    {path}:*) words={quote(' '.join(name for name, _ in command.inner))} ;;"
    yield "    esac"
    yield '    COMPREPLY=($(compgen -W "$words" -- "$current"))'
    yield "}"
    yield "complete -o default -F _dhmap dhmap"


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


def fish(commands: list[Command]) -> Iterator[str]:
    yield "function __dhmap_is"
    yield "    set -l command dhmap"
    yield "    for word in (commandline -opc)[2..]"
    yield f'        contains -- "$command $word" {" ".join(quote(each.path) for each in commands)}'
    yield '        and set command "$command $word"'
    yield "    end"
    yield '    test "$command" = "$argv"'
    yield "end"
    for command in commands:
        start = f"complete -c dhmap -n '__dhmap_is {command.path}'"
        for name, summary in command.inner:
            yield f"{start} -f -a {name} -d {fish_quote(summary)}"
        for option in command.options:
            words = [
                f"-l {name[2:]}" if name[1] == "-" else f"-s {name[1]}" for name in option.names
            ]
            if option.value:
                words.append(f"-x -a '{' '.join(option.choices)}'" if option.choices else "-r")
            yield f"{start} {' '.join(words)} -d {fish_quote(option.help)}"


def zsh_specs(option: Option) -> Iterator[str]:
    description, value = (
        re.sub(r"([][:\\])", r"\\\1", text) for text in (option.help, option.value)
    )
    action = f"({' '.join(option.choices)})" if option.choices else "_files"
    for name in option.names:
        joiner = "=" if name.startswith("--") else "+"
        yield (
            f"*{name}{joiner}[{description}]:{value}:{action}"
            if value
            else f"{name}[{description}]"
        )


def zsh(commands: list[Command]) -> Iterator[str]:
    yield "#compdef dhmap"
    for command in commands:
        function = "_" + command.path.replace(" ", "_") + "_words"
        specs = [quote(spec) for option in command.options for spec in zsh_specs(option)]
        yield f"{function}() {{"
        if command.inner:
            listing = " ".join(quote(f"{name}:{summary}") for name, summary in command.inner)
            yield f"    local context state state_descr line inner=({listing})"
            yield f"    _arguments {' '.join(specs)} '1: :->name' '*:: :->rest' && return"
            yield "    [[ $state == name ]] && { _describe command inner; return }"
            yield f"    _call_function - {function.removesuffix('words')}${{words[1]}}_words"
        else:
            yield " \\\n        ".join(["    _arguments -S", *specs, "'*:file:_files'"])
        yield "}"
    yield '_dhmap_words "$@"'


def main() -> None:
    program, shell = sys.argv[1:]
    trace_formats = re.findall(r"^  (\S+)", titled_blocks(ask(program, "--help"))["traces"], re.M)
    commands = list(read_commands(program, trace_formats))
    print(*{"bash": bash, "fish": fish, "zsh": zsh}[shell](commands), sep="\n")


if __name__ == "__main__":
    main()
