"""Files are found by their content: in a folder, or listed in any order."""

import itertools
import shutil

from harness import CAPTURES, Case, capture, main

CNN, OTHER = CAPTURES / "cnn_xnnpack", CAPTURES / "sincos"
NAMES = ("run.etdump", "model.pte", "model.etrecord")


class Folders(Case):
    def setUp(self):
        super().setUp()
        self.wanted = self.report(*capture("cnn_xnnpack", program=True))["rows"]
        self.run_folder = self.folder / "run"
        self.run_folder.mkdir()
        for name, copy in zip(NAMES, "cab"):
            shutil.copyfile(CNN / name, self.run_folder / copy)

    def test_files_may_come_in_any_order(self):
        for names in itertools.permutations(NAMES):
            self.assertEqual(self.report(*(CNN / name for name in names))["rows"], self.wanted)

    def test_other_files_and_plain_tables_are_passed_over(self):
        self.write("run/notes.txt", "Ran on Tuesday.\n")
        self.write("run/config.json", {"layers": 2})
        self.write("run/times.csv", "name,duration_us\nconv,5\n")
        self.write("run/empty", b"")
        (self.run_folder / "older").mkdir()
        self.assertEqual(self.report("run")["rows"], self.wanted)

    def test_a_table_is_the_trace_where_there_is_no_other(self):
        (self.folder / "tables").mkdir()
        self.write("tables/times.csv", "name,duration_us\nconv,5\n")
        self.assertEqual(self.report("tables")["total"], 5000)

    def test_two_candidates_are_an_error_that_names_them(self):
        for name, role in zip(NAMES, ("trace", "program", "map")):
            shutil.copyfile(OTHER / name, self.run_folder / "second")
            self.refused("report", "run", saying=["run/second", f"could each be the {role}"])

    def test_a_named_file_outranks_the_folders(self):
        shutil.copyfile(OTHER / "model.etrecord", self.run_folder / "second")
        for words in ["--map", "run/b"], ["run/b"]:
            self.assertEqual(self.report("run", *words)["rows"], self.wanted)

    def test_a_sidecar_is_preferred_only_where_it_fits_the_program(self):
        sidecar = self.dhmap("pack", "run", "-o", "-").stdout
        self.write("run/sidecar", sidecar.replace('"stem.', '"renamed.'))
        self.assertIn("renamed", {row["module"] for row in self.report("run")["rows"]})
        self.dhmap("pack", OTHER, "-o", "run/sidecar")
        self.assertEqual(self.report("run")["rows"], self.wanted)

    def test_every_command_takes_one(self):
        self.assertIn("stem", self.dhmap("events", "run").stdout)
        self.assertIn("stem", self.dhmap("show", "run").stdout)
        self.assertIn("stem", self.dhmap("lookup", "run", "--handle", 1).stdout)
        self.dhmap("diff", "run", CNN, "--fail-above", 1)
        self.dhmap("check", "run", "--trace", "run", "--min-coverage", 30)
        self.dhmap("pack", "run")
        self.assertTrue((self.run_folder / "a.dhmap").exists())

    def test_a_named_trace_outranks_the_folders(self):
        self.assertEqual(self.report(CNN / "run.etdump", "run")["runs"], {"forward": 10})

    def test_one_note_names_the_file_that_would_give_source_ops(self):
        trace, program, record = (CNN / name for name in NAMES)
        for files, missing in ([], "ETRecord"), ([program], "ETRecord"), ([record], "--program"):
            [note] = self.report(trace, *files, "--skip", 1)["notes"]
            self.assertIn(missing, note)
            self.assertIn(f"Note: {note[:40]}", self.dhmap("report", trace, *files).stdout)
        self.assertEqual(self.report("run", "--skip", 1)["notes"], [])


if __name__ == "__main__":
    main()
