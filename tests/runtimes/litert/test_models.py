"""Real runs of LiteRT against their .tflite models."""

import csv
import json
import re

from harness import TESTS, Case, main
from test_litert import benchmark

DATA = TESTS / "runtimes/litert/data"
CNN, TWINS = DATA / "cnn", DATA / "twins"
CNN_TRUTH = json.loads((CNN / "truth.json").read_text())["rows"]


def operators(report):
    return [row for row in report["rows"] if row["match"] != "overhead"]


def claims(rows):
    return sorted(row["nodes"] for row in rows)


class Models(Case):
    def read(self, folder, trace="events.csv", *words):
        report = self.report(folder / trace, "--map", folder / "model.tflite", *words)
        self.assertEqual(report["warnings"], [])
        return report

    def test_each_event_has_its_operators_and_module(self):
        report = self.read(CNN)
        self.assertEqual(report["runs"], {"main": 5})
        self.assertEqual(claims(operators(report)), claims(CNN_TRUTH))
        for truth in CNN_TRUTH:
            match = "exact" if truth["type"] == "CUMSUM" else "inferred"
            facts = {"nodes": truth["nodes"], "module": truth["modules"][0], "match": match}
            self.row(report, truth["type"], total=round(truth["mean_us"] * 5000), **facts)

    def test_the_librarys_summary_is_one_mean_run(self):
        report = self.read(CNN, "summary.txt")
        self.assertAlmostEqual(report["total"], 235_000, delta=20)
        self.assertEqual(claims(report["rows"]), claims(CNN_TRUTH))
        row = self.row(report, "Delegate/Clamp (NC) [Delegate]:6", count=1, module="first")
        self.assertAlmostEqual(row["total"], 1400, delta=2)

    def test_the_benchmarks_table_in_either_direction(self):
        with open(CNN / "events.csv", newline="") as file:
            events = list(csv.DictReader(file))[2:19]
        rows = [(e["tag"], 1, 1, f"Delegate/{e['tag']}:{e['event_metadata1']}") for e in events]
        rows[8] = ("CUMSUM", 1, 1, "[model.Net;3]:8")
        for order in rows, rows[::-1]:
            report = self.read(CNN, self.write("bench.txt", benchmark(*order)))
            self.assertEqual(claims(operators(report)), claims(CNN_TRUTH))

    def test_look_alike_branches_that_run_out_of_order(self):
        """Each duration in this run is a key of its truth."""
        truth = json.loads((TWINS / "truth.json").read_text())
        for trace, least in ("events.csv", 28), ("summary.txt", 17):
            rows = [row for row in self.read(TWINS, trace)["rows"] if row["match"] == "inferred"]
            checked = [(row, truth.get(str(round(row["total"] / 1000)))) for row in rows]
            checked = [(row, written) for row, written in checked if written]
            self.assertGreaterEqual(len(checked), least)
            for row, written in checked:
                self.assertTrue(set(row["nodes"]) & set(written), row)

    def test_a_merged_row_is_not_claimed(self):
        report = self.read(TWINS, "summary.txt")
        merged = [row["match"] for row in report["rows"] if row["count"] > 1]
        self.assertEqual(merged, ["partition"] * 4)
        self.assertIn("may merge", report["notes"][0])

    def test_a_loops_body_lies_inside_its_operator(self):
        report = self.read(DATA / "loop")
        self.assertEqual(report["runs"], {"main": 2})
        self.assertEqual({row["match"] for row in operators(report)}, {"exact", "inferred"})
        self.row(report, "TanH (NC)", count=8, op="TANH")
        loop = self.row(report, "WHILE", count=2)
        self.assertLess(loop["self"], loop["total"])
        mixed = self.read(DATA / "loop", "summary.txt")
        self.assertEqual(self.row(mixed, "WHILE [Builtin]:3")["self"], 0)
        self.assertEqual(mixed["accounted"]["inferred"], 0)

    def test_composites_are_inlined_and_attention_is_spelled_out(self):
        report = self.read(DATA / "composites")
        self.assertEqual({row["match"] for row in operators(report)}, {"inferred"})
        for block in "01":
            self.row(report, "Mean Squared (ND) Reduce2", op="MUL + MEAN", module=f"{block}.norm")
            attention = "odml.scaled_dot_product_attention"
            self.row(report, "Softmax (NC, F32)", op=attention, module=block)

    def test_the_signature_that_ran_is_found(self):
        events, summary = (self.read(DATA / "signatures", t) for t in ("events.csv", "summary.txt"))
        self.assertEqual(claims(operators(events)), claims(operators(summary)))
        self.row(events, "TanH (NC)", op="TANH")

    def test_a_sidecar_keeps_the_steps_and_the_values(self):
        model = self.write("model.tflite", (CNN / "model.tflite").read_bytes())
        self.dhmap("pack", model, "--from", model)
        self.dhmap("check", f"{model}.dhmap")
        packed = self.report(CNN / "events.csv", "--map", f"{model}.dhmap")
        self.assertEqual(packed["rows"], self.read(CNN)["rows"])
        text = re.sub(r"\s", "", model.with_suffix(".tflite.dhmap").read_text())
        self.assertIn('"dtype":"float32","shape":[1,10]', text)

    def test_a_folder_or_no_model(self):
        self.assertEqual(self.report(DATA / "composites"), self.read(DATA / "composites"))
        report = self.report(CNN / "events.csv")
        self.row(report, "HardSwish (NC)", match="partition")
        self.assertIn(".tflite model", report["notes"][0])

    def test_another_model_is_refused(self):
        for trace in "events.csv", "summary.txt":
            words = [TWINS / trace, "--map", CNN / "model.tflite"]
            self.refused("report", *words, saying=["does not belong", "CUMSUM"])
            self.assertEqual(self.report(*words, "--force")["accounted"]["inferred"], 0)

    def test_a_partition_that_does_not_align_costs_its_own_rows(self):
        text = (CNN / "events.csv").read_text().replace("HardSwish", "Sigmoid")
        report = self.report(self.write("events.csv", text), "--map", CNN / "model.tflite")
        self.assertIn("Sigmoid", report["warnings"][0])
        self.row(report, "Max Pooling (NHWC, F32)", match="partition")
        self.row(report, "Softmax (NC, F32)", match="inferred")

    def test_damaged_files(self):
        lines = (CNN / "events.csv").read_text().splitlines(keepends=True)
        report = self.report(self.write("cut", "".join(lines[:-6])), "--map", CNN / "model.tflite")
        self.assertIn("last run is cut off", report["warnings"][0])
        self.assertEqual(claims(operators(report)), claims(CNN_TRUTH))
        for text, cause in [
            (lines[0], "no events"),
            ("".join(lines[:1] + lines[3:]), "no Invoke"),
            ("".join(lines).replace('"', ""), "more cells"),
            ("".join(lines).replace(",146,", ",soon,"), 'elapsed_time_us is "soon"'),
        ]:
            self.refused("report", self.write("bad.csv", text), saying=["bad.csv:", cause])
        cut = self.write("cut.tflite", (CNN / "model.tflite").read_bytes()[:9000])
        self.refused("report", CNN / "events.csv", "--map", cut, saying="cut.tflite: byte")
        self.refused("report", CNN / "model.tflite", saying="a LiteRT model, not a trace")


if __name__ == "__main__":
    main()
