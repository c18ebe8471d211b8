"""`dhmap diff`, on real captures and on traces with known samples."""

import gzip
import json

from executorch_files import delegate_event, etdump, etrecord, event, execute, node
from harness import CAPTURES, TESTS, Case, capture, main

OPS = ["conv", "norm", "relu", "add", "add"]


def run_of(times):
    """One delegate call, filled by an event for each pair of an identifier and its duration."""
    events, now = [], 0
    for identifier, duration in times:
        events.append(delegate_event(identifier, 0, now, now + duration))
        now += duration
    return execute([*events, event("DELEGATE_CALL", 0, 0, now)], 0, now)


def real(side, name, program=True):
    words = [f"--{side}-map", CAPTURES / name / "model.etrecord"]
    words += [f"--{side}-program", CAPTURES / name / "model.pte"] if program else []
    return [CAPTURES / name / "run.etdump", *words]


class DiffCase(Case):
    def diff(self, *words, status=0, **options):
        done = self.dhmap("diff", *words, "--format", "json", status=status, **options)
        return json.loads(done.stdout)

    def totals(self, name, times):
        return self.write(name, etdump([run_of([("work", time)]) for time in times]))

    def saved(self, name, *words):
        self.dhmap("report", *words, "--format", "json", "-o", name)
        return self.folder / name


