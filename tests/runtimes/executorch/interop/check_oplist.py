"""Holds `dhmap ops` against torchgen on seeded random lists, and against ExecuTorch's gen_oplist.

usage: check_oplist.py DHMAP
"""

import contextlib
import functools
import io
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from executorch.codegen.tools.gen_oplist import gen_oplist
from torchgen.selective_build.selector import SelectiveBuilder, combine_selective_builders

ROUNDS = 60
CAPTURES = Path(__file__).resolve().parents[3] / "data" / "captures"
NAMES = [
    f"{base}{overload}"
    for base in ("aten::add", "aten::sub", "custom::add")
    for overload in ("", ".out", ".float")
]
TAGS = ["add/sub_kernel", "mul_kernel", "12"]
DTYPES = ["float", "int8", "Bool"]
KEYS = ["6;0,1|6;0,1", "3;0,1|3;0,1", "6;"]
TEXTS = ["model@v1", "yes", "1.5", "1:30", "2024-01-01", "a: b", "# c", "", "=", "é\n", '{"a": 1}']
OPERATOR_FLAGS = ("is_root_operator", "is_used_for_training", "include_all_overloads")


def ops(*words):
    done = subprocess.run(
        [sys.argv[1], "ops", *map(str, words)], capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode not in (0, 1):
        sys.exit(f"dhmap ops {words}: {done.stderr}")
    return done


def expect(ours, theirs, about):
    if ours != theirs:
        sys.exit(f"{about}\ndhmap:     {ours}\nreference: {theirs}")


def some(rng, items):
    return rng.sample(items, rng.randrange(len(items) + 1))


def random_operator(rng):
    entry = {flag: rng.random() < 0.5 for flag in some(rng, OPERATOR_FLAGS)}
    return {**entry, "debug_info": some(rng, TEXTS)} if rng.random() < 0.3 else entry


def random_list(rng):
    parts = {
        "include_all_operators": rng.random() < 0.1,
        "include_all_non_op_selectives": rng.random() < 0.2,
        "debug_info": some(rng, [*TEXTS, None, True, 7, ["nested", 1]]),
        "operators": {name: random_operator(rng) for name in some(rng, NAMES)},
        "kernel_metadata": {tag: some(rng, DTYPES) for tag in some(rng, TAGS)},
        "et_kernel_metadata": {n: [f"v1/{k}" for k in some(rng, KEYS)] for n in some(rng, NAMES)},
        "custom_classes": some(rng, TEXTS),
        "build_features": some(rng, TEXTS),
    }
    return {key: value for key, value in parts.items() if rng.random() < 0.8}


def as_sets(value):
    if isinstance(value, dict):
        return {key: as_sets(item) for key, item in value.items()}
    return set(value) if isinstance(value, (list, tuple)) else value


def expect_same_list(text, theirs, about):
    ours = SelectiveBuilder.from_yaml_str(text)
    expect(as_sets(ours.to_dict()), as_sets(theirs.to_dict()), about)


def ask_about_kernels(rng, path, selector, name):
    offered = some(rng, ["default", *(f"v{rng.choice('12')}/{key}" for key in KEYS)]) or ["default"]
    try:
        theirs = set(selector.et_get_selected_kernels(name, offered))
    except Exception as error:  # torchgen raises nothing narrower
        expect("Missing kernel for the model", str(error), name)
        theirs = set()
    done = ops("has", path, name, *(f"--kernel-key={key}" for key in offered))
    expect(set(done.stdout.split()), theirs, f"{name} offering {offered} in\n{path.read_text()}")


def ask_questions(rng, path, selector):
    questions = []
    for name in rng.sample(NAMES, 3):
        ask_about_kernels(rng, path, selector, name)
        tag, dtype = rng.choice(TAGS), rng.choice(DTYPES)
        questions += [
            ([name], selector.is_operator_selected(name)),
            ([name, "--root"], selector.is_root_operator(name)),
            ([name, "--training"], selector.is_operator_selected_for_training(name)),
            (["--kernel", tag, "--dtype", dtype], selector.is_kernel_dtype_selected(tag, dtype)),
        ]
    for words, theirs in questions:
        expect(ops("has", path, *words).returncode == 0, theirs, f"{words} in\n{path.read_text()}")
    return len(questions) + 3


def check_round(rng, folder):
    paths = [folder / f"{i}.yaml" for i in range(rng.randint(1, 3))]
    for path in paths:
        style = rng.choice([True, False, None])
        path.write_text(yaml.safe_dump(random_list(rng), default_flow_style=style))
    selectors = [SelectiveBuilder.from_yaml_path(str(path)) for path in paths]
    merged = functools.reduce(combine_selective_builders, selectors)
    expect_same_list(ops("merge", *paths).stdout, merged, "merge")

    names, root, training = some(rng, NAMES), rng.random() < 0.5, rng.random() < 0.5
    (folder / "legacy.yaml").write_text(yaml.safe_dump(names))
    flags = [["none", "training"], ["root", "both"]][root][training]
    legacy = SelectiveBuilder.from_legacy_op_registration_allow_list(set(names), root, training)
    expect_same_list(
        ops("list", folder / "legacy.yaml", "--legacy-flags", flags).stdout, legacy, flags
    )
    return ask_questions(rng, paths[0], selectors[0])


def check_program(program, folder):
    with contextlib.redirect_stdout(io.StringIO()):
        gen_oplist(folder / "theirs.yaml", model_file_path=str(program))
    theirs = (folder / "theirs.yaml").read_text().replace(str(program), program.name)
    expect(yaml.safe_load(ops("list", program).stdout), yaml.safe_load(theirs), program)


def main():
    rng = random.Random(7)
    programs = sorted(CAPTURES.glob("*/model.pte"))
    if os.environ.get("DHMAP_CORPUS"):
        programs += sorted(Path(os.environ["DHMAP_CORPUS"]).rglob("*.pte"))
    with tempfile.TemporaryDirectory() as scratch:
        questions = sum(check_round(rng, Path(scratch)) for _ in range(ROUNDS))
        for program in programs:
            check_program(program, Path(scratch))
    print(f"torchgen agrees on {ROUNDS} merges, {ROUNDS} allow-lists and {questions} questions")
    print(f"gen_oplist agrees on {len(programs)} programs")


if __name__ == "__main__":
    main()
