"""The example delegate, from its compiler to a report."""

import math
import os
import subprocess
from pathlib import Path

from harness import Case, main

DELEGATE = Path(os.environ["DHMAP"]).parents[2] / "examples" / "example-delegate"
CHANNELS, SIDE = 4, 48


def expected_checksum():
    """tan(relu(conv(x))) + x, neither fused nor split."""

    def pixel(channel, y, x):
        inside = 0 <= y < SIDE and 0 <= x < SIDE
        return (((channel * SIDE + y) * SIDE + x) % 17 - 8) / 8 if inside else 0

    def convolved(output, y, x):
        return sum(
            ((output * 7 + channel * 3 + tap) % 11 - 5)
            / 32
            * pixel(channel, y + tap // 3 - 1, x + tap % 3 - 1)
            for channel in range(CHANNELS)
            for tap in range(9)
        )

    places = [(c, y, x) for c in range(CHANNELS) for y in range(SIDE) for x in range(SIDE)]
    return sum(math.tan(max(convolved(*at), 0)) + pixel(*at) for at in places)


class Example(Case):
    def delegate(self, *words, status=0):
        done = subprocess.run([DELEGATE, *words], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def setUp(self):
        super().setUp()
        self.delegate("compile", "model.toy")
        self.output = self.delegate("run", "model.toy", "run.dhmrec", "3").stdout

    def test_it_really_computes_the_model(self):
        checksum = float(self.output.split("checksum: ")[1])
        self.assertAlmostEqual(checksum, expected_checksum(), delta=0.01)

    def test_the_fused_pair_and_the_split_op_are_one_row_each(self):
        report = self.report("run.dhmrec", "--program", "model.toy", by="op")
        self.assertEqual((report["runs"], report["warnings"]), ({"forward": 3}, []))
        exact = sorted(row["nodes"] for row in report["rows"] if row["match"] == "exact")
        self.assertEqual(exact, [["add"], ["conv", "relu"], ["tan"]])
        self.assertEqual(report["accounted"]["unknown"], 0)
        events = self.report("run.dhmrec", "--program", "model.toy")
        for step in "123":
            self.row(events, step, nodes=["tan"], count=3, backend="Toy")

    def test_a_stream_of_another_program_is_refused(self):
        program = (self.folder / "model.toy").read_bytes()
        self.write("other.toy", program[:-4])
        self.delegate("run", "other.toy", "other.dhmrec", "1")
        words = ["other.dhmrec", "--program", "model.toy"]
        self.refused("report", *words, saying=["other.dhmrec", "fingerprint", "--force"])
        self.assertIn("may be wrong", self.report(*words, "--force")["warnings"][0])

    def test_a_broken_program_is_refused(self):
        self.write("bad.toy", b"TOY1\x00\x09\x00\x00")
        self.assertIn("not a toy program", self.delegate("run", "bad.toy", "t", status=1).stderr)

    def test_capture_runs_it_and_reports(self):
        words = ["--push", DELEGATE, "--push", "model.toy", "--pull", "t", "--out", "out"]
        words += ["--program", "model.toy", "--repeat", 2]
        command = ["example-delegate", "run", "model.toy", "t", 4]
        done = self.dhmap("capture", "--device", "local", *words, "--", *command)
        self.assertIn("forward: 8 runs", done.stdout)
        self.assertIn("conv2d + relu", done.stdout)


if __name__ == "__main__":
    main()
