"""Execution providers: the kernels that they launch, and the subgraphs that they compile."""

import json

from harness import main
from onnx_files import DATA, OnnxCase, kernel, node

OPENVINO = DATA / "openvino"
PROVIDER = "CoreMLExecutionProvider"
BRANCHES = [node("left", "Relu"), node("right", "Tanh"), node("sum", "Det", "left:0 right:0")]


def subgraph(number):
    return f"{PROVIDER}_CoreML_7_{number}_{number}"


class Devices(OnnxCase):
    def test_a_gpu_kernel_goes_to_the_node_that_it_names(self):
        report = self.report(DATA / "gpu.json", "--map", OPENVINO / "model.onnx")
        self.assertEqual(self.row(report, "sgemm", nodes=["/stem/Conv"])["self"], 700_000)
        self.assertEqual(self.row(report, "sgemm", nodes=["/head/Gemm"])["self"], 60_000)
        shader = self.row(report, "/stem/Relu&Relu&Unary", nodes=["/stem/Relu"])
        self.assertEqual(shader["backend"], "WebGpuExecutionProvider")
        self.assertEqual(self.row(report, "orphan")["match"], "unknown")

    def test_a_kernel_that_starts_after_the_last_run_opens_no_other(self):
        report = self.report(DATA / "gpu.json", "--map", OPENVINO / "model.onnx")
        self.assertEqual((report["runs"], report["warnings"]), ({"main": 1}, []))


class Partitions(OnnxCase):
    def branches(self):
        events = [kernel(subgraph(1), "CoreML", 1), kernel(subgraph(0), "CoreML", 10)]
        return self.files(BRANCHES, *events, kernel("sum", "Det", 20))

    def assignment(self, *groups):
        return self.write("a.json", [{"provider": PROVIDER, "nodes": nodes} for nodes in groups])

    def test_a_real_run_with_and_without_its_assignment(self):
        truth = json.loads((OPENVINO / "truth.json").read_text())
        for words in ([OPENVINO / "profile.json", "--map", OPENVINO / "model.onnx"], [OPENVINO]):
            report = self.report(*words)
            self.assertEqual({r["name"]: r["nodes"] for r in report["rows"] if r["nodes"]}, truth)
            self.assertEqual(report["warnings"], [])
            self.assertEqual([note for note in report["notes"] if "warm-up" not in note], [])

    def test_edges_do_not_settle_parallel_branches(self):
        report = self.report(*self.branches())
        self.claims(report, subgraph(0), "partition", [])
        self.claims(report, subgraph(1), "partition", [])
        self.assertIn("assignment (--program)", report["notes"][0])

    def test_the_assignment_does_and_can_be_packed(self):
        trace, _, path = self.branches()
        assignment = self.assignment(["left"], ["right"])
        self.dhmap("pack", assignment, "--from", path, "-o", "m.dhmap")
        for words in (["--map", path, "--program", assignment], ["--map", "m.dhmap"]):
            report = self.report(trace, *words)
            self.claims(report, subgraph(0), "partition", ["left"])
            self.claims(report, subgraph(1), "partition", ["right"])

    def test_the_assignment_of_another_session_is_not_used(self):
        report = self.report(*self.branches(), "--program", self.assignment(["left", "right"]))
        self.claims(report, subgraph(0), "partition", [])
        self.assertIn("assignment does not fit", report["warnings"][0])

    def test_a_bad_assignment_is_refused(self):
        words = ["report", *self.branches(), "--program"]
        self.refused(*words, self.assignment(["a", "b"]), saying=["not the assignment of", "a; b"])
        broken = self.write("a.json", [{"provider": PROVIDER, "nodes": []}, {"nodes": ["left"]}])
        self.refused(*words, broken, saying=["a.json", '"provider"'])


if __name__ == "__main__":
    main()
