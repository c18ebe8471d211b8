"""Tables as people keep them give the clean table's result, or a message that names the cause."""

from harness import Case, main

HEADER = "layer,time (ms)\n"
ROWS = "conv,3\nrelu,1\n"
TIMES = {"conv": 3, "relu": 1}


class Tables(Case):
    def read(self, text, *words, runs=1, warning=None):
        """Each row's milliseconds per run."""
        report = self.report(self.write("t.csv", text), *words, by="op")
        self.assertEqual(sum(report["runs"].values()), runs, text)
        self.assertEqual(len(report["warnings"]), bool(warning), report["warnings"])
        self.assertIn(warning or "", "".join(report["warnings"]))
        return {row["name"]: row["per_run"] / 1e6 for row in report["rows"]}

    def test_a_column_of_units_needs_no_title(self):
        for title in "", "UoM":
            self.assertEqual(self.read(f"name,duration,{title}\nconv,3,ms\nrelu,1000,us\n"), TIMES)

    def test_an_appended_table_in_another_order_or_with_no_header(self):
        self.assertEqual(self.read(HEADER + ROWS + HEADER + "relu,1\nconv,3\n", runs=2), TIMES)
        runs = "0,conv,3\n0,relu,1\n1,conv,3\n1,relu,1\n"
        self.assertEqual(self.read("Run No.," + HEADER + runs + runs, runs=4), TIMES)
        by_name = "0,conv,1\n1,conv,1\n0,conv,2\n1,conv,2\n0,relu,1\n1,relu,1\n"
        self.assertEqual(self.read("run," + HEADER + by_name, runs=2), TIMES)

    def test_totals_of_runs_under_other_names(self):
        runs = "0,conv,3\n0,relu,1\n0,{0}\n1,conv,3\n1,relu,1\n1,{0}\n"
        self.assertEqual(self.read("run," + HEADER + runs.format("Run total,4"), runs=2), TIMES)
        text = "run," + HEADER + runs.format("Sum,4") + ",Sum,8\n,Mean,4\n"
        self.assertEqual(self.read(text, runs=2), TIMES)
        self.assertEqual(self.read("name,time (us)\nconv,3000\nrelu,1000\nSum,4001\n"), TIMES)

    def test_ends_that_were_rounded_to_their_starts_are_refused(self):
        table = self.write("t.csv", "name,start (ns),end (ns)\nconv,1.7E+18,1.7E+18\n")
        self.refused("report", table, saying="as a spreadsheet rounded them")

    def test_a_unit_in_each_row(self):
        for text in (
            "name,duration,unit\nconv,3,ms\nrelu,1000,\u00b5s\n",
            "name,Time Unit,duration\nconv,seconds,0.003\nrelu,ns,1e6\n",
            "name;duration\nconv;3,0 ms\nrelu;1000us\n",
            "name,unit,time (ms)\nconv,NPU,3\nrelu,DSP,1\n",
        ):
            self.assertEqual(self.read(text), TIMES)
        for text, cause in {
            "name,duration\nconv,3 ms\nrelu,1\n": "has no unit",
            "name,duration,unit\nconv,3,ms\nheap,1,MB\n": "has no unit",
            "name,duration,unit\nconv,3,ms\nrelu,1,cycles\n": "cannot be added",
            "name,ms,unit\nconv,3,ms\nrelu,1,us\n": "another unit",
        }.items():
            self.refused("report", self.write("t.csv", text), saying=["t.csv:3", cause])

    def test_rows_that_sum_up_others_anywhere(self):
        for rows in (
            ROWS + "Sum,4\n",
            ROWS + "TOTAL:,4\nAverage,2\nMin,1\nMax,3\n",
            ROWS + "Mean,2\n,4\n",
            "Total,4\n" + ROWS,
            "Sum,4\n" + ROWS,
            "conv,3\nSubtotal,3\nrelu,1\nSubtotal,1\nGrand total,4\n",
        ):
            self.assertEqual(self.read(HEADER + rows), TIMES, rows)
        self.assertEqual(self.read(HEADER + ROWS + "Total,9\n", warning="does not agree"), TIMES)

    def test_ops_that_are_named_like_them_stay(self):
        times = self.read(HEADER + ROWS + "Sum,0.5\nMax,3\nMean,0.25\n")
        self.assertEqual(times, {**TIMES, "Sum": 0.5, "Max": 3, "Mean": 0.25})
        self.assertEqual(self.read(HEADER + ROWS + "Sum,5\n", warning="may be a total")["Sum"], 5)

    def test_runs_however_they_are_marked(self):
        header = "run," + HEADER
        one = "{},conv,3\n{},relu,1\n".format
        for text in (
            header + one(1, "") + one(2, ""),
            header + "1,,\n" + one("", "") + "2,,\n" + one("", ""),
            header + one(1, 1) + "1,Total,4\n" + one(2, 2) + "2,Total,4\n",
            header + one(1, 1) + one(2, 2) + one("Average", "Average").replace("3", "3.0"),
            (header + one(1, 1)) * 2,
            (HEADER + ROWS) * 2,
            ("\ufefflayer,time\n,ms\n" + ROWS) * 2,
        ):
            warning = "does not agree" if "Average" in text else None
            self.assertEqual(self.read(text, runs=2, warning=warning), TIMES, text)
        self.assertEqual(self.read(HEADER + "conv,3\n" + HEADER + "relu,1\n"), TIMES)
        other = HEADER + ROWS + "layer,time (us)\n" + ROWS
        self.refused("report", self.write("t.csv", other), saying=["t.csv:4", "other columns"])

    def test_starts_that_a_spreadsheet_rounded(self):
        for start in "1.7E+18", "1712345678901230000":
            text = f"name,start (ns),duration (ns)\nconv,{start},3000000\nrelu,{start},1000\n"
            self.assertEqual(self.read(text, warning="rounded"), {"conv": 3, "relu": 0.001})
        text = "name,start (s),duration (ms)\nconv,12.5,3\nrelu,12.5,1\n"
        self.assertEqual(self.read(text, warning="rounded"), TIMES)
        self.assertEqual(self.read("name,start_ms,dur_ms\nconv,100,4\nrelu,100,1\n"), TIMES)

    def test_names_beside_numbers(self):
        rows = "0,conv,3\n1,relu,1\n"
        for header in "Event,Tag,ms\n", "id,name,ms\n", "Layer,Op,ms\n":
            self.assertEqual(self.read(header + rows), TIMES)
        nodes = [{"name": "conv", "op": "by name"}, {"name": "other", "op": "by number"}]
        entries = [{"entries": [{"id": 0, "nodes": ["other"]}]}]
        for calls, wanted in ([], "by name"), (entries, "by number"):
            self.write("map", {"methods": [{"name": "f", "nodes": nodes, "instructions": calls}]})
            self.assertEqual(self.read("id,name,ms\n0,conv,3\n", "--map", "map"), {wanted: 3})

    def test_a_second_column_that_could_be_the_duration_is_named(self):
        for title in "Total time", "queued (ms)", "Host latency":
            text = f"name,time (ms),{title}\nconv,3,1\nrelu,1,1\n"
            self.assertEqual(self.read(text, warning=f'and not "{title}"'), TIMES)
        self.assertEqual(self.read("name,mean (ms),max (ms)\nconv,3,4\nrelu,1,2\n"), TIMES)

    def test_a_benchmarks_own_figures_are_not_added_to_its_repetitions(self):
        text = HEADER + "conv,1\nconv,2\nconv_mean,1.5\nconv_stddev,0.7\nrelu,1\n"
        self.assertEqual(self.read(text), TIMES)


if __name__ == "__main__":
    main()
