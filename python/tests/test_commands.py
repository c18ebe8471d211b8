# mypy: ignore-errors
"""Each function gives what its command gives."""

import gzip
import html
import json
import pickle
import subprocess
import sys
from unittest import mock

import dhmap
from harness import CAPTURES, Case, main

FUSED, PLAIN = CAPTURES / "cnn_xnnpack", CAPTURES / "cnn_portable"
LAYERS = CAPTURES / "transformer_xnnpack"
RECORD = FUSED / "model.etrecord"


def pairs():
    """Each result, with the words of the command that prints it."""
    report = dhmap.report(LAYERS, runs="1:", fold=True)
    layers = [LAYERS, "--runs", "1:", "--fold"]
    return [
        (report, ["report", *layers]),
        (report.view("kernel", top=3), ["report", *layers[:3], "--by", "kernel", "--top", 3]),
        (dhmap.report(LAYERS, depth=2), ["report", LAYERS, "--depth", 2]),
        (report.explain(), ["explain", *layers]),
        (dhmap.explain(LAYERS, focus="norm"), ["explain", LAYERS, "--focus", "norm"]),
        (dhmap.diff(PLAIN, FUSED, by="type"), ["diff", PLAIN, FUSED, "--by", "type"]),
        (dhmap.diff(dhmap.report(PLAIN), dhmap.report(FUSED)), ["diff", PLAIN, FUSED]),
        (dhmap.size(FUSED, by="kind"), ["size", FUSED, "--by", "kind"]),
        (dhmap.size(FUSED, base=PLAIN), ["size", FUSED, "--base", PLAIN]),
        (dhmap.memory(LAYERS), ["memory", LAYERS]),
        (dhmap.show(RECORD), ["show", RECORD]),
        (dhmap.lookup(RECORD, line="model.py:15"), ["lookup", RECORD, "--line", "model.py:15"]),
        (dhmap.check(RECORD), ["check", RECORD]),
    ]


class Results(Case):
    def test_each_has_the_commands_table_and_json(self):
        for result, words in pairs():
            with self.subTest(words=words):
                self.assertEqual(f"{result}\n", self.dhmap(*words).stdout)
                wanted = json.loads(self.dhmap(*words, "--format", "json").stdout)
                self.assertEqual(result.json, wanted)

    def test_a_pickle_keeps_the_rows_and_the_table(self):
        for result, words in pairs():
            with self.subTest(words=words):
                copy = pickle.loads(pickle.dumps(result))
                self.assertEqual((list(copy), str(copy)), (list(result), str(result)))
                self.assertRaisesRegex(dhmap.ArgumentError, "is a copy", copy.render, "json")

    def test_events_are_the_commands(self):
        lines = self.dhmap("events", FUSED, "--format", "jsonl").stdout.splitlines()
        self.assertEqual(dhmap.events(FUSED).rows, [json.loads(line) for line in lines])
        self.assertEqual(len(dhmap.report(FUSED).events()), len(lines))

    def test_the_suffix_chooses_the_format(self):
        report = dhmap.report(FUSED)
        for name, format in ("a.csv", "csv"), ("a.HTML", "html"), ("a.trace.json", "perfetto"):
            wanted = self.dhmap("report", FUSED, "--format", format, encoding=None).stdout
            self.assertEqual(report.save(self.folder / name).read_bytes(), wanted)
        self.assertIn(b"stem", gzip.decompress(report.save(self.folder / "a.pb.gz").read_bytes()))
        self.assertRaisesRegex(dhmap.ArgumentError, "give a format", report.save, "a.doc")

    def test_a_name_stays_text_in_a_notebook(self):
        name = "<script>alert(1)</script>"
        report = dhmap.report(self.write("t.csv", f"id,ns\n{name},5\n"))
        self.assertNotIn("<script", report._repr_html_())
        shown = dhmap.events(self.folder / "t.csv")._repr_html_()
        self.assertIn(html.escape("<script>"), shown)

    def test_a_failed_gate_raises_nothing(self):
        self.assertTrue(dhmap.diff(FUSED, PLAIN, fail_above=5).regressed)
        self.assertEqual(dhmap.diff(PLAIN, FUSED, fail_above=5).gate, "passed")

    def test_operator_lists(self):
        plain, fused = (dhmap.ops.read(each / "model.pte") for each in (PLAIN, FUSED))
        op = "aten::convolution.out"
        self.assertEqual([each.has(op) for each in (plain, fused, fused | plain)], [1, 0, 1])
        self.assertIn(op, str(dhmap.ops.diff(plain, fused)))
        uses = dhmap.ops.why(op, PLAIN / "model.etrecord", program=PLAIN / "model.pte")
        self.assertIn("model.py:15", str(uses))
        self.assertCountEqual(dhmap.ops.read(plain.save(self.folder / "ops.yaml")), plain)
        self.assertRaisesRegex(dhmap.ArgumentError, "as yaml", plain.save, self.folder / "a", "csv")

    def test_the_module_is_the_command(self):
        for words, status in (["report", FUSED], 0), (["report", "absent"], 2):
            command = [sys.executable, "-m", "dhmap", *words]
            done = subprocess.run(command, capture_output=True, encoding="utf-8")
            wanted = self.dhmap(*words, status=status)
            self.assertEqual(
                (done.returncode, done.stdout, done.stderr), (status, wanted.stdout, wanted.stderr)
            )


