"""Tables of identifiers and times."""

from harness import TESTS, Case, main

SWAN = TESTS / "csv/data/swan.csv"
CLEAN = "name,duration (us)\nconv,1234.5\nrelu,2.25\n"
TIMES = {"conv": 1_234_500, "relu": 2250}


class Table(Case):
    def read(self, content, *words, by="event"):
        return self.report(self.write("t.csv", content), *words, by=by)

    def assert_times(self, content, times, *words, warning=None):
        report = self.read(content, *words)
        self.assertEqual({row["name"]: row["self"] for row in report["rows"]}, times)
        self.assertEqual(len(report["warnings"]), bool(warning), report["warnings"])
        if warning:
            self.assertIn(warning, report["warnings"][0])
        return report

    def assert_refused(self, content, saying, *words):
        self.refused("report", self.write("t.csv", content), *words, saying=saying)


class Columns(Table):
    def test_a_column_of_words_is_no_duration_where_another_is(self):
        for header in "name,runtime,time_us", "name,latency,time_us":
            report = self.report(self.write("run.csv", f"{header}\nconv,xnnpack,30\nrelu,cpu,10\n"))
            self.assertEqual((report["total"], report["warnings"]), (40_000, []))
        report = self.report(self.write("run.csv", "name,runtime_us,time_us\nconv,5,1700000\n"))
        self.assertEqual(report["total"], 5000)

    def test_units_come_from_the_title(self):
        for title, time in {
            "duration_ns": 2,
            "Duration (µs)": 2000,
            "durationUs": 2000,
            "TIME [MS]": 2 * 10**6,
            "elapsed time in seconds": 2 * 10**9,
            "usec": 2000,
        }.items():
            with self.subTest(title):
                self.assertEqual(self.assert_times(f"op,{title}\na,2", {"a": time})["unit"], "ns")

    def test_cycles_and_bare_numbers_wait_for_an_option(self):
        self.assertEqual(self.read("id,cycle count\n1,400\n")["unit"], "cycles")
        self.assert_times("id,cycles\n1,400\n", {"1": 1000}, "--clock-hz", "400e6")
        self.assertEqual(self.read("id,time\n1,400\n")["unit"], "ticks")
        self.assert_times("id,time\n1,0.25\n", {"1": 250_000}, "--tick-unit", "ms")
        self.assert_times("id,time\n1,1.25\n", {"1": 1}, warning="--tick-unit")
        self.assert_times(CLEAN, TIMES, "--tick-unit", "s")

    def test_options_name_the_columns(self):
        table = "what,name,cost,from,to\nconv,x,5,10,17\n"
        words = ("--id-column", "WHAT", "--tick-unit", "ns")
        self.assert_times(table, {"conv": 5}, *words, "--duration-column", "cost")
        self.assert_times(table, {"conv": 7}, *words, "--start-column=from", "--end-column=to")
        self.assert_refused(table, ["--duration-column", "what,name,cost", "litert"])
        self.assert_refused(table, 'no column is called "price"', "--duration-column", "price")

    def test_a_choice_among_columns_is_told(self):
        self.assert_times("op,name,time_ns\nadd,sum1,9\n", {"sum1": 9}, warning='and not "op"')
        self.assert_refused("name,time,time\nconv,4,9\n", 'two columns are called "time"')

    def test_spans_nest_on_their_own_track_and_keep_64_bits(self):
        base = 2**64 - 1000
        spans = [("outer", 0, 100, 1), ("inner", 1, 31, 1), ("aside", 2, 52, 2)]
        table = "name,start_ns,end_ns,thread\n"
        table += "".join(f"{name},{base + a},{base + b},{on}\n" for name, a, b, on in spans)
        self.assert_times(table, {"outer": 70, "inner": 30, "aside": 50})
        self.assertEqual(self.events("t.csv")[0]["start"], base)

    def test_a_start_in_another_unit_or_as_a_date(self):
        self.assert_times(
            "name,start_ms,dur_us\na,1,900\nb,1.5,100\n", {"a": 8 * 10**5, "b": 10**5}
        )
        self.assert_times("name,timestamp,dur_ns\na,2024-01-02 10:00,9\n", {"a": 9})
        self.assert_times("name,start_us,end\na,1,3\n", {"a": 2000}, warning="states no unit")
        self.assert_refused("name,start_us,end_cycles\na,1,3\n", "the end is in cycles")

    def test_runs(self):
        table = "run,name,time_ns\n0,a,100\n1,a,10\n2,a,20\n"
        report = self.assert_times(table, {"a": 30}, "--skip", "1")
        self.assertEqual(report["rows"][0]["p50"], 15)

    def test_aggregates_have_no_percentiles(self):
        for table in ("op,calls,avg (ns)\na,4,5\n", "op,count,total time (ns)\na,4,20\n"):
            row = self.assert_times(table, {"a": 20})["rows"][0]
            self.assertEqual((row["count"], row["mean"], row["p90"]), (4, 5, None))

    def test_identifiers_match_whole_and_in_either_type(self):
        nodes = [{"name": name, "op": name} for name in ("sin", "cos", "tan")]
        entries = [{"id": 3, "nodes": ["sin"]}, {"id": "fused", "nodes": ["sin", "cos"]}]
        method = {"name": "forward", "nodes": nodes}
        method["instructions"] = [{"backend": "Toy", "entries": entries}]
        sidecar = self.write("map.json", {"methods": [method]})
        report = self.read("id,ns\n3,1\nfused,1\ntan,1\n03,1\nfuse,1\n", "--map", sidecar)
        self.assertEqual(
            {row["name"]: row["nodes"] for row in report["rows"]},
            {"3": ["sin"], "fused": ["sin", "cos"], "tan": ["tan"], "03": [], "fuse": []},
        )

    def test_swan(self):
        report = self.report(SWAN)
        self.assertEqual((len(report["rows"]), report["warnings"]), (5, []))
        self.row(report, "read_paeth", total=23095, p50=None)
        both = SWAN.read_text() + "neon,libpng,read_paeth,1,1.0,1.0,1,5.5\n"
        rows = self.read(both, by="op")["rows"]
        self.assertEqual([row["self"] for row in rows if "paeth" in row["name"]], [23095, 5500])


