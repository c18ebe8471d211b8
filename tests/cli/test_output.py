"""What -o writes to, and what it never replaces or leaves behind."""

import os
import signal
import subprocess
import time

from harness import Case, capture, main


class Output(Case):
    def setUp(self):
        super().setUp()
        self.trace = self.write("t.csv", "name,us\nconv,3\n")

    def test_a_name_for_an_open_stream_writes_to_it(self):
        (self.folder / "link").symlink_to("/dev/stdout")
        for name in "/dev/stdout", "/dev/fd/1", "link", "/dev/stderr":
            log = self.write("log", "earlier\n")
            with log.open("a") as stream:
                self.dhmap("report", self.trace, "-o", name, stdout=stream, stderr=stream)
                stream.write("later\n")
            self.assertRegex(log.read_text(), r"(?s)^earlier\n1 run.*later\n$")

    def test_the_file_on_standard_input_is_never_replaced(self):
        _, _, record, _, program = capture("sincos", program=True)
        copy = self.write("record", record.read_bytes())
        for path, words in (self.trace, ["report"]), (copy, ["pack", program, "--from"]):
            before = path.read_bytes()
            with path.open() as stream:
                done = self.dhmap(*words, "-", "-o", path, stdin=stream, status=2)
            self.assertIn("overwrite", done.stderr)
            self.assertEqual(path.read_bytes(), before)

    def test_nor_is_one_that_is_read_only(self):
        kept = self.write("kept", "mine")
        kept.chmod(0o444)
        self.refused("report", self.trace, "-o", kept, saying="kept")
        self.assertEqual(kept.read_text(), "mine")

    def test_a_dangling_link_is_followed(self):
        (self.folder / "sub").mkdir()
        (self.folder / "sub/link").symlink_to("../target")
        self.dhmap("report", self.trace, "-o", "sub/link")
        self.assertTrue((self.folder / "sub/link").is_symlink())
        self.assertIn("conv", (self.folder / "target").read_text())
        (self.folder / "loop").symlink_to("loop")
        self.refused("report", self.trace, "-o", "loop", saying="loop")

    def stopped_while_writing(self, number):
        """Whether the signal came before the command had finished."""
        with subprocess.Popen(
            [os.environ["DHMAP"], "events", "t.csv", "-o", "out"],
            cwd=self.folder,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            while process.poll() is None and not list(self.folder.glob(".dhmap-*")):
                time.sleep(0.001)
            process.send_signal(number)
        return process.returncode == -number

    def test_a_signal_leaves_no_temporary_file(self):
        self.write("t.csv", "name,us\n" + "conv,3\n" * 400_000)
        for number in signal.SIGINT, signal.SIGTERM:
            self.assertTrue(any(self.stopped_while_writing(number) for _ in range(20)))
            self.assertEqual(list(self.folder.glob(".dhmap-*")), [])

    def test_a_git_lfs_pointer_is_named(self):
        pointer = self.write("model.pte", "version https://git-lfs.github.com/spec/v1\nsize 9\n")
        record = capture("sincos")[2]
        for words in ["pack", pointer, "--from", record], ["report", pointer], ["show", pointer]:
            self.refused(*words, saying=["model.pte", "Git LFS pointer"])

    def test_a_repeated_key_of_an_operator_list_is_named(self):
        lists = self.write("ops.yaml", "operators: {aten::add.out: {}}\noperators: {}\n")
        self.assertIn("`operators` is repeated", self.dhmap("ops", "list", lists).stderr)


if __name__ == "__main__":
    main()
