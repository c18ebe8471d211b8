# mypy: ignore-errors
"""pack and report give what the command gives."""

import importlib.util
import json
import pickle
import shutil
import subprocess
import sys
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import dhmap
import executorch_files as files
from harness import CAPTURES, VIEWS, Case, main

CNN = CAPTURES / "cnn_xnnpack"
TRACE, RECORD = CNN / "run.etdump", CNN / "model.etrecord"


class Pack(Case):
    def setUp(self):
        super().setUp()
        self.program = shutil.copy(CNN / "model.pte", self.folder)

    def test_the_sidecar_is_the_commands(self):
        wanted = self.dhmap("pack", self.program, "--from", RECORD, "-o", "-").stdout
        written = dhmap.pack(self.program, RECORD)
        self.assertEqual(written, self.folder / "model.pte.dhmap")
        self.assertEqual(written.read_text(), wanted)
        other = dhmap.pack(self.program, RECORD.read_bytes(), self.folder / "größe")
        self.assertEqual(other.read_text(), wanted)

    def test_another_models_record_is_refused_unless_forced(self):
        foreign = CAPTURES / "sincos/model.etrecord"
        with self.assertRaises(dhmap.MismatchError) as caught:
            dhmap.pack(self.program, foreign)
        self.assertIs(caught.exception.status, dhmap.Status.MISMATCH)
        self.assertEqual(list(self.folder.glob("*.dhmap")), [])
        with self.assertWarnsRegex(dhmap.MapWarning, "does not describe") as warned:
            self.assertTrue(dhmap.pack(self.program, foreign, force=True).exists())
        self.assertEqual(warned.filename, __file__)

    def test_a_manager_must_hold_the_program(self):
        content = (CNN / "model.pte").read_bytes()
        for held in (content[:-1], content + b"x", content[:-1] + b"?"):
            manager = mock.Mock(write_to_file=lambda file, held=held: file.write(held))
            self.assertRaises(dhmap.MismatchError, dhmap.pack, self.program, manager)
        with self.assertRaisesRegex(dhmap.Error, "save the program") as caught:
            dhmap.pack(self.folder / "absent.pte", manager)
        self.assertIs(caught.exception.status, dhmap.Status.IO)

    def test_errors_carry_their_place_through_pickling(self):
        source = self.write("map.json", '{"methods": [\n  {"name": }]}')
        with self.assertRaises(dhmap.Error) as caught:
            dhmap.pack(self.program, source)
        for error in (caught.exception, pickle.loads(pickle.dumps(caught.exception))):
            self.assertIs(error.status, dhmap.Status.MALFORMED)
            self.assertEqual((error.file, error.line), (str(source), 2))
            self.assertIn("map.json:2:", str(error))


