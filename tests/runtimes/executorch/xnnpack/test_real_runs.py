"""Real exports and runs, held against answers that were read from inside XNNPACK."""

import json
import os
import sys

from harness import CAPTURES, TESTS, Case, capture, main

sys.path.append(str(TESTS / "runtimes/executorch/interop"))
from xnnpack_trial.score import score_capture  # noqa: E402

DATA = TESTS / "runtimes/executorch/xnnpack/data"


class RealRuns(Case):
    def test_the_trial_models_are_inferred_whole_and_right(self):
        folders = sorted(path.parent for path in DATA.glob("*/truth.json"))
        self.assertGreater(len(folders), 5)
        for folder in folders:
            with self.subTest(folder.name):
                score = score_capture(os.environ["DHMAP"], folder, self.folder / "model.dhmap")
                self.assertEqual(score.faults, [])
                self.assertNotIn("partition", score.time)
                self.assertEqual(score.folded_found, score.folded)

    def test_every_event_of_the_captures_is_found(self):
        for name in ("cnn_xnnpack", "transformer_xnnpack"):
            report = self.report(*capture(name, program=True))
            events = json.loads((CAPTURES / name / "expected.json").read_text())["events"]
            for event in (each for each in events if each["truth"] == "xnnpack"):
                row = self.row(report, event["name"], instruction=event["instruction"])
                self.assertEqual(row["match"], "inferred")
                self.assertTrue(set(row["handles"]) & set(event["one_of"]))
                self.assertLessEqual(set(event["fused"]), set(row["handles"]))

    def test_the_stem_is_one_row_and_its_transpose_serves_it(self):
        report = self.report(*capture("cnn_xnnpack", program=True))
        stem = self.row(report, "Convolution (NHWC, F32) IGEMM #1")
        self.assertEqual((stem["handles"], stem["module"]), ([1, 2, 3], "stem"))
        transpose = self.row(report, "Transpose (ND, X32) #1")
        self.assertEqual((transpose["match"], transpose["serves"]), ("overhead", [1, 2, 3]))

    def test_a_row_lists_the_nodes_that_its_step_runs(self):
        report = self.report(*capture("transformer_xnnpack", program=True))
        row = self.row(report, "Softmax (NC, F32) #1", instruction=7)
        self.assertEqual(row["ops"], ["aten._softmax.default"])

    def test_another_models_trace_or_record_infers_nothing(self):
        own, other = DATA / "lookups_q8", DATA / "preactivation_f32"
        report = self.report(other / "run.etdump", own / "model.pte", own / "model.etrecord")
        self.assertEqual(report["accounted"]["inferred"], 0)
        self.assertIn("another model's", report["warnings"][0])
        files = [own / "run.etdump", own / "model.pte", other / "model.etrecord"]
        self.refused("report", *files, saying="does not describe this program")
        self.assertEqual(self.report(*files, "--force")["accounted"]["inferred"], 0)


if __name__ == "__main__":
    main()
