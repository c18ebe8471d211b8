"""Runs the dhmap command that the DHMAP variable names, as a user would."""

import csv
import json
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
CAPTURES = TESTS / "data" / "captures"
VIEWS = ("op", "event", "type", "module", "line", "backend", "kernel")


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        """Writes bytes, text, or anything else as JSON, into the test's own folder."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content)
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def corpus(self, relative):
        """A file of the public corpus; skips the test where DHMAP_CORPUS is unset."""
        if not os.environ.get("DHMAP_CORPUS"):
            self.skipTest("DHMAP_CORPUS is unset")
        return Path(os.environ["DHMAP_CORPUS"]) / relative

    def corpus_facts(self, *prefixes):
        """The rows of the corpus's EXPECTED.tsv whose paths start with any of these."""
        with self.corpus("EXPECTED.tsv").open(encoding="utf-8") as table:
            rows = csv.DictReader(table, delimiter="\t")
            facts = [row for row in rows if row["path"].startswith(prefixes)]
        self.assertTrue(facts)
        return facts

    def terminal(self):
        """A pseudo-terminal: the end to read from, and the end to give to a command."""
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        return ends

    def need(self, program):
        """The program's path; skips the test without it. Servers may be outside a user's PATH."""
        path = shutil.which(program) or shutil.which(program, path="/usr/sbin:/usr/local/sbin")
        if not path:
            self.skipTest(f"{program} is not installed")
        return path

    def dhmap(self, *words, status=0, **options):
        """Runs the command and checks its exit status."""
        command = [os.environ["DHMAP"], *map(str, words)]
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "encoding": "utf-8",
            **options,
        }
        done = subprocess.run(command, cwd=self.folder, timeout=300, check=False, **options)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stderr}")
        return done

    def refused(self, *words, saying=()):
        """Checks for exit status 2, no result, and an error with each of these phrases."""
        done = self.dhmap(*words, status=2)
        self.assertEqual(done.stdout, "")
        for phrase in [saying] if isinstance(saying, str) else saying:
            self.assertIn(str(phrase), done.stderr)
        return done

    def report(self, *words, by="event"):
        """The JSON report, after checking that its time adds up."""
        report = json.loads(self.dhmap("report", *words, "--by", by, "--format", "json").stdout)
        for unit, totals in {report["unit"]: report, **report["other_units"]}.items():
            rows = [row for row in report["rows"] if row["unit"] == unit]
            self.assertEqual(sum(row["self"] for row in rows), totals["total"])
            self.assertEqual(sum(totals["accounted"].values()), totals["total"])
        return report

    def events(self, *words):
        lines = self.dhmap("events", *words, "--format", "jsonl").stdout.splitlines()
        return [json.loads(line) for line in lines]

    def row(self, report, name, **fields):
        """The one row with this name and these fields."""
        wanted = {"name": name, **fields}
        rows = [row for row in report["rows"] if wanted.items() <= row.items()]
        self.assertEqual(len(rows), 1, f"{wanted} among {[row['name'] for row in report['rows']]}")
        return rows[0]


def capture(name, program=False):
    """The words that name a real capture's trace and record, and perhaps its program."""
    folder = CAPTURES / name
    words = [folder / "run.etdump", "--map", folder / "model.etrecord"]
    return [*words, "--program", folder / "model.pte"] if program else words


def main():
    """Runs the calling file's tests. Meson counts a suite that exits 77 as skipped, and
    DHMAP_NO_SKIPS turns any skip into a failure."""
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    if result.skipped and os.environ.get("DHMAP_NO_SKIPS"):
        sys.exit(f"DHMAP_NO_SKIPS is set, but {result.skipped[0][1]}")
    # A class that skips as a whole is listed here, but none of its tests is counted as run.
    skipped_tests = sum(isinstance(test, unittest.TestCase) for test, _ in result.skipped)
    sys.exit(77 if skipped_tests >= result.testsRun else 0)
