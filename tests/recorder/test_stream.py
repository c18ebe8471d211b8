"""The reader, on streams that are written here from the format's description alone."""

import itertools
import json

from harness import TESTS, Case, main

DATA = TESTS / "recorder" / "data"


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def text(value):
    value = value.encode() if isinstance(value, str) else value
    return number(len(value)) + value


def header(method="", track="", clocks=(("", 10**9, 64, 0),), time=0, version=1, program=(b"", 0)):
    listed = [text(name) + number(hz) + bytes([bits, cycles]) for name, hz, bits, cycles in clocks]
    start = b"\x89DHMREC\n" + number(version) + text(method) + text(track)
    fingerprint = text(program[0]) + number(program[1])
    return start + fingerprint + number(len(clocks)) + b"".join(listed) + number(time)


def identity(tag, name, instruction):
    where = number(0 if instruction is None else instruction + 1)
    if isinstance(name, int):
        return bytes([tag + 1]) + where + number(name * 2 if name >= 0 else -name * 2 - 1)
    return bytes([tag]) + where if name is None else bytes([tag + 2]) + where + text(name)


def begin(name, after=0, instruction=None):
    return identity(0x10, name, instruction) + number(after)


def end(after, abandoned=0, metadata=b""):
    return b"\3" + number(abandoned) + text(metadata) + number(after)


def span(name, duration, after=0, instruction=None):
    return begin(name, after, instruction) + end(duration)


def log(
    name, start, duration, clock=0, duration_only=False, instruction=None, metadata=b"", after=0
):
    times = number(clock * 2 + duration_only) + number(start) + number(duration)
    return identity(0x20, name, instruction) + times + text(metadata) + number(after)


def run(*records, after=0, tail=0, method="", drops=0):
    closing = b"\2" + number(drops) + number(tail)
    return b"\1" + text(method) + number(after) + b"".join(records) + closing


FINISH = b"\4\0"


def every_record():
    """Each record in each of its forms, in the streams of a main thread, a worker and a crash."""
    own = ("", 10**9, 16, 0)
    clocks = [own, ("gpu", 5 * 10**8, 32, 1), ("", 0, 64, 1), ("dsp", 0, 8, 0)]
    main = [
        header("forward", "main", clocks, time=65000, program=(bytes(range(16)), 300)),
        span("load", 400),
        run(
            begin(None, instruction=2),
            span(-7, 300, after=10),
            log(8, 65510, 50, metadata=b"\0\xff", after=5),
            log("pass", 1000, 60, clock=1),
            log("tile", 1010, 20 - 2**32 + 2**64, clock=1),  # 20, modulo the clock's width
            log(9, 0, 25, clock=1, duration_only=True),
            log(2**53 - 1, 2**63, 70, clock=2, instruction=3),
            log("größe", 250, 9, clock=3),
            begin("outer", after=5) + begin("unended") + end(40, abandoned=1),
            end(640, metadata=b"shape"),
            after=100,
            tail=20,
        ),
        log("late", 900, 30),
        run(span("tokenise", 70, instruction=0), method="encode", after=80, drops=1),
        b"\4" + number(2),
    ]
    worker = [header(track="worker", clocks=[own], time=65100), span(1, 90, after=500), FINISH]
    unended_run = b"\1\0\0" + span(1, 5) + begin("cut")[:4]
    crash = [header("forward"), run(span(1, 15), drops=3), unended_run]
    return b"".join([*main, bytes(5), *worker, *crash])


EVERY_EVENT = [
    # name, parent, method, run, track, instruction, start, duration, unit
    ("load", None, None, None, "main", None, 65000, 400, "ns"),
    ("(run)", None, "forward", 0, "main", None, 65500, 1020, "ns"),
    ("(call)", "(run)", "forward", 0, "main", 2, 65500, 1000, "ns"),
    ("-7", "(call)", "forward", 0, "main", 2, 65510, 300, "ns"),
    ("8", "-7", "forward", 0, "main", 2, 65510, 50, "ns"),
    ("pass", "(call)", "forward", 0, "main", 2, 2000, 120, "ns"),
    ("tile", "pass", "forward", 0, "main", 2, 2020, 40, "ns"),
    ("9", "(call)", "forward", 0, "main", 2, None, 50, "ns"),
    (str(2**53 - 1), "(call)", "forward", 0, "main", 3, 2**63, 70, "cycles"),
    ("größe", "(call)", "forward", 0, "main", 2, 250, 9, "ticks"),
    ("outer", "(call)", "forward", 0, "main", 2, 65820, 40, "ns"),
    ("late", "(call)", "forward", 0, "main", None, 2**16 + 900, 30, "ns"),
    ("1", "(run)", "forward", 0, "worker", None, 65600, 90, "ns"),
    ("(run)", None, "encode", 0, "main", None, 66600, 70, "ns"),
    ("tokenise", "(run)", "encode", 0, "main", 0, 66600, 70, "ns"),
    ("(run)", None, "forward", 1, None, None, 0, 15, "ns"),
    ("1", "(run)", "forward", 1, None, None, 0, 15, "ns"),
    ("1", None, "forward", 2, None, None, 15, 5, "ns"),
]


