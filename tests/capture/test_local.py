"""The local transport, and all that does not depend on the transport."""

import contextlib
import json
import os
import pty
import signal

from flow import TIMEOUTS, Capture, Flow
from harness import CAPTURES, main


class Local(Flow, Capture):
    def test_the_default_directory_is_the_temporary_one(self):
        env = {**self.env, "TMPDIR": str(self.remote)}
        done = self.dhmap("capture", *self.device, "--", "pwd", env=env)
        self.assertTrue(done.stdout.startswith(f"{self.remote}/dhmap-"))
        self.assertIn("not pinned", done.stderr)
        self.assert_clean()

    def test_verbose_prints_each_command(self):
        self.write("input", "")
        done = self.capture("-v", "--push", "input", "--pull", "input", "--", "echo", "a b")
        for part in ("mkdir", "< input", "echo 'a b'", ": cat ", "rm -rf"):
            self.assertIn(part, done.stderr)

    def test_lists_of_cpus_become_the_masks_that_android_takes(self):
        self.install("taskset", '#!/bin/sh\necho "$1"')
        self.write("cpus.csv", 'cpus\n4-7\n"0,2,64"\n0x090\n')
        done = self.capture("--vary-from", "cpus.csv", "--cpus", "{cpus}", "--", "true")
        self.assertEqual(done.stdout.split(), ["f0", "10000000000000005", "90"])

    def test_a_device_with_few_tools_still_works(self):
        (self.folder / "few").mkdir()
        for tool in ("sh", "mkdir", "rm", "cat", "sleep", "pgrep"):
            (self.folder / "few" / tool).symlink_to(self.need(tool))
        self.env["PATH"] = str(self.folder / "few")
        script = "sleep 300 & echo started $! $$; wait"
        timeout, said = self.time_out(script, "--cpus", 0, "--repeat", 1)
        self.assertIn("no taskset", said)
        self.assertGreaterEqual(float(self.rows()[0]["wall_seconds"]), timeout)

    def test_a_closed_pipe_still_cleans_up(self):
        child = self.start("--", "yes")
        child.stdout.readline()
        child.stdout.close()
        child.stdout = None
        self.assertEqual(child.wait(120), -signal.SIGPIPE)
        self.assert_clean()

    def test_a_terminal_gets_progress_and_no_escapes_from_the_command(self):
        main, terminal = pty.openpty()
        self.addCleanup(os.close, main)
        self.env["TERM"] = "xterm"
        self.capture("--", "printf", "a\\t\\033]0;b", stdout=terminal, stderr=terminal)
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(main, 4096):
                shown += chunk
        self.assertIn(b"run 1 of 1", shown)
        self.assertIn(b"a\t\\x1b]0;b", shown)
        self.assertNotIn("\r", self.capture("--", "true").stderr)

    def test_a_terminal_gets_no_binary_report(self):
        _, terminal = self.terminal()
        done = self.shell("echo >t", "--pull", "t", "--format", "pprof", status=2, stdout=terminal)
        self.assertIn("binary format", done.stderr)
        self.assertFalse(self.out.exists())

    def test_a_result_never_overwrites_a_file_of_a_pushed_folder(self):
        (self.out / "data").mkdir(parents=True)
        mine = self.write("out/data/mine", "kept")
        script = "mkdir -p data; echo >data/mine; echo >data/new"
        done = self.shell(script, "--push", "out/data", "--pull", "data/mine", status=2)
        self.assertIn("overwrite", done.stderr)
        self.shell(script, "--push", "out/data", "--pull", "data/new")
        self.assertEqual((mine.read_text(), mine.with_name("new").read_text()), ("kept", "\n"))

    def test_links_never_lead_a_removal_outside(self):
        script = f'ln -sfn "{self.folder}" link; mkdir -p locked/in; chmod 0 locked'
        self.write("mine", "kept")
        self.shell(script, "--repeat", 2, "--pull", "link/mine")
        self.assertEqual((self.folder / "mine").read_text(), "kept")

    def test_bad_requests_are_refused_before_anything_runs(self):
        self.out.mkdir()
        for name in ("a", "out/a", "out/a.dhmap", "out/results.csv"):
            self.write(name, "x\n1\n")
        self.write("ragged.csv", "a,b\n1,2\n3\n")
        self.write("twice.csv", "a,a\n1,2\n")
        self.write("header.csv", "a,b\n")
        for words, reason in [
            (["--pull", "../x"], "within"),
            (["--pull", "/x"], "within"),
            (["--pull", "."], "within"),
            (["--pull", "{p}", "--vary", "p=ok,a/../../x"], "within"),
            (["--push", "absent"], "cannot push absent"),
            (["--push", "a", "--push", "out/a"], "same name"),
            (["--push", "out/a", "--pull", "a"], "overwrite"),
            (["--vary-from", "out/results.csv"], "overwrite"),
            (["--program", "out/a", "--pull", "a.dhmap"], "overwrite"),
            (["--pull", "trace", "--trace", "t"], "--trace takes"),
            (["--pull", "t", "--by", "op", "--skip", "few"], "--skip"),
            (["--pull", "t", "--by", "op", "--clock-hz", "fast"], "--clock-hz"),
            (["--vary", "a"], "NAME=a,b,c"),
            (["--vary", "a=1", "--vary", "a=2"], "twice"),
            (["--vary-from", "ragged.csv"], "ragged.csv:3"),
            (["--vary-from", "twice.csv"], "two columns"),
            (["--vary-from", "header.csv"], "no combination"),
            (["--vary", "a=1,2", "--repeat", 1000000], "1000000"),
            (["--repeat", 0], "--repeat"),
            (["--timeout", "soon"], "--timeout"),
            (["--cpus", "3-1"], "--cpus"),
            (["--cpus", "0;id"], "--cpus"),
            (["--cpus", "0x0"], "--cpus"),
            (["--measure", "heat"], "power"),
            (["--current-unit", "mA"], "--measure power"),
            (["--ssh-option", "A=b"], "ssh://"),
            (["--map", "absent"], "--pull"),
            (["--map", "absent", "--pull", "t"], "absent"),
        ]:
            with self.subTest(words):
                self.refused(*self.words(*words), "--", "echo", "ran", saying=reason)
        self.refused("capture", "--", "true", saying="--device")
        self.refused("capture", "--device", "usb", "--", "true", saying="--device")
        self.assert_clean()


