"""Real ExecuTorch exports and runs, held against answers computed from their raw files."""

import json
import shutil

from harness import CAPTURES, VIEWS, Case, capture, main

NAMES = sorted(path.parent.name for path in CAPTURES.glob("*/expected.json"))


class Captures(Case):
    def check_event(self, report, event):
        row = self.row(
            report, event["name"], method=event["method"], instruction=event["instruction"]
        )
        self.assertEqual((row["count"], row["total"]), (event["count"], event["total_ns"]))
        if event["truth"] == "map":
            self.assertEqual((row["match"], row["handles"]), ("exact", event["handles"]))
            return
        self.assertIn(row["match"], event.get("matches") or ["inferred", "partition", "unknown"])
        if row["match"] == "inferred":
            self.assertLessEqual(set(row["handles"]), set(event["within"]))

    def test_every_event_has_its_right_answer(self):
        self.assertGreater(len(NAMES), 10)
        for name in NAMES:
            expected = json.loads((CAPTURES / name / "expected.json").read_text())
            for program in (False, True):
                with self.subTest(name, program=program):
                    report = self.report(*capture(name, program))
                    self.assertEqual(report["runs"], expected["runs"])
                    self.assertEqual(report["wall"], expected["wall_ns"])
                    self.assertEqual(report["total"] == report["wall"], expected["nested"])
                    for event in expected["events"]:
                        self.check_event(report, event)

    def test_time_adds_up_in_every_view(self):
        for name in NAMES:
            accounted = self.report(*capture(name, program=True))["accounted"]
            for by in set(VIEWS) - {"event"}:
                with self.subTest(name, by=by):
                    rows = self.report(*capture(name, program=True), by=by)["rows"]
                    sums = {key: sum(row["accounted"][key] for row in rows) for key in accounted}
                    self.assertEqual(sums, accounted)

    def test_a_sidecar_gives_the_rows_of_record_and_program(self):
        for name in NAMES:
            with self.subTest(name):
                folder = CAPTURES / name
                shutil.copy(folder / "model.pte", self.folder)
                self.dhmap("pack", "model.pte", "--from", folder / "model.etrecord")
                expected = self.report(*capture(name, program=True))["rows"]
                for words in (["--map", "model.pte.dhmap"], ["--program", "model.pte"]):
                    self.assertEqual(self.report(folder / "run.etdump", *words)["rows"], expected)

    def test_a_sidecar_is_under_a_quarter_of_its_record(self):
        folder = CAPTURES / "transformer_xnnpack"
        self.dhmap("pack", folder / "model.pte", "--from", folder / "model.etrecord", "-o", "out")
        size = (self.folder / "out").stat().st_size
        self.assertLess(size, (folder / "model.etrecord").stat().st_size / 4)


class PublicFiles(Case):
    def test_dumps_agree_with_the_expected_figures(self):
        cases = [
            ("tutorial.etdp", 31, "native_call_convolution.out", 3, 1031719),
            ("mobilenet-xnnpack.etdp", 73, "Fully Connected (NC, F32) GEMM #34", 0, 323000),
        ]
        for file, events, name, instruction, total in cases:
            report = self.report(self.corpus(f"executorch/{file}"))
            rows = report["rows"] + report["load"]["rows"]
            self.assertEqual(sum(row["count"] for row in rows), events)
            self.assertEqual(self.row(report, name, instruction=instruction)["total"], total)

    def test_a_record_from_2023_yields_its_graph(self):
        done = self.dhmap("show", self.corpus("executorch/sample-2023.etrecord.bin"))
        self.assertRegex(done.stdout, "Method forward: [1-9]")
        self.assertIn("maps no instruction", done.stderr)


if __name__ == "__main__":
    main()
