"""Packs and reports with the dhmap that is installed in this interpreter's environment."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib import metadata
from pathlib import Path

import dhmap

CAPTURE = Path(__file__).resolve().parents[1] / "data/captures/cnn_xnnpack"


def command(*words):
    return subprocess.check_output([Path(sys.prefix, "bin/dhmap"), *words], text=True)


class Installed(unittest.TestCase):
    def test_the_distribution_holds_the_package_and_the_command_only(self):
        self.assertTrue(Path(dhmap.__file__).is_relative_to(sys.prefix))
        names = {file.name for file in metadata.files("dhmap")}
        self.assertLessEqual({"dhmap", "_native.abi3.so", "_native.pyi", "py.typed"}, names)
        self.assertEqual([name for name in names if name.endswith((".h", ".a", ".pc"))], [])
        self.assertEqual(metadata.version("dhmap"), dhmap.__version__)
        self.assertEqual(command("--version"), f"dhmap {dhmap.__version__}\n")

    def test_the_package_and_the_command_attribute_a_trace(self):
        with tempfile.TemporaryDirectory() as folder:
            program, trace = shutil.copy(CAPTURE / "model.pte", folder), CAPTURE / "run.etdump"
            dhmap.pack(program, CAPTURE / "model.etrecord")
            report = dhmap.report(trace, program=program)
            printed = command("report", trace, "--program", program, "--format", "json")
        self.assertEqual(report.rows, json.loads(printed)["rows"])
        self.assertIn(("stem", "model.py:15"), [(row["module"], row["source"]) for row in report])


if __name__ == "__main__":
    unittest.main()
