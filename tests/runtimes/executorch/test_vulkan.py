"""Real Vulkan dumps, held against answers that were taken from the exporter's passes."""

import gzip
import json
import random
import re
import struct
import zipfile

from executorch_files import archive
from harness import TESTS, Case, main

DATA = TESTS / "runtimes/executorch/data/vulkan"


def dump_of(folder):
    [path] = folder.glob("run.etdump*")
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def without_node_ids(dump):
    """As ExecuTorch 1.1 to 1.4 log their shaders. Blanks keep every offset of the dump."""
    older, count = re.subn(rb'"delegate_node_id": \d+, ', lambda found: b" " * len(found[0]), dump)
    assert count
    return older


def shuffled(items, reads, writes, chance):
    """Another order in which every item still follows those whose values it reads."""
    left, order = list(items), []
    while left:
        unwritten = {value for item in left for value in writes(item)}
        ready = [item for item in left if not (set(reads(item)) - set(writes(item))) & unwritten]
        order.append(chance.choice(ready))
        left.remove(order[-1])
    return order


def with_chains_shuffled(program, sidecar, chance):
    """Reorders the offsets in each payload's vector of operators, which is its root's field 1."""
    program = bytearray(program)

    def follow(at):
        return at + struct.unpack_from("<I", program, at)[0]

    calls = [call for call in sidecar["methods"][0]["instructions"] if call.get("steps")]
    for call, mark in zip(calls, re.finditer(b"VK00", bytes(program)), strict=True):
        root = follow(mark.start() - 4)
        vtable = root - struct.unpack_from("<i", program, root)[0]
        first = follow(root + struct.unpack_from("<H", program, vtable + 6)[0]) + 4
        steps = [{**step, "at": follow(first + 4 * i)} for i, step in enumerate(call["steps"])]
        order = shuffled(steps, lambda s: s.get("reads", []), lambda s: s.get("writes", []), chance)
        for i, step in enumerate(order):
            struct.pack_into("<I", program, first + 4 * i, step["at"] - (first + 4 * i))
    return bytes(program)


def with_nodes_shuffled(path, chance):
    def names(arguments):
        return re.findall(r'"as_tensor": \{"name": "(\w+)"', json.dumps(arguments))

    with zipfile.ZipFile(path) as record:
        members = {name: record.read(name) for name in record.namelist()}
    program = json.loads(members["edge_dialect_exported_program/forward"])
    graph = program["graph_module"]["graph"]
    graph["nodes"] = shuffled(
        graph["nodes"], lambda n: names(n["inputs"]), lambda n: names(n["outputs"]), chance
    )
    return archive({**members, "edge_dialect_exported_program/forward": json.dumps(program)})


class VulkanCase(Case):
    def shaders(self, *files):
        """Each shader's row, by its instruction and dispatch."""
        report = self.report(*files)
        self.assertEqual(report["warnings"], [])
        found = ((row, re.search(r'"dispatch_id": (\d+)', row["name"])) for row in report["rows"])
        return {(row["instruction"], int(mark[1])): row for row, mark in found if mark}

    def claims(self, *files):
        rows = self.shaders(*files)
        return {key: (row["match"], row["handles"]) for key, row in rows.items()}

    def missed(self, folder, rows):
        """Checks that no row claims a wrong op, and returns the operators that claim none."""
        missed = []
        dispatches = json.loads((folder / "truth.json").read_text())["dispatches"]
        self.assertEqual(len(rows), len(dispatches))
        for truth in dispatches:
            row = rows[truth["instruction"], truth["dispatch_id"]]
            self.assertNotEqual(row["match"], "exact")
            if row["match"] != "inferred":
                missed += [truth["operator"]] if truth["role"] == "compute" else []
            elif "handles" in truth:
                self.assertLessEqual(set(row["handles"]), set(truth["handles"]), truth)
            else:
                self.assertEqual(row["op"].split(" + "), [each["op"] for each in truth["sources"]])
                self.assertEqual(row["source"], f"model.py:{truth['sources'][0]['line']}")
        return missed


