"""Arm NN's files in the public corpus, against the facts in its EXPECTED.tsv."""

import json
from collections import Counter

from harness import Case, main


class Corpus(Case):
    def facts(self, counting):
        facts = [row for row in self.corpus_facts("armnn/") if row["count_of"].startswith(counting)]
        self.assertTrue(facts)
        return facts

    def assert_heaviest(self, totals, fact):
        name, total = max(totals, key=lambda pair: pair[1])
        self.assertEqual(name, fact["heaviest"].rpartition("_#")[0] or fact["heaviest"])
        self.assertAlmostEqual(total / 1000, float(fact["total"]), delta=0.0006)

    def test_json_trees(self):
        for fact in self.facts("timed events"):
            with self.subTest(fact["path"]):
                report = self.report(self.corpus(fact["path"]))
                rows = [row for row in report["rows"] if "KernelTimer" not in row["name"]]
                self.assertEqual(len(rows), int(fact["count"]))
                self.assertIn(f"; {sum(report['runs'].values())} runs", fact["count_of"])
                if rows:
                    workloads = [row for row in rows if row["name"].endswith("_Execute")]
                    heaviest = max(row["total"] for row in workloads)
                    named = [row for row in workloads if row["name"] in fact["heaviest"]]
                    self.assert_heaviest([(row["name"], row["total"]) for row in named], fact)
                    self.assertIn(heaviest, [row["total"] for row in named])

    def test_kernel_timers(self):
        for fact in self.facts("OpenCL kernel timers"):
            report = self.report(self.corpus(fact["path"]))
            rows = [row for row in report["rows"] if "KernelTimer" in row["name"]]
            self.assertEqual(len(rows), int(fact["count"]))
            self.assert_heaviest([(row["name"], row["self"]) for row in rows], fact)
            self.assertEqual(report["total"], report["wall"])

    def test_event_logs(self):
        for fact in self.facts("rows in the first Event Sequence"):
            with self.subTest(fact["path"]):
                rows = self.report(self.corpus(fact["path"]))["rows"]
                self.assertEqual(sum(row["count"] for row in rows), int(fact["count"]))
                totals = Counter()
                for row in rows:
                    totals[row["name"]] += row["total"] * row["name"].endswith("_Execute")
                self.assert_heaviest(totals.items(), fact)

    def test_graphs(self):
        for fact in self.facts("layers"):
            with self.subTest(fact["path"]):
                program = self.write("model.bin", b"model")
                self.dhmap("pack", program, "--from", self.corpus(fact["path"]))
                sidecar = json.loads((self.folder / "model.bin.dhmap").read_text())
                self.assertEqual(len(sidecar["methods"][0]["nodes"]), int(fact["count"]))

    def test_a_workloads_guid_is_not_its_layers(self):
        trace, graph = self.corpus("armnn/guid-npu-3runs.json"), self.corpus("armnn/guid-npu.dot")
        row = self.row(self.report(trace, "--map", graph), "AlnpuALHardNPUWorkload_Execute")
        self.assertEqual(row["nodes"], ["ALHardNPU-smoke_quantized_conv3x3"])
        self.assertEqual((row["match"], row["backend"]), ("inferred", "Alnpu"))


if __name__ == "__main__":
    main()
