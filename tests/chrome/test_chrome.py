"""The Chrome trace reader, as Kineto and hand-made tracers feed it."""

import gzip
import json
import random
from pathlib import Path

from harness import Case, main

KINETO = Path(__file__).resolve().parent / "data" / "kineto.json.gz"


def span(name, ts, dur, **more):
    return {"name": name, "ph": "X", "ts": ts, "dur": dur, "pid": 1, "tid": 1, **more}


def mark(phase, name, ts, **more):
    return {"name": name, "ph": phase, "ts": ts, "pid": 1, "tid": 1, **more}


NESTED = [span("outer", 0, 100), span("a", 10, 20.5), span("b", 40, 30), span("a", 45, 10)]
TIMES = {"outer": (100000, 49500), "a": (30500, 30500), "b": (30000, 20000)}


class ChromeCase(Case):
    def read(self, content, *words):
        return self.report(self.write("t.json", content), *words)

    def times(self, report):
        return {row["name"]: (row["total"], row["self"]) for row in report["rows"]}

    def warns(self, report, *phrases):
        self.assertEqual(len(report["warnings"]), len(phrases), report["warnings"])
        for phrase, warning in zip(phrases, report["warnings"]):
            self.assertIn(phrase, warning)

    def starts(self, content):
        return [event["start"] for event in self.events(self.write("t.json", content))]


class Files(ChromeCase):
    def test_ordinary_forms_give_one_result(self):
        text = json.dumps(NESTED, indent=1)
        forms = {
            "object": {"meta": {"x": ["]"]}, "traceEvents": NESTED, "after": 1},
            "unsorted": NESTED[::-1],
            "empty event": [{}, *NESTED],
            "unclosed": text[:-1],
            "unclosed with a comma": text[:-1].rstrip() + ",\n",
            "gzip": gzip.compress(text.encode()),
            "BOM": text.encode("utf-8-sig"),
            "UTF-16": text.encode("utf-16"),
            "CRLF": text.replace("\n", "\r\n"),
            "log text": f"[INFO] tracing\n[12:00] {{go}}\n{text}\n[INFO] done\n",
            "key case": [{key.upper(): value for key, value in e.items()} for e in NESTED],
            "strings": [{key: str(value) for key, value in e.items()} for e in NESTED],
            "other phases": [mark("i", "tick", 5), mark("C", "heap", 6), *NESTED],
        }
        for form, content in forms.items():
            with self.subTest(form):
                report = self.read(content)
                self.assertEqual((self.times(report), report["warnings"]), (TIMES, []))

    def test_repairs_come_with_a_warning(self):
        text = json.dumps(NESTED)
        for content, phrase in (
            (text[:-1] + ",]", "repaired"),
            ("\n".join(map(json.dumps, NESTED)), "repaired"),
            (text.replace('"dur": 100', '"dur": 7, "dur": 100'), "repeat a key"),
            (text[:-1] + ', {"name": "c", "ph": "X", "ts": 1, "dur": 12', "cut off"),
            ('{"traceEvents": ' + text, "cut off"),
            (text + "\n" + text, "more JSON follows"),
            ([*NESTED, mark("X", "c", 1), span("d", 1, -1)], 'negative "dur": 2'),
            ([*NESTED, mark("b", "c", 1, id=1), mark("e", "c", 2, id=1)], "asynchronous"),
        ):
            with self.subTest(phrase):
                report = self.read(content)
                self.assertEqual(self.times(report), TIMES)
                self.warns(report, phrase)

    def test_a_cut_anywhere_keeps_the_whole_events(self):
        first = json.dumps({"traceEvents": NESTED[:1]})[:-2] + ", "
        last = json.dumps(span("cut", 1, 250, args={"k": ["v", None]}))
        for length in range(len(last)):
            self.assertEqual(list(self.times(self.read(first + last[:length]))), ["outer"])

    def test_damage_is_refused_with_its_place(self):
        text = json.dumps(NESTED, indent=1)
        for content, phrases in (
            (text.replace("20.5", "20,5"), ["t.json:14:", "expected"]),
            (text.replace("20.5", '"20,5"'), ["t.json:14:", "'20,5'"]),
            (text.replace('"ts": 40,', ""), ['no "ts"']),
            (text.replace('"ts": 40', '"ts": 1e30'), ["within 64 bits"]),
            (text[:-1].replace('"ts": 10,', '"ts": 10, "args": {"k": [{,'), ["closing bracket"]),
        ):
            self.refused("report", self.write("t.json", content), saying=phrases)

    def test_an_option_forces_the_format(self):
        path = self.write("t.json", {"events": []})
        self.refused("report", path, saying=["chrome", "tvm-json"])
        self.refused("report", path, "--trace-format", "chrome", saying='no "traceEvents"')


