"""Checks that the installed wheel takes nothing from the system but glibc."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from importlib import metadata
from pathlib import Path

FILES = [Path(file.locate()).resolve() for file in metadata.files("dhmap")]
BINARIES = [path for path in FILES if path.read_bytes().startswith(b"\x7fELF")]
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.\d+|ld-linux.*")
SYSTEM_COPIES = ["libcjson.so.1", "libyaml-0.so.2", "libxxhash.so.0", "libzip.so.4", "libzip.so.5"]


def output(*words):
    return subprocess.check_output(words, text=True, env={**os.environ, "LC_ALL": "C"})


class Wheel(unittest.TestCase):
    def test_it_needs_only_glibc(self):
        self.assertEqual({path.name for path in BINARIES}, {"dhmap", "_native.abi3.so"})
        self.assertIn("manylinux_2_17", metadata.distribution("dhmap").read_text("WHEEL"))
        for path in BINARIES:
            for name in re.findall(r"\(NEEDED\).*\[(.*)\]", output("readelf", "-d", path)):
                self.assertTrue(GLIBC.fullmatch(name), f"{path.name} needs {name}")
            self.assertNotRegex(path.read_bytes(), b"libcrypto|OpenSSL|EVP_")

    def test_the_module_cannot_bind_to_the_interpreters_zlib_or_expat(self):
        (module,) = (path for path in BINARIES if path.suffix == ".so")
        names = output("nm", "--dynamic", "--defined-only", "--just-symbols", module).split()
        self.assertEqual(names, ["PyInit__native"])

    def test_it_carries_the_notices_of_what_is_compiled_in(self):
        notices = {path.parent.name for path in FILES if path.parent.parent.name == "licenses"}
        self.assertEqual(
            notices, {"cjson", "expat", "libyaml", "libzip", "uthash", "xxhash", "zlib"}
        )

    def test_the_main_job_with_the_systems_libraries_out_of_reach(self):
        """An empty file of a library's name masks it. Python itself needs zlib and expat."""
        with tempfile.TemporaryDirectory() as folder:
            for name in [*SYSTEM_COPIES, "libcrypto.so.3"]:
                Path(folder, name).touch()
            env = {**os.environ, "LD_LIBRARY_PATH": folder}
            probe = [sys.executable, "-c", "import ctypes; ctypes.CDLL('libcjson.so.1')"]
            self.assertIn(b"too short", subprocess.run(probe, env=env, capture_output=True).stderr)
            job = Path(__file__).with_name("main_job.py")
            subprocess.run([sys.executable, job], env=env, check=True)


if __name__ == "__main__":
    unittest.main()
