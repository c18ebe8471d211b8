"""Arm NN's profiles and graphs: real runs of 20.08, and other releases' layouts written here."""

import itertools
import json
import re

from harness import TESTS, VIEWS, Case, main

DATA = TESTS / "runtimes/armnn/data"
JSON, LOG, DOT = (DATA / f"branches.{suffix}" for suffix in ("json", "log", "dot"))


def event(label, times, *children, kernels=(), guid=False):
    return label, times if isinstance(times, list) else [times], children, kernels, guid


def measurement(values):
    return {"type": "Measurement", "raw": values, "unit": "us"}


def printed(*roots):
    """The JSON of these events, with the counters that Arm NN adds."""
    counter = itertools.count(1)

    def member(label, times, children, kernels, guid):
        number = next(counter)
        body = {"type": "Event", **({"GUID": str(number)} if guid else {})}
        body.update((f"{name}_#{number}", measurement([time])) for name, time in kernels)
        body[f"Wall clock time_#{number}"] = measurement(times)
        body.update(member(*child) for child in children)
        return f"{label}_#{number}", body

    return json.dumps({"ArmNN": dict(member(*root) for root in roots)}, indent="\t")


def inference(*workloads, time=1000):
    return printed(event("inference_measurements", time, event("Execute", time, *workloads)))


def graph(*layers):
    """A DOT graph of (type, name, the positions that it reads)."""
    lines = [
        f'{at} [label="{{{kind}|LayerName : {name}\\lLayerType : {kind}\\l}}"];'
        for at, (kind, name, _) in enumerate(layers)
    ]
    lines += [f"{read} -> {at} [];" for at, layer in enumerate(layers) for read in layer[2]]
    return "digraph Optimized {\n" + "\n".join(lines) + "\n}\n"


def chain(*layers):
    return graph(("Input", "x", []), *((*layer, [at]) for at, layer in enumerate(layers)))


class ArmNN(Case):
    def layers(self, trace, dot):
        """The match and nodes of each workload of the first inference, in order."""
        return [
            (each["match"], *each["nodes"])
            for each in self.events(trace, "--map", dot)
            if each["run"] == 0 and each["name"].endswith("Workload_Execute")
        ]

    def layers_of(self, trace, dot):
        return self.layers(self.write("run.json", trace), self.write("run.dot", dot))

    def rows(self, trace, *words):
        return self.report(self.write("trace", trace), *words)["rows"]


