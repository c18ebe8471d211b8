"""`diff --fail-above`. Run as `test_gate.py --figures FOLDER...`, it prints the docs' figures."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import CAPTURES, Case, main

STEADY = [100, 101, 99, 100, 102, 98, 100, 101, 99, 100]


def table(times, **others):
    """One run for each time, with the other rows' times beside it."""
    rows = {"work": times, **others}
    lines = (f"{i},{name},{row[i]:.0f}\n" for i in range(len(times)) for name, row in rows.items())
    return "run,name,duration_ns\n" + "".join(lines)


def dhmap(*words):
    command = [os.environ["DHMAP"], *map(str, words), "--format", "json"]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def walls_of(dump):
    events = subprocess.check_output([os.environ["DHMAP"], "events", dump, "--format", "jsonl"])
    runs = (json.loads(line) for line in events.splitlines() if b"Method::execute" in line)
    return [run["duration"] for run in runs]


def measure(dumps):
    """Of the captures with five runs or more: how many cases there are, and how many fail at 5%."""
    counts = {"+50%": [0, 0], "+25%": [0, 0], "halves": [0, 0]}
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        for walls in (walls for walls in map(walls_of, dumps) if len(walls) >= 5):
            first, second = walls[: len(walls) // 2], walls[len(walls) // 2 :]
            cases = [("halves", first, second), ("halves", second, first)]
            cases += [
                (f"+{by}%", walls, [wall * (1 + by / 100) for wall in walls]) for by in (50, 25)
            ]
            for kind, before, after in cases:
                old.write_text(table(before))
                new.write_text(table(after))
                counts[kind][0] += 1
                counts[kind][1] += dhmap("diff", old, new, "--fail-above", 5)["regressed"]
    return counts


class Gate(Case):
    def gate(self, old, new, limit=5):
        """The method's figures, which a diff of the two reports must give too."""
        traces = [self.write("old", table(old)), self.write("new", table(new))]
        reports = [self.write(f"{path.name}.json", dhmap("report", path)) for path in traces]
        first, second = (dhmap("diff", *pair, "--fail-above", limit) for pair in (traces, reports))
        self.assertEqual(first["methods"], second["methods"])
        failed = first["gate"] == "failed"
        self.dhmap("diff", *traces, "--fail-above", limit, status=int(failed))
        strictly = int(first["gate"] != "passed")
        self.dhmap("diff", *traces, "--fail-above", limit, "--strict", status=strictly)
        return first["methods"][0]

    def test_the_limit_decides(self):
        slower = [time + 20 for time in STEADY]
        for limit, gate in (0, "failed"), (15, "failed"), (20, "inconclusive"), (25, "passed"):
            self.assertEqual(self.gate(STEADY, slower, limit)["gate"], gate)
        self.assertEqual(self.gate(slower, STEADY, 0)["gate"], "passed")

    def test_one_slow_run_neither_hides_a_slowdown_nor_invents_one(self):
        for count in 2, 3, 5, 10:
            steady, slower = STEADY[:count], [1.5 * time for time in STEADY[:count]]
            spoiled = [9000, *steady[1:]]
            for old, new in (spoiled, slower), (spoiled, [9000, *slower[1:]]):
                self.assertEqual(self.gate(old, new)["gate"], "failed", count)
            wanted = "passed" if count > 3 else "inconclusive"
            self.assertEqual(self.gate(steady, spoiled)["gate"], wanted, count)

    def test_several_runs_that_stand_apart_hide_nothing(self):
        for old, new in (
            ([50000, 20000, 99, 100, 101], [50000, 20000, 9999, 10000, 10001]),
            ([900, 700, 99, 100, 100, 101], [900, 199, 200, 200, 201, 202]),
            (STEADY[:5], [10, 199, 200, 201, 202]),
        ):
            self.assertEqual(self.gate(old, new)["gate"], "failed")

    def test_a_lone_warm_up_and_the_jitter_of_one_pair_are_inconclusive(self):
        for old, new in ([600, *STEADY], [600]), ([600, 100], [600, 112]):
            self.assertEqual(self.gate(old, new)["gate"], "inconclusive")

    def test_a_slowdown_that_every_sample_agrees_on_fails(self):
        for old, new in ([100], [106]), ([100], [106, 900]), ([50, 100], [106]):
            self.assertEqual(self.gate(old, new)["gate"], "failed")

    def test_events_of_one_name_in_one_run_are_no_samples(self):
        for name, factor in ("old", 1), ("new", 100):
            rows = "".join(f"conv,{factor * time}\n" for time in (9000, 500, 300, 200))
            self.write(name, "name,duration_us\n" + rows)
        self.dhmap("diff", "old", "new", "--fail-above", 5, status=1)

    def test_too_few_runs_are_inconclusive_and_say_how_many_would_do(self):
        needed = self.gate([100], [100])["runs_needed"]
        text = " ".join(self.dhmap("diff", "old", "new", "--fail-above", 5).stdout.split())
        self.assertIn(f"About {needed} runs on each side", text)
        self.assertIn("inconclusive", text)
        self.assertNotIn("Passed", text)
        self.assertEqual(self.gate(STEADY[:needed], STEADY[:needed])["gate"], "passed")

    def test_more_runs_than_a_report_keeps_still_decide(self):
        noisy = [1000 + (i * 7919) % 400 for i in range(3000)]
        self.assertEqual(self.gate(noisy, [1.07 * time for time in noisy])["gate"], "failed")
        self.assertEqual(self.gate(noisy, [1.03 * time for time in noisy])["gate"], "passed")

    def test_an_untouched_row_is_unchanged_although_one_run_was_pre_empted(self):
        old = self.write("old", table(STEADY, other=STEADY))
        new = self.write("new", table([2 * t for t in STEADY], other=[*STEADY[:9], 3400]))
        rows = {row["name"]: row for row in dhmap("diff", old, new)["rows"]}
        self.assertEqual((rows["other"]["trend"], rows["other"]["percent"]), ("unchanged", 0))
        self.assertEqual((rows["work"]["trend"], rows["work"]["percent"]), ("slower", 100))
        self.assertEqual(self.row(dhmap("diff", old, new, "--stat", "mean"), "other")["new"], 430)

    def test_real_captures(self):
        counts = measure(sorted(CAPTURES.glob("*/run.etdump")))
        self.assertGreater(counts["+50%"][0], 3)
        self.assertEqual(counts["+50%"][1], counts["+50%"][0])
        self.assertGreaterEqual(counts["+25%"][1], 0.9 * counts["+25%"][0])
        self.assertLessEqual(counts["halves"][1], 0.05 * counts["halves"][0])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--figures"]:
        print(measure(dump for folder in sys.argv[2:] for dump in Path(folder).rglob("*.etdump")))
    else:
        main()
