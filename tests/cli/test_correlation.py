"""The rules of attribution, and each fault of ExecuTorch's Inspector that we do not share."""

import itertools
import random
import zipfile

from executorch_files import (
    archive,
    delegate_event,
    etdump,
    etrecord,
    event,
    execute,
    kernel,
    node,
    pte,
)
from harness import CAPTURES, VIEWS, Case, capture, main

SIN_COS = [node("sin", "aten.sin.default", 1), node("cos", "aten.cos.default", 2)]


def sin_cos(start=0, sin=10):
    return kernel("sin.out", 0, start + 5, start + 5 + sin) + kernel(
        "cos.out", 1, start + 500, start + 520
    )


class InspectorFaults(Case):
    def test_no_method_needs_to_be_called_forward(self):
        self.assertEqual(self.report(*capture("single_not_forward"))["runs"], {"infer": 10})

    def test_each_run_finds_its_own_method(self):
        report = self.report(*capture("multimethod"))
        self.assertEqual(report["runs"], {"encode": 10, "decode": 10})
        row = self.row(report, "native_call_tanh.out", method="decode")
        self.assertEqual((row["handles"], row["ops"]), ([2], ["aten.tanh.default"]))

    def test_identifiers_never_match_by_substring(self):
        for name, known, unknown in (("str", "conv_relu_1", "conv_relu_10"), ("int", "1", "12")):
            report = self.report(*capture(f"mapping_quirks_{name}"))
            self.assertEqual(self.row(report, known, instruction=0)["match"], "exact")
            row = self.row(report, unknown, instruction=0)
            self.assertEqual((row["match"], row["handles"], row["source"]), ("partition", [], None))
            self.assertEqual(sum("the map lacks" in each for each in report["warnings"]), 1)

    def test_every_iteration_of_a_loop_counts(self):
        self.assertEqual(
            self.row(self.report(*capture("map_loop")), "native_call_sin.out")["count"], 80
        )

    def test_a_wrapped_counter_is_short(self):
        row = self.row(self.report(*capture("mapping_quirks_int")), "3", instruction=0)
        self.assertEqual((row["min"], row["max"]), (32, 32))

    def test_another_models_record_is_refused_with_the_evidence(self):
        names = ["sincos", "cond", "map_loop", "cnn_portable", "mapping_int", "multimethod"]
        for trace, record in itertools.permutations(names, 2):
            with self.subTest(trace=trace, record=record):
                words = [
                    CAPTURES / trace / "run.etdump",
                    "--map",
                    CAPTURES / record / "model.etrecord",
                ]
                self.refused("report", *words, saying=["does not belong", "instruction", "--force"])
                self.refused(
                    "pack",
                    CAPTURES / trace / "model.pte",
                    "--from",
                    words[2],
                    "-o",
                    "out",
                    saying="does not describe",
                )

    def test_module_totals_count_a_delegate_once(self):
        report = self.report(*capture("mapping_str"), by="module")
        events = self.report(*capture("mapping_str"))["rows"]
        own = sum(row["self"] for row in events if row["match"] == "exact" and row["module"] == "b")
        self.assertEqual(self.row(report, "b")["self"], own)
        self.assertEqual(self.row(report, "b")["total"], own)
        overhead = report["accounted"]["overhead"]
        self.assertEqual(self.row(report, "(model)")["total"], report["wall"] - overhead)