class RealRuns(ArmNN):
    def test_layers_are_those_that_arm_nn_said_it_ran(self):
        found = self.layers(DATA / "witnessed.json", DATA / "witnessed.dot")
        ran = (DATA / "witnessed.txt").read_text().split()[1:]
        self.assertEqual(
            [each for each in found if each != ("overhead",)],
            [("inferred", name) for name in ran if not name.endswith("/quantize")],
        )

    def test_json_and_event_log_agree(self):
        def layers(trace):
            report = self.report(trace, "--map", DOT, by="op")
            self.assertEqual((report["runs"], report["warnings"]), ({"main": 2}, []))
            self.assertEqual(report["accounted"]["unknown"], 0)
            self.assertEqual(report["total"], report["wall"])
            return {row["nodes"][0]: row["self"] for row in report["rows"] if row["nodes"]}

        self.assertEqual(layers(JSON), layers(LOG))
        times = re.findall(r"RefConvolution2dWorkload_Execute +([\d.]+)", LOG.read_text())
        convolutions = {name: time for name, time in layers(LOG).items() if name.endswith("/conv")}
        self.assertGreater(len(convolutions), 1)
        logged = sum(round(float(time) * 1000) for time in times[: 2 * len(convolutions)])
        self.assertEqual(sum(convolutions.values()), logged)

    def test_every_view_adds_up(self):
        for view in VIEWS:
            self.assertTrue(self.report(JSON, "--map", DOT, by=view)["rows"])
        self.row(self.report(JSON, by="backend"), "CpuRef")

    def test_a_packed_graph_serves_as_the_graph_does(self):
        self.dhmap("pack", self.write("model.bin", b"model"), "--from", DOT)
        self.assertEqual(self.layers(JSON, "model.bin.dhmap"), self.layers(JSON, DOT))

    def test_another_networks_graph_names_no_layer(self):
        report = self.report(JSON, "--map", DATA / "witnessed.dot")
        self.assertEqual(report["accounted"]["inferred"], 0)
        self.assertIn("has no layer for Arm NN's workload", report["warnings"][0])

    def test_files_as_people_have_them(self):
        text = JSON.read_text()
        clean = self.rows(text, "--map", DOT)
        variants = {
            "in a log": f'Info: "{{" v22\n{text}\nInfo: took 5 ms }}\n',
            "printed twice": text + text,
            "keys sorted": json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")),
            "windows": text.replace("\n", "\r\n").encode("utf-16"),
        }
        for name, variant in variants.items():
            with self.subTest(name):
                self.assertEqual(self.rows(variant, "--map", DOT), clean)
        log = LOG.read_text()
        self.assertEqual(self.rows(f"Info\n{log}{log}".replace("\n", "\r\n\r\n")), self.rows(log))

    def test_locales_are_undone_with_a_warning(self):
        for path, marks in itertools.product((JSON, LOG), (",.", ".,")):
            with self.subTest(path=path.name, marks=marks):
                swap = str.maketrans(",.", marks)
                text = re.sub(
                    r"(\d+)(\.\d{6})\b",
                    lambda found, swap=swap: f"{int(found[1]):,}{found[2]}".translate(swap),
                    path.read_text(),
                )
                report = self.report(self.write("trace", text))
                self.assertEqual(report["rows"], self.report(path)["rows"])
                self.assertIn("follow a locale", report["warnings"][0])

    def test_cut_off_files(self):
        self.refused("report", self.write("cut", JSON.read_text()[:3000]), saying="cut off")
        self.refused("show", self.write("cut", DOT.read_text()[:-3]), saying="cut off")
        lines = LOG.read_text().splitlines()
        end = lines.index("") - 8
        report = self.report(self.write("cut", "\n".join(lines[:end])), "--map", DOT)
        self.assertEqual(report["accounted"]["unknown"], 0)
        self.assertIn("may be cut off", report["warnings"][0])


