"""`dhmap accuracy` on real runs with planted faults, against NumPy's figures."""

import csv
import io
import json

from harness import main
from tensor_files import DATA, AccuracyCase, keys_of

REFERENCES = {"run": "reference", "eager": "eager.safetensors", "replay": "replay.safetensors"}


def sides(name, against="run"):
    folder = DATA / name
    saved = folder / "outputs.safetensors"
    test = [saved, "--map", folder / "test"] if saved.exists() else [folder / "test"]
    return [folder / REFERENCES[against], *test]


class Captures(AccuracyCase):
    def check_point(self, point, nan, inf, compared, largest, mse, sqnr, cosine):
        self.assertEqual((point["nan"], point["inf"], point["compared"]), (nan, inf, compared))
        if sqnr == "inf":
            self.assertEqual((point["sqnr_db"], point["max_abs_error"]), (None, 0))
        elif sqnr < 100:  # beyond that, NumPy's dequantizing in float32 shows
            self.assertAlmostEqual(point["sqnr_db"], sqnr, 3)
            self.assertAlmostEqual(point["cosine"], cosine, 5)
            self.assertAlmostEqual(point["max_abs_error"] / largest, 1, 3)
            self.assertAlmostEqual(point["mse"] / mse, 1, 3)

    def test_each_culprit_and_figure_is_right(self):
        checked = 0
        for path in sorted(DATA.glob("*/expected.json")):
            expected = json.loads(path.read_text())
            for against in REFERENCES.keys() & expected.keys():
                with self.subTest(case=path.parent.name, against=against):
                    culprits = [expected["culprit"]] if expected["culprit"] else []
                    verdict = "diverges" if culprits else "agrees"
                    result = self.accuracy(*sides(path.parent.name, against), verdict=verdict)
                    self.assertEqual([each["module"] for each in result["culprits"]], culprits)
                    self.assertEqual(result["missing"], expected["missing"])
                    self.assertEqual(bool(result["warnings"]), bool(expected["missing"]))
                    points = dict(zip(keys_of(result), result["points"]))
                    for key, figures in expected[against].items():
                        self.check_point(points[key], *figures)
                        checked += 1
        self.assertGreater(checked, 100)

    def test_the_precision_comes_from_the_files_unless_it_is_given(self):
        self.assertEqual(self.accuracy(*sides("clean_int8"), verdict="agrees")["precision"], "int8")
        result = self.accuracy(*sides("fp16_overflow", "eager"), verdict="diverges")
        self.assertEqual(result["precision"], "fp16")
        result = self.accuracy(*sides("clean_int8"), "--precision=float", verdict="diverges")
        span = ["stem.conv:conv2d:0:0", "stem.bn:batch_norm:0:0"]
        self.assertEqual(
            [(c["module"], c["span"]) for c in result["culprits"]], [("stem.act", span)]
        )

    def test_the_table_leads_with_the_verdict_and_the_line(self):
        lines = self.dhmap("accuracy", *sides("bad_calibration", "eager"), status=1).stdout.split(
            "\n"
        )
        self.assertEqual(lines[0], "Diverges (7 points, 1 run, judged as int8)")
        self.assertEqual(
            lines[1],
            "model.py:32: aten.conv2d in mid: SQNR falls to 5.4 dB, from 41.5 dB at its inputs",
        )
        self.assertEqual(lines[5].split()[:6], [">", "mid", "conv2d", "model.py:32", "int8", "5.4"])

    def test_a_span_says_how_to_see_inside(self):
        table = self.dhmap("accuracy", *sides("clean_int8"), "--precision=float", status=1).stdout
        self.assertIn("stem.bn:batch_norm:0:0 at model.py:18", table)
        self.assertIn("dhmap.tap", table)

    def test_a_replaced_op_is_named(self):
        result = self.accuracy(*sides("swapped_op"), verdict="diverges")
        replaced = [(p["key"], p["test_key"]) for p in result["points"] if "test_key" in p]
        self.assertEqual(replaced, [("second.act:tanh:0:0", "second.act:relu:0:0")])

    def test_the_csv_has_the_points_of_the_json(self):
        result = self.accuracy(*sides("multi_output"), verdict="diverges")
        text = self.dhmap("accuracy", *sides("multi_output"), "--format=csv", status=1).stdout
        rows = list(csv.DictReader(io.StringIO(text)))
        self.assertEqual([row["key"] for row in rows], keys_of(result))
        self.assertEqual([float(row["mse"]) for row in rows], [p["mse"] for p in result["points"]])
        self.assertEqual([row["module"] for row in rows if row["culprit"] == "1"], ["right"])
        self.assertEqual(rows[0]["shape"], "4 16")

    def test_one_side_lists_ranges_and_finds_where_an_inf_starts(self):
        result = self.accuracy(DATA / "clean_int8/test", verdict=None)
        relu = result["points"][keys_of(result).index("stem.act:relu:0:0")]
        self.assertEqual((relu["min"], relu["dtype"], relu["sqnr_db"]), (0, "int8", None))
        self.assertEqual(self.blamed(*sides("fp16_overflow")[1:]), ["energy:mul:0:0"])

    def test_saved_values_are_the_runs_own(self):
        for name in "clean_int8", "channels_last", "multi_output":
            run = DATA / name / "test"
            self.dhmap("accuracy", run, "--format=safetensors", "-o", "saved.safetensors")
            result = self.accuracy("saved.safetensors", run, verdict="agrees")
            self.assertGreater(len(result["points"]), 3)
            self.assertTrue(all((point["sqnr_db"] or 999) > 140 for point in result["points"]))

    def test_a_dump_may_be_named_with_its_files_or_a_sidecar(self):
        reference, test = sides("multi_output")
        dump = self.write("alone.etdump", (test / "run.etdump").read_bytes())
        buffer = ["--buffer", test / "debug.bin"]
        for words in [test / "run.etdump"], [dump, "--map", test / "model.etrecord", *buffer]:
            self.assertEqual(self.blamed(reference, *words), ["right:linear:0:0"])
        # A sidecar does not order the three like outputs of the call, so none is guessed.
        self.dhmap("pack", test / "model.pte", "--from", test / "model.etrecord", "-o", "map")
        result = self.accuracy(reference, dump, "--map", "map", *buffer, verdict="diverges")
        self.assertNotIn("left:linear:0:0", keys_of(result))
        self.assertEqual(result["culprits"][0]["span"], ["right:linear:0:0"])
        self.assertIn("could not be told apart", result["warnings"][0])

    def test_a_folder_may_hold_saved_outputs_beside_its_references(self):
        case = DATA / "fp16_overflow"
        for path in *case.glob("*.safetensors"), case / "test/model.etrecord":
            self.write(path.name, path.read_bytes())
        self.assertEqual(
            self.blamed("eager.safetensors", self.folder), self.blamed(*sides(case.name, "eager"))
        )

    def test_no_input_is_overwritten(self):
        saved = self.write(
            "eager.safetensors", (DATA / "multi_output/eager.safetensors").read_bytes()
        )
        self.refused("accuracy", saved, DATA / "multi_output/test", "-o", saved, saying="input")


if __name__ == "__main__":
    main()
