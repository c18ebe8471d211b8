"""The output of LiteRT's benchmark tool, written here in its layout with invented numbers."""

import re

from harness import TESTS, VIEWS, Case, main

CONV = ("CONV_2D", 1.5, 1, "[net/stem/Relu;net/stem/conv/Conv2D]:0")
SPLIT = ("SPLIT", 0.25, 2, "[net/head/split, net/head/split1]:1")
GEMM = ("Fully Connected (NC, F32) GEMM", 0.125, 1, "Delegate/Fully Connected (NC, F32) GEMM:0")
FUSED = ("add 3 -> relu 4", 0.5, 1, "Delegate/add 3 -> relu 4:1")
GPU = ("TfLiteGpuDelegateV2", 1, 1, "[net/out]:7")
SETUP = ("AllocateTensors", 9, 1, "AllocateTensors/0")
ROWS = (CONV, SPLIT, GEMM, FUSED)


def tables(*rows, csv=False, start=False, mean=None):
    """The run order, its repeat and its timings."""
    total = sum(time * calls for _, time, calls, _ in rows)
    titles = ["node type", *["start"] * start, "first", "avg_ms" if csv else "avg ms", "%", "cdf%"]
    titles += ["mem KB", "times called", "name"]
    lines = [", ".join(titles) if csv else "".join(f"\t{f'[{title}]':>12}" for title in titles)]
    so_far = 0
    for kind, time, calls, name in rows:
        so_far += time * calls
        shares = [f"{100 * part / total:.3f}%" for part in (time * calls, so_far)]
        cells = [kind, *["3.000"] * start, "7.000", f"{time:.3f}", *shares, "0.000", str(calls)]
        if csv:
            lines.append(", ".join([*cells, name.replace(",", "\t")]))
        else:
            lines.append("".join(f"\t{cell:>12}" for cell in cells) + "\t" + name)
    table = "\n".join(lines)
    return (
        f"==== Run Order ====\n{table}\n\n==== Top by Computation Time ====\n{table}\n\n"
        f"Timings (microseconds): count=50 first=1 curr=1 avg={(mean or total) * 1000} std=1\n"
    )


def benchmark(*rows, **layout):
    return (
        f"INFO: Profiling Info for Benchmark Initialization:\n{tables(SETUP, **layout)}\n"
        f"INFO: Operator-wise Profiling Info for Regular Benchmark Runs:\n{tables(*rows, **layout)}"
    )


