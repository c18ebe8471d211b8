"""Folding, depth, focus and kernels in reports and diffs, and tables that fit."""

import fcntl
import json
import os
import pty
import re
import struct
import termios

from harness import CAPTURES, Case, main

TRANSFORMER = CAPTURES / "transformer_xnnpack"
ATTENTION = "aten.scaled_dot_product_attention"


class Selection(Case):
    def diff(self, *words, by="op"):
        both = TRANSFORMER, TRANSFORMER, "--stat", "mean"
        return json.loads(self.dhmap("diff", *both, *words, "--by", by, "--format", "json").stdout)

    def test_folded_layers_add_up_in_report_and_diff(self):
        apart = [row for row in self.report(TRANSFORMER, by="op")["rows"] if row["op"] == ATTENTION]
        row = self.row(self.report(TRANSFORMER, "--fold", by="op"), ATTENTION)
        self.assertEqual(
            (row["module"], row["repeats"], len(row["members"])), ("layers.*.attn", 3, 3)
        )
        for key in "self", "flops":
            self.assertEqual(row[key], sum(each[key] for each in apart))
        change = self.row(self.diff("--fold"), ATTENTION, module="layers.*.attn")
        self.assertAlmostEqual(change["new"], row["per_run"], 1)
        self.assertEqual(len(change["members"]), 3)

    def test_an_op_that_one_layer_has_alone_does_not_shift_the_folded_rows(self):
        places = {"extra": (0, 10), "first": (0, 20), "second": (1, 20)}
        nodes = [
            {
                "name": name,
                "op": "where",
                "module": f"layers.{layer}",
                "source": [{"file": "m.py", "line": line}],
            }
            for name, (layer, line) in places.items()
        ]
        trace = self.write("t.csv", "name,duration_us\nextra,1\nfirst,20\nsecond,40\n")
        source = self.write("map", {"methods": [{"name": "forward", "nodes": nodes}]})
        rows = self.report(trace, "--map", source, "--fold", by="op")["rows"]
        self.assertEqual(
            [(row["source"], row["self"]) for row in rows], [("m.py:20", 60000), ("m.py:10", 1000)]
        )

    def test_depth_ranks_whole_layers(self):
        whole = self.row(self.report(TRANSFORMER, by="module"), "layers.1")
        cut = self.report(TRANSFORMER, "--depth", 2, by="module")
        self.assertEqual(self.row(cut, "layers.1")["total"], whole["total"])
        self.assertEqual(max((row["module"] or "").count(".") for row in cut["rows"]), 1)
        change = self.row(self.diff("--depth", 2, by="module"), "layers.1")
        self.assertAlmostEqual(change["new"], self.row(cut, "layers.1")["per_run"], 1)
        self.assertIn("TOTAL/RUN", self.dhmap("report", TRANSFORMER, "--depth", 2).stdout)

    def test_a_depth_of_zero_changes_nothing(self):
        plain = self.dhmap("report", TRANSFORMER).stdout
        self.assertEqual(self.dhmap("report", TRANSFORMER, "--depth", 0).stdout, plain)

    def test_what_is_not_selected_stays_as_one_row(self):
        words = "--focus", r"layers\.1", "--ignore", "norm|linear"
        *rows, rest = self.report(TRANSFORMER, *words, by="op")["rows"]
        self.assertTrue(rest["rest"])
        self.assertIn(ATTENTION, [row["name"] for row in rows])
        for row in rows:
            self.assertRegex(row["module"], r"^layers\.1")
            self.assertNotRegex(row["name"], "norm|linear")
        others = self.row(self.diff(*words), "(not selected)")
        self.assertAlmostEqual(others["new"], rest["per_run"], 0)
        self.refused("report", TRANSFORMER, "--focus", "(", saying="no regular expression")
        self.refused("report", TRANSFORMER, "--fold", "--format", "perfetto", saying="do not apply")

    def test_a_fused_kernel_is_selected_by_the_module_of_any_of_its_ops(self):
        nodes = [
            {"name": "conv", "op": "conv2d", "handle": 1, "module": "stem"},
            {"name": "relu", "op": "relu", "handle": 2, "module": ""},
        ]
        call = {"index": 0, "backend": "Toy", "entries": [{"id": "fused", "handles": [1, 2]}]}
        method = {"name": "forward", "nodes": nodes, "instructions": [call]}
        trace = self.write("t.csv", "name,duration_us\nfused,2\n")
        files = trace, "--map", self.write("map", {"methods": [method]})
        for option, is_kept in ("--focus", True), ("--ignore", False):
            (row,) = self.report(*files, option, "stem", by="op")["rows"]
            self.assertEqual(row["handles"], [1, 2] if is_kept else [])

    def test_diff_and_size_select_as_a_report_does(self):
        def rows(*words):
            return json.loads(self.dhmap(*words, "--format", "json").stdout)["rows"]

        cnn, focus = CAPTURES / "cnn_xnnpack", ["--focus", r"stem\.[a-z0-9]"]
        self.assertIn("stem", [row["module"] for row in rows("diff", cnn, cnn, *focus)])
        folded = rows("size", TRANSFORMER, "--fold", "--focus", r"layers\.\*\.mlp")
        self.assertIn("layers.*.mlp.0", [row["module"] for row in folded])

    def test_by_kernel_and_by_type(self):
        events = [row for row in self.report(TRANSFORMER)["rows"] if "where" in row["name"]]
        row = self.row(self.report(TRANSFORMER, by="kernel"), "aten::where.self_out")
        self.assertEqual(row["self"], sum(event["self"] for event in events))
        self.assertAlmostEqual(
            self.row(self.diff(by="kernel"), row["name"])["new"], row["per_run"], 1
        )
        row = self.row(self.report(TRANSFORMER, by="type"), "aten.layer_norm")
        self.assertAlmostEqual(
            self.row(self.diff(by="type"), row["name"])["new"], row["per_run"], 1
        )
        saved = self.write("old.json", self.report(TRANSFORMER, by="op"))
        self.refused("diff", saved, TRANSFORMER, "--by", "kernel", saying="give its trace")

    def test_lookup_takes_a_pattern(self):
        found = self.dhmap(
            "lookup", TRANSFORMER, "--module", "layers.*.norm[2]", "--format", "json"
        )
        modules = {match["module"] for match in json.loads(found.stdout)["matches"]}
        self.assertEqual(modules, {f"layers.{i}.norm2" for i in range(3)})


