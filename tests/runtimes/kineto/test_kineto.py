"""GPU kernels in Kineto's traces. data/launches.json is written by script, with invented times."""

from collections import Counter
from pathlib import Path

from harness import Case, main

LAUNCHES = Path(__file__).resolve().parent / "data" / "launches.json"


class Launches(Case):
    def test_a_kernel_counts_for_the_innermost_operator_that_launched_it(self):
        rows = self.report(LAUNCHES)["rows"]
        kernels = {row["op"]: row["self"] for row in rows if row["name"] == "sgemm"}
        self.assertEqual(kernels, {"aten::addmm": 70_000, "aten::bmm": 30_000})
        for view in ("op", "type"):
            report = self.report(LAUNCHES, by=view)
            self.assertEqual(self.row(report, "aten::addmm")["self"], 70_000 + 15_000)
            self.assertEqual(self.row(report, "aten::linear")["self"], 10_000)

    def test_a_kernel_with_no_operator_on_its_thread_keeps_its_row(self):
        report = self.report(LAUNCHES, by="op")
        self.assertEqual(self.row(report, "alone")["self"], 9000)
        self.assertEqual(self.row(report, "Memcpy HtoD")["self"], 4000)

    def test_a_kernel_is_looked_up_by_its_operator(self):
        nodes = [{"name": "aten::bmm", "module": "attention"}]
        path = self.write("m.json", {"methods": [{"name": "m", "nodes": nodes}]})
        report = self.report(LAUNCHES, "--map", path)
        self.assertEqual(self.row(report, "sgemm", module="attention")["self"], 30_000)

    def test_a_real_trace(self):
        times = Counter()
        for row in self.report(self.corpus("chrome-trace/kineto-cuda-alexnet.json"))["rows"]:
            times[row["op"]] += row["self"] // 1000
        found = [times[f"aten::{op}"] for op in ("cudnn_convolution", "addmm", "copy_", "add_")]
        self.assertEqual(found, [5375, 2664, 55503, 958])


if __name__ == "__main__":
    main()