class Spans(ChromeCase):
    def test_one_files_rounding_does_not_change_how_another_nests(self):
        spans = [("a", 0, 10.5), ("b", 5, 6.2)], [("c", 0, 10)]
        fine, coarse = (
            self.write(f"{i}.json", [{"ph": "X", "name": n, "ts": t, "dur": d} for n, t, d in file])
            for i, file in enumerate(spans)
        )
        for files in [fine], [fine, coarse], [coarse, fine]:
            self.assertEqual(self.row(self.report(*files), "a")["self"], 10500)

    def test_begins_and_ends_pair_in_any_order(self):
        marks = [mark("B", e["name"], e["ts"]) for e in NESTED]
        marks += [mark("E", e["name"], e["ts"] + e["dur"]) for e in NESTED]
        for seed in range(8):
            random.Random(seed).shuffle(marks)
            report = self.read(marks)
            self.assertEqual((self.times(report), report["warnings"]), (TIMES, []), seed)

    def test_an_end_needs_no_name(self):
        marks = [mark("B", "a", 0), mark("B", "b", 0), mark("E", None, 0), mark("E", None, 3)]
        self.assertEqual(self.times(self.read(marks)), {"a": (3000, 3000), "b": (0, 0)})

    def test_unpaired_marks_are_left_out(self):
        marks = [mark("E", "z", 0), mark("B", "a", 1), mark("B", "lost", 2), mark("E", "a", 9)]
        report = self.read(marks)
        self.assertEqual(self.times(report), {"a": (8000, 8000)})
        self.warns(report, "never closed: 1", "no B is open: 1")

    def test_threads_are_separate_tracks(self):
        naming = mark("M", "thread_name", 0, tid="gpu", args={"name": "stream 7"})
        report = self.read([span("a", 0, 10), span("b", 1, 5, tid="gpu"), naming])
        self.assertEqual(self.times(report), {"a": (10000, 10000), "b": (5000, 5000)})
        self.assertEqual([row["track"] for row in report["rows"]], ["1/1", "1/gpu stream 7"])

    def test_timestamps_keep_all_their_bits(self):
        text = '[{"name": "a", "ph": "X", "ts": %s, "dur": 1}, {"ph": "X", "ts": %s, "dur": 1}]'
        exact = self.starts(text % ("1695835542514261.001", "18446744073709550.615"))
        self.assertEqual(exact, [1695835542514261001, 2**64 - 1001])
        self.assertEqual(self.starts(text % (2**64 - 1, 2**64 - 4)), [3000, 0])
        self.assertEqual(self.starts(text % (-2.5, "1e1")), [0, 12500])

    def test_escaped_names_survive_a_long_trace(self):
        events = [span(f"é{i % 3}", i, 1, tid=f"ü{i // 700}") for i in range(2100)]
        self.assertEqual([row["count"] // 10 for row in self.read(events)["rows"]], [23] * 9)


class Identifiers(ChromeCase):
    def setUp(self):
        super().setUp()
        entries = [{"id": 3, "nodes": ["conv"]}, {"id": "act", "nodes": ["relu"]}]
        method = {
            "name": "forward",
            "nodes": [{"name": name} for name in ("conv", "relu", "pool")],
            "instructions": [{"backend": "Toy", "entries": entries}],
        }
        self.map = self.write("map.json", {"methods": [method]})

    def nodes(self, events, *words):
        report = self.read(events, "--map", self.map, *words)
        return {row["name"]: row["nodes"] for row in report["rows"]}

    def test_names_are_identifiers_or_nodes(self):
        events = [span(name, 9 * at, 5) for at, name in enumerate(["3", "act", "pool", "pool2"])]
        self.assertEqual(
            self.nodes(events), {"3": ["conv"], "act": ["relu"], "pool": ["pool"], "pool2": []}
        )

    def test_an_argument_holds_the_identifier(self):
        events = [span("k", 0, 5, args={"in": {"op": 9}, "op": 3}), span("idle", 6, 1)]
        events += [mark("B", "k", 10), mark("E", "k", 12, args={"op": "act"})]
        self.assertEqual(
            self.nodes(events, "--id-arg", "op"), {"3": ["conv"], "act": ["relu"], "idle": []}
        )
        self.warns(self.read(events, "--id-arg", "po"), "no span has an argument called po")


class Kineto(ChromeCase):
    def test_steps_are_runs_and_nested_operators_count_once(self):
        events = json.loads(gzip.decompress(KINETO.read_bytes()))["traceEvents"]

        def total(start):
            return sum(round(e["dur"] * 1000) for e in events if e["name"].startswith(start))

        report = self.report(KINETO)
        self.assertEqual((list(report["runs"].values()), report["warnings"]), ([3], []))
        self.assertEqual((report["wall"], report["total"]), (total("ProfilerStep#"),) * 2)
        outer, inner = total("aten::conv2d"), total("aten::convolution")
        self.assertEqual(self.times(report)["aten::conv2d"], (outer, outer - inner))

    def test_a_kernel_belongs_to_the_step_before_it(self):
        events = [span("ProfilerStep#1", 0, 10), span("ProfilerStep#2", 20, 10)]
        events += [span("gemm", 12, 4, pid=0, cat="kernel"), span("gemm", 33, 3, pid=0)]
        events += [span("ProfilerStep#2", 33, 3, pid=0, cat="gpu_user_annotation")]
        report = self.read(events, "--skip", 1)
        self.assertEqual((self.times(report)["gemm"], report["total"]), ((3000, 3000), 13000))


if __name__ == "__main__":
    main()