class Matching(ArmNN):
    def test_a_name_in_the_label_is_exact(self):
        trace = inference(
            event("b_2_NeonActivationWorkload_Execute", 1),
            event('a "1"_NeonActivationWorkload_Execute', 2),
            event("b_NeonActivationWorkload_Execute", 3),
        ).replace('\\"', '"')
        dot = chain(("Activation", 'a "1"'), ("Activation", "b_2"))
        self.assertEqual(
            self.layers_of(trace, dot), [("exact", "b_2"), ("exact", 'a "1"'), ("unknown",)]
        )

    def test_layers_that_share_a_name_or_have_none_go_by_order(self):
        labels = ["same_RefFloorWorkload_Execute"] * 2 + ["_RefPadWorkload_Execute"]
        trace = self.write("run.json", inference(*(event(label, 1) for label in labels)))
        dot = self.write("run.dot", chain(("Floor", "same"), ("Floor", "same"), ("Pad", "")))
        rows = [row for row in self.report(trace, "--map", dot)["rows"] if row["nodes"]]
        self.assertEqual(
            sorted((row["handles"], row["nodes"], row["match"]) for row in rows),
            [
                ([1], ["same"], "inferred"),
                ([2], ["same"], "inferred"),
                ([3], ["Pad_3"], "inferred"),
            ],
        )

    def test_a_type_is_matched_whole(self):
        trace = inference(event("RefLogSoftmaxWorkload_Execute", 1))
        self.assertEqual(self.layers_of(trace, chain(("Softmax", "a"))), [("unknown",)])

    def test_workloads_named_otherwise_than_their_layers(self):
        labels = ("NeonDepthwiseConvolution", "NeonAddition", "ClL2NormalizationFloat", "NeonRsqrt")
        types = ("DepthwiseConvolution2d", "ElementwiseBinary", "L2Normalization")
        trace = inference(*(event(f"{label}Workload_Execute", 1) for label in labels))
        dot = chain(*zip((*types, "ElementwiseUnary"), "abcd"))
        self.assertEqual(self.layers_of(trace, dot), [("inferred", name) for name in "abcd"])

    def test_an_event_that_two_silent_layers_could_cause_stays_unknown(self):
        trace = inference(
            event("NeonConcatWorkload_Execute", 1), event("NeonPadWorkload_Execute", 1)
        )
        dot = chain(("Concat", "a"), ("Concat", "b"), ("Pad", "c"))
        self.assertEqual(self.layers_of(trace, dot), [("unknown",), ("inferred", "c")])

    def test_a_layer_listed_before_its_input_runs_before_it(self):
        dot = graph(("Input", "x", []), ("Pad", "reader", [2]), ("Pad", "writer", [0]))
        trace = inference(*[event("RefPadWorkload_Execute", 1)] * 2)
        self.assertEqual([each[-1] for each in self.layers_of(trace, dot)], ["reader", "writer"])

    def test_releases_that_may_sort_again_need_both_orders_to_agree(self):
        dot = graph(
            ("Input", "x", []), ("Pad", "a", [0]), ("Floor", "deep", [1]), ("Floor", "near", [0])
        )
        labels = [f"Ref{kind}Workload_Execute" for kind in ("Pad", "Floor", "Floor")]
        old = inference(*(event(label, 1) for label in labels))
        new = inference(*(event(label, 1, guid=True) for label in labels))
        self.assertEqual([each[-1] for each in self.layers_of(old, dot)], ["a", "deep", "near"])
        self.assertEqual([each[-1] for each in self.layers_of(new, dot)], ["a"] + ["unknown"] * 2)

    def test_a_sidecar_takes_layer_names_back_to_source_lines(self):
        node = {"name": "conv", "op": "conv2d", "source": [{"file": "net.py", "line": 7}]}
        entries = [{"id": "fused", "nodes": ["conv"]}]
        method = {"name": "forward", "nodes": [node]}
        method["instructions"] = [{"backend": "ArmNN", "entries": entries}]
        trace = self.write("run.json", inference(event("fused_RefPadWorkload_Execute", 5)))
        report = self.report(
            trace, "--map", self.write("map.json", {"methods": [method]}), by="line"
        )
        self.assertEqual(self.row(report, "net.py:7", match="exact")["self"], 5000)


