"""Asks the real shells to complete words, with the scripts that the build generates."""

import os
import pty
import select
import subprocess
import sys

from harness import TESTS, Case, main

# What is typed, and the one word that it can become.
LINES = {
    "dhmap rep": "report",
    "dhmap report --source-r": "--source-root",
    "dhmap report some.etdump --format perf": "perfetto",
    "dhmap report --by=mod": "module",
    "dhmap diff --format mar": "markdown",
    "dhmap events --trace-format etdump-": "etdump-log",
    "dhmap ops me": "merge",
    "dhmap ops has --tra": "--training",
    "dhmap report --map som": "some.etdump",
    "dhmap explain som": "some.etdump",
}


class Completions(Case):
    def script(self, shell, name):
        self.need(shell)
        self.write("some.etdump", "")
        generator = TESTS.parent / "tools/dhmap/completions.py"
        words = [sys.executable, "-B", generator, os.environ["DHMAP"], shell]
        return self.write(name, subprocess.check_output(words))

    def press_tab(self, shell, setup):
        """Types each line and a tab at a prompt. A function in dhmap's place keeps the words."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TERM": "dumb"}
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        process = subprocess.Popen(
            shell, cwd=self.folder, env=env, start_new_session=True, **streams
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(theirs)

        def answer(keys):
            os.write(ours, keys.encode())
            seen = b""
            while b">>" not in seen:
                self.assertTrue(select.select([ours], [], [], 60)[0], seen)
                seen += os.read(ours, 4096)
            return seen.partition(b"<<")[2].partition(b">>")[0].decode()

        answer(f"{setup}; dhmap() {{ echo '<''<'\"$*\"'>''>'; }}; dhmap\n")
        for line, word in LINES.items():
            self.assertRegex(answer(f"{line}\t\n"), rf"(^|[ =]){word}=?$", line)

    def test_bash(self):
        self.press_tab(["bash", "--norc", "-i"], f"source {self.script('bash', 'dhmap.bash')}")

    def test_zsh(self):
        self.script("zsh", "_dhmap")
        self.press_tab(["zsh", "-f", "-i"], "fpath+=($PWD); autoload compinit; compinit -u -D")

    def test_fish(self):
        script = self.script("fish", "dhmap.fish")
        for line, word in LINES.items():
            words = ["fish", "--no-config", "-c", f"source {script}; complete -C '{line}'"]
            offered = subprocess.check_output(words, cwd=self.folder, text=True)
            self.assertRegex(offered, rf"\A(--by=)?{word}\s", line)


if __name__ == "__main__":
    main()
