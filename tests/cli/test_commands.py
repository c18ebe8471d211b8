"""The command line as a user meets it: help, tables, lookups and bad input."""

import csv
import gzip
import io
import json
import os
import re
import shutil

from executorch_files import archive, delegate_event, etdump, event, execute, pte
from harness import CAPTURES, VIEWS, Case, capture, main

CNN = CAPTURES / "cnn_xnnpack"
TOY = CAPTURES / "mapping_int" / "model.etrecord"


class Usage(Case):
    def test_every_command_has_help_with_an_example(self):
        listing = self.dhmap("--help").stdout.split("commands:\n")[1].split("\n\n")[0]
        commands = [line.split()[0] for line in listing.splitlines()]
        self.assertLessEqual({"pack", "show", "lookup", "check", "report", "events"}, set(commands))
        for command in commands:
            text = self.dhmap(command, "--help").stdout
            self.assertRegex(text, rf"examples?:\n +dhmap {command} ")

    def test_version(self):
        self.assertRegex(self.dhmap("--version").stdout, r"^dhmap \d+\.\d+\.\d+\n$")

    def test_bad_usage_says_what_is_wrong(self):
        trace = CNN / "run.etdump"
        self.refused("frobnicate", saying="no command frobnicate")
        self.refused("report", saying="usage: dhmap report")
        self.refused("report", trace, "--nap", saying="no option --nap")
        self.refused("report", trace, "--map", saying="needs a value")
        self.refused("report", trace, "--by=layer", saying="op, event, type")
        self.refused("report", trace, "--top", "-1", saying="whole number")
        self.refused("report", trace, "--trace-format", "x", saying="etdump")
        self.refused("lookup", TOY, "--id", 0, "--handle", 1, saying="one of")
        self.refused("pack", CNN / "model.pte", saying="--from")