class Grouping(DiffCase):
    def side(self, side, groups, times, first_handle=1, ops=OPS):
        """`groups` lists the positions of the ops that each identifier stands for."""
        nodes = [
            node(f"n{i}", op, first_handle + i, module=f"net.{op}") for i, op in enumerate(ops)
        ]
        entries = {i: [first_handle + at for at in group] for i, group in enumerate(groups)}
        handles = {"forward": {0: [first_handle + i for i in range(len(ops))]}}
        delegates = {"forward": {0: {"name": "Toy", "delegate_map": entries}}}
        record = self.write(f"{side}.etrecord", etrecord({"forward": nodes}, handles, delegates))
        trace = self.write(f"{side}.etdump", etdump([run_of(enumerate(times))] * 2))
        return [trace, f"--{side}-map", record]

    def groups(self, diff):
        return {
            " ".join(sorted(f"{m['op']}{m['occurrence']}" for m in row["members"])): (
                row["old"],
                row["new"],
            )
            for row in diff["rows"]
            if row["members"]
        }

    def test_ops_pair_by_occurrence_whatever_their_handles(self):
        old = self.side("old", [[3], [4]], [10, 20])
        new = self.side("new", [[4], [3]], [50, 10], first_handle=40)
        self.assertEqual(self.groups(self.diff(*old, *new)), {"add0": (10, 10), "add1": (20, 50)})

    def test_different_fusions_meet_in_the_smallest_common_group(self):
        old = self.side("old", [[0, 1], [2], [3], [4]], [100, 20, 3, 4])
        new = self.side("new", [[0], [1, 2], [3], [3]], [50, 10, 1, 1])
        diff = self.diff(*old, *new)
        expected = {"conv0 norm0 relu0": (120, 60), "add0": (3, 2), "add1": (4, None)}
        self.assertEqual(self.groups(diff), expected)
        self.assertEqual([diff["rows"][0][key] for key in ("module", "percent")], ["net", -50])
        self.assertEqual(
            [row["trend"] for row in diff["rows"][:3]], ["faster", "vanished", "faster"]
        )

    def test_an_op_that_the_old_model_lacks_appeared(self):
        old = self.side("old", [[0]], [10], ops=["conv"])
        new = self.side("new", [[0], [1]], [5, 10], ops=["pad", "conv"])
        self.assertEqual(self.groups(self.diff(*old, *new)), {"conv0": (10, 10), "pad0": (None, 5)})

    def test_unmatched_events_stand_for_the_ops_that_nothing_else_claims(self):
        old = self.side("old", [[0], [1], [2], [3], [4]], [1, 2, 4, 8, 16])
        new = self.side("new", [[0], [1], [2]], [1, 2, 4, 100])
        self.assertEqual(self.groups(self.diff(*old, *new))["add0 add1"], (24, 100))

    def test_delegation_is_shown_module_by_module(self):
        words = [*real("old", "cnn_portable"), *real("new", "cnn_xnnpack")]
        stem = self.diff(*words)["rows"][0]
        self.assertEqual((stem["module"], len(stem["members"])), ("stem", 3))
        self.assertEqual((stem["old_backend"], stem["new_backend"]), (None, "XnnpackBackend"))
        self.assertEqual((stem["new"], stem["trend"]), (70000, "faster"))
        calls = self.row(self.diff(*words), "(XnnpackBackend calls)")
        self.assertEqual((calls["trend"], calls["members"]), ("appeared", []))
        for more in ([], ["--by", "module"], ["--top", "3"]):
            diff = self.diff(*words, *more, "--stat", "mean")
            self.assertEqual(diff["rows"][0]["module"], "stem")
            for side in ("old", "new"):
                total = sum(row[side] or 0 for row in diff["rows"])
                self.assertAlmostEqual(total, diff["methods"][0][side], places=1)
        self.assertEqual(len(diff["rows"]), 4)

    def test_an_opaque_partition_is_compared_whole(self):
        diff = self.diff(*real("old", "cnn_portable"), *real("new", "cnn_xnnpack", program=False))
        self.assertEqual([row["trend"] for row in diff["rows"]], ["faster", "faster"])
        self.assertIn("one group", diff["warnings"][0])

    def test_without_maps_events_pair_by_name(self):
        old = self.write("old", etdump([run_of([("a", 5), ("b", 7)])]))
        new = self.write("new", etdump([run_of([("c", 1), ("a", 9)])]))
        rows = [(row["name"], row["trend"]) for row in self.diff(old, new)["rows"][:3]]
        self.assertEqual(rows, [("b", "vanished"), ("a", "slower"), ("c", "appeared")])

    def test_a_map_on_one_side_only_is_pointed_out(self):
        diff = self.diff(*real("old", "sincos"), CAPTURES / "sincos" / "run.etdump")
        self.assertIn("the new side has no source ops", diff["warnings"][0])
        self.assertEqual(diff["methods"][0]["method"], "forward")

    def test_methods_are_compared_apart(self):
        trace, *shared = capture("multimethod")
        diff = self.diff(trace, trace, *shared)
        names = [method["method"] for method in diff["methods"]]
        self.assertEqual(sorted(names), sorted(self.report(trace, *shared)["runs"]))
        self.assertEqual({row["trend"] for row in diff["rows"]}, {"unchanged"})
        report = self.saved("all.json", trace, *shared)
        self.assertEqual(len(self.diff(report, report, "--method", names[0])["methods"]), 1)
        one = self.saved("one.json", trace, *shared, "--method", names[0])
        self.assertIn("vanished", [method["trend"] for method in self.diff(report, one)["methods"]])
        self.refused("diff", report, self.totals("other", [1]), saying="share no method")


