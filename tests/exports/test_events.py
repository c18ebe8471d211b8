"""Event lists as CSV and JSON lines, and what may reach a spreadsheet or a terminal."""

import csv
import importlib.util
import io
import os
import re
import subprocess
import sys
import unittest

from executorch_files import delegate_event, etdump, event, execute
from harness import TESTS, VIEWS, capture, main
from samples import AWKWARD_NAMES, ExportCase, controls_in, every_capture


class Events(ExportCase):
    def table(self, *words):
        return list(csv.DictReader(io.StringIO(self.dhmap(*words, "--format", "csv").stdout)))

    def test_csv_and_jsonl_agree_and_add_up_to_the_report(self):
        for words in every_capture():
            with self.subTest(words[0].parent.name):
                rows, events = self.table("events", *words), self.events(*words)
                self.assertEqual(len(rows), len(events))
                for row, item in zip(rows, events):
                    for key in (
                        "run",
                        "event",
                        "parent",
                        "name",
                        "match",
                        "module",
                        "start",
                        "self",
                    ):
                        self.assertEqual(row[key], "" if item[key] is None else str(item[key]))
                    self.assertEqual(row["handles"].split(), list(map(str, item["handles"])))
                in_runs = sum(item["self"] for item in events if item["run"] is not None)
                self.assertEqual(in_runs, self.report(*words)["total"])

    def test_formulas_stay_text(self):
        words = self.awkward()
        for command in [["events"], *(["report", "--by", by] for by in VIEWS)]:
            for row in self.table(*command, *words):
                self.assertNotIn(None, [*row, *row.values()], "a row has its header's cells")
                for cell in row.values():
                    self.assertNotRegex(cell, "^ *[-=+@\uff1d]")
        names = [row["name"] for row in self.table("events", *words)]
        self.assertIn("'+EthosUBackend::execute()", names)
        self.assertIn('a,"b";c', names)

    def test_quotes_at_either_end_of_a_name_survive(self):
        names = ['"', '""a""', 'b"']
        trace = self.call([(name, 1100 + i, 1101 + i) for i, name in enumerate(names)])
        self.assertEqual([row["name"] for row in self.table("events", trace)[2:]], names)

    def test_a_negative_identifier_stays_a_number(self):
        rows = self.table("events", self.call([(-5, 1100, 1200)]))
        self.assertEqual(rows[-1]["name"], "-5")

    def test_a_column_that_only_late_events_fill_is_in_the_table(self):
        steps = [event("step", None, i + 1, i + 2) for i in range(999)]
        early = self.write("early.etdump", etdump([execute(steps, 0, 2000)]))
        events = [delegate_event("last", 0, 1, 2, b"tile=8"), event("DELEGATE_CALL", 0, 0, 5)]
        late = self.write("late.etdump", etdump([execute(events, 0, 9)]))
        table = self.dhmap("events", *[early] * 12, late).stdout
        self.assertRegex(table, r"(?s)METADATA\n.* last +tile=8\n$")

    def test_jsonl_keeps_names_whole(self):
        self.assertEqual([item["name"] for item in self.events(*self.awkward())[2:]], AWKWARD_NAMES)

    def test_no_text_format_has_control_characters(self):
        words = self.awkward()
        formats = {"events": "table csv jsonl", "report": "table csv json html perfetto"}
        for command, names in formats.items():
            for name in names.split():
                done = self.dhmap(command, *words, "--format", name, encoding=None)
                self.assertEqual(controls_in((done.stdout + done.stderr).decode()), set(), name)

    def test_the_documented_query_gives_the_documented_result(self):
        if not importlib.util.find_spec("duckdb"):
            raise unittest.SkipTest("duckdb is not installed")
        page = (TESTS.parent / "docs/using/exports.md").read_text(encoding="utf-8")
        query, result = re.search(r"```sql\n(.*?)```.*?```\n(.*?)```", page, re.S).groups()
        for name in ("cnn_portable", "cnn_xnnpack"):
            self.dhmap("events", *capture(name, True), "--format", "jsonl", "-o", f"{name}.jsonl")
        code = "import duckdb, sys\nfor row in duckdb.sql(sys.argv[1]).fetchall(): print(*row)"
        printed = subprocess.check_output(
            [sys.executable, "-c", code, query], cwd=self.folder, text=True
        )
        self.assertEqual(printed.split(), result.split("\n", 1)[1].split())

    def test_duckdb_reads_the_csv(self):
        if not importlib.util.find_spec("duckdb"):
            raise unittest.SkipTest("duckdb is not installed")
        database = importlib.import_module("duckdb").connect()
        for words in (capture("transformer_xnnpack", True), self.awkward()):
            self.dhmap("events", *words, "--format", "csv", "-o", "events.csv")
            query = "SELECT sum(self) FROM read_csv(?) WHERE run IS NOT NULL"
            total = database.execute(query, [os.fspath(self.folder / "events.csv")]).fetchone()
            self.assertEqual(total, (self.report(*words)["total"],))


if __name__ == "__main__":
    main()
