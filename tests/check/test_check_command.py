"""`dhmap check`: each finding on a map that has its fault, and none on real exports."""

import json
import shutil

from executorch_files import delegate_event, etdump, etrecord, event, execute, pte
from harness import CAPTURES, TESTS, Case, main
from maps import NODES, delegate, method, node

CLEAN = method(NODES, delegate({0: [1, 2], 1: [3]}))


class Check(Case):
    def check(self, source, *words, status=0):
        path = self.write("map.json", source) if isinstance(source, dict) else source
        done = self.dhmap("check", path, *words, "--format", "json", status=status)
        return json.loads(done.stdout)

    def codes(self, source, *words, status=0):
        return [each["code"] for each in self.check(source, *words, status=status)["findings"]]

    def finds(self, source, code, severity, *words, **place):
        """Checks that this is the only finding, and returns its message."""
        [finding] = self.check(source, *words, status=int(severity == "error"))["findings"]
        expected = {"code": code, "severity": severity, **place}
        self.assertEqual({key: finding[key] for key in expected}, expected)
        return finding["message"]


class Maps(Check):
    def test_a_clean_map_has_no_findings(self):
        self.assertEqual(self.codes(CLEAN, "--strict"), [])

    def test_an_entry_names_a_handle_that_no_node_has(self):
        source = method(NODES, delegate({"fused": [1, 2, 3, 99]}, index=4))
        place = {"method": "forward", "instruction": 4, "id": "fused", "handle": 99}
        self.finds(source, "handle-unknown", "error", **place)

    def test_a_kernel_or_a_step_names_a_handle_that_no_node_has(self):
        source = method(NODES, delegate({0: [1, 2, 3]}), {"handles": [7]})
        self.finds(source, "handle-unknown", "error", instruction=1, id=None, handle=7)
        source = method(NODES, {"steps": [{"type": "Sin", "handles": [1, 2, 3, 7]}]})
        self.finds(source, "handle-unknown", "warning", handle=7)

    def test_an_entry_reaches_outside_its_partition(self):
        source = method(NODES, delegate({5: [1, 2, 3]}, handles=[1, 2]), {"handles": [3]})
        self.finds(source, "handle-outside-partition", "error", id=5, handle=3, node="tan", line=12)

    def test_a_delegated_op_has_no_entry(self):
        source = method(NODES, delegate({0: [1, 3]}, handles=[1, 2, 3]))
        self.finds(source, "op-uncovered", "warning", instruction=0, node="cos", handle=2)

    def test_an_op_is_nowhere_where_no_partition_is_stated(self):
        self.finds(method(NODES, delegate({0: [1, 3]})), "op-unplaced", "warning", node="cos")

    def test_a_delegate_with_no_entries_is_one_note(self):
        self.finds(method(NODES, delegate({}, handles=[1, 2, 3])), "entries-missing", "note")

    def test_only_operators_need_handles(self):
        passive = [node("x", None, kind="input"), node("w", None, op="placeholder")]
        source = method([*passive, node("sin", 1), node("cos", None, 7)], delegate({0: [1]}))
        self.finds(source, "handle-missing", "warning", node="cos", file="/src/model.py", line=7)

    def test_nodes_in_subgraphs_are_checked(self):
        branch = node("cond", 1, subgraphs=[{"nodes": [node("sin", None)]}])
        self.finds(method([branch]), "handle-missing", "warning", node="sin")

    def test_one_handle_on_nodes_of_different_sources(self):
        for word, first, second in [
            ("origins", {"origin": "a"}, {"origin": "b"}),
            ("modules", {"module": "layer.0", "line": 5}, {"module": "layer.1", "line": 5}),
            ("source lines", {"line": 5}, {"line": 6, "inputs": ["sin"]}),
        ]:
            with self.subTest(word):
                source = method([node("sin", 1, **first), node("cos", 1, **second)])
                message = self.finds(source, "handle-reused", "error", handle=1, node="cos")
                self.assertIn(f"different {word}", message)

    def test_one_handle_on_nodes_that_nothing_relates(self):
        self.finds(method([node("sin", 1), node("cos", 1)]), "handle-reused", "warning")

    def test_related_nodes_may_share_a_handle(self):
        quantize = node("q", 1, 9, op="quantized_decomposed.quantize_per_tensor.default")
        for nodes in [
            [node("permute", 1, 5), node("addmm", 1, 5)],
            [node("permute", 1, 5, origin="fc"), node("addmm", 1, 6, origin="fc")],
            [node("a", 1), node("b", 1), node("mul", 1, inputs=["a", "b"])],
            [node("conv", 1, 5), quantize],
        ]:
            with self.subTest(nodes=nodes):
                self.assertEqual(self.codes(method(nodes)), [])

    def test_identifiers_that_an_etdump_cannot_hold(self):
        for bad in (-1, 2**31):
            source = method(NODES, delegate({2**31 - 1: [1], bad: [2], "-7": [3]}))
            self.finds(source, "id-unloggable", "error", id=bad)

    def test_a_records_integers_are_judged_although_it_spells_them(self):
        for keys, codes in [(["0", "-7"], ["id-unloggable"]), (["sin", "-7"], [])]:
            delegates = {"0": {"name": "Toy", "delegate_map": {key: [1] for key in keys}}}
            record = etrecord({}, {"forward": {"0": [1]}}, {"forward": delegates})
            found = self.codes(self.write("record", record), status=len(codes))
            self.assertEqual(found, [*codes, "graph-missing"])

    def test_a_stage_that_was_not_composed(self):
        self.finds(method(NODES, delegate({0: ["a"]}, "from")), "link-unresolved", "warning")

    def test_strict_and_ignore(self):
        source = method(NODES, delegate({-1: [1, 2]}))
        self.assertEqual(self.codes(source, status=1), ["id-unloggable", "op-unplaced"])
        self.assertEqual(self.codes(source, "--ignore", "id-unloggable"), ["op-unplaced"])
        self.codes(source, "--ignore", "id-unloggable", "--strict", status=1)
        self.refused("check", "map.json", "--ignore", "typo", saying="no finding has the code typo")

    def test_the_table_escapes_names_and_caps_each_code(self):
        nodes = [node(f"n\x1b{i}", None, 3) for i in range(25)]
        lines = self.dhmap("check", self.write("map.json", method(nodes))).stdout.splitlines()
        self.assertRegex(lines[0], r"^warning\[handle-missing\] forward: .* \(model.py:3\)$")
        self.assertNotIn("\x1b", "".join(lines))
        self.assertIn("and 5 more", lines[20])
        self.assertEqual(lines[21:], ["0 errors, 25 warnings, 0 notes"])