class Methods(Case):
    def setUp(self):
        super().setUp()
        self.write("run", etdump([execute(sin_cos(), 0, 600)]))
        handles = {"0": 1, "1": 2}
        self.write("twins", etrecord({"a": SIN_COS, "b": SIN_COS}, {"a": handles, "b": handles}))
        self.write("record", etrecord({"forward": SIN_COS}, {"forward": handles}))

    def test_a_tie_is_said_and_method_settles_it(self):
        self.refused("report", "run", "--map", "twins", saying=["tie", "a, b", "--method"])
        self.assertEqual(self.report("run", "--map", "twins", "--method", "b")["runs"], {"b": 1})
        self.refused("report", "run", "--map", "twins", "--method", "c", saying="no method c")

    def test_method_leaves_out_the_runs_of_others(self):
        report = self.report(*capture("multimethod"), "--method", "decode")
        self.assertEqual(report["runs"], {"decode": 10})
        self.assertEqual({row["method"] for row in report["rows"]}, {"decode"})

    def test_identifiers_tell_methods_with_the_same_instructions_apart(self):
        delegates = {name: {"0": {"name": "Toy", "delegate_map": {name: [1]}}} for name in "ab"}
        handles = {name: {"0": [1, 2]} for name in "ab"}
        self.write("record", etrecord({"a": SIN_COS, "b": SIN_COS}, handles, delegates))
        calls = [[delegate_event(name, 0, 2, 3), event("DELEGATE_CALL", 0, 1, 4)] for name in "bab"]
        self.write("run", etdump([execute(events, 0, 5) for events in calls]))
        self.assertEqual(self.report("run", "--map", "record")["runs"], {"b": 2, "a": 1})

    def test_one_changed_op_costs_only_itself(self):
        other = [SIN_COS[0], node("acos", "aten.acos.default", 2)]
        self.write("other", etrecord({"forward": other}, {"forward": {"0": 1, "1": 2}}))
        report = self.report("run", "--map", "other")
        self.assertEqual(self.row(report, "native_call_sin.out")["match"], "exact")
        self.assertEqual(self.row(report, "native_call_cos.out")["match"], "unknown")
        [warning] = report["warnings"]
        self.assertIn("cos.out, but the map has aten.acos.default", warning)

    def test_contradictions_that_outweigh_the_agreement_refuse_unless_forced(self):
        other = [node("asin", "aten.asin.default", 1), node("acos", "aten.acos.default", 2)]
        self.write("other", etrecord({"forward": other}, {"forward": {"0": 1, "1": 2}}))
        self.refused("report", "run", "--map", "other", saying=["cos.out", "aten.acos.default"])
        report = self.report("run", "--map", "other", "--force")
        self.assertIn("may be wrong", report["warnings"][0])

    def test_a_kernel_fused_late_inside_a_body_is_not_foreign(self):
        body = [node("embedding", "aten.embedding.default", 2)]
        nodes = [node("cond", "higher_order.cond", 1, subgraphs=[body])]
        self.write("record", etrecord({"forward": nodes}, {"forward": {}}))
        self.write("run", etdump([execute(kernel("embedding_byte.out", 1, 5, 9), 0, 10)]))
        self.assertEqual(self.report("run", "--map", "record")["runs"], {"forward": 1})

    def test_a_longer_model_is_foreign_and_a_shorter_one_doubted(self):
        longer = [*SIN_COS, node("tan", "aten.tan.default", 3)]
        self.write("longer", etrecord({"forward": longer}, {"forward": {"0": 1, "1": 2, "2": 3}}))
        self.write("shorter", etrecord({"forward": SIN_COS[:1]}, {"forward": {"0": 1}}))
        self.refused("report", "run", "--map", "longer", saying="instruction 2 never ran")
        self.assertIn("1 is cos.out", self.report("run", "--map", "shorter")["warnings"][0])

    def test_the_program_alone_names_ops_and_refuses_a_foreign_trace(self):
        calls = [("kernel", "aten::sin.out"), ("kernel", "aten::cos.out")]
        self.write("right.pte", pte({"main": calls, "other": calls[::-1]}))
        report = self.report("run", "--program", "right.pte")
        self.assertEqual(report["runs"], {"main": 1})
        self.assertEqual(self.row(report, "native_call_cos.out")["op"], "aten::cos.out")
        self.write("wrong.pte", pte({"main": calls[::-1]}))
        self.refused("report", "run", "--program", "wrong.pte", saying="aten::cos.out")

    def test_a_stale_sidecar_is_refused(self):
        self.write("model.bin", b"one")
        self.dhmap("pack", "model.bin", "--from", "record")
        self.write("model.bin", b"two")
        self.refused("report", "run", "--program", "model.bin", saying=["stale", "fingerprint"])
        self.assertIn(
            "stale", self.report("run", "--program", "model.bin", "--force")["warnings"][0]
        )

    def test_stepped_instructions_are_runs_and_not_loading(self):
        loading = [event("Method::init", None, 0, 7)]
        self.write("run", etdump([("Default", loading + sin_cos(1000) + sin_cos(2000))]))
        report = self.report("run", "--map", "record")
        self.assertEqual((report["runs"], report["wall"]), ({"forward": 2}, 2 * (12 + 22)))
        self.assertEqual(report["load"]["total"], 7)
        self.assertEqual(self.row(report, "native_call_sin.out")["match"], "exact")

    def test_a_run_that_failed_part_way_is_kept_with_a_warning(self):
        self.write("run", etdump([("Execute", sin_cos()[:2])]))
        self.assertIn("failed part way", self.report("run", "--map", "record")["warnings"][0])

    def test_records_of_every_layout_give_the_same_rows(self):
        with zipfile.ZipFile(self.folder / "record") as record:
            members = {name: record.read(name) for name in record.namelist()}
        older = {name.replace("/forward", ""): content for name, content in members.items()}
        expected = self.report("run", "--map", "record")["rows"]
        for layout in (archive(members, zipfile.ZIP_DEFLATED), archive(older)):
            self.assertEqual(
                self.report("run", "--map", self.write("other", layout))["rows"], expected
            )

    def test_the_size_prefix_is_optional(self):
        self.write("bare", etdump([execute(sin_cos(), 0, 600)], prefixed=False))
        self.assertEqual(self.report("bare")["rows"], self.report("run")["rows"])


