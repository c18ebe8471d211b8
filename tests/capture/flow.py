"""What `dhmap capture` does over every transport. The device is this machine, so a test can look at
its files and processes."""

import csv
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import Case

HOSTILE = [
    "a b",
    "it's",
    '"q"',
    "$(touch pwned)",
    "`id`;&|",
    "*",
    "-n",
    "b\\\\s\\",
    "é\n!x",
    "%s%q",
]

# A test of a time-out tries these in turn, until one is long enough for the machine at that moment.
TIMEOUTS = [2**power for power in range(-1, 8)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Capture(Case):
    device = ("--device", "local")

    def setUp(self):
        super().setUp()
        self.remote = self.folder / "the device's $HOME"
        self.remote.mkdir()
        self.write(self.remote / "theirs", "not made by capture")
        self.out = self.folder / "out"
        self.env = dict(os.environ)

    def words(self, *words):
        return ["capture", *self.device, "--directory", self.remote, "--out", "out", *words]

    def capture(self, *words, status=0, **options):
        """Also checks that the device is left as it was."""
        done = self.dhmap(*self.words(*words), status=status, env=self.env, **options)
        if "--keep" not in words:
            self.assert_clean()
        return done

    def shell(self, script, *words, **options):
        return self.capture(*words, "--", "sh", "-c", script, **options)

    def time_out(self, script, *words):
        """Times out a script once it has printed "started" and the pids that must then end."""
        for timeout in TIMEOUTS:
            done = self.shell(
                script, "--timeout", timeout, *words, status=1, stderr=subprocess.STDOUT
            )
            before, message, _ = done.stdout.partition(f"timed out after {timeout} s")
            self.assertTrue(message, done.stdout)
            if started := re.search(r"^started (.*)\n", before, re.M):
                self.assert_ended(started[1].split())
                return timeout, done.stdout
        self.fail("the script never started")

    def assert_clean(self):
        self.assertEqual(os.listdir(self.remote), ["theirs"])

    def start(self, *words, **options):
        command = [os.environ["DHMAP"], *map(str, self.words(*words))]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, **options}
        child = subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **options)
        self.addCleanup(child.communicate)
        self.addCleanup(child.terminate)
        return child

    def rows(self):
        with (self.out / "results.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def install(self, name, script):
        """Puts a program first on PATH."""
        (self.folder / "bin").mkdir(exist_ok=True)
        self.write(f"bin/{name}", script).chmod(0o755)
        self.env["PATH"] = f"{self.folder / 'bin'}:{self.env['PATH']}"

    def assert_ended(self, pids):
        self.assertTrue(pids)
        for _ in range(6000):
            if not any(map(is_running, pids)):
                return
            time.sleep(0.02)
        self.fail(f"some of {pids} still run")


class Flow:
    """Mixed into a Capture for each transport."""

    def test_push_run_and_pull(self):
        data = bytes(range(256)) * 3000 + b"@"
        self.write("in.bin", data)
        self.write("tool", '#!/bin/sh\ncp "$1" "$2"; echo said; echo warned >&2').chmod(0o755)
        words = ["--push", "in.bin", "--push", self.folder / "tool", "--pull", "copy"]
        done = self.capture(*words, "--", "./tool", "in.bin", "copy")
        self.assertEqual((self.out / "copy").read_bytes(), data)
        self.assertEqual(os.listdir(self.out), ["copy"])
        self.assertEqual(done.stdout, "said\n")
        self.assertIn("warned\n", done.stderr)

    def test_arguments_and_names_stay_text(self):
        done = self.capture("--", "printf", "<%s>", *HOSTILE, "")
        self.assertEqual(done.stdout, "".join(f"<{word}>" for word in [*HOSTILE, ""]))
        words = []
        for name in HOSTILE:
            self.write(name, name)
            words += ["--push", name, "--pull", name]
        self.shell("test ! -e pwned", *words)
        pulled = {path.name: path.read_text() for path in self.out.iterdir()}
        self.assertEqual(pulled, {name: name for name in HOSTILE})

    def test_folders_travel_whole(self):
        (self.folder / "tree" / "a b").mkdir(parents=True)
        self.write("tree/a b/leaf", "1")
        self.write("tree/empty", "")
        self.capture("--push", "tree/", "--pull", "./moved/", "--", "mv", "tree", "moved")
        self.assertEqual((self.out / "moved" / "a b" / "leaf").read_text(), "1")
        self.assertEqual((self.out / "moved" / "empty").read_text(), "")

    def test_a_failure_is_the_commands_own_and_its_leavings_are_pulled(self):
        done = self.shell("echo half >t; echo broke >&2; exit 255", "--pull", "t", status=1)
        self.assertIn("broke", done.stderr)
        self.assertIn("failed with status 255", done.stderr)
        self.assertEqual((self.out / "t").read_text(), "half\n")

    def test_a_missing_result_has_the_devices_words_and_spares_the_others(self):
        done = self.shell("echo >b", "--pull", "absent", "--pull", "b", status=2)
        self.assertRegex(done.stderr, "cannot pull absent: .*No such file")
        self.assertEqual(os.listdir(self.out), ["b"])

    def test_a_pipe_is_not_waited_on(self):
        done = self.capture("--pull", "pipe", "--", "mkfifo", "pipe", status=2)
        self.assertIn("cannot pull pipe: it is neither a file nor a folder", done.stderr)

    def test_keep_says_where(self):
        done = self.shell("echo >left", "--keep")
        kept = Path(done.stderr.split("kept on the device: ")[1].strip())
        self.assertEqual((kept.parent, os.listdir(kept)), (self.remote, ["left"]))

    def test_a_timeout_stops_all_that_the_command_started_and_nothing_else(self):
        bystander = subprocess.Popen(["sleep", "300"])
        self.addCleanup(bystander.wait)
        self.addCleanup(bystander.kill)
        # timeout(1) moves to a process group of its own.
        children = "sleep 300 & first=$!; timeout 300 sleep 300 &"
        self.time_out(f"trap '' TERM; {children} echo started $first $! $$; wait")
        self.assertIsNone(bystander.poll())

    def test_what_the_command_leaves_running_is_stopped(self):
        self.assert_ended(self.shell("sleep 300 & echo $!").stdout.split())

    def test_an_interrupt_cleans_up_and_keeps_the_finished_rows(self):
        script = "if [ {n} = 2 ]; then sleep 300 & echo $! $$; wait; fi"
        child = self.start("--vary", "n=1,2,3", "--", "sh", "-c", script, start_new_session=True)
        pids = child.stdout.readline().split()
        self.assertEqual([row["status"] for row in self.rows()], ["ok"])
        os.killpg(child.pid, signal.SIGINT)
        self.assertEqual(child.wait(120), -signal.SIGINT)
        self.assert_ended(pids)
        self.assert_clean()
        self.assertEqual([row["status"] for row in self.rows()], ["ok", "interrupted"])

    def test_cpus_pins(self):
        cpu = max(os.sched_getaffinity(0))
        done = self.capture("--cpus", cpu, "--", "grep", "Cpus_allowed_list", "/proc/self/status")
        self.assertEqual(done.stdout.split()[1], str(cpu))
        self.assertNotIn("not pinned", done.stderr)

    def test_a_missing_parent_directory_has_the_devices_words(self):
        words = ["capture", *self.device, "--directory", self.remote / "absent", "--", "true"]
        done = self.dhmap(*words, status=2, env=self.env)
        self.assertRegex(done.stderr, "cannot use .*absent.*cd")
        self.assert_clean()