class Stream(Case):
    def read(self, *streams, words=()):
        return self.report(*[self.write(f"s{i}", s) for i, s in enumerate(streams)], *words)

    def times(self, report):
        return {row["name"]: (row["count"], row["total"], row["self"]) for row in report["rows"]}

    def test_the_version_1_fixture_still_reads(self):
        nodes = [{"name": name} for name in ("conv", "relu", "pool")]
        entries = [{"id": -7, "nodes": ["conv", "relu"]}, {"id": "gpu pool", "nodes": ["pool"]}]
        entries += [{"id": 9, "nodes": ["relu"]}]
        instructions = [{"index": 2, "backend": "Toy", "entries": entries}]
        methods = [{"name": "forward", "nodes": nodes, "instructions": instructions}]
        program = {"name": "p", "size": 300, "xxh128": bytes(range(16)).hex()}
        self.write("map", {"program": program, "methods": [*methods, {"name": "encode"}]})
        report = self.report(DATA / "version1.dhmrec", "--map", "map")
        self.assertEqual((report["runs"], report["wall"]), ({"forward": 1, "encode": 1}, 1070000))
        self.assertEqual(report["warnings"], [])
        self.row(report, "-7", instruction=2, nodes=["conv", "relu"], total=300000, track="main")
        self.row(report, "gpu pool", match="exact", nodes=["pool"], total=200000)
        self.row(report, "9", kind="duration", total=500)
        self.assertEqual(self.row(report, "(call)", match="partition")["self"], 499500)

    def test_the_version_1_fixture_of_every_record_still_reads(self):
        fixture = DATA / "version1_every_record.dhmrec"
        self.assertEqual(fixture.read_bytes(), every_record())
        done = self.dhmap("events", fixture, "--format", "jsonl")
        events = [json.loads(line) for line in done.stdout.splitlines()]
        names = {event["event"]: event["name"] for event in events}
        keys = ("method", "run", "track", "instruction", "start", "duration", "unit")
        found = [(e["name"], names.get(e["parent"]), *(e[key] for key in keys)) for e in events]
        self.assertEqual(found, EVERY_EVENT)
        metadata = {event["name"]: event["metadata"] for event in events if event["metadata"]}
        self.assertEqual(metadata, {"(call)": "shape", "8": "0x00ff"})
        for loss in ("2 events were dropped", "3 events were dropped", "not ended", "cut short"):
            self.assertEqual(done.stderr.count(loss), 1, loss)

    def test_rates_become_time_and_the_lack_of_one_is_kept(self):
        body = run(span(1, 50)) + FINISH
        for clock, words, unit, total in [
            (("", 25_000_000, 64, 1), [], "ns", 2000),
            (("", 25_000_000, 64, 1), ["--clock-hz", "1e3"], "ns", 2000),
            (("", 0, 64, 1), [], "cycles", 50),
            (("", 0, 64, 0), [], "ticks", 50),
            (("", 0, 64, 1), ["--clock-hz", "1e6"], "ns", 50000),
        ]:
            report = self.read(header(clocks=[clock]) + body, words=words)
            self.assertEqual((report["unit"], report["total"]), (unit, total))

    def test_without_marks_all_is_one_run_and_with_them_the_rest_is_loading(self):
        self.assertEqual(self.read(header("f") + span(1, 5) * 3 + FINISH)["runs"], {"f": 1})
        report = self.read(header("f") + span("load", 900) + run(span(1, 5)) * 2 + FINISH)
        self.assertEqual((report["runs"], report["wall"]), ({"f": 2}, 10))

    def test_logged_events_nest_by_time_in_any_order(self):
        clocks = [("", 10**9, 64, 0), ("gpu", 10**9, 64, 0)]
        events = [log("pass", 500, 60, 1), log("a", 500, 20, 1), log("b", 530, 30, 1)]
        for order in itertools.permutations(events):
            stream = header(clocks=clocks) + run(begin("call"), *order, end(100)) + FINISH
            times = self.times(self.read(stream))
            self.assertEqual((times["call"], times["pass"]), ((1, 100, 40), (1, 60, 10)))

    def test_bare_durations_do_not_nest(self):
        events = [log(name, 0, size, duration_only=True) for name, size in (("a", 30), ("b", 20))]
        times = self.times(self.read(header() + run(*events, tail=100) + FINISH))
        self.assertEqual((times["a"], times["(run)"]), ((1, 30, 30), (1, 100, 50)))

    def test_an_event_logged_after_its_run_goes_under_the_span_of_its_time(self):
        stream = header(time=1000) + run(span("call", 100, after=10)) + log("late", 1020, 30)
        report = self.read(stream + run(tail=5) + FINISH)
        self.assertEqual((self.times(report)["call"], report["wall"]), ((1, 100, 70), 115))

    def test_a_worker_joins_the_runs_in_progress_whatever_the_order_of_files(self):
        main = header("f", "main") + run(after=100, tail=100) * 3 + FINISH
        tasks = [begin("task", after) + span("inner", 10) + end(20) for after in (110, 170, 170)]
        worker = header(track="worker") + b"".join(tasks) + FINISH
        for streams in ([main, worker], [worker, main]):
            report = self.read(*streams)
            self.assertEqual((report["runs"], report["wall"]), ({"f": 3}, 300))
            self.assertEqual(report["warnings"], [])
            self.assertEqual(self.row(report, "task", track="worker", total=90)["self"], 60)
            runs = [event["run"] for event in self.events("s0", "s1") if event["name"] == "inner"]
            self.assertEqual(runs, [0, 1, 2])
            self.row(self.read(*streams, words=["--skip", 1]), "task", count=2)

    def test_a_workers_event_is_never_guessed_into_a_run(self):
        main = header("f") + run(after=100, tail=100) + FINISH
        worker = header() + span("early", 5) + span("task", 5, after=120) + FINISH
        report = self.read(main, worker)
        self.assertEqual(set(self.times(report)), {"(run)", "task"})
        self.assertIn("1 event began outside", report["warnings"][0])
        self.assertIn("overlap", self.read(main, main, worker)["warnings"][0])
        self.assertEqual(self.read(main, header("f") + span(1, 5) + FINISH)["runs"], {"f": 2})
        other = header("g") + span("task", 5, after=120) + FINISH
        self.assertEqual(self.read(main, other)["runs"], {"f": 1, "g": 1})

    def test_threads_with_runs_of_their_own_add_up(self):
        streams = [header("f", name) + run(span(1, 10)) * 2 + FINISH for name in "ab"]
        self.assertEqual(self.read(*streams)["runs"], {"f": 4})
        self.assertEqual(self.read(b"".join(streams))["runs"], {"f": 4})

    def test_a_buffer_saved_whole_and_a_restart_read_as_cut_short(self):
        cut = header("f") + run(span(1, 10))
        for stream, runs in ((cut + bytes(100), 1), (cut + cut + FINISH, 2)):
            report = self.read(stream)
            self.assertEqual(report["runs"], {"f": runs})
            self.assertIn("cut short", report["warnings"][0])

    def test_oddities_are_warned_of(self):
        for records, words in [
            (span(1, 2**64 - 5), "before the start"),
            (begin(1) + begin(2) + end(5, abandoned=1), "1 event was begun but not ended"),
            (log(1, 0, 5, clock=3), "did not list"),
        ]:
            self.assertIn(words, self.read(header() + run(records) + FINISH)["warnings"][0])

    def test_damage_is_refused_with_its_place(self):
        good = header()
        for stream, words in [
            (header(version=2), "version 2 is newer"),
            (header(clocks=[]), "number of clocks"),
            (header(clocks=[("", 1, 65, 0)]), "width"),
            (header(program=(b"abc", 0)), "hash"),
            (good + b"\x7f", f"{len(good)}: no record has the tag 0x7f"),
            (good + b"\0" + span(1, 1), "tag 0x00"),
            (good + end(1), "never began"),
            (good + b"\2\0\0", "never began"),
            (good + b"\x11" + b"\xff" * 11, "over 64 bits"),
            (good + FINISH + b"junk", "should start here"),
        ]:
            self.refused("report", self.write("bad", stream), saying=["bad", words])

    def test_a_method_that_the_map_lacks_is_refused(self):
        self.write("map", {"methods": [{"name": "forward"}]})
        stream = self.write("s", header("other") + run(span(1, 1)) + FINISH)
        self.refused("report", stream, "--map", "map", saying="no method other")


if __name__ == "__main__":
    main()