class Files(Table):
    def test_files_as_people_have_them(self):
        for content in (
            CLEAN.encode("utf-8-sig"),
            CLEAN.encode("utf-16"),
            CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r"),
            CLEAN.replace(",", "\t"),
            CLEAN.replace(",", " | "),
            CLEAN.replace("(us)", "\uff08us\uff09"),
            CLEAN.replace(" (us)", "\n,us"),
            CLEAN.replace(",", ";").replace(".", ","),
            CLEAN.replace("\n", ",,\n\n,,,\n"),
            "[INFO] run 3, board A\n\n" + CLEAN.replace("name,duration", "NAME,DURATION"),
            '"duration (us)","name"\n"1234.5", "conv"\nduration (us),name\n2.25e0,relu',
        ):
            with self.subTest(content):
                self.assert_times(content, TIMES)

    def test_quoted_names(self):
        self.assert_times('name,ns\n"a,""b""\nc",1\n5" disk,2\n', {'a,"b"\nc': 1, '5" disk': 2})

    def test_a_doubtful_mark_is_told_or_refused(self):
        self.assert_times("name;us\na;1,234\n", {"a": 1234}, warning="decimal mark")
        self.assert_times(
            "name;us\na;1.234\nb;0,5\n", {"a": 1234000, "b": 500}, warning="thousands"
        )
        self.assert_refused("name\tus\na\t1,234\n", ["t.csv:2:", "--decimal-mark"])
        self.assert_refused("name;us\na;1,5\nb;1.5\n", "--decimal-mark")
        self.assert_times("name\tus\na\t1,234\n", {"a": 1234000}, "--decimal-mark", ".")

    def test_rows_that_are_no_events_are_told(self):
        self.assert_times(CLEAN + "Total,1300\n", TIMES, warning="taken for a total")
        self.assert_times(CLEAN + "pool,N/A\ndone\n", TIMES, warning="2 rows are left out")

    def test_a_total_may_close_each_table_of_a_log(self):
        table = CLEAN + "Total,1236.75\n"
        twice = {name: 2 * time for name, time in TIMES.items()}
        self.assert_times(table + table, twice)
        self.assertEqual(self.read(table + "done\n")["total"], sum(TIMES.values()))
        self.assert_times(table + "pool,1\n", {**TIMES, "pool": 1000})

    def test_bad_rows_are_refused_with_their_line(self):
        for row, cause in {
            "pool,1,5": "3 cells, but the header has 2",
            "pool,fast": '"fast" in column "duration (us)" is not a number',
            "pool,-1": "negative",
            "pool,1e30": "more than 64 bits",
            '"pool,1': "never closed",
        }.items():
            with self.subTest(row):
                self.assert_refused(f"{CLEAN}{row}\n", ["t.csv:4:", cause])
        self.assert_refused("name,start,end\na,5,4\n", "before its start")

    def test_lookalikes_are_refused_by_name(self):
        for content, cause in {
            "event_block_name,event_name,avg (ms),is_delegated_op\nrun,conv,1,False\n": "Inspector",
            "Platform,Library,Kernel,Power (W)\nscalar,png,up,1.5\n": "power table",
            "Name   Duration (us)  Percent\nconv   1,200.5  100\n": "TVM's text table",
            "iterations: 3\nkernel_time: 4.2 usec (one call)\n": "Swan benchmark",
            "name, node type, avg_ms, cdf%\n[a]:0, PAD, 1, 100%\n": "columns changed",
            "Dear reader, this is prose.\nIt has commas, too.\n": "not a trace of a known format",
            self.dhmap("report", SWAN, "--format", "csv").stdout: "a dhmap report",
        }.items():
            with self.subTest(cause):
                self.assert_refused(content, cause)


if __name__ == "__main__":
    main()
