"""The pprof profile, as Go's own pprof reads it."""

import gzip
import os
import re
import shutil
import subprocess
import unittest

from harness import capture, main
from samples import ExportCase, controls_in, every_capture


class File(ExportCase):
    def test_it_is_gzip_and_the_same_each_time(self):
        words = ["report", *capture("cnn_xnnpack", True), "--format", "pprof"]
        packed = self.dhmap(*words, encoding=None).stdout
        self.assertIn(b"aten.conv2d + aten.batch_norm + aten.relu", gzip.decompress(packed))
        self.assertEqual(
            self.dhmap(*words, "--by", "line", "--top", 1, encoding=None).stdout, packed
        )

    def test_it_is_kept_from_a_terminal(self):
        _, terminal = self.terminal()
        words = ["report", *capture("sincos"), "--format", "pprof"]
        self.assertIn("-o FILE", self.dhmap(*words, stdout=terminal, status=2).stderr)
        self.dhmap(*words, "-o", "-", stdout=terminal, status=2)
        self.refused(*words, "-o", os.ttyname(terminal), saying="binary")
        self.dhmap(*words, "-o", "out.pb.gz", stdout=terminal)


class RealPprof(ExportCase):
    @classmethod
    def setUpClass(cls):
        if not shutil.which("go"):
            raise unittest.SkipTest("go is not installed")

    def pprof(self, words, *options):
        self.dhmap("report", *words, "--format", "pprof", "-o", "out.pb.gz")
        command = ["go", "tool", "pprof", "-nodefraction=0", *options, "out.pb.gz"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
        self.assertEqual(done.stderr, b"")
        return done.stdout.decode()

    def top(self, words, *options):
        """The total, and each name's flat and cumulative value."""
        text = self.pprof(words, "-top", "-unit=ns", *options)
        rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +(.*)$", text, re.M)
        total = int(re.search(r"of (\d+)(ns)? total", text)[1])
        return total, {name: (int(flat), int(within)) for flat, within, name in rows}

    def test_totals_and_modules_equal_ours(self):
        for words in every_capture():
            with self.subTest(words[0].parent.name):
                report = self.report(*words, by="module")
                total, rows = self.top(words)
                self.assertEqual(total, report["total"])
                for row in report["rows"]:
                    if row["name"] == row["module"] and row["total"] and len(report["runs"]) == 1:
                        self.assertEqual(rows[row["name"]][1], row["total"], row["name"])

    def test_stacks_go_from_module_to_op_to_event_with_lines(self):
        text = self.pprof(capture("cnn_xnnpack", True), "-traces", "-lines")
        frames = [
            "Convolution (NHWC, F32) IGEMM #2 /src/captures/cnn_xnnpack/model.py:15",
            "aten.conv2d + aten.batch_norm + aten.relu /src/captures/cnn_xnnpack/model.py:15",
            "stages.0.first stages.0 stages forward",
        ]
        self.assertIn(" ".join(frames), " ".join(text.split()))

    def test_labels_select_a_match_class(self):
        words = capture("transformer_xnnpack", True)
        _, rows = self.top(words, "-tagfocus=match=inferred")
        self.assertEqual(rows["forward"][1], self.report(*words)["accounted"]["inferred"])

    def test_each_unit_is_a_sample_type_and_summaries_add_nothing(self):
        words = [self.two_units()]
        self.assertEqual(self.top(words)[0], 1020)
        self.assertEqual(self.top(words, "-sample_index=cycles")[0], 10000)
        self.assertEqual(self.top(words, "-sample_index=events")[0], 4)

    def test_names_are_whole_and_cannot_act_on_the_terminal(self):
        text = self.pprof(self.awkward(), "-top", "-lines")
        self.assertIn("+EthosUBackend::execute()", text)
        self.assertEqual(controls_in(text), set())

    def test_a_profile_of_many_gzip_pieces(self):
        words = self.many_ops(5000)
        self.assertEqual(self.top(words)[0], 500000)


if __name__ == "__main__":
    main()
