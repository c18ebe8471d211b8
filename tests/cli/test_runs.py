"""Choosing and naming runs, and telling tied methods apart."""

import csv
import io

from executorch_files import etdump, execute, kernel, pte
from harness import Case, main

SIN = [("kernel", "aten::sin.out")]


class Runs(Case):
    def setUp(self):
        """One slow run, as a prefill is, and then four fast ones."""
        super().setUp()
        lengths = (9000, 100, 110, 120, 130)
        self.write("run", etdump([execute(kernel("sin.out", 0, 2, n - 2), 0, n) for n in lengths]))
        self.one = ["run", self.write("one.pte", pte({"forward": SIN}))]
        self.tied = ["run", self.write("tied.pte", pte({"prefill": SIN, "decode": SIN}))]

    def test_ranges_are_half_open_and_count_from_zero(self):
        walls = {"0": 9000, "1:": 460, "2:4": 230, ":2": 9100, "1,4": 230, "3:99": 250}
        for ranges, wall in walls.items():
            self.assertEqual(self.report(*self.one, "--runs", ranges)["wall"], wall, ranges)
        self.assertEqual(self.report(*self.one, "--runs", "1", "--runs", "1:3")["wall"], 210)

    def test_places_count_in_each_trace(self):
        self.assertEqual(self.report("run", *self.one, "--runs", "1")["runs"], {"forward": 2})

    def test_bad_ranges_say_what_is_wanted(self):
        for ranges in ("", "a", "-1", "3:2", "1,", "=1", "1:2:3"):
            self.refused("report", *self.one, f"--runs={ranges}", saying="--runs takes places")
        self.refused("report", *self.one, "--runs", "5:", saying="there are 5")
        words = ["--runs", "a=0:2", "--runs", "b=1:"]
        self.refused("report", *self.one, *words, saying="run 1 to both a and b")

    def test_any_name_but_a_methods_is_a_phase(self):
        words = [*self.one, "--runs", "first=0", "--runs", "rest=1:"]
        report = self.report(*words)
        self.assertEqual(report["runs"], {"first": 1, "rest": 4})
        row = self.row(report, "native_call_sin.out", phase="rest")
        self.assertEqual((row["method"], row["count"], row["total"]), ("forward", 4, 444))
        table = csv.DictReader(io.StringIO(self.dhmap("report", *words, "--format", "csv").stdout))
        self.assertEqual({row["phase"] for row in table}, {"first", "rest"})

    def test_a_tie_shows_the_runs_to_type_and_they_settle_it(self):
        words = ["--runs", "prefill=0", "--runs", "decode=1:"]
        self.refused("report", *self.tied, saying=" ".join(words))
        report = self.report(*self.tied, *words)
        self.assertEqual((report["runs"], report["warnings"]), ({"prefill": 1, "decode": 4}, []))
        heading = self.dhmap("report", *self.tied, *words).stdout
        self.assertRegex(heading, r"prefill: 1 run, 9.00 us.*\n.*decode: 4 runs, 115 ns per run")

    def test_method_warns_where_it_takes_runs_that_another_fits_as_well(self):
        report = self.report(*self.tied, "--method", "decode")
        self.assertEqual(report["runs"], {"decode": 5})
        [warning] = report["warnings"]
        self.assertIn("prefill", warning)
        self.assertIn("--runs", warning)

    def test_runs_cannot_be_given_to_a_method_that_they_contradict(self):
        program = self.write("two.pte", pte({"a": SIN, "b": [("kernel", "aten::cos.out")]}))
        self.refused("report", "run", program, "--runs", "b=0", saying="cos.out")


if __name__ == "__main__":
    main()