class Tables(Case):
    def on_a_terminal(self, **variables):
        ours, theirs = self.terminal()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        self.dhmap("report", *capture("sincos"), stdout=theirs, env=environment)
        return os.read(ours, 4096).decode()

    def test_tables_fit_100_columns_and_end_with_the_five_classes(self):
        classes = (
            r"[\d.]+% exact, [\d.]+% inferred, [\d.]+% partition, [\d.]+% overhead, [\d.]+% unknown"
        )
        for name in ("transformer_xnnpack", "multimethod"):
            tables = [self.dhmap("report", *capture(name, True), "--by", by).stdout for by in VIEWS]
            for table in tables:
                self.assertRegex(table.splitlines()[-1], classes)
            tables.append(self.dhmap("events", *capture(name, True)).stdout)
            tables.append(self.dhmap("show", *capture(name, True)[2:]).stdout)
            self.assertLessEqual(max(map(len, "".join(tables).splitlines())), 100)

    def test_rows_are_ranked_by_self_time_in_readable_units(self):
        table = self.dhmap("report", *capture("cnn_portable")).stdout
        self.assertRegex(
            table,
            r"SOURCE\n +1\.56 ms +27\.2% .* exact +conv2d +stem\.conv +model\.py:15\n +948 us",
        )

    def test_colour_is_for_terminals_that_want_it(self):
        self.assertIn("\x1b[32mexact", self.on_a_terminal())
        self.assertNotIn("\x1b", self.on_a_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b", self.dhmap("report", *capture("sincos")).stdout)

    def test_csv_has_the_figures_of_json(self):
        rows = csv.DictReader(
            io.StringIO(self.dhmap("report", *capture("cond"), "--format", "csv").stdout)
        )
        expected = [
            (row["name"], row["self"], row["p90"])
            for row in self.report(*capture("cond"), by="op")["rows"]
        ]
        self.assertEqual(
            [(row["name"], int(row["self"]), float(row["p90"])) for row in rows], expected
        )

    def test_a_name_cannot_act_on_the_terminal(self):
        name = "a\x1b[2J\x9b\u202eb".encode() + b"\xff"
        self.write(
            "run",
            etdump(
                [
                    execute(
                        [delegate_event(name, 0, 1, 2, name), event("DELEGATE_CALL", 0, 0, 3)], 0, 4
                    )
                ]
            ),
        )
        for words in (
            "report",
            "report --format csv",
            "report --format json",
            "events",
            "events --format jsonl",
        ):
            text = self.dhmap(*words.split(), "run").stdout
            self.assertIn("[2J", text)
            self.assertIsNone(re.search("[\x1b\x9b\u202e]", text))

    def test_table_options_say_that_a_file_is_a_table(self):
        self.write("run", "name duration_ns\nconv 5\n")
        self.assertEqual(self.row(self.report("run", "--separator", " "), "conv")["total"], 5)

    def test_standard_input_and_gzip_are_read(self):
        expected = self.dhmap("report", CNN / "run.etdump").stdout
        packed = self.write("run.gz", gzip.compress((CNN / "run.etdump").read_bytes()))
        with open(packed, "rb") as stream:
            self.assertEqual(self.dhmap("report", "-", stdin=stream).stdout, expected)
        self.write("cut.gz", packed.read_bytes()[:-20])
        self.refused("report", "cut.gz", saying=["cut.gz: byte", "cut off"])


class Lookup(Case):
    def find(self, *words):
        matches = json.loads(self.dhmap("lookup", TOY, *words, "--format", "json").stdout)[
            "matches"
        ]
        return [(match["instruction"], match["id"], match["handle"]) for match in matches]

    def test_an_identifier_leads_to_its_handles(self):
        self.assertEqual(self.find("--id", 0), [(0, "0", 1), (0, "0", 2), (2, "0", 5), (2, "0", 6)])
        self.assertEqual(self.find("--id", 0, "--instruction", 2), [(2, "0", 5), (2, "0", 6)])

    def test_a_handle_module_or_line_leads_to_its_identifiers(self):
        self.assertEqual(self.find("--handle", 3), [(0, "1", 3), (0, "2", 3), (0, "3", 3)])
        self.assertEqual(self.find("--handle", 4), [(1, None, 4)])
        self.assertEqual(self.find("--module", "a.relu"), [(0, "0", 2)])
        self.assertEqual({handle for *_, handle in self.find("--module", "a")}, {1, 2, 3})
        self.assertEqual({handle for *_, handle in self.find("--line", "model.py:16")}, {1, 5, 8})

    def test_no_match_exits_with_1(self):
        for words in (
            ["--id", "00"],
            ["--handle", 99],
            ["--module", "a.re"],
            ["--line", "el.py:16"],
        ):
            self.assertEqual(self.dhmap("lookup", TOY, *words, status=1).stdout, "")

    def test_the_table_names_op_module_and_line(self):
        self.assertRegex(
            self.dhmap("lookup", TOY, "--handle", 1).stdout,
            r"ToyBackend .*convolution.* a\.conv +model\.py:16",
        )


class BadInput(Case):
    def test_files_cut_off_anywhere_are_refused_with_a_place(self):
        commands = {
            "run.etdump": ["report", "cut", "-o", "out"],
            "model.etrecord": ["pack", CNN / "model.pte", "--from", "cut", "-o", "out"],
            "model.pte": ["pack", "cut", "--from", CNN / "model.etrecord", "-o", "out"],
            "sidecar": ["report", CNN / "run.etdump", "--map", "cut", "-o", "out"],
        }
        shutil.copytree(CNN, self.folder / "whole")
        self.dhmap(
            "pack", CNN / "model.pte", "--from", CNN / "model.etrecord", "-o", "whole/sidecar"
        )
        for name, words in commands.items():
            whole = (self.folder / "whole" / name).read_bytes()
            for size in (13, 40, len(whole) // 3, len(whole) - 30):
                with self.subTest(name, size=size):
                    self.write("cut", whole[:size])
                    done = self.refused(*words, saying="cut off")
                    self.assertRegex(done.stderr, r"^dhmap: cut(: byte \d+|:\d+:\d+): ")
            self.write("cut", b"")
            self.refused(*words, saying=["cut: ", "empty"])
            self.assertEqual(sorted(os.listdir(self.folder)), ["cut", "whole"])

    def test_swapped_arguments_are_named(self):
        trace, record, program = CNN / "run.etdump", CNN / "model.etrecord", CNN / "model.pte"
        self.refused("report", record, "--map", trace, saying=[trace, "swapped"])
        self.refused("report", program, "--map", record, saying=[program, "swapped"])
        self.refused("report", record, "--program", program, saying=[record, "swapped"])
        self.refused("pack", record, "--from", program, "-o", "out", saying=[record, "swapped"])

    def test_foreign_files_get_the_list_of_what_is_read(self):
        self.write("image", b"\x89PNG\r\n\x1a\n" + bytes(99))
        self.refused("report", "image", saying=["image: byte 0", "ETDump"])
        self.refused("show", "image", saying=["image: byte 0", "ETRecord"])
        self.refused("show", self.write("text", "Dear reader"), saying="ETRecord")
        self.refused("show", self.write("zip", archive({"a": "b"})), saying="no ETRECORD_V0")
        self.refused("show", "absent", saying="absent: cannot open it")
        self.refused("report", ".", saying="the folder holds no trace")

    def test_newer_executorch_formats_are_refused_by_name(self):
        self.refused("report", self.write("a", etdump([]).replace(b"ED00", b"ED01")), saying="ED01")
        self.refused("show", self.write("b", pte({}).replace(b"ET12", b"ET13")), saying="ET13")
        self.refused("show", self.write("c", archive({"ETRECORD_V1": ""})), saying="ETRECORD_V1")


if __name__ == "__main__":
    main()
