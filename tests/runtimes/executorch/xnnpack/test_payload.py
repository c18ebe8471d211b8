"""Reading XNNPACK payloads: every node type, older layouts, and broken bytes."""

import json

from executorch_files import pte
from flatbuffer import Scalar, u32
from harness import main
from partitions import BACKEND, TYPES, Partition, PartitionCase


class Payload(PartitionCase):
    def program(self, payload):
        return self.write("model.pte", pte({"forward": [("delegate", BACKEND, payload)]}))

    def steps(self, payload):
        program = self.program(payload)
        self.dhmap("pack", program, "--from", program, "-o", "out")
        sidecar = json.loads((self.folder / "out").read_text())
        return sidecar["methods"][0]["instructions"][0].get("steps", [])

    def test_every_node_type_has_its_edges_and_its_event(self):
        partition, edges = Partition(), []
        for kind, (reads, *_) in TYPES.items():
            inputs = [partition.value() for _ in reads]
            output = partition.step(kind, *inputs)
            partition.output(output)
            edges.append((kind, inputs, output))
        steps = self.steps(partition.payload())
        self.assertEqual([(s["type"], s["reads"], s["writes"][0]) for s in steps], edges)
        self.expect(partition, *((kind, [handle]) for handle, kind in enumerate(TYPES, 1)))

    def test_constants_are_not_edges(self):
        partition = Partition()
        data, weights = partition.value(), partition.value(constant=True)
        partition.step("FullyConnected", data, weights, clamps=True, data="f16")
        (step,) = self.steps(partition.payload())
        self.assertEqual((step["reads"], step["traits"]), ([data], ["f32", "to-f16", "range"]))

    def test_the_first_layout_has_no_header_and_quantizes_on_entry(self):
        partition = Partition()
        data = partition.value()
        partition.values[data][7] = Scalar("h", 3)
        partition.output(partition.step("FullyConnected", data))
        self.expect(
            partition,
            ("Convert (NC, F32, QD8)", "?"),
            ("Fully Connected (NC, QD8, F32, QC8W) GEMM", [1]),
            payload=partition.graph(b"XN00"),
        )

    def test_a_newer_payload_costs_only_its_partition(self):
        partition = Partition().chain("Abs")
        payload = partition.graph(b"XN02")
        self.expect(partition, ("Abs", "?"), payload=payload, warning="newer format")

    def test_a_cut_off_payload_is_refused(self):
        payload = Partition().chain("Abs", "Exp").payload()
        for size in (3, 12, 40, len(payload) - 1):
            with self.subTest(size):
                self.refused("show", self.program(payload[:size]), saying=["model.pte", "byte"])

    def test_foreign_bytes_are_refused(self):
        self.refused("show", self.program(bytes(64)), saying="not marked as XNNPACK's")

    def test_an_undefined_value_is_refused(self):
        partition = Partition()
        partition.step("Abs", partition.value(), fields={0: u32(77)})
        program = self.program(partition.payload())
        self.refused("show", program, saying=["model.pte", "Abs node uses value 77"])


if __name__ == "__main__":
    main()
