"""`dhmap compose`."""

import json

from harness import CAPTURES, Case, main
from maps import NODES, delegate, method, node

FIRST = method(NODES, delegate({"a": [1, 2], "b": [2], 3: [3], "pad": []}))


def stage(links, **fields):
    return method([], delegate(links, "from", **fields))


def entries_of(composed):
    entries = composed["methods"][0]["instructions"][0]["entries"]
    return {entry["id"]: entry.get("handles") for entry in entries}


class Compose(Case):
    def paths(self, *stages):
        return [self.write(f"{i}.json", each) for i, each in enumerate(stages)]

    def compose(self, *stages):
        return json.loads(self.dhmap("compose", *self.paths(*stages)).stdout)

    def test_many_to_many(self):
        composed = self.compose(FIRST, stage({0: ["b", 3, "a"], 1: ["b"], 2: ["b", "b"]}))
        self.assertEqual(entries_of(composed), {0: [1, 2, 3], 1: [2], 2: [2]})

    def test_entries_that_lead_to_no_source_are_kept(self):
        composed = self.compose(FIRST, stage({"dma": [], "fill": ["pad"]}))
        self.assertEqual(entries_of(composed), {"dma": [], "fill": []})

    def test_three_stages_at_once_or_the_last_two_first(self):
        second, third = stage({0: ["a"], 1: [3]}), stage({"k": [0, 1]}, backend="Npu")
        composed = self.compose(FIRST, second, third)
        self.assertEqual(entries_of(composed), {"k": [1, 2, 3]})
        self.assertEqual(self.compose(FIRST, self.compose(second, third)), composed)

    def test_the_first_maps_nodes_and_the_seconds_fingerprint(self):
        first = {"program": {"name": "ir", "size": 1, "xxh128": "1" * 32}, **FIRST}
        program = {"name": "final", "size": 2, "xxh128": "2" * 32}
        composed = self.compose(first, {"program": program, **stage({0: ["a"]})})
        self.assertEqual(composed["program"], program)
        self.assertEqual(composed["methods"][0]["nodes"], NODES)
        self.assertNotIn("program", self.compose(first, stage({0: ["a"]})))

    def test_what_the_second_stage_does_not_touch_stays(self):
        kernel = {"op": "aten::tan.out", "handles": [3]}
        first = method(NODES, delegate({0: [1]}), kernel, delegate({0: [2]}))
        calls = self.compose(first, stage({"k": [0]}, index=2))["methods"][0]["instructions"]
        self.assertEqual(calls[0]["entries"], [{"id": 0, "handles": [1]}])
        self.assertEqual(calls[1], {"index": 1, "kind": "kernel", **kernel})
        self.assertEqual(calls[2]["entries"], [{"id": "k", "handles": [2]}])

    def test_check_sees_an_op_that_a_later_stage_dropped(self):
        self.dhmap("compose", *self.paths(FIRST, stage({0: ["a"]})), "-o", "out")
        self.assertIn("[op-uncovered] forward[0]: tan", self.dhmap("check", "out").stdout)

    def test_a_record_as_the_first_stage(self):
        record = CAPTURES / "mapping_quirks_int" / "model.etrecord"
        done = self.dhmap("compose", record, *self.paths(stage({"k": [0, "1"]})))
        self.assertEqual(entries_of(json.loads(done.stdout)), {"k": [1, 2, 3]})

    def test_dangling_links_are_named_and_nothing_is_written(self):
        self.write("out", "precious")
        paths = self.paths(FIRST, stage({"k": ["a", "ghost"], 5: ["3"]}))
        saying = ["2 dangling", '"ghost" (named by "k" in forward[0])', '"3" (named by 5']
        self.refused("compose", *paths, "-o", "out", saying=saying)
        self.assertEqual((self.folder / "out").read_text(), "precious")

    def test_many_dangling_links_are_counted(self):
        paths = self.paths(FIRST, stage({i: [f"ghost{i}"] for i in range(500)}))
        self.refused("compose", *paths, saying=["500 dangling", "ghost0", "), ..."])

    def test_links_stay_within_their_method_and_instruction(self):
        elsewhere = method([], delegate({0: ["a"]}, "from"), name="other")
        self.refused("compose", *self.paths(FIRST, elsewhere), saying="other[0]")
        self.refused("compose", *self.paths(FIRST, stage({0: ["a"]}, index=1)), saying="forward[1]")

    def test_maps_that_disagree(self):
        kernel = method(NODES, {"handles": [1]})
        self.refused("compose", *self.paths(kernel, stage({0: []})), saying="a kernel instruction")
        renumbered = method([node("cos", 1)], delegate({0: [1]}))
        self.refused("compose", *self.paths(FIRST, renumbered), saying="node cos has handle 1")

    def test_swapped_stages_are_noticed(self):
        done = self.dhmap("compose", *self.paths(stage({0: ["a"]}), FIRST))
        self.assertIn("swapped", done.stderr)

    def test_an_input_is_never_overwritten(self):
        paths = self.paths(FIRST, stage({0: ["a"]}))
        self.refused("compose", *paths, "-o", paths[0], saying="overwrite")


if __name__ == "__main__":
    main()