class Inputs(DiffCase):
    def test_reports_give_what_their_traces_give(self):
        old = self.saved("old.json", *capture("cnn_portable", program=True))
        new = self.saved("new.json", *capture("cnn_xnnpack", program=True))
        expected = self.diff(*real("old", "cnn_portable"), *real("new", "cnn_xnnpack"))
        packed = self.write("old.gz", gzip.compress(old.read_bytes()))
        for diff in (
            self.diff(packed, *real("new", "cnn_xnnpack")),
            self.diff(old, "-", input=json.dumps(json.loads(new.read_text()), sort_keys=True)),
        ):
            for key in ("methods", "rows"):
                self.assertEqual(len(diff[key]), len(expected[key]))
                for row, wanted in zip(diff[key], expected[key]):
                    self.assertAlmostEqual(row["noise"], wanted["noise"], places=1)
                    self.assertEqual({**row, "noise": 0}, {**wanted, "noise": 0})

    def test_a_trace_equals_its_own_report_although_that_rounds(self):
        words = [*capture("cnn_xnnpack", program=True), "--skip", 1]
        report = self.saved("own.json", *words)
        for more in ([], ["--by", "module"], ["--top", 1]):
            table = self.dhmap("diff", report, *words, *more).stdout
            self.assertIn("0.0%: unchanged", table)
            for line in table.splitlines()[3:]:
                self.assertRegex(line, r" 0 ns +(0\.0% +)?unchanged ")

    def test_different_units_are_refused(self):
        trace = self.totals("run", [5, 6])
        cycles = self.saved("cycles.json", trace, "--tick-unit", "cycles")
        self.refused("diff", cycles, trace, saying=["units differ", "counts cycles", "counts ns"])
        self.assertEqual(self.diff(cycles, trace, "--tick-unit", "cycles")["unit"], "cycles")

    def test_a_methods_time_is_the_wall_time_where_two_clocks_count_cycles(self):
        words = [self.write("run", etdump([run_of([("conv:OpId_1 (cycles)", 70)])]))]
        words += ["--tick-unit", "cycles"]
        [method] = self.diff(words[0], *words)["methods"]
        self.assertEqual((method["old"], self.report(*words)["wall"]), (70, 70))

    def test_reports_that_cannot_be_compared_are_refused(self):
        trace = capture("cnn_portable")
        whole = self.saved("whole.json", *trace)
        report = json.loads(whole.read_text())
        cases = {
            "by module": self.saved("a", *trace, "--by", "module"),
            "--top": self.saved("b", *trace, "--top", 1),
            "version 2": self.write("c", {**report, "version": 2}),
            "`name`": self.write("d", {**report, "rows": [{}]}),
            "not negative": self.write("e", {**report, "rows": [{"mean": -1}]}),
            "no run": self.write("f", {**report, "methods": []}),
            "more text": self.write("g", whole.read_text() * 2),
            "cut-off": self.write("cut-off", whole.read_text()[:900]),
            "absent": "absent",
        }
        for phrase, path in cases.items():
            self.refused("diff", whole, path, saying=phrase)

    def test_one_program_serves_sides_that_have_their_own_maps(self):
        trace, _, record, *program = capture("cnn_xnnpack", program=True)
        diff = self.diff(trace, trace, "--old-map", record, "--new-map", record, *program)
        self.assertEqual(diff, self.diff(trace, trace, "--map", record, *program))

    def test_a_stream_that_both_sides_name_is_read_once(self):
        trace, _, record, _, program = capture("cnn_xnnpack", program=True)
        wanted = self.diff(trace, trace, "--map", record, "--program", program)
        copy = self.write("copy.pte", program.read_bytes())
        for shared, words in (
            (record, [trace, trace, "--map", "-", "--program", program]),
            (
                record,
                [
                    trace,
                    trace,
                    "--map",
                    "/dev/stdin",
                    "--old-program",
                    program,
                    "--new-program",
                    copy,
                ],
            ),
            (trace, ["-", "-", "--map", record, "--program", program]),
        ):
            self.assertEqual(self.diff(*words, input=shared.read_bytes(), encoding=None), wanted)

    def test_a_sidecar_beside_its_program_is_not_overwritten(self):
        trace, _, record, _, program = capture("sincos", program=True)
        self.dhmap("pack", self.write("model.pte", program.read_bytes()), "--from", record)
        for option in ("--program", "--old-program", "--new-program"):
            words = [trace, trace, option, "model.pte", "-o", "model.pte.dhmap"]
            self.refused("diff", *words, saying="overwrite")

    def test_bad_usage_is_refused(self):
        trace = self.totals("run", [5])
        for limit in ("", "-1", "nan", "5x"):
            self.refused("diff", trace, trace, "--fail-above", limit, saying="percentage")
        self.refused("diff", trace, saying="usage")
        self.refused("diff", trace, trace, "--strict", saying="needs --fail-above")
        self.refused("diff", trace, trace, "--by", "line", saying="op, type, module, kernel")
        self.refused("diff", trace, trace, "-o", trace, saying="overwrite")


