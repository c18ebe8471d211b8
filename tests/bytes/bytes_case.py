"""What the tests of sizes and of memory share."""

import json
from pathlib import Path

from executorch_files import etrecord, node
from harness import TESTS, Case
from programs import chain, program

DATA = Path(__file__).resolve().parent / "data"
EXECUTORCH = TESTS / "runtimes" / "executorch"
CNN = DATA / "cnn_ptd"


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def every_program():
    paths = sorted(path for path in TESTS.rglob("*.pte") if "findings" not in path.parts)
    assert paths
    return paths


class BytesCase(Case):
    def size(self, *words, by="module", status=0):
        """The JSON, after checking that its rows sum to its files."""
        done = self.dhmap("size", *words, "--by", by, "--format", "json", status=status)
        size = json.loads(done.stdout)
        self.assertEqual(sum(row["bytes"] for row in size["rows"]), size["total"])
        self.assertEqual(sum(file["bytes"] for file in size["files"]), size["total"])
        return size

    def bytes_by(self, by, *words):
        return {row["name"]: row["bytes"] for row in self.size(*words, by=by)["rows"]}

    def weights(self, *words):
        rows = self.size(*words)["rows"]
        return {row["module"]: row["weights"] for row in rows if row["module"] is not None}

    def findings(self, code, *words):
        return [each for each in self.size(*words)["findings"] if each["code"] == code]

    def layers(self, constants, name="model", shapes=None):
        """Writes a folder with a program and its record. Each module reads its constant."""
        shapes = shapes or [{"sizes": [len(each) // 4]} for each in constants.values()]
        nodes = [
            node(f"n{i}", "aten.mul.Tensor", i + 1, [f"n{i - 1}"], module, 10 + i)
            for i, module in enumerate(constants)
        ]
        handles = {i: i + 1 for i in range(len(nodes))}
        (self.folder / name).mkdir()
        self.write(f"{name}/model.pte", program([chain(shapes)], constants.values()))
        self.write(f"{name}/model.etrecord", etrecord({"forward": nodes}, {"forward": handles}))
        return self.folder / name
