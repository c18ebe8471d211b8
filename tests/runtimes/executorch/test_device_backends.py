"""ExecuTorch's backends whose runtimes need a device. These dumps follow their source."""

import json
import zipfile

from executorch_files import delegate_event, event, node
from harness import main
from partitions import PartitionCase

GPU = 7_000_000_000


def logged(identifier, start, end, metadata=None):
    return delegate_event(identifier, 0, start, end, metadata)


class Qnn(PartitionCase):
    def ran(self, *names, **options):
        events = [logged(f"{name}:OpId_{i} (cycles)", 0, 5) for i, name in enumerate(names)]
        report = self.report(*self.inputs("QnnBackend", events, **options))
        rows = [self.row(report, f"{name}:OpId_{i} (cycles)") for i, name in enumerate(names)]
        return [(row["match"], row["handles"]) for row in rows]

    def test_summaries_and_counters_are_not_added(self):
        values = {
            "Number of HVX threads used (count)": (4, "counter", "count", 4),
            "VTCM (bytes)": (4096, "counter", "bytes", 4096),
            "QNN (execute) time (us)": (9, "summary", "ns", 9000),
            "Accelerator (execute) time (cycles)": (750, "summary", "cycles", 750),
            "Something else": (33, "summary", "ticks", 33),
            "Input OpId_2 (cycles)": (50, "duration", "cycles", 50),
            "aten_convolution_default:OpId_17 (cycles)": (600, "duration", "cycles", 600),
            "aten_add_tensor:OpId_19 (cycles)": (100, "duration", "cycles", 100),
        }
        words = self.inputs("QnnBackend", [logged(name, 0, v[0]) for name, v in values.items()])
        for report in (self.report(words[0]), self.report(*words)):
            for name, expected in values.items():
                self.assertEqual(self.facts(report, name, "kind", "unit", "total"), expected[1:])
            self.assertEqual((report["total"], list(report["other_units"])), (10_000, ["cycles"]))
            self.assertEqual(report["other_units"]["cycles"]["total"], 750)
        self.assertEqual(report["other_units"]["cycles"]["accounted"]["inferred"], 700)

    def test_operators_go_by_node_name_and_not_by_the_map(self):
        entries = {"aten_relu_default_1": [1], "aten_add_tensor": [2]}
        found = self.ran("aten_relu_default_1", "aten_add_tensor", entries=entries)
        self.assertEqual(found, [("inferred", [3]), ("inferred", [4])])

    def test_a_name_must_be_whole_and_of_this_partition(self):
        names = ["aten_relu_default", "aten_add_tensor", "aten_convolution_default_cast", "aten"]
        found = self.ran(*names, handles=[1, 2])
        self.assertEqual(found, [("inferred", [2]), *[("partition", [])] * 3])

    def test_ops_that_later_passes_renumbered_are_not_guessed(self):
        added = self.ran("aten_add_tensor", "aten_add_tensor_1", "aten_relu_default")
        self.assertEqual(added, [("partition", []), ("partition", []), ("inferred", [2])])
        self.assertEqual(self.ran("aten_relu_default", handles=[3]), [("partition", [])])

    def test_names_and_handles_are_those_of_the_graph_after_its_passes(self):
        words = self.inputs("QnnBackend", [logged("aten_relu_default:OpId_1 (cycles)", 0, 5)])
        nodes = [node("aten_relu_default", "aten.relu.default", 4, module="later")]
        with zipfile.ZipFile(words[-1], "a") as record:
            graph = json.dumps({"graph_module": {"graph": {"nodes": nodes}}})
            record.writestr("edge_after_transform/forward", graph)
        row = self.row(self.report(*words), "aten_relu_default:OpId_1 (cycles)")
        self.assertEqual((row["handles"], row["module"]), ([4], "later"))

    def test_an_operator_with_no_unit_counts_ticks(self):
        report = self.report(*self.inputs("QnnBackend", [logged("aten_add_tensor", 0, 8)]))
        found = self.facts(report, "aten_add_tensor", "match", "unit", "self")
        self.assertEqual(found, ("inferred", "ticks", 8))