class Sweeps(Capture):
    def test_every_combination_has_a_row_and_a_failure_loses_no_other(self):
        script = "echo 'name: {a}{b}'; [ {a}{b} != x2 ] || exit 7; echo ' only {a} :  -1.5 '"
        self.shell(script, "--vary", "a=x,y", "--vary", "b=1,2", status=1)
        columns = ["run", "a", "b", "status", "exit_code", "name", "only x", "only y"]
        self.assertEqual(
            [[row[column] for column in columns] for row in self.rows()],
            [
                ["1", "x", "1", "ok", "0", "x1", "-1.5", ""],
                ["2", "x", "2", "failed", "7", "x2", "", ""],
                ["3", "y", "1", "ok", "0", "y1", "", "-1.5"],
                ["4", "y", "2", "ok", "0", "y2", "", "-1.5"],
            ],
        )

    def test_a_file_lists_combinations_that_depend_on_each_other(self):
        self.write("c.csv", '\ufefflibrary;kernel\r\nzlib;crc32\r\npng;"a;{n} \'b"\r\n'.encode())
        words = ["--vary-from", "c.csv", "--vary", "n=1", "--repeat", 2]
        done = self.capture(*words, "--", "echo", "{library}/{kernel}/{n}/{{other}}")
        expected = ["zlib/crc32/1/{other}"] * 2 + ["png/a;{n} 'b/1/{other}"] * 2
        self.assertEqual(done.stdout.splitlines(), expected)
        self.assertEqual([row["repeat"] for row in self.rows()], ["1", "2", "1", "2"])

    def test_wall_time_covers_the_command(self):
        self.capture("--repeat", 1, "--", "sleep", 0.2)
        self.assertGreaterEqual(float(self.rows()[0]["wall_seconds"]), 0.2)

    def test_figures_stay_text_and_replace_none_of_our_columns(self):
        lines = 'status: fine\nrun: =1+1\nno figure\naten::add: 1,"2"\r\nsee http://x\nlast: 1'
        self.capture("--vary", "run=9", "--", "printf", "%s", lines)
        row = self.rows()[0]
        del row["wall_seconds"], row["repeat"], row["exit_code"]
        expected = {"run": "1", "vary_run": "9", "status": "ok", "printed_status": "fine"}
        expected |= {"printed_run": "'=1+1", "aten::add": '1,"2"', "last": "1"}
        self.assertEqual(row, expected)

    def test_a_flood_of_figures_is_bounded(self):
        done = self.shell("seq -f 'k%g: 1' 1000; printf 'long: %9000s' x", "--repeat", 1)
        self.assertEqual(len(self.rows()[0]), 5 + 256)
        self.assertIn("leaves out k257", done.stderr)

    def test_a_run_never_gets_an_earlier_ones_result(self):
        script = "[ {n} = 2 ] || echo {n} >t"
        self.shell(script, "--vary", "n=1,2,3", "--pull", "t", status=2)
        self.assertEqual([row["status"] for row in self.rows()], ["ok", "missing", "ok"])
        pulled = {path.parent.name: path.read_text() for path in self.out.glob("*/t")}
        self.assertEqual(pulled, {"run-1": "1\n", "run-3": "3\n"})

    def test_what_is_pushed_may_vary(self):
        for name in "ac":
            (self.folder / name).mkdir()
            self.write(f"{name}/lib", name)
        self.write("log", "")
        words = ["--vary", "p=a,b,c,a", "--push", "{p}/lib", "--push", "log", "--pull", "log"]
        self.shell("cat lib >>log", *words, status=2)
        self.assertEqual([row["status"] for row in self.rows()], ["ok", "error", "ok", "ok"])
        self.assertEqual([p.read_text() for p in sorted(self.out.glob("*/log"))], ["a", "c", "a"])

    def test_a_file_is_read_as_spreadsheets_save_it(self):
        for text in (
            "Library,Kernel\nzlib,crc\n",
            "sep=;\nlibrary;kernel\nzlib;crc\n",
            "library,kernel,,\nzlib,crc,,\n,,,\n",
            "Kernels to try\n\nlibrary,kernel\nzlib,crc\nlibrary,kernel\n",
        ):
            words = ["--vary-from", self.write("c.csv", text)]
            done = self.shell("echo {library} {kernel} ${KERNEL}", *words)
            self.assertEqual(done.stdout, "zlib crc\n", text)

    def test_a_place_that_nothing_fills_is_refused(self):
        done = self.capture("--vary", "n=1", "--", "echo", "{m}", status=2)
        self.assertIn("nothing that varies fills {m}", done.stderr)

    def test_the_command_is_waited_for_where_setsid_forks(self):
        self.install("setsid", f'#!/bin/sh\nexec {self.need("setsid")} --fork "$@"\n')
        done = self.shell("sleep 0.3; echo late; exit 7", "--repeat", 1, status=1)
        self.assertEqual(done.stdout, "late\n")
        self.assertEqual(self.rows()[0]["exit_code"], "7")

    def test_each_combination_reports_its_own_trace(self):
        script = "printf 'name,duration_us\\nop{n},{n}\\n' >t.csv"
        done = self.shell(script, "--vary", "n=1,7", "--pull", "t.csv", "--by", "event")
        self.assertEqual([done.stdout.count(name) for name in ("op1", "op7")], [1, 1])

    def test_a_timeout_costs_only_its_run(self):
        for timeout in TIMEOUTS:
            self.capture("--vary", "s=300,0", "--timeout", timeout, "--", "sleep", "{s}", status=1)
            statuses = [row["status"] for row in self.rows()]
            if statuses != ["timeout", "timeout"]:
                break
        self.assertEqual(statuses, ["timeout", "ok"])

    def test_a_trace_that_is_pulled_twice_counts_once(self):
        words = ["--push", CAPTURES / "sincos/run.etdump", "--format", "json"]
        words += ["--pull", "all", "--pull", "all/run.etdump"]
        done = self.shell("mkdir all; mv run.etdump all", *words)
        self.assertEqual(json.loads(done.stdout), self.report(self.out / "all/run.etdump", by="op"))

    def test_the_report_is_of_the_traces_among_the_results(self):
        folder = CAPTURES / "cnn_xnnpack"
        words = ["--push", folder / "run.etdump", "--pull", "run.etdump", "--pull", "log"]
        words += ["--map", folder / "model.etrecord", "--format", "json", "--by", "event"]
        done = self.shell("echo noise | tee log", *words)
        expected = self.report(folder / "run.etdump", "--map", folder / "model.etrecord")
        self.assertEqual(json.loads(done.stdout)["rows"], expected["rows"])
        self.assertIn("noise", done.stderr)
        done = self.shell("echo noise >log", *words, "--trace", "log", status=2)
        self.assertIn("not a trace", done.stderr)


if __name__ == "__main__":
    main()
