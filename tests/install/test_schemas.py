"""Holds the command's JSON against the schemas in docs/schemas."""

import json
import unittest

from harness import CAPTURES, TESTS, VIEWS, Case, capture, main

try:
    from jsonschema import Draft202012Validator as Validator
except ImportError:
    Validator = None


def closed(schema):
    """The schemas allow keys of later releases, but this release must write none that they lack."""
    if not isinstance(schema, dict):
        return schema
    rule = {"additionalProperties": False} if "properties" in schema else {}
    return {**rule, **{key: closed(value) for key, value in schema.items()}}


def validator(name):
    schema = json.loads((TESTS.parent / f"docs/schemas/{name}.schema.json").read_text())
    Validator.check_schema(schema)
    return Validator(closed(schema))


def cases(job):
    """The trace, map and program of each such case. Between them they reach every parser."""
    for line in (TESTS / "reliability/cases.txt").read_text().splitlines():
        if not line.startswith("#") and line.split()[1:2] == [job]:
            yield [None if path == "-" else TESTS / path.lstrip("*") for path in line.split()[2:]]


def flags(source, program):
    return [*(["--map", source] if source else []), *(["--program", program] if program else [])]


@unittest.skipUnless(Validator, "jsonschema is not installed")
class Schemas(Case):
    def hold(self, schema, *words, status=0):
        document = json.loads(self.dhmap(*words, status=status).stdout)
        faults = {f"{list(e.schema_path)[-3:]}: {e.message}" for e in schema.iter_errors(document)}
        self.assertEqual(faults, set(), words)
        return document

    def test_the_report_of_every_format(self):
        schema = validator("report")
        for trace, *files in cases("report"):
            words = [trace, *flags(*files), "--force", "--top", 5, "--format", "json"]
            with self.subTest(trace.name):
                self.hold(schema, "report", *words)

    def test_every_view(self):
        schema = validator("report")
        for view in VIEWS:
            words = [*capture("cnn_xnnpack", True), "--runs", "warm=1:", "--fold", "--by", view]
            self.hold(schema, "report", *words, "--format", "json")

    def test_sidecars(self):
        schema = validator("sidecar")
        pairs = {(source, program) for _, source, program in cases("report") if source}
        for source, program in sorted(pairs, key=str):
            if not program or program.suffix != ".pte":
                program = self.write("model.bin", "a program")
            with self.subTest(source.name):
                self.hold(schema, "pack", program, "--from", source, "--force", "-o", "-")
        for _, *stages in cases("compose"):
            self.hold(schema, "compose", *stages)

    def test_diffs(self):
        schema = validator("diff")
        for new, more in ("cnn_xnnpack", ["--fail-above", 5]), ("sincos", ["--by", "module"]):
            sides = [CAPTURES / "cnn_xnnpack", CAPTURES / new]
            self.assertTrue(self.hold(schema, "diff", *sides, *more, "--format", "json")["rows"])

    def test_explanations(self):
        schema = validator("explain")
        folders = [path for path in CAPTURES.iterdir() if path.is_dir()]
        found = [self.hold(schema, "explain", path, "--format", "json") for path in folders]
        self.assertTrue(any(document["findings"] for document in found))

    def test_sizes(self):
        schema = validator("size")
        for data, source, program in cases("size"):
            words = [program, *flags(source, None), *(["--data", data] if data else [])]
            self.hold(schema, "size", *words, "--fold", "--format", "json")
        words = ["--base", CAPTURES / "cnn_portable", "--fail-above", 500, "--by", "op", "--top", 3]
        self.hold(schema, "size", CAPTURES / "cnn_xnnpack", *words, "--format", "json")

    def test_memory(self):
        schema = validator("memory")
        for _, source, program in cases("memory"):
            self.hold(
                schema, "memory", program, *flags(source, None), "--top", 1, "--format", "json"
            )

    def test_accuracy(self):
        schema = validator("accuracy")
        for name, status in ("clean_int8", 0), ("swapped_op", 1):
            sides = [TESTS / "accuracy/data" / name / side for side in ("reference", "test")]
            self.hold(schema, "accuracy", *sides, "--format", "json", status=status)
            self.hold(schema, "accuracy", sides[1], "--format", "json")

    def test_checks(self):
        folder = CAPTURES / "mapping_demo"
        words = [folder / "model.etrecord", "--trace", folder / "run.etdump", "--format", "json"]
        found = self.hold(validator("check"), "check", *words, "--min-coverage", 100, status=1)
        self.assertTrue(found["findings"] and found["coverage"])

    def test_the_released_sidecar_fits_and_a_spoilt_one_does_not(self):
        sidecar = json.loads((TESTS / "data/version1/cond.dhmap").read_text())
        validator("sidecar").validate(sidecar)
        sidecar["methods"][0]["nodes"][0]["handle"] = "1"
        self.assertFalse(validator("sidecar").is_valid(sidecar))


if __name__ == "__main__":
    main()
