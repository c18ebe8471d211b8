"""The rules of docs/project/architecture.md that a compiler does not enforce."""

import re
import unittest

from harness import TESTS, main

ROOT = TESTS.parent
LIB = ROOT / "lib"

# A folder may include itself and those before it.
ORDER = ["base", "map", "codec", "import", "trace", "files", "correlate", "tensors", "runtimes"]
ORDER += ["oplist", "view", "explain", "bytes", "report", "diff", "inspect", "accuracy"]
REGISTRY = "runtimes/registry.h"
# LiteRT delegates to XNNPACK as ExecuTorch does, so it uses the same rules.
XNNPACK_RULES = [f"runtimes/executorch/xnnpack/{name}.h" for name in ("infer", "event_names")]

RUNTIME_WORDS = re.compile(
    r"executorch|etdump|etrecord|xnnpack|vulkan|core ?ml|ethos|\bqnn|onnx|\btvm|arm ?nn"
    r"|litert|tflite|kineto|swan",
    re.IGNORECASE,
)
# Released messages and titles, which tell the user whose limit or whose files these are.
MESSAGES = {"map/check_calls.c": ["ETDump"], "trace/chrome/chrome.c": ["Kineto", "ONNX"]}


def sources(folder):
    paths = sorted(folder.rglob("*.[ch]"))
    assert paths, folder
    return [(path.relative_to(folder).as_posix(), path.read_text("utf-8")) for path in paths]


def includes(text):
    return re.findall(r'^#include "(.+)"', text, re.MULTILINE)


class Structure(unittest.TestCase):
    maxDiff = None

    def test_the_generic_stages_name_no_runtime(self):
        named = {
            name: RUNTIME_WORDS.findall(text)
            for name, text in sources(LIB)
            if not name.startswith(("runtimes/", "recorder/")) and RUNTIME_WORDS.search(text)
        }
        self.assertEqual(named, MESSAGES)

    def test_includes_point_one_way(self):
        upward = [
            f"{name} includes {header}"
            for name, text in sources(LIB)
            for header in includes(text)
            if header != REGISTRY
            and ORDER.index(header.split("/")[0]) > ORDER.index(name.split("/")[0])
        ]
        self.assertEqual(upward, [])

    def test_only_a_runtime_includes_its_own_headers(self):
        foreign = [
            f"{name} includes {header}"
            for name, text in sources(LIB)
            for header in includes(text)
            if header.startswith("runtimes/")
            and header != REGISTRY
            and header.split("/")[:2] != name.split("/")[:2]
            and not (name.startswith("runtimes/litert/") and header in XNNPACK_RULES)
        ]
        self.assertEqual(foreign, [])

    def test_the_command_and_the_package_use_public_headers_only(self):
        for folder in ROOT / "tools", ROOT / "python":
            for name, text in sources(folder):
                self.assertNotRegex(text, r"\bdhi_", name)


if __name__ == "__main__":
    main()