class Programs(Check):
    def setUp(self):
        super().setUp()
        self.write("model.bin", "weights")
        self.dhmap("pack", "model.bin", "--from", self.write("map.json", CLEAN))

    def test_the_program_is_found_beside_its_sidecar(self):
        shutil.copy(self.folder / "model.bin.dhmap", self.folder / "renamed.json")
        for sidecar in ("model.bin.dhmap", self.folder / "renamed.json"):
            self.write("model.bin", "weights")
            self.assertEqual(self.codes(sidecar), [])
            for content in ("retrained", ""):
                self.write("model.bin", content)
                self.finds(sidecar, "fingerprint-stale", "error", method=None)

    def test_the_sidecar_is_found_beside_its_program(self):
        self.write("model.bin", "retrained")
        self.finds("--program=model.bin", "fingerprint-stale", "error")

    def test_a_named_program_wins(self):
        other = self.write("other.bin", "other")
        self.finds("model.bin.dhmap", "fingerprint-stale", "error", "--program", other)
        self.refused("check", "model.bin.dhmap", "--program", "absent", saying="absent")

    def test_an_absent_program_is_a_note(self):
        (self.folder / "model.bin").unlink()
        self.finds("model.bin.dhmap", "fingerprint-unchecked", "note")

    def test_a_map_on_standard_input(self):
        text = (self.folder / "model.bin.dhmap").read_text()
        done = self.dhmap("check", "-", "--program", "model.bin", input=text)
        self.assertEqual(done.stdout, "0 errors, 0 warnings, 0 notes\n")

    def test_a_map_of_another_program(self):
        program = self.write("model.pte", pte({"forward": [("kernel", "aten::exp.out")]}))
        message = self.finds(CLEAN, "program-mismatch", "error", "--program", program)
        self.assertIn("aten::exp.out", message)


