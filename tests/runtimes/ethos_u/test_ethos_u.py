"""Vela's estimates, on real output. data/README.md says what each export is."""

import gzip
import json
import shutil

from harness import TESTS, Case, capture, main

DATA = TESTS / "runtimes/ethos_u/data"
DATABASE = "output/out_debug.xml"
ESTIMATES = "the times of Vela are its own estimates, not measurements"

SPLIT = {"first": 780, "second second_act": 447, "third": 415, "alone": 684}


def files(folder, calls="call*"):
    return [*sorted(folder.glob(f"{calls}/{DATABASE}")), "--map", folder / "model.etrecord"]


def claims(report):
    """The cycles of each set of modules."""
    cycles = {}
    for row in report["rows"]:
        if row["match"] in ("exact", "inferred"):
            modules = " ".join(member["module"] for member in row["members"])
            cycles[modules] = cycles.get(modules, 0) + row["self"]
    return cycles


def doubts(report):
    return [text for text in report["warnings"] + report["notes"] if text != ESTIMATES]


class VelaCase(Case):
    def report(self, *words, by="op"):
        return super().report(*words, by=by)


class Databases(VelaCase):
    def copy(self, name):
        return shutil.copytree(DATA / name, self.folder / name)

    def edit(self, path, old, new):
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def test_the_calls_of_a_method_are_one_run(self):
        report = self.report(*files(DATA / "split"), "--program", DATA / "split/model.pte")
        self.assertEqual((report["runs"], report["unit"]), ({"forward": 1}, "cycles"))
        self.assertEqual((report["total"], report["wall"]), (3734, 3734))
        self.assertEqual({row["instruction"] for row in report["rows"]}, {1, 5, 11})
        self.assertTrue(all(row["estimate"] for row in report["rows"]))
        self.assertEqual(doubts(report), [])

    def test_tables_of_one_name_go_to_their_own_calls_ops(self):
        report = self.report(*files(DATA / "split"))
        self.assertEqual(claims(report), SPLIT)
        served = {row["module"]: row["self"] for row in report["rows"] if row["serves"]}
        self.assertEqual((served["first_gate"], served["third_gate"]), (180, 252))

    def test_the_order_of_the_files_does_not_matter(self):
        *databases, flag, record = files(DATA / "split")
        report = self.report(*reversed(databases), flag, record)
        self.assertEqual((claims(report), report["runs"]), (SPLIT, {"forward": 1}))

    def test_an_inserted_transpose_is_overhead_for_its_op(self):
        report = self.report(*files(DATA / "cnn"))
        overhead = [(r["module"], r["self"]) for r in report["rows"] if r["match"] == "overhead"]
        self.assertEqual(overhead, [("stem", 480)])

    def test_a_layer_covers_the_ops_that_run_inside_it(self):
        rows = self.report(*files(DATA / "cnn"))["rows"]
        self.assertEqual(
            [(row["op"], row["source"], row["self"]) for row in rows[:2]],
            [
                ("aten.add + aten.relu", "model.py:26", 6144),
                ("aten.conv2d + aten.relu", "model.py:20", 3136),
            ],
        )

    def test_debug_json_does_without_the_tosa_file(self):
        folder = self.copy("cnn")
        (folder / "call1/out.tosa").unlink()
        self.assertEqual(
            self.report(*files(folder))["rows"], self.report(*files(DATA / "cnn"))["rows"]
        )

    def test_names_of_layers_play_no_part(self):
        folder = self.copy("split")
        self.edit(folder / "call0" / DATABASE, '"tosa_rescale_default"', '"aten_tanh_default"')
        self.assertEqual(claims(self.report(*files(folder))), SPLIT)

    def test_a_sidecar_stands_for_the_record(self):
        folder = self.copy("split")
        self.dhmap("pack", folder / "model.pte", "--from", folder / "model.etrecord")
        (folder / "model.etrecord").unlink()
        report = self.report(*files(folder)[:-2], "--program", folder / "model.pte")
        self.assertEqual(claims(report), SPLIT)

    def test_other_backends_sidecars_hold_no_origins(self):
        _, _, record, _, program = capture("cnn_xnnpack", program=True)
        self.assertNotIn(
            "exported:", self.dhmap("pack", program, "--from", record, "-o", "-").stdout
        )

    def test_calls_without_estimates_are_named(self):
        (warning,) = doubts(self.report(*files(DATA / "split", "call1")))
        self.assertIn("no estimates here: call 1; call 11.", warning)

    def test_a_folder_means_its_database(self):
        report = self.report(DATA / "split/call1/output", "--map", DATA / "split/model.etrecord")
        self.assertEqual(claims(report)["third"], 415)

    def test_without_a_map_the_cycles_are_read(self):
        report = self.report(*files(DATA / "split")[:-2], by="type")
        self.assertEqual((sum(report["runs"].values()), report["total"]), (1, 3734))
        self.assertEqual(self.row(report, "Conv2D")["self"], 780 + 447 + 415)

    def test_without_origins_nothing_is_claimed(self):
        folder = self.copy("cnn")
        (folder / "call1/debug.json").unlink()
        report = self.report(*files(folder))
        self.assertEqual((claims(report), report["total"]), ({}, 17565))
        self.assertIn("dump_debug_info", doubts(report)[0])

    def test_another_exports_record_is_refused(self):
        words = [DATA / "cnn/call1" / DATABASE, "--map", DATA / "split/model.etrecord"]
        self.refused("report", *words, saying="one export")
        self.assertEqual(claims(self.report(*words, "--force")), {})

    def test_another_partitions_tosa_file_is_refused(self):
        folder = self.copy("split")
        shutil.copyfile(folder / "call0/out.tosa", folder / "call1/out.tosa")
        self.refused("report", *files(folder, "call1"), saying="another partition's")

    def test_one_call_twice_is_refused(self):
        words = files(DATA / "split", "call0")
        self.refused("report", words[0], *words, saying="both estimates of call 1")

    def test_a_cut_tosa_file_is_named(self):
        folder = self.copy("split")
        tosa = folder / "call0/out.tosa"
        tosa.write_bytes(tosa.read_bytes()[:300])
        self.refused("report", *files(folder), saying="out.tosa")

    def test_as_editors_save_it(self):
        folder = self.copy("cnn")
        path = folder / "call1" / DATABASE
        text = path.read_text()
        for content in (text.replace("\n", "\r\n").encode("utf-16"), gzip.compress(text.encode())):
            path.write_bytes(content)
            self.assertEqual(claims(self.report(*files(folder)))["pointwise"], 2112)

    def test_damage_is_explained(self):
        text = (DATA / "cnn/call1" / DATABASE).read_text()
        entities = '<!DOCTYPE debug [<!ENTITY a "aaaa">]>\n<debug '
        for broken, cause in (
            (text[:9000], "ends early"),
            (text.replace("<debug ", entities), "declares entities"),
            (text.replace('name="perf"', 'name="other"'), "--verbose-performance"),
            (text.replace("5264,3136", "5264,many"), "table perf: op_cycles must be a number"),
        ):
            with self.subTest(cause):
                self.refused("report", self.write("out_debug.xml", broken), saying=cause)

    def test_a_hand_written_origin_is_kept(self):
        nodes = [{"name": "a", "op": "add", "origin": "mine"}]
        source = self.write("map.json", {"methods": [{"name": "forward", "nodes": nodes}]})
        packed = self.dhmap("pack", self.write("program", "x"), "--from", source, "-o", "-")
        self.assertEqual(json.loads(packed.stdout)["methods"][0]["nodes"][0]["origin"], "mine")


class Tables(VelaCase):
    TABLE = DATA / "split/call1/output/out_per-layer.csv"

    def test_the_per_layer_table_needs_no_options(self):
        report = self.report(self.TABLE, "--map", DATA / "split/model.etrecord")
        database = self.report(*files(DATA / "split", "call1"))
        self.assertEqual((report["unit"], report["total"]), ("cycles", database["total"]))
        self.assertEqual(claims(report), {})

    def test_thousands_as_spreadsheets_group_them(self):
        for number in ("9.000", "9,000", "9000,0", "9000.0"):
            table = f"Title\nNNG Operator;Op Cycles;Name\nAdd;{number};a\nTotal;{number};\n"
            self.assertEqual(self.report(self.write("layers.csv", table))["total"], 9000)

    def test_the_summary_is_refused(self):
        self.refused("report", *self.TABLE.parent.glob("*summary*"), saying="Vela's summary")


if __name__ == "__main__":
    main()
