"""Long work shows on a terminal. A named pipe holds each step up until its line has been seen."""

import os
import select
import subprocess

from harness import CAPTURES, Case, main

MODEL = CAPTURES / "sincos"


class Progress(Case):
    def read_until(self, terminal, ending):
        shown = ""
        while ending not in shown:
            self.assertTrue(select.select([terminal], [], [], 120)[0], f"only {shown!r} was shown")
            shown += os.read(terminal, 4096).decode()
        return shown

    def held_up(self, words, content, work):
        """Runs a command that reads the pipe `slow`, and returns its result."""
        os.mkfifo(self.folder / "slow")
        ours, theirs = self.terminal()
        command = [os.environ["DHMAP"], *words]
        with subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=theirs, text=True
        ) as running:
            try:
                self.read_until(ours, f"\rdhmap: {work}, ")
            finally:
                self.write("slow", content.read_bytes())
            result = running.stdout.read()
        self.assertEqual(running.returncode, 0)
        self.read_until(ours, " " * len(f"dhmap: {work}, 0 s") + "\r")
        return result

    def test_reading_a_trace_shows_a_line_and_wipes_it(self):
        result = self.held_up(["report", "slow"], MODEL / "run.etdump", "reading the trace")
        self.assertEqual(result, self.dhmap("report", MODEL / "run.etdump").stdout)

    def test_reading_a_map_does(self):
        self.held_up(["show", "slow"], MODEL / "model.etrecord", "reading the map")

    def test_comparing_does(self):
        trace = MODEL / "run.etdump"
        self.held_up(["diff", "slow", trace], trace, "reading the trace")

    def test_packing_does(self):
        words = ["pack", "slow", "--from", MODEL / "model.etrecord", "-o", "sidecar"]
        self.held_up(words, MODEL / "model.pte", "reading the map and program")


if __name__ == "__main__":
    main()