class Layouts(ArmNN):
    def gpu_trace(self, *times):
        kernels = [(f"OpenClKernelTimer/{at}: gemm", time) for at, time in enumerate(times)]
        return inference(
            event("ClConvolution2dWorkload_Execute", 5, kernels=kernels[:2]),
            event("ClConvolution2dWorkload_Execute", 7, kernels=kernels[2:]),
            event("CopyMemGeneric_Execute", 900, event("Synchronize buffers", 890)),
        )

    def test_opencl_kernels_hold_the_time_and_the_wait_is_not_counted_again(self):
        dot = self.write("run.dot", chain(("Convolution2d", "a"), ("Convolution2d", "b")))
        trace = self.write("run.json", self.gpu_trace(100, 200, 600))
        report = self.report(trace, "--map", dot, by="op")
        self.assertEqual(self.row(report, "Convolution2d", nodes=["a"])["self"], 300_000)
        self.assertEqual(self.row(report, "Convolution2d", nodes=["b"])["self"], 600_000)
        self.assertEqual((report["total"], report["wall"], report["warnings"]), (10**6, 10**6, []))
        unmapped = self.report(trace, by="op")["rows"]
        self.assertEqual([row["self"] for row in unmapped[:2]], [600_000, 300_000])

    def test_opencl_timers_of_zero_give_way_to_the_wall_clock(self):
        report = self.report(self.write("run.json", self.gpu_trace(0, 0, 0)), by="type")
        self.assertEqual(self.row(report, "Convolution2d")["self"], 12_000)
        self.assertIn("absent or zero", report["warnings"][0])

    def test_neon_kernels_restate_their_workload(self):
        workload = event("NeonPadWorkload_Execute", 9, kernels=[("NeonKernelTimer/0: pad", 8)])
        report = self.report(self.write("run.json", inference(workload)))
        self.assertEqual(self.row(report, "NeonPadWorkload_Execute")["self"], 9000)
        self.row(report, "NeonKernelTimer/0: pad", total=8000, count=1)

    def test_the_oldest_layout_repeats_keys_and_holds_any_bytes(self):
        pad = b'"RefPadWorkload_Execute": {"raw": [%b], "unit": "%b"%b}'
        kernel = b', "NeonKernelTimer/0: \xff\xfe": {"raw": [1], "unit": "us"}'
        trace = (
            b'{"ArmNN": {"inference_measurements": {"raw": [9000], "unit": "us", '
            b'"layer_measurements": {"raw": [8000], "unit": "us", %b, %b}}}}'
        ) % (pad % (b"3", b"us", kernel), pad % (b"0.0045", b"ms", b""))
        dot = self.write("run.dot", chain(("Pad", "a"), ("Pad", "b")))
        rows = self.rows(trace, "--map", dot)
        self.assertEqual(
            [(*r["nodes"], r["self"]) for r in rows if r["self"] and r["nodes"]],
            [("b", 4500), ("a", 3000)],
        )

    def test_details_are_passed_over_and_loading_is_apart(self):
        trace = printed(
            event("loaded_network_measurements", 50, event("RefConstantWorkload_Execute", 4)),
            event("inference_measurements", 10, event("RefPadWorkload_Execute", 6)),
        ).replace('"ArmNN": {', '"ArmNN": {\n"layer_details"{ "Name": "a",, },')
        report = self.report(self.write("run.json", trace))
        self.assertEqual((report["total"], len(report["rows"])), (10_000, 2))

    def test_uneven_inferences_are_flagged(self):
        first, extra = event("RefPadWorkload_Execute", [1, 1]), event("RefFloorWorkload_Execute", 2)
        report = self.report(self.write("run.json", inference(first, extra, time=[9, 9])))
        self.assertIn("differ in their events", report["warnings"][0])
        trace = self.write("run.json", inference(first))
        self.refused("report", trace, saying="has 2 times, but the event around it has 1")

    def test_timestamps_keep_every_digit_even_where_columns_touch(self):
        rows = [("EnqueueWorkload", 9.0, "1700000000000000.001000", "1700000000000009.001000")]
        text = "Event Sequence - Name | Duration (ms) | Start (ms) | Stop (ms) | Device\n"
        text += "".join(f"{a:>50} {b:20f}{c:>20}{d:>20}{'Unknown':>20}\n" for a, b, c, d in rows)
        [found] = self.events(self.write("log", text))
        self.assertEqual((found["start"], found["duration"]), (1700000000000000001, 9000))


class Graphs(ArmNN):
    def nodes(self, dot):
        self.dhmap("pack", self.write("model.bin", b"model"), "--from", self.write("g.dot", dot))
        return json.loads((self.folder / "model.bin.dhmap").read_text())["methods"][0]["nodes"]

    def test_names_modules_and_edges(self):
        name = "fused-net/b/Relu-into-net/a/\\<conv\\>"
        nodes = self.nodes(chain(("Floor", name), ("Pad", "moved_up-moved_up-net/c/late")))
        plain = name.replace("\\", "")
        self.assertEqual((nodes[1]["name"], nodes[2]["inputs"]), (plain, [plain]))
        self.assertEqual([node["module"] for node in nodes], ["", "net.a", "net.c"])

    def test_broken_graphs(self):
        for dot, cause in (
            (graph(("Pad", "a", [5])), "g.dot:3:1: this edge names a layer"),
            (chain(("Pad", "a")).replace("1 [label", "0 [label"), "listed twice"),
        ):
            self.refused("show", self.write("g.dot", dot), saying=cause)


if __name__ == "__main__":
    main()