class Fitting(Case):
    def layers(self):
        parts = "attention.output.dense", "intermediate.dense", "output.dense", "attention.self.key"
        paths = [f"model.bert.encoder.layer.{i}.{part}" for i in range(12) for part in parts]
        nodes = [{"name": path, "op": "aten.linear", "module": path} for path in paths]
        table = "name,duration_us\n" + "".join(f"{path},5\n" for path in paths)
        self.write("map", {"methods": [{"name": "forward", "nodes": nodes}]})
        return ["report", self.write("t.csv", table), "--map", "map"]

    def on_a_terminal(self, words, rows, columns):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.dhmap(*words, stdout=theirs, env={**os.environ, "NO_COLOR": "1"})
        os.write(theirs, b"END")
        os.close(theirs)
        text = b""
        while not text.endswith(b"END"):
            text += os.read(ours, 1 << 16)
        return text.decode().splitlines()[:-1]

    def test_names_that_are_cut_still_differ_and_keep_their_layer(self):
        for width in 56, 60, 70:
            lines = self.dhmap(*self.layers(), "--width", width).stdout.splitlines()
            self.assertLessEqual(max(map(len, lines)), width)
            names = [line.split()[-1] for line in lines if " linear " in line]
            self.assertEqual(len(set(names)), 48, names)
            numbers = [int(re.search(r"\d+", name)[0]) for name in names]
            self.assertEqual(numbers, [i for i in range(12) for _ in range(4)])

    def test_a_long_size_table_stops_at_a_screenful(self):
        words = ["size", TRANSFORMER, "--by", "op"]
        lines = self.on_a_terminal(words, 24, 100)
        rest = next(line for line in lines if "(the rest)" in line)
        self.assertEqual(
            rest.split()[:3], self.dhmap(*words, "--top", 12).stdout.splitlines()[15].split()[:3]
        )
        self.assertIn("--top 0 shows every row", "".join(lines))
        whole = self.on_a_terminal([*words, "--top", 0, "--fold"], 12, 100)
        self.assertEqual(whole, self.dhmap(*words, "--fold").stdout.splitlines())

    def test_a_pipe_keeps_100_columns_and_says_how_to_see_the_rest(self):
        table = self.dhmap("report", TRANSFORMER).stdout
        self.assertLessEqual(max(map(len, table.splitlines())), 100)
        width = re.search(r"--width (\d+) shows everything", table)[1]
        table = self.dhmap("report", TRANSFORMER, "--width", width).stdout
        self.assertNotIn("No room", table)
        self.assertIn("BYTES", table)

    def test_a_terminal_sets_the_width_and_the_length(self):
        lines = self.on_a_terminal(self.layers(), 24, 60)
        self.assertLessEqual(len(lines), 24)
        self.assertLessEqual(max(map(len, lines)), 60)
        self.assertRegex("\n".join(lines), r"(?s)more\).*--top 0")
        lines = self.on_a_terminal([*self.layers(), "--top", 0, "--focus", "key"], 12, 200)
        self.assertEqual(sum("model.bert.encoder.layer" in line for line in lines), 12)


if __name__ == "__main__":
    main()