class OwnBackend(Case):
    def stages(self, op):
        nodes = [{"name": "a", "op": "aten.conv2d"}, {"name": "b", "op": "aten.relu"}]
        builder = dhmap.DelegateMappingBuilder(generated_identifiers=True)
        builder.insert_delegate_mapping_entry(handles=1, op=op)
        builder.insert_delegate_mapping_entry(handles=2)
        builder.insert_delegate_mapping_entry(source="overhead")
        builder.insert_delegate_mapping_entry(source="unknown")
        builder = pickle.loads(pickle.dumps(builder))
        call = {"backend": "Toy", "entries": builder.get_entries()}
        return {"methods": [{"name": "forward", "nodes": nodes, "instructions": [call]}]}

    def test_overhead_and_unknown_differ(self):
        trace = self.write("t.csv", "id,ns\n0,1\n1,2\n2,4\n3,8\n")
        report = dhmap.report(trace, self.write("map.json", self.stages("conv2d")), by="event")
        matches = {row["name"]: row["match"] for row in report}
        self.assertEqual([matches[id] for id in "012"], ["exact", "exact", "overhead"])
        self.assertIn(matches["3"], ("partition", "unknown"))

    def test_a_stated_op_catches_a_wrong_handle(self):
        for op, is_caught in ("conv2d", False), ("softmax", True):
            findings = dhmap.check(self.write("map.json", self.stages(op)))
            self.assertEqual("op-mismatch" in [each["code"] for each in findings], is_caught)


class Arguments(Case):
    def test_bad_ones_raise_our_errors(self):
        report = dhmap.report(FUSED)
        calls = [
            lambda bad: dhmap.explain(bad),
            lambda bad: dhmap.events(FUSED, runs=bad),
            lambda bad: dhmap.report(FUSED, dims={"s0": bad}),
            lambda bad: dhmap.report(FUSED, depth=bad),
            lambda bad: dhmap.diff(bad, report),
            lambda bad: dhmap.diff(report, report, by=bad),
            lambda bad: dhmap.size(bad),
            lambda bad: dhmap.memory(FUSED, method=bad),
            lambda bad: dhmap.show(bad),
            lambda bad: dhmap.lookup(RECORD, handle=bad),
            lambda bad: dhmap.check(RECORD, FUSED / "run.etdump", min_coverage=bad),
            lambda bad: dhmap.compose(bad, RECORD, output=self.folder / "out"),
            lambda bad: dhmap.ops.read(bad),
            lambda bad: report.view(bad),
            lambda bad: report.table(bad),
            lambda bad: report.render(bad),
            lambda bad: dhmap.profile(None, None, runs=bad),
        ]
        for number, call in enumerate(calls):
            for bad in object(), -1, "a\0b", [object()], float("nan"):
                with self.subTest(call=number, bad=bad):
                    self.assertRaises(dhmap.Error, call, bad)

    def test_a_misspelt_keyword_is_named(self):
        self.assertRaisesRegex(dhmap.ArgumentTypeError, "'folt'", dhmap.explain, FUSED, folt=True)

    def test_profile_says_what_to_install(self):
        with mock.patch.dict(sys.modules, {"torch": None, "executorch": None}):
            self.assertRaisesRegex(ImportError, "pip install executorch", dhmap.profile, None, ())


class Reasons(Case):
    def test_each_goes_only_to_a_node_that_it_settles(self):
        shared, own = {"name": "add", "handle": 1}, {"name": "mul", "handle": 2}
        methods = [{"name": "a", "nodes": [shared, own]}, {"name": "b", "nodes": [shared]}]
        source, program = self.write("map", {"methods": methods}), self.write("program", "code")
        reasons = [("add", 1, "of b", "b"), ("add", 1, "of either"), ("mul", 2, "of one")]
        sidecar = json.loads(dhmap.pack(program, source, reasons=reasons).read_text())
        stored = [[node.get("reason") for node in each["nodes"]] for each in sidecar["methods"]]
        self.assertEqual(stored, [[None, "of one"], ["of b"]])


if __name__ == "__main__":
    main()
