"""`dhmap memory`."""

import json

from bytes_case import CNN, DATA, EXECUTORCH, BytesCase, every_program, expected
from flatbuffer import u32, u64
from harness import CAPTURES, main
from programs import INT8, method, program, tensor

CACHED = EXECUTORCH / "data" / "models" / "in_place"
RELU, ADD = "aten::relu.out", "aten::add.out"


class MemoryCase(BytesCase):
    def memory(self, *words):
        """The JSON, after checking that each method's rows sum to its peak."""
        memory = json.loads(self.dhmap("memory", *words, "--format", "json").stdout)
        for each in memory["methods"]:
            self.assertEqual(sum(row["bytes"] for row in each["rows"]), each["peak_live"])
        return memory

    def forward(self, *words):
        return self.memory(*words)["methods"][0]

    def built(self, values, calls, inputs, outputs, arenas=(1024,)):
        return self.write("model.pte", program([method(values, calls, inputs, outputs, arenas)]))

    def live(self, *parts):
        return self.forward(self.built(*parts))["live"]


class Real(MemoryCase):
    def test_the_figures_are_the_exporters(self):
        for folder in CNN, DATA / "reinplace":
            found, want = self.forward(folder), expected(folder)
            for key in "planned", "state", "live", "peak_instruction":
                self.assertEqual(found[key], want[key], f"{folder.name}: {key}")
            self.assertEqual(found["gap"], want["planned"] - max(want["live"]))

    def test_no_peak_exceeds_its_plan_and_loops_have_no_state(self):
        for path in every_program():
            for each in self.memory(path)["methods"]:
                self.assertLessEqual(each["peak_live"], each["planned"], path)
                self.assertFalse(each["state"] and "control_flow" in path.parts, path)

    def test_an_unknown_backends_results_are_told_from_its_operands(self):
        for folder in CNN, CACHED, CAPTURES / "transformer_xnnpack", DATA / "reinplace":
            content = (folder / "model.pte").read_bytes()
            renamed = self.write("model.pte", content.replace(b"XnnpackBackend", b"UnknownBackend"))
            self.assertEqual(self.forward(renamed)["live"], self.forward(folder)["live"], folder)

    def test_a_delegates_result_has_the_op_that_made_it(self):
        found = self.forward(CNN)
        rows = [(row["op"], row["module"], row["source"], row["shape"]) for row in found["rows"]]
        self.assertEqual(
            rows,
            [
                ("aten.conv_transpose2d", "up", "model.py:38", [1, 8, 32, 32]),
                ("aten.cumsum", "", "model.py:37", [1, 16, 16, 16]),
            ],
        )
        self.assertEqual(found["peak"]["source"], "model.py:38")

    def test_the_table_has_the_line_the_gap_and_the_caveat(self):
        table = " ".join(self.dhmap("memory", CNN).stdout.split())
        for phrase in "in up at model.py:38", "the gap to the plan is 64 B", "workspace":
            self.assertIn(phrase, table)
        self.assertNotIn("upper bounds", table)

    def test_caches_are_state(self):
        rows = [row for row in self.forward(CACHED)["rows"] if row["kind"] == "state"]
        self.assertEqual(
            [(row["shape"], row["dtype"]) for row in rows], [([1, 16, 8], "float32")] * 2
        )

    def test_rows_can_be_chosen(self):
        self.assertEqual(self.forward(CACHED, "--top", 1)["rows"][1]["kind"], None)
        names = [row["name"] for row in self.forward(CNN, "--ignore", "cumsum")["rows"]]
        self.assertEqual(names, ["aten.conv_transpose2d", "(1 more)"])

    def test_a_method_can_be_chosen(self):
        folder = CAPTURES / "multimethod"
        first, *others = [each["method"] for each in self.memory(folder)["methods"]]
        self.assertTrue(others)
        self.assertEqual(len(self.memory(folder, "--method", first)["methods"]), 1)
        self.refused("memory", folder, "--method", "absent", saying=["no method absent", first])