class Traces(Check):
    def trace(self, durations):
        """One delegate call of 100 ticks, in a run of 150."""
        events, at = [], 0
        for identifier, duration in durations:
            events.append(delegate_event(identifier, 0, at, at + duration))
            at += duration
        events.append(event("DELEGATE_CALL", 0, 0, 100))
        return "--trace", self.write("run.etdump", etdump([execute(events, 0, 150)]))

    def test_an_identifier_is_logged_but_not_mapped(self):
        trace = self.trace([(0, 10), (1, 10), (7, 10), (7, 10)])
        self.finds(CLEAN, "id-unmapped", "warning", *trace, instruction=0, id=7)

    def test_an_identifier_is_mapped_but_never_logged(self):
        self.finds(CLEAN, "id-never-logged", "warning", *self.trace([(0, 10)]), id=1)

    def test_an_integer_is_not_its_spelling(self):
        found = self.check(CLEAN, *self.trace([(0, 10), ("1", 10)]))["findings"]
        pairs = [(each["code"], each["id"]) for each in found]
        self.assertEqual(pairs, [("id-never-logged", 1), ("id-unmapped", "1")])

    def test_a_known_backends_phases_need_no_entry(self):
        source = method(NODES, delegate({0: [1, 2, 3]}, backend="VulkanBackend"))
        shader = '{"operator": {"delegate_node_id": %d}, "kernel_name": "sin", "dispatch_id": 0}'
        trace = self.trace([("ETVK_COMPUTE_GRAPH_EXECUTE", 50), (shader % 0, 5), (shader % 8, 5)])
        self.finds(source, "id-unmapped", "warning", *trace, id="8")

    def test_a_method_that_did_not_run_is_left_alone(self):
        other = method(NODES, {"handles": [1, 2]}, delegate({9: [3]}), name="other")
        source = {"methods": CLEAN["methods"] + other["methods"]}
        self.assertEqual(self.codes(source, *self.trace([(0, 1), (1, 1)]), "--method=forward"), [])

    def test_events_with_no_instruction(self):
        source = method(NODES, delegate({"a": [1], "twin": [2]}), delegate({"twin": [3]}))
        names = ["a", "twin", "stray"]
        events = [{"ph": "X", "name": n, "ts": 10 * i, "dur": 5} for i, n in enumerate(names)]
        found = self.check(source, "--trace", self.write("trace.json", events))["findings"]
        pairs = [(each["code"], each["id"]) for each in found]
        self.assertEqual(pairs, [("id-ambiguous", "twin"), ("id-unmapped", "stray")])

    def test_an_entry_whose_ops_were_logged_by_name_is_not_missed(self):
        events = [{"ph": "X", "name": n, "ts": i, "dur": 1} for i, n in enumerate(["sin", "tan"])]
        self.finds(CLEAN, "id-never-logged", "warning", "--trace", self.write("t", events), id=0)

    def test_coverage_leaves_overhead_out(self):
        trace = self.trace([(0, 50), (1, 7)])
        [coverage] = self.check(CLEAN, *trace, "--min-coverage", "57")["coverage"]
        accounted = {"exact": 57, "inferred": 0, "partition": 43, "overhead": 50, "unknown": 0}
        self.assertEqual((coverage["percent"], coverage["accounted"]), (57, accounted))
        self.finds(CLEAN, "coverage-low", "error", *trace, "--min-coverage", "57.1%")
        self.assertIn("Coverage: 57.0%", self.dhmap("check", "map.json", *trace).stdout)

    def test_a_least_coverage_that_makes_no_sense(self):
        words = ["check", self.write("map.json", CLEAN)]
        self.refused(*words, "--min-coverage", "50", saying="needs --trace")
        for bad in ("", "most", "nan", "-1", "101", "0.9"):
            self.refused(*words, *self.trace([]), "--min-coverage", bad, saying="percentage")


class Exports(Check):
    def test_ordinary_exports_have_no_errors(self):
        for folder in sorted(path.parent for path in CAPTURES.glob("*/run.etdump")):
            with self.subTest(folder.name):
                shutil.copy(folder / "model.pte", self.folder)
                self.dhmap("pack", "model.pte", "--from", folder / "model.etrecord")
                for source in (folder / "model.etrecord", "model.pte.dhmap"):
                    self.check(source, "--strict")
                    self.check(source, "--trace", folder / "run.etdump")

    def test_a_real_delegates_unmapped_identifiers(self):
        folder = CAPTURES / "mapping_quirks_int"
        events = json.loads((folder / "expected.json").read_text())["events"]
        expected = {(e["instruction"], e["name"]) for e in events if e["truth"] == "none"}
        found = self.check(folder / "model.etrecord", "--trace", folder / "run.etdump")["findings"]
        unmapped = {(f["instruction"], str(f["id"])) for f in found if f["code"] == "id-unmapped"}
        self.assertTrue(unmapped)
        self.assertEqual(unmapped, {pair for pair in expected if pair[1].isdigit()})

    def test_the_manual_lists_every_code(self):
        source = (TESTS.parent / "lib/map/check_findings.c").read_text()
        codes = source.split("codes[] = {")[1].split("}")[0].split('"')[1::2]
        manual = (TESTS.parent / "docs/delegates/check.md").read_text()
        self.assertGreater(len(codes), 10)
        self.assertEqual([code for code in codes if f"| `{code}` |" not in manual], [])


if __name__ == "__main__":
    main()
