"""Wall time, waiting, frames across runs, statistics, and runs that should not be averaged."""

import re

from executorch_files import etdump, event, execute
from harness import Case, main


def span(name, start, end, thread=1, process=1, category="cpu_op"):
    times = {"ts": start, "dur": end - start}
    return {"ph": "X", "cat": category, "name": name, "pid": process, "tid": thread, **times}


def step(number, start, end):
    return span(f"ProfilerStep#{number}", start, end, category="user_annotation")


def frame(name, start, end, thread=1):
    return span(name, start, end, thread, category="python_function")


class Time(Case):
    def times(self, events):
        """The wall time, and each row's self time, in microseconds."""
        report = self.report(self.write("t.json", events))
        rows = {row["name"]: row["self"] / 1000 for row in report["rows"] if row["self"]}
        self.assertEqual(report["warnings"], [])
        return report["wall"] / 1000, rows

    def test_wall_time_is_the_union_of_the_tracks_or_the_runs_own_span(self):
        work = [span("conv", 10, 50, 2), span("add", 60, 90, 2), span("pool", 20, 70, 3)]
        rows = {"conv": 40, "add": 30, "pool": 50}
        self.assertEqual(self.times(work), (80, rows))
        self.assertEqual(self.times([step(1, 0, 100), *work]), (100, {**rows, "ProfilerStep": 20}))
        self.assertIn("1.40 times the wall time", self.dhmap("report", "t.json").stdout)

    def test_a_span_waits_only_where_its_own_children_do_not_run(self):
        events = [step(1, 0, 100), span("own", 0, 40), span("other", 30, 60, 2)]
        self.assertEqual(self.times(events), (100, {"own": 40, "other": 30, "ProfilerStep": 40}))

    def test_frames_across_steps_count_once(self):
        events = [frame("main", 0, 320), frame("idle", 0, 320, thread=2)]
        for i, start in enumerate((10, 110, 210)):
            events += [step(i, start, start + 100), span("conv", start + 10, start + 90)]
        events += [frame("next", 105, 115), frame("next", 205, 215)]
        self.assertEqual(self.times(events), (300, {"conv": 240, "next": 10, "ProfilerStep": 50}))

    def test_a_frame_outside_every_step_is_no_runs_time(self):
        events = [
            frame("start", 0, 50),
            step(1, 60, 90),
            span("conv", 60, 80),
            frame("stop", 95, 99),
        ]
        self.assertEqual(self.times(events), (30, {"conv": 20, "ProfilerStep": 10}))

    def test_a_last_step_in_which_nothing_ran_is_left_out(self):
        events = [step(1, 0, 50), span("conv", 0, 40), step(2, 50, 53), frame("stop", 51, 52)]
        report = self.report(self.write("t.json", events))
        self.assertEqual((report["runs"], report["wall"]), ({"unknown": 1}, 50000))
        self.assertIn("that run is left out", report["warnings"][0])

    def test_a_frame_around_each_step_stays_with_it(self):
        events = [step(1, 10, 90), step(2, 110, 190), frame("f", 0, 100), frame("f", 100, 200)]
        self.assertEqual(self.times(events), (160, {"f": 40, "ProfilerStep": 160}))

    def test_traces_of_separate_processes_share_their_rows(self):
        def chrome(process):
            return [span("conv", 0, 10, process + i, process) for i in range(2)]

        def table(process):
            return f"name,pid,tid,dur_us\nconv,{process},{process},10\nconv,{process},1,10\n"

        for make in chrome, table:
            report = self.report(self.write("a", make(100)), self.write("b", make(200)))
            self.assertEqual([row["count"] for row in report["rows"]], [2, 2])

    def test_a_run_that_was_cut_off_is_left_out_but_can_be_listed(self):
        whole = execute(
            [event("OPERATOR_CALL", 0, 0, 100), event("OPERATOR_CALL", 1, 100, 200)], 0, 200
        )
        trace = self.write("t", etdump([whole, whole, ("Execute", whole[1][:1])]))
        report = self.report(trace)
        self.assertEqual((report["runs"], report["wall"]), ({"unknown": 2}, 400))
        self.assertIn("ends within a run", report["warnings"][0])
        self.assertEqual(len(self.events(trace)), 7)


class Runs(Case):
    def trace(self, **rows):
        lines = (f"{i},{name},{time}\n" for name, row in rows.items() for i, time in enumerate(row))
        return self.write("t.csv", "run,name,ns\n" + "".join(lines))

    def test_the_statistic_ranks_the_rows_and_leaves_the_sums(self):
        trace = self.trace(spiky=[10, 10, 700], steady=[50, 60, 70], rare=[90])
        for stat, wanted in {
            "mean": [("spiky", 240), ("steady", 60), ("rare", 30)],
            "median": [("steady", 60), ("spiky", 10), ("rare", 0)],
            "min": [("steady", 50), ("spiky", 10), ("rare", 0)],
        }.items():
            for by in "op", "event", "type":
                report = self.report(trace, "--stat", stat, by=by)
                self.assertEqual([(row["name"], row["per_run"]) for row in report["rows"]], wanted)
                self.assertEqual(report["total"], 990)
        heading = "3 runs, 330 ns per run (median 150 ns, from 70 ns to 770 ns)"
        self.assertIn(heading, self.dhmap("report", trace).stdout)
        self.refused("report", trace, "--stat", "mode", saying="mean, median, min")

    def test_a_note_gives_the_runs_to_type(self):
        for times, wanted in (
            ([17, 10, 11, 10, 10], "--runs 1:"),
            ([90, 80, 10, 11, 10, 10, 9], "--runs 2:"),
            ([70, 9, 10, 11, 65, 10], "--runs slow=0,4 --runs fast=1:4,5"),
            ([10, 10, 10, 50, 50, 50], "--runs slow=3:6 --runs fast=0:3"),
        ):
            trace = self.trace(work=times)
            options = re.findall(r"--runs \S+", self.report(trace)["notes"][-1])
            self.assertEqual(" ".join(options), wanted)
            self.assertNotIn("--runs", str(self.report(trace, *wanted.split())["notes"]))

    def test_runs_that_only_vary_get_none(self):
        for times in [12, 10, 11, 10], [10, 12, 14, 17, 20, 24, 29], [20] + [10] * 99:
            self.assertNotIn("--runs", str(self.report(self.trace(work=times))["notes"]))


if __name__ == "__main__":
    main()