class Alignment(VulkanCase):
    def test_shaders_have_their_source_ops(self):
        # In `blit`, two casts change nothing, and a view was moved across another op.
        unsettled = {"blit": ["aten._to_copy.default"] * 2 + ["aten.view_copy.default"]}
        folders = sorted(DATA.iterdir())
        self.assertEqual(len(folders), 8)
        for folder in folders:
            with self.subTest(folder.name):
                missed = self.missed(folder, self.shaders(folder))
                self.assertEqual(missed, unsettled.get(folder.name, []))

    def test_a_sidecar_and_a_dump_with_no_node_ids_give_the_same(self):
        for folder in sorted(DATA.iterdir()):
            with self.subTest(folder.name):
                self.dhmap("pack", folder, "-o", "packed")
                for dump in dump_of(folder), without_node_ids(dump_of(folder)):
                    found = self.claims(self.write("run", dump), "packed")
                    self.assertEqual(found, self.claims(folder))

    def test_neither_the_chains_order_nor_the_records_decides(self):
        folder = DATA / "twins"
        program, record = folder / "model.pte", folder / "model.etrecord"
        sidecar = json.loads(self.dhmap("pack", folder, "-o", "-").stdout)
        dump = self.write("run", without_node_ids(dump_of(folder)))
        for seed in range(8):
            chance = random.Random(seed)
            moved = self.write("pte", with_chains_shuffled(program.read_bytes(), sidecar, chance))
            self.assertNotEqual(moved.read_bytes(), program.read_bytes())
            for files in (
                (moved, record),
                (program, self.write("record", with_nodes_shuffled(record, chance))),
            ):
                self.assertEqual(self.missed(folder, self.shaders(dump, *files)), [], seed)

    def test_another_models_dump_is_given_no_source(self):
        other = [DATA / "cnn/model.pte", DATA / "cnn/model.etrecord"]
        self.refused("report", DATA / "gate/run.etdump", *other, saying="does not belong")


class Positions(VulkanCase):
    """The backend's own map holds positions in a graph that no file has."""

    CNN = DATA / "cnn"
    RELEASED = TESTS / "data/version1/vulkan_cnn.dhmap"

    def test_those_of_a_record_or_a_released_sidecar_are_not_taken_for_handles(self):
        for source in self.CNN / "model.etrecord", self.RELEASED:
            report = self.report(self.CNN / "run.etdump", source)
            self.assertEqual(
                (report["accounted"]["exact"], report["accounted"]["inferred"]), (0, 0)
            )
            self.assertIn("--program", report["notes"][0])
            self.dhmap(
                "check", source, "--trace", self.CNN / "run.etdump", "--min-coverage", 1, status=1
            )

    def test_a_released_sidecar_is_aligned_with_its_program(self):
        rows = self.shaders(self.CNN / "run.etdump", self.RELEASED, self.CNN / "model.pte")
        self.assertEqual(self.missed(self.CNN, rows), ["aten.view_copy.default"])


class Display(VulkanCase):
    GATE = DATA / "gate"

    def test_rows_are_readable_with_no_map(self):
        row = self.shaders(self.GATE / "run.etdump")[0, 2]
        self.assertEqual(row["label"], "aten.mul: binary_mul_texture3d_float")
        table = self.dhmap("report", self.GATE / "run.etdump").stdout
        self.assertIn("mul: binary_mul_texture3d_float", table)
        self.assertNotIn("{", table)
        self.row(self.report(self.GATE / "run.etdump", by="type"), "binary_mul_texture3d_float")

    def test_show_lists_the_chain(self):
        table = self.dhmap("show", self.GATE).stdout
        self.assertRegex(table, r"step +aten.sigmoid.default +2 +sigmoid +model.py:8\n")

    def test_staging_is_overhead_and_shaders_lie_under_the_phase_that_ran_them(self):
        report, rows = self.report(self.GATE), self.shaders(self.GATE)
        self.assertEqual(rows[0, 0]["match"], "overhead")
        self.assertEqual(self.row(report, "ETVK_COPY_INPUTS")["match"], "overhead")
        phase = self.row(report, "ETVK_COMPUTE_GRAPH_EXECUTE")
        self.assertEqual(phase["total"] - phase["self"], sum(row["self"] for row in rows.values()))
        self.assertEqual(report["wall"], report["total"])

    def test_shaders_stay_nanoseconds_whatever_the_host_counts(self):
        plain, slow = self.shaders(self.GATE), self.shaders(self.GATE, "--clock-hz", "5e8")
        self.assertEqual(slow[0, 2]["total"], plain[0, 2]["total"])
        wall = self.report(self.GATE)["wall"]
        self.assertEqual(self.report(self.GATE, "--clock-hz", "5e8")["wall"], 2 * wall)


if __name__ == "__main__":
    main()