class Version1(DiffCase):
    """The stored report is as the first release wrote it. Never write it anew."""

    PATH = TESTS / "data" / "version1" / "cnn_xnnpack.report.json"

    def setUp(self):
        super().setUp()
        self.stored = json.loads(self.PATH.read_text())

    def test_diff_opens_it_whole(self):
        diff = self.diff(self.PATH, self.PATH)
        [method] = diff["methods"]
        self.assertEqual((method["method"], method["old_runs"]), ("forward", 10))
        self.assertEqual(method["old"], self.stored["wall"] / 10)
        self.assertEqual((diff["stat"], method["trend"]), ("mean", "unchanged"))
        self.assertAlmostEqual(sum(row["old"] for row in diff["rows"]), self.stored["total"] / 10)
        self.assertCountEqual(
            [
                (row["members"], row["module"], row["source"], row["old_backend"], row["old"])
                for row in diff["rows"]
                if row["members"]
            ],
            [
                (row["members"], row["module"], row["source"], row["backend"], row["mean"])
                for row in self.stored["rows"]
                if row["match"] == "inferred"
            ],
        )

    def test_its_rows_pair_with_those_of_its_trace(self):
        diff = self.diff(self.PATH, *real("new", "cnn_xnnpack"))
        self.assertEqual({row["trend"] for row in diff["rows"]}, {"unchanged"})

    def test_its_warm_up_hides_no_slowdown(self):
        walls = self.report(*capture("cnn_xnnpack"), by="op")["methods"][0]["quantiles"]
        for factor, gate in (1.5, "failed"), (0.7, "passed"):
            new = self.totals("new", [round(factor * wall) for wall in walls])
            diff = self.diff(self.PATH, new, "--fail-above", 5, status=int(gate == "failed"))
            self.assertEqual(diff["gate"], gate)

    def test_reports_still_have_its_keys(self):
        report = self.report(*capture("cnn_xnnpack", program=True), by="op")
        self.assertLessEqual(self.stored.keys(), report.keys())
        for key in ("rows", "methods"):
            self.assertLessEqual(self.stored[key][0].keys(), report[key][0].keys())


class Formats(DiffCase):
    def test_the_table_marks_noise_and_gives_the_verdict(self):
        old = self.write("old", etdump([run_of([("a", t), ("b", 1000)]) for t in (10, 30, 20)]))
        new = self.write("new", etdump([run_of([("a", t), ("b", 2000)]) for t in (11, 31, 21)]))
        lines = self.dhmap("diff", old, new, "--fail-above", 5, status=1).stdout.splitlines()
        self.assertIn("1.02 us -> 2.02 us per run, +98.1%: slower", lines[0])
        self.assertEqual(" ".join(lines[3].split()), "1.00 us 2.00 us +1.00 us +100.0% slower b")
        self.assertEqual(" ".join(lines[4].split()), "20 ns 21 ns +1 ns +5.0% noise a")
        self.assertTrue(lines[-1].startswith("Failed"))

    def test_names_stay_text(self):
        trace = self.write("run", etdump([run_of([("@all `x` <b>|a\\|b\n\x1b[2J", 5)])] * 2))
        self.assertNotIn("\x1b", self.dhmap("diff", trace, trace).stdout)
        page = self.dhmap("diff", trace, trace, "--format", "markdown").stdout
        self.assertIn("| `` @all `x` <b>\\|a\\\\x7cb", page)
        self.assertNotIn("\x1b", page)
        for table in page.strip().split("\n\n"):
            self.assertEqual(
                len({line.replace("\\|", "").count("|") for line in table.split("\n")}), 1
            )


if __name__ == "__main__":
    main()