class CoreMl(PartitionCase):
    EVENTS = [
        logged("var_9:relu", GPU + 3000, GPU + 4000, b'{"estimatedCost": 0.25}'),
        logged("var_7:conv", GPU, GPU + 4000),
    ]

    def test_estimates_match_exactly_and_are_marked(self):
        entries = {"var_7:conv": [1], "var_9:relu": [2], "var_9:relu6": [3]}
        words = self.inputs("CoreMLBackend", self.EVENTS, entries)
        report = self.report(*words)
        keys = ("match", "handles", "estimate", "self")
        self.assertEqual(self.facts(report, "var_7:conv", *keys), ("exact", [1], True, 4000))
        self.assertEqual(self.facts(report, "var_9:relu", *keys), ("exact", [2], True, 1000))
        self.assertEqual(self.facts(report, "DELEGATE_CALL", "estimate", "self"), (False, 4800))
        self.assertIn("estimates", report["notes"][0])
        self.assertIn("estimatedCost", self.dhmap("events", *words, "--format", "csv").stdout)

    def test_a_multifunction_model_has_no_map_but_still_has_types(self):
        report = self.report(*self.inputs("CoreMLBackend", self.EVENTS), by="type")
        self.assertEqual(self.facts(report, "conv", "match", "estimate"), ("partition", True))


class Nxp(PartitionCase):
    EVENTS = [
        logged(0, 0xFFFFFFF0, 0x10, b"\x01"),
        logged(1, 0x10, 0x30, b"\x02"),
        logged(2, 0x30, 0x90, b"\x03"),
        logged(3, 0x30, 0x130, b"\x03"),
    ]

    def test_kernels_are_npu_cycles_and_the_last_event_sums_them_up(self):
        words = self.inputs("NeutronBackend", self.EVENTS, {0: [1, 2], 1: [], 2: [4], 3: []})
        report = self.report(*words)
        found = [self.facts(report, str(i), "match", "self", "unit") for i in range(4)]
        expected = [("exact", 32), ("overhead", 32), ("exact", 96), ("overhead", 0)]
        self.assertEqual(found, [(*each, "cycles") for each in expected])
        self.assertEqual(self.facts(report, "3", "kind", "total"), ("summary", 256))
        self.assertEqual(report["total"], 10_000)
        self.assertIn("0x02", [each["metadata"] for each in self.events(*words)])

    def test_the_profile_dump_is_overhead_with_no_entries_too(self):
        report = self.report(*self.inputs("NeutronBackend", self.EVENTS, {}))
        found = [self.row(report, str(i))["match"] for i in range(4)]
        self.assertEqual(found, ["partition"] * 3 + ["overhead"])


class Arm(PartitionCase):
    ETHOS_U = [
        event("+EthosUBackend::execute()handles.input.memcpy()", 0, 300, 400),
        event("+EthosUBackend::execute()NPU", 0, 500, 9500),
        event("EthosUBackend::execute()", 0, 200, 9800),
    ]

    def test_ethos_u_phases_nest_and_count_cycles(self):
        words = self.inputs("EthosUBackend", self.ETHOS_U)
        for report in (self.report(*words), self.report(words[0])):
            self.assertEqual((report["unit"], report["total"]), ("cycles", 10_000))
            found = self.facts(report, "EthosUBackend::execute()", "match", "self", "backend")
            self.assertEqual(found, ("partition", 500, "EthosUBackend"))

    def test_options_replace_the_guess_of_cycles(self):
        trace = self.trace(self.ETHOS_U)
        for option, value, wall in (("--tick-unit", "ns", 10_000), ("--clock-hz", "25e6", 400_000)):
            report = self.report(trace, option, value)
            self.assertEqual((report["unit"], report["wall"], report["total"]), ("ns", wall, wall))

    def test_vgf_phases_nest_and_profiling_is_overhead(self):
        events = [
            logged("VGF_COPY_INPUTS", 300, 400),
            logged("VGF_QUEUE_SUBMIT_AND_WAIT_FENCE", 600, 8600),
            logged("VGF_DISPATCH_AND_WAIT", 500, 9000),
            logged("VGF_NEURAL_STATISTICS", 9000, 9200, b'{"schema": 1}'),
            logged("VGF_EXECUTE", 200, 9800),
        ]
        words = self.inputs("VgfBackend", events, {})
        for report in (self.report(*words), self.report(words[0])):
            self.assertEqual((report["total"], report["warnings"]), (10_000, []))
            found = self.facts(report, "VGF_DISPATCH_AND_WAIT", "match", "self", "backend")
            self.assertEqual(found, ("partition", 500, "VgfBackend"))
            self.assertEqual(self.row(report, "VGF_NEURAL_STATISTICS")["match"], "overhead")


if __name__ == "__main__":
    main()
