"""What the author of a backend can say in a map and in a table of times."""

import json

from harness import CAPTURES, Case, main

NODES = [
    {"name": "conv", "op": "aten.convolution.default", "source_op": "aten.conv2d", "handle": 1},
    {"name": "relu", "op": "aten.relu.default", "handle": 2},
    {"name": "q", "op": "quantized_decomposed.quantize_per_tensor.default", "handle": 3},
]


class OwnBackend(Case):
    def map(self, *calls, name="map", nodes=NODES):
        calls = [{"backend": "Npu", **call} for call in calls]
        method = {"name": "forward", "nodes": nodes, "instructions": calls}
        return self.write(name, {"methods": [method]})

    def check(self, *words, status=0):
        return json.loads(self.dhmap("check", *words, "--format", "json", status=status).stdout)

    def test_overhead_is_no_coverage_and_an_unknown_source_is_lacking(self):
        entries = [{"id": "a", "handles": [1, 2, 3]}, {"id": "dma", "source": "overhead"}]
        first = self.map({"entries": [*entries, {"id": "lost", "source": "unknown"}]})
        links = [{"id": name, "from": [name]} for name in ("a", "dma", "lost")]
        self.dhmap(
            "compose", first, self.map({"entries": links}, name="later", nodes=[]), "-o", "both"
        )
        trace = self.write("t.csv", "name,duration_us\na,3\ndma,50\nlost,1\n")
        for source in first, "both":
            report = self.report(trace, "--map", source)
            matches = {row["name"]: row["match"] for row in report["rows"]}
            self.assertEqual(matches, {"a": "exact", "dma": "overhead", "lost": "partition"})
            self.assertEqual(report["warnings"], [])
            self.assertEqual(self.check(source, "--trace", trace)["coverage"][0]["percent"], 75)
        both = self.map({"entries": [{"handles": [1], "source": "unknown"}]})
        self.refused("show", both, saying="has handles")

    def test_a_stated_op_catches_a_valid_but_wrong_handle(self):
        trace = self.write("t.csv", "name,duration_us\na,3\n")
        for op, handle in ("conv2d", 1), ("aten.convolution", 1), ("RELU", 2), ("conv2d", 2):
            is_wrong = (op, handle) == ("conv2d", 2)
            source = self.map({"entries": [{"id": "a", "op": op, "handles": [handle]}]})
            findings = self.check(source, status=int(is_wrong))["findings"]
            self.assertEqual("op-mismatch" in [finding["code"] for finding in findings], is_wrong)
            report = self.report(trace, "--map", source)
            self.assertEqual(report["rows"][0]["match"], "partition" if is_wrong else "exact")
            self.assertEqual(len(report["warnings"]), is_wrong)

    def test_a_quantize_node_needs_no_entry(self):
        source = self.map({"handles": [1, 2, 3], "entries": [{"handles": [1]}]})
        uncovered = [
            each for each in self.check(source)["findings"] if each["code"] == "op-uncovered"
        ]
        self.assertEqual([finding["node"] for finding in uncovered], ["relu"])

    def test_a_map_of_ones_own_joins_a_record_without_a_warning(self):
        own = self.map({"index": 0, "entries": [{"id": "k", "handles": [1]}]}, nodes=[])
        done = self.dhmap("compose", CAPTURES / "cnn_xnnpack/model.etrecord", own, "-o", "both")
        self.assertEqual(done.stderr, "")
        self.assertIn("stem.conv", self.dhmap("lookup", "both", "--id", "k").stdout)

    def test_the_files_of_two_partitions_are_one_run(self):
        source = self.map(*({"entries": [{"id": 0, "handles": [handle]}]} for handle in (1, 2)))
        header = "instruction,id,duration_us,estimate\n"
        files = [
            self.write("a.csv", header + "0,0,5,yes\n"),
            self.write("b.csv", header + "1,0,2,\n"),
        ]
        for runs in 1, 2:
            report = self.report(*files * runs, "--map", source)
            self.assertEqual(report["runs"], {"forward": runs})
            self.assertEqual(
                [
                    (r["instruction"], r["nodes"], r["per_run"], r["estimate"])
                    for r in report["rows"]
                ],
                [(0, ["conv"], 5000, True), (1, ["relu"], 2000, False)],
            )


if __name__ == "__main__":
    main()