class Report(Case):
    def test_every_view_is_the_commands(self):
        for by in VIEWS:
            words = [TRACE, TRACE, "--map", RECORD, "--program", CNN / "model.pte"]
            wanted = self.report(*words, "--skip", 1, "--top", 4, by=by)
            got = dhmap.report([TRACE, TRACE], RECORD, program=words[-1], by=by, skip=1, top=4)
            self.assertEqual(vars(got), {key: wanted.get(key, []) for key in vars(got)})
            self.assertEqual(list(got), wanted["rows"])
            self.assertLessEqual(dhmap.Row.__required_keys__, got[0].keys())

    def test_a_folder_and_named_runs_are_the_commands(self):
        wanted = self.report(CNN, "--runs", "first=0", "--runs", "rest=1:", by="op")["rows"]
        for runs in ["first=0", "rest=1:"], {"first": "0", "rest": "1:"}:
            self.assertEqual(dhmap.report(CNN, runs=runs).rows, wanted)
        self.assertEqual(dhmap.report([RECORD, TRACE], runs="2:5").runs, {"forward": 3})
        self.assertIn("--program", dhmap.report([RECORD, TRACE]).notes[0])

    def test_a_program_finds_its_sidecar(self):
        program = shutil.copy(CNN / "model.pte", self.folder)
        dhmap.pack(program, RECORD)
        rows = dhmap.report(TRACE.read_bytes(), program=program).rows
        self.assertEqual(rows, dhmap.report(TRACE, RECORD, program=program).rows)
        self.assertIn("inferred", {row["match"] for row in rows})

    def test_each_warning_comes_once(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            report = dhmap.report(TRACE, RECORD, program=CAPTURES / "sincos/model.pte", force=True)
        self.assertIn("does not describe", report.warnings[0])
        self.assertEqual([str(warning.message) for warning in caught], report.warnings)
        self.assertEqual({warning.filename for warning in caught}, {__file__})

    def delegate_trace(self):
        def run(start, length, note):
            events = [
                files.delegate_event(7, 0, start + 1, start + 1 + length, note),
                files.delegate_event(8, 0, start + 50, start + 53),
                files.event("DELEGATE_CALL", 0, start, start + 90),
            ]
            return files.execute(events, start, start + 90)

        return files.etdump([run(100, 20, b"\x00\xff"), run(200, 30, b"warm")])

    def test_samples_and_metadata_come_on_request(self):
        trace = self.delegate_trace()
        self.assertFalse({"samples", "metadata"} & dhmap.report(trace, by="event")[0].keys())
        report = dhmap.report(trace, by="event", samples=True, metadata=True)
        rows = {row["name"]: row for row in report}
        self.assertEqual((rows["7"]["samples"], rows["7"]["sample_runs"]), ([20, 30], [0, 1]))
        self.assertEqual(rows["7"]["metadata"], [b"\x00\xff", b"warm"])
        self.assertEqual(rows["8"]["metadata"], [b"", b""])
        rest = dhmap.report(trace, by="event", top=1, metadata=True)[-1]
        self.assertEqual((rest["rest"], rest["metadata"]), (True, []))

    def test_rolled_up_samples_add_up(self):
        for row in dhmap.report(TRACE, RECORD, by="module", samples=True):
            self.assertEqual(sum(row["samples"]), row["self"])

    def test_clocks(self):
        trace = self.delegate_trace()
        cycles = dhmap.report(trace, tick_unit="cycles")
        self.assertEqual((cycles.unit, cycles.total), ("cycles", 180))
        timed = dhmap.report(trace, tick_unit="cycles", clock_hz=500e6)
        self.assertEqual((timed.unit, timed.total), ("ns", 360))

    def test_a_clock_for_one_backend_is_the_commands(self):
        words = [TRACE, "--map", RECORD, "--tick-unit", "XnnpackBackend=cycles"]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            got = dhmap.report(TRACE, RECORD, by="event", tick_unit={"XnnpackBackend": "cycles"})
        self.assertEqual(got.rows, self.report(*words)["rows"])
        self.assertIn("cycles", {row["unit"] for row in got})

    def test_threads_agree(self):
        with ThreadPoolExecutor(4) as pool:
            texts = set(pool.map(lambda _: json.dumps(dhmap.report(TRACE, RECORD).rows), range(8)))
        self.assertEqual(len(texts), 1)

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "pandas is not installed")
    def test_to_pandas(self):
        report = dhmap.report(TRACE, RECORD, by="event", samples=True)
        frame = report.to_pandas()
        self.assertEqual(frame["self"].sum(), report.total)
        self.assertEqual(list(frame["samples"]), [row["samples"] for row in report])
        self.assertEqual(str(frame["instruction"].dtype), "Int64")
        report.rows = []
        self.assertIn("self", report.to_pandas().columns)

    def test_to_pandas_says_what_is_missing(self):
        with mock.patch.dict(sys.modules, pandas=None):
            self.assertRaisesRegex(ImportError, "needs pandas", dhmap.report(TRACE).to_pandas)

    def test_importing_brings_in_nothing_heavy(self):
        code = "import sys, dhmap; print(*{'torch', 'executorch', 'pandas'} & set(sys.modules))"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code]).strip(), b"")


if __name__ == "__main__":
    main()