class Figures(Case):
    def setUp(self):
        super().setUp()
        self.write("record", etrecord({"forward": SIN_COS}, {"forward": {"0": 1, "1": 2}}))
        self.write(
            "run", etdump([execute(sin_cos(sin=time), 0, 600) for time in (400, 10, 30, 20)])
        )

    def test_percentiles_interpolate_as_numpys_do(self):
        row = self.row(self.report("run", "--map", "record"), "native_call_sin.out")
        figures = [
            row[key] for key in ("count", "total", "min", "p10", "p50", "p90", "max", "mean")
        ]
        self.assertEqual(figures, [4, 460, 10, 13, 25, 289, 400, 115])

    def test_skip_drops_the_first_runs_of_each_trace(self):
        report = self.report("run", "run", "--map", "record", "--skip", 1)
        self.assertEqual(report["runs"], {"forward": 6})
        self.assertEqual(self.row(report, "native_call_sin.out")["max"], 30)
        self.refused("report", "run", "--skip", 4, saying="leaves none")

    def test_top_adds_a_row_for_the_rest(self):
        for by in VIEWS:
            rows = self.report("run", "--map", "record", "--top", 1, by=by)["rows"]
            self.assertEqual([row.get("rest", False) for row in rows], [False, True])

    def test_a_rolled_up_rows_samples_are_its_time_in_each_run(self):
        report = self.report(*capture("mapping_int"), by="op")
        row = self.row(report, "aten.tan", module="a")
        self.assertEqual((row["count"], row["mean"]), (30, row["self"] / 10))
        self.assertEqual(
            [(each["module"], each["op"], each["occurrence"]) for each in row["members"]],
            [("a", "aten.tan", 0)],
        )

    def test_a_fused_group_has_one_row_one_module_and_its_first_ops_line(self):
        row = self.row(
            self.report(*capture("mapping_int"), by="op"), "aten.conv2d + aten.relu", module="a"
        )
        self.assertEqual((row["handles"], row["source"]), ([1, 2], "model.py:16"))

    def test_sibling_modules_with_a_common_prefix_meet_in_their_parent(self):
        nodes = [
            node("a", "aten.sin.default", 1, module="net.fc1"),
            node("b", "aten.cos.default", 2, module="net.fc10"),
        ]
        delegates = {"forward": {"0": {"name": "Toy", "delegate_map": {"0": [1, 2], "1": []}}}}
        self.write("record", etrecord({"forward": nodes}, {"forward": {"0": [2, 1, 2]}}, delegates))
        events = [
            delegate_event(0, 0, 2, 3),
            delegate_event(1, 0, 3, 4),
            event("DELEGATE_CALL", 0, 1, 5),
        ]
        report = self.report(self.write("run", etdump([execute(events, 0, 6)])), "--map", "record")
        self.assertEqual(self.row(report, "0")["module"], "net")
        self.assertEqual(self.row(report, "1")["match"], "overhead")

    def test_an_absurdly_deep_module_costs_a_bounded_number_of_rows(self):
        nodes = [node("sin", "aten.sin.default", 1, module="m" + ".m" * 20_000), SIN_COS[1]]
        self.write("record", etrecord({"forward": nodes}, {"forward": {"0": 1, "1": 2}}))
        report = self.report("run", "--map", "record", by="module")
        self.assertLess(len(report["rows"]), 300)
        self.assertEqual(self.row(report, "m.m")["total"], 460)

    def test_time_adds_up_for_random_traces(self):
        rng = random.Random(2)
        nodes = [
            node(f"n{i}", "aten.sin.default", i, module=rng.choice("ab") + ".x" * i, line=i)
            for i in range(1, 5)
        ]
        entries = {str(i): rng.sample(range(1, 5), rng.randrange(3)) for i in range(5)}
        delegates = {"forward": {"0": {"name": "Toy", "delegate_map": entries}}}
        self.write(
            "record", etrecord({"forward": nodes}, {"forward": {"0": [1, 2, 3, 4]}}, delegates)
        )

        def nested(start, end):
            if end - start < 4 or rng.random() < 0.2:
                return []
            low, high = sorted(rng.sample(range(start, end), 2))
            return [
                *nested(low, high),
                delegate_event(rng.randrange(7), 0, low, high),
                *nested(high + 1, end),
            ]

        for _ in range(8):
            runs = [
                execute([*nested(2, 999), event("DELEGATE_CALL", 0, 1, 999)], 0, 1000)
                for _ in range(5)
            ]
            self.write("run", etdump(runs))
            for by in VIEWS:
                report = self.report("run", "--map", "record", "--top", rng.randrange(4), by=by)
                self.assertEqual((report["total"], report["wall"]), (5000, 5000))


if __name__ == "__main__":
    main()
