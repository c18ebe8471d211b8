"""ETRecords that the exporter would not write, and how they join their programs."""

import json
import random
import struct
import zipfile

from executorch_files import archive, etrecord, node, pte
from harness import Case, main

SIN = node("sin", "aten.sin.default", 1)
SIN_CALL = ("kernel", "aten::sin.out")


class Records(Case):
    def files(self, record, **methods):
        return [self.write("model.pte", pte(methods)), "--from", self.write("record", record)]

    def instructions(self, record, calls):
        done = self.dhmap("pack", *self.files(record, forward=calls), "-o", "-")
        return json.loads(done.stdout)["methods"][0]["instructions"]

    def test_instructions_may_come_in_any_order_and_with_gaps(self):
        listed = random.Random(1).sample(range(300), 150)
        record = etrecord({}, {"forward": {index: index + 1 for index in listed}})
        found = self.instructions(record, [SIN_CALL] * 300)
        expected = [(index, [index + 1] if index in listed else []) for index in range(300)]
        self.assertEqual([(each["index"], each.get("handles", [])) for each in found], expected)

    def test_a_modules_path_may_hold_the_stacks_separators(self):
        for path in "d.x;y", "d.x;y.f", "d.a,b;c,d", "d.;;", "d.a,b", "d.v@1;w":
            for call in "", "@1":
                sin = node("sin", "aten.sin.default", 1)
                stack = f"L__self__,,Net;L__self__{path}{call},{path},Cell"
                sin["metadata"]["nn_module_stack"] = stack
                self.write("record", etrecord({"forward": [sin]}, {"forward": {0: 1}}))
                done = self.dhmap("lookup", "record", "--handle", 1, "--format", "json")
                self.assertEqual(json.loads(done.stdout)["matches"][0]["module"], path)

    def test_a_key_must_be_an_instructions_number(self):
        for key in ("first", -1, 2**32 - 1):
            record = self.write("record", etrecord({}, {"forward": {0: 1, key: 2}}))
            self.refused("show", record, saying=["debug_handle_map", f"`{key}` is not"])

    def test_only_a_lone_graph_called_forward_stands_for_another_method(self):
        handles = {"decode": {0: 1}}
        files = self.files(etrecord({"forward": [SIN]}, handles), decode=[SIN_CALL])
        self.assertIn("aten.sin.default", self.dhmap("pack", *files, "-o", "-").stdout)
        files = self.files(etrecord({"encode": [SIN]}, handles), decode=[SIN_CALL])
        self.refused("pack", *files, saying="in method encode, the program has no such method")

    def test_two_graphs_of_one_method_are_refused(self):
        record = self.write("record", etrecord({"forward": [SIN]}, {"forward": {0: 1}}))
        with zipfile.ZipFile(record, "a") as members:
            graph = members.read("edge_dialect_exported_program/forward")
            members.writestr("edge_dialect_exported_program", graph)
        self.refused("show", record, saying="two graphs of method forward")

    def test_a_delegate_with_no_name_takes_the_programs(self):
        delegates = {"forward": {0: {"name": None, "delegate_map": None}}}
        record = etrecord({"forward": [SIN]}, {"forward": {0: [1]}}, delegates)
        self.assertEqual(self.instructions(record, [("delegate", "Toy")])[0]["backend"], "Toy")

    def test_a_handle_of_very_many_nodes_is_no_evidence(self):
        for count, status in ((256, 2), (257, 0)):
            nodes = [node(f"n{i}", "aten.cos.default", 1) for i in range(count)]
            record = etrecord({"forward": nodes}, {"forward": {0: 1, 1: 1}})
            self.dhmap("pack", *self.files(record, forward=[SIN_CALL] * 2), status=status)

    def test_a_member_of_another_size_than_stated_is_refused_with_a_reason(self):
        for size in (2, 4):
            record = bytearray(archive({"ETRECORD_V0": "", "debug_handle_map": "{} "}))
            struct.pack_into("<I", record, record.rindex(b"PK\1\2") + 24, size)
            done = self.refused("show", self.write("record", bytes(record)), saying="corrupt")
            self.assertNotIn("No error", done.stderr)


if __name__ == "__main__":
    main()