class Lives(MemoryCase):
    def test_a_view_keeps_its_base_alive_and_counts_once(self):
        values = [tensor(4, at=0), tensor(8, at=16), tensor(1, at=0), tensor(2, 4, at=16)]
        values.append(tensor(2, at=48))
        calls = [(RELU, 0, 1, 1), (RELU, 1, 2, 2), (ADD, 2, 3, 4, 4)]
        self.assertEqual(self.live(values, calls, [0], [4]), [48, 36, 44])

    def test_a_dynamic_view_counts_once_and_sizes_are_bounds(self):
        values = [tensor(4, at=0, dynamic=True), tensor(2, 2), tensor(4, at=16)]
        calls = [("executorch_prim::et_view.default", 0, 1), (RELU, 1, 2, 2)]
        memory = self.memory(self.built(values, calls, [0], [2]))
        self.assertEqual(memory["methods"][0]["live"], [16, 32])
        self.assertTrue(memory["methods"][0]["upper_bound"])
        self.assertIn("upper bounds", " ".join(memory["notes"]))

    def test_a_kernel_in_place_adds_nothing(self):
        values = [tensor(4, at=0), tensor(4, at=0)]
        self.assertEqual(self.live(values, [("aten::relu_.out", 0, 1)], [0], [1]), [16])

    def test_state_lives_throughout(self):
        values = [tensor(16, at=64), tensor(4, at=0), tensor(4, at=16), tensor(4, at=0)]
        found = self.forward(self.built(values, [(RELU, 1, 2, 2), (ADD, 2, 0, 3, 3)], [1], [3]))
        self.assertEqual((found["state"], found["live"]), (64, [96, 96]))

    def test_a_kernels_scratch_is_no_state_and_revives_nothing(self):
        values = [tensor(4, at=0), tensor(4, at=16), tensor(4, at=32)]
        values += [tensor(8, dtype=INT8, at=0), tensor(8, dtype=INT8, at=64), tensor(4, at=16)]
        calls = [(RELU, 0, 1, 1), (RELU, 1, 2, 2), ("vendor::conv.out", 2, 3, 4, 5, 5)]
        found = self.forward(self.built(values, calls, [0], [5]))
        self.assertEqual((found["state"], found["live"]), (0, [32, 32, 48]))

    def test_a_delegates_planned_scratch_lives_for_its_call(self):
        scratch = {2: [{0: {0: u32(1), 1: u32(64)}, 1: u64(100)}]}
        values = [tensor(4, at=0), tensor(4, at=16), tensor(4, at=0)]
        found = self.forward(
            self.built(values, [("Toy", 0, 1, scratch), (RELU, 1, 2, 2)], [0], [2])
        )
        self.assertEqual((found["live"], found["rows"][0]["kind"]), ([132, 32], "scratch"))

    def test_what_a_loop_reads_lives_to_its_end(self):
        values = [tensor(4, at=0), tensor(8, at=16), tensor(1, at=48), tensor(2, at=64), {}]
        calls = [(RELU, 0, 1, 1), (RELU, 1, 2, 2), (RELU, 2, 3, 3), ("jump", 4, 1), (RELU, 3, 3, 3)]
        self.assertEqual(self.live(values, calls, [0], [3]), [48, 36, 44, 40, 8])

    def test_an_unplanned_input_is_told_and_not_counted(self):
        memory = self.memory(self.built([tensor(4), tensor(4, at=0)], [(RELU, 0, 1, 1)], [0], [1]))
        self.assertEqual(memory["methods"][0]["peak_live"], 16)
        self.assertIn("outside the arenas", " ".join(memory["notes"]))

    def test_several_arenas_are_summed(self):
        values = [tensor(4, at=0), tensor(4, at=0, arena=2)]
        path = self.built(values, [(RELU, 0, 1, 1)], [0], [1], (16, 48))
        self.assertEqual((self.forward(path)["planned"], self.forward(path)["peak_live"]), (64, 32))
        self.assertIn("16 B in arena 1, 48 B in arena 2", self.dhmap("memory", path).stdout)

    def test_a_method_with_no_instructions_has_no_peak_instruction(self):
        found = self.forward(self.built([tensor(4, at=0)], [], [0], [0]))
        self.assertEqual((found["peak_live"], found["peak_instruction"]), (16, None))


class BadInput(MemoryCase):
    def test_a_tensor_that_leaves_its_arena(self):
        for wrong in tensor(4, at=1020), tensor(4, at=0, arena=7):
            path = self.built([tensor(4, at=0), wrong], [(RELU, 0, 1, 1)], [0], [1])
            self.refused("memory", path, saying=[path, "leaves arena"])

    def test_a_value_or_an_arena_that_cannot_be(self):
        values = [tensor(4, at=0)]
        self.refused("memory", self.built(values, [(RELU, 0, 9, 9)], [0], [0]), saying="item 9")
        self.refused("memory", self.built(values, [], [0], [0], [2**63]), saying="negative size")

    def test_another_models_map(self):
        foreign = CAPTURES / "sincos" / "model.etrecord"
        self.refused("memory", CNN, "--map", foreign, saying="does not describe")


if __name__ == "__main__":
    main()