class LiteRT(Case):
    def read(self, text, *words, by="event"):
        return self.report(self.write("bench.txt", text), *words, by=by)

    def test_rows_are_one_mean_inference_with_no_percentiles(self):
        report = self.read(benchmark(*ROWS))
        self.assertEqual((report["total"], report["warnings"]), (2_625_000, []))
        self.row(report, SPLIT[3], total=500_000, count=2, mean=250_000, p50=None, max=None)
        self.row(report, GEMM[3], total=125_000, match="partition", nodes=[])

    def test_fused_names_are_the_graph(self):
        row = self.row(self.read(benchmark(*ROWS), by="op"), "CONV_2D", match="exact")
        self.assertEqual(row["nodes"], ["net/stem/Relu", "net/stem/conv/Conv2D"])
        self.assertEqual(row["module"], "net.stem")
        self.row(self.read(benchmark(*ROWS), by="type"), GEMM[0])
        for view in VIEWS:
            self.assertEqual(self.read(benchmark(*ROWS), by=view)["total"], 2_625_000)

    def test_every_layout_reads_alike(self):
        text = benchmark(*ROWS)
        clean = self.read(text)["rows"]
        for name, variant in {
            "csv": benchmark(*ROWS, csv=True),
            "start column": benchmark(*ROWS, start=True),
            "csv with start column": benchmark(*ROWS, csv=True, start=True),
            "windows": text.replace("\n", "\r\n\r\n").encode("utf-16"),
            "no titles": re.sub("INFO.*\n", "", text),
            "logcat": text.replace("\n", "\n01-02 10:00:00.123  41  41 I tflite  : "),
            "tabs expanded": text.expandtabs(),
            "logcat with tabs expanded": "".join(
                f"01-02 10:00:00.{n:03} {n:5} I tflite  : {line}\n"
                for n, line in enumerate(text.expandtabs().splitlines())
            ),
            "no-break spaces": text.replace("Top by", "Top\xa0 by"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read(variant)["rows"], clean)

    def test_a_spreadsheet_may_quote_every_cell(self):
        text = benchmark(CONV, SPLIT, csv=True)
        quoted = re.sub(r"[^,\n]+", r'"\g<0>"', text)
        self.assertEqual(self.read(quoted, by="op")["rows"], self.read(text, by="op")["rows"])

    def test_the_fixtures(self):
        for name in ("litert.txt", "litert.csv"):
            report = self.report(TESTS / "runtimes/litert/data" / name)
            self.assertEqual(report["total"], 3_000_000)
            self.assertEqual(self.row(report, GPU[3])["self"], 375_000)

    def test_decimal_commas_are_told(self):
        report = self.read(re.sub(r"(\d)\.(\d)", r"\1,\2", benchmark(*ROWS)))
        self.assertEqual(report["total"], 2_625_000)
        self.assertIn("decimal marks", report["warnings"][0])

    def test_a_delegates_rows_lie_under_its_partition(self):
        apart = benchmark(CONV, GPU) + "Delegate internal: \n" + tables(GEMM, FUSED)
        together = tables(CONV, GPU, GEMM, FUSED, mean=2.5)
        for text in (apart, together):
            report = self.read(text)
            self.assertEqual((report["total"], report["wall"]), (2_500_000, 2_500_000))
            self.assertEqual(self.row(report, GPU[3], match="partition")["self"], 375_000)
            self.row(report, FUSED[3], match="partition", backend=GPU[0], instruction=7)

    def test_another_delegates_rows_lie_beside_a_partition(self):
        report = self.read(tables(GPU, GEMM))
        self.assertEqual(report["total"], 1_125_000)
        self.row(report, GEMM[3], backend=None)

    def test_time_that_several_rows_may_hold_is_not_added(self):
        other = (*GPU[:3], "[net/other]:8")
        report = self.read(benchmark(GPU, other) + "Delegate internal: \n" + tables(FUSED))
        self.assertEqual(report["total"], 2_000_000)
        self.assertEqual(self.row(report, FUSED[3], total=500_000)["self"], 0)
        loop = benchmark(("WHILE", 4, 1, "[loop]:0")) + "Subgraph (index: 1) profile:\n"
        self.assertEqual(self.read(loop + tables(CONV))["total"], 4_000_000)

    def test_a_subgraphs_rows_do_not_take_the_primary_graphs_names(self):
        text = "Subgraph (index: 1, name: decode) profile:\n" + tables(CONV)
        self.row(self.read(text), CONV[3], match="unknown", nodes=[], module=None)
        nodes = [{"name": "net/stem/Relu", "op": "op"}]
        sidecar = self.write("map.json", {"methods": [{"name": "main", "nodes": nodes}]})
        self.row(self.read(text, "--map", sidecar), CONV[3], match="unknown")

    def test_merged_delegate_rows_are_told(self):
        report = self.read(benchmark((GEMM[0], 1, 3, GEMM[3])))
        self.assertIn("may merge unrelated operators", report["notes"][0])

    def test_a_sidecar_is_matched_by_row_tensor_or_node_index(self):
        nodes = [{"name": name, "op": "op"} for name in ("net/stem/Relu", "conv", "split", "add")]
        entries = [
            {"id": "net/stem/conv/Conv2D", "nodes": ["conv"]},
            {"id": 1, "nodes": ["split"]},
            {"id": 0, "nodes": ["add"]},
            {"id": FUSED[3], "nodes": ["add"]},
        ]
        method = {"name": "forward", "nodes": nodes}
        method["instructions"] = [{"backend": "LiteRT", "entries": entries}]
        sidecar = self.write("map.json", {"methods": [method]})
        report = self.read(benchmark(*ROWS, ("PAD", 1, 1, "[net/stem]:5")), "--map", sidecar)
        self.row(report, CONV[3], match="exact", nodes=["net/stem/Relu", "conv"])
        self.row(report, SPLIT[3], match="exact", nodes=["split"])
        self.row(report, FUSED[3], match="exact", nodes=["add"])
        self.row(report, GEMM[3], match="partition", nodes=[])
        self.row(report, "[net/stem]:5", match="unknown")

    def test_cut_off_output(self):
        text = tables(*ROWS)
        self.assertIn("cut off", self.read(text[: text.index(":1\n") + 3])["warnings"][0])
        for end in (text.index("split1"), text.index("%\t", text.index("SPLIT"))):
            self.refused("report", self.write("cut", text[:end]), saying=["cut:4:", "cut off"])
        renamed = self.write("cut", text.replace("[name]", "[title]", 1))
        self.refused("report", renamed, saying=["cut:2:", "lacks the tool's own header"])
        header_only = "\n".join(text.splitlines()[:2])
        self.refused("report", self.write("cut", header_only), saying="--enable_op_profiling")


if __name__ == "__main__":
    main()
