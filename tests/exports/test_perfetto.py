"""The Chrome trace that Perfetto opens."""

import json
import random
from collections import defaultdict
from decimal import Decimal

from harness import capture, main
from samples import AWKWARD_NAMES, ExportCase, every_capture


class Perfetto(ExportCase):
    def export(self, *words):
        """The records, with times in ns and each span's `track` and `holder`, once they nest."""
        text = self.dhmap("report", *words, "--format", "perfetto").stdout
        records = json.loads(text, parse_float=lambda us: int(Decimal(us) * 1000))["traceEvents"]
        names = {(r["pid"], r["tid"]): r["args"]["name"] for r in records if r["ph"] == "M"}
        stacks = defaultdict(list)
        for span in (r for r in records if r["ph"] == "X"):
            span["track"] = (names[span["pid"], 0], names[span["pid"], span["tid"]])
            span["end"] = span["ts"] + span["dur"]
            stack = stacks[span["tid"]]
            if stack:
                self.assertGreaterEqual(span["ts"], stack[-1]["ts"])
            while stack and stack[-1]["end"] <= span["ts"]:
                stack.pop()
            if stack:
                self.assertLessEqual(span["end"], stack[-1]["end"], f"{span} in {stack[-1]}")
            span["holder"] = stack[-1]["name"] if stack else None
            stack.append(span)
        return [r for r in records if r["ph"] != "M"]

    def by_name(self, *words):
        return {record["name"]: record for record in self.export(*words)}

    def test_every_event_of_every_capture_keeps_its_duration(self):
        for words in every_capture():
            with self.subTest(words[0].parent.name):
                spans = self.export(*words)
                self.assertCountEqual(
                    [(span["args"]["event"], span["dur"], span["args"]["self"]) for span in spans],
                    [
                        (event["name"], event["duration"], event["self"])
                        for event in self.events(*words)
                    ],
                )

    def test_names_and_arguments_have_the_source_ops(self):
        name = "aten.conv2d + aten.batch_norm + aten.relu | Convolution (NHWC, F32) IGEMM #1"
        span = self.by_name(*capture("cnn_xnnpack", True))[name]
        wanted = {"match": "inferred", "module": "stem", "source": "model.py:15", "run": 9}
        self.assertLessEqual(wanted.items(), span["args"].items())
        self.assertEqual(len(span["args"]["ops"]), len(span["args"]["nodes"]))

    def test_bare_durations_lie_end_to_end_in_their_call(self):
        spans = [s for s in self.export(*capture("cnn_xnnpack")) if s["args"].get("run") == 3]
        call, *steps = spans[1:]
        self.assertEqual(
            [step["ts"] for step in steps], [call["ts"]] + [s["end"] for s in steps[:-1]]
        )
        self.assertEqual({step["args"]["start_measured"] for step in steps}, {False})

    def test_runs_keep_their_true_distance_and_files_follow_each_other(self):
        trace = capture("sincos")[0]
        starts = [e["start"] for e in self.events(trace) if e["name"] == "Method::execute"]
        runs = [s for s in self.export(trace, trace) if s["name"] == "Method::execute"]
        self.assertEqual([run["holder"] for run in runs], [None] * 2 * len(starts))
        self.assertEqual(runs[len(starts) - 1]["ts"] - runs[0]["ts"], starts[-1] - starts[0])

    def test_a_child_that_does_not_fit_moves_to_another_lane(self):
        spans = self.by_name(self.call([("a", 1100, 1400), ("b", 1300, 1350), ("c", 1500, 9000)]))
        self.assertEqual([spans[name]["holder"] for name in "abc"], ["DELEGATE_CALL", None, None])
        self.assertEqual([spans[name]["ts"] for name in "abc"], [110, 310, 510])
        self.assertEqual(spans["c"]["track"], ("Time", "platform clock, overlap 1"))

    def test_times_of_another_epoch_keep_their_gaps_on_a_track_of_their_own(self):
        spans = self.by_name(self.call([("a", 900000, 900100), ("b", 900300, 900400)]))
        self.assertEqual([spans[name]["ts"] for name in "ab"], [10, 310])
        self.assertEqual(spans["b"]["track"], ("Time", "unknown clock"))

    def test_cycles_counters_and_summaries_are_not_drawn_as_time(self):
        records = self.by_name(self.two_units())
        relu = records["relu:OpId_2 (cycles)"]
        self.assertEqual(relu["track"], ("Cycles, each drawn as 1 ns", "QNN clock"))
        self.assertEqual((relu["ts"], relu["dur"]), (7000, 3000))
        self.assertEqual(records["Accelerator (execute) time (cycles)"]["ph"], "i")
        threads = records["Number of HVX threads used (count)"]
        self.assertEqual((threads["ph"], threads["args"]), ("C", {"count": 4}))

    def test_a_converted_clock_keeps_its_track(self):
        relu = self.by_name(self.two_units(), "--clock-hz", "1e10")["relu:OpId_2 (cycles)"]
        self.assertEqual(
            (relu["track"], relu["ts"], relu["dur"]), (("Time", "QNN clock"), 710, 300)
        )

    def test_any_times_nest(self):
        chance = random.Random(8)
        for _ in range(30):
            starts = [
                chance.choice([1000, 1000, 1900, 2**40]) + chance.randrange(300) for _ in range(25)
            ]
            events = [(i, at, at + chance.choice([0, 5, 80, 2000])) for i, at in enumerate(starts)]
            spans = self.by_name(self.call(events))
            self.assertEqual(
                [spans[str(i)]["dur"] for i, *_ in events], [b - a for _, a, b in events]
            )

    def test_an_event_of_no_length_shares_its_instant_with_nothing_on_its_track(self):
        trace = self.call([("a", 1100, 1100), ("b", 1100, 1100), ("c", 1100, 1200)])
        spans = self.by_name(trace)
        self.assertCountEqual(
            [spans[name]["track"][1].removeprefix("platform clock") for name in "abc"],
            [", no length", ", no length, overlap 1", ""],
        )

    def test_a_clock_converts_every_bit_of_its_ticks(self):
        chance = random.Random(3)
        for hz in (3, 19_200_000, 10**9, 2 * 10**9, 2_999_999_999):
            most = min(2**62, 2**61 * hz // 10**9)
            ticks = [5, most // 3, *(chance.randrange(most >> 4) for _ in range(8))]
            trace = self.call([(f"n{i}:OpId_{i} (cycles)", 0, n) for i, n in enumerate(ticks)])
            events = self.events(trace, "--clock-hz", hz)
            self.assertCountEqual(
                [event["duration"] for event in events if "OpId" in event["name"]],
                [(2 * n * 10**9 + hz) // (2 * hz) for n in ticks],
            )

    def test_names_survive(self):
        self.assertLessEqual(set(AWKWARD_NAMES), set(self.by_name(*self.awkward())))


if __name__ == "__main__":
    main()
