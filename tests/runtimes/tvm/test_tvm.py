"""TVM's graphs and profiles. The files are written here in the layouts of TVM 0.19."""

import json

from executorch_files import delegate_event, etdump, event, execute
from harness import Case, main

PREFIX = "tvmgen_default_fused_"
DENSE = PREFIX + "nn_dense_nn_relu"
# The second node of a function takes a suffix, which may spell another function's name.
CALLS = [(DENSE, DENSE), (DENSE + "_1", DENSE), ("reshape_nop", "__nop"), ("last", DENSE + "_1")]
CSV = f"""Argument Shapes,Count,Device,Duration (us),Name,Percent
"float32[1, 8], float32[8]",1,"cpu0",1234.5,"{DENSE}",80.25
"float32[8]",1,"cpu0",2.25,"vm.builtin.reshape",0.5
"float32[1, 8], float32[8]",1,"cpu0",10,"{DENSE}",1
"""


def graph(calls=CALLS, dump=False):
    nodes = [{"op": "param" if dump else "null", "name": "x", "inputs": []}]
    for name, function in calls:
        source = nodes[-1]["name"] if dump else [len(nodes) - 1, 0, 0]
        op = function if dump else "tvm_op"
        nodes.append({"op": op, "name": name, "attrs": {"func_name": function}, "inputs": [source]})
    return {"nodes": nodes, "arg_nodes": [0], "heads": [[len(calls), 0, 0]]}


def call(name, microseconds, count=1, device="cpu0"):
    return {
        "Device": {"string": device},
        "Name": {"string": name},
        "Count": {"count": count},
        "Duration (us)": {"microseconds": microseconds},
    }


def report_of(*calls):
    return {"calls": calls, "device_metrics": {"cpu0": call("Total", 9999)}, "configuration": {}}


def lwp(records, counts):
    entries = [{"ret": 4096, "id": number, "cyc": 2**60 + cycle} for number, cycle in records]
    return {"entries": entries, "loop_counts": counts}


class TvmCase(Case):
    def nodes_of(self, path):
        self.dhmap("pack", path, "--from", path, "-o", "out.dhmap")
        return json.loads((self.folder / "out.dhmap").read_text())["methods"][0]["nodes"]

    def read(self, content, *words, by="event"):
        return self.report(self.write("profile", content), *words, by=by)


class Graphs(TvmCase):
    def test_a_users_trace_is_not_tvms_for_a_fused_name(self):
        def rows(spans):
            events = [
                {"name": name, "ph": phase, "ts": time, "pid": 1, "tid": 1}
                for name, start, end in spans
                for phase, time in (("B", start), ("E", end))
            ]
            trace = self.write("trace", {"displayTimeUnit": "ns", "traceEvents": events})
            return [(row["kind"], row["count"]) for row in self.report(trace)["rows"]]

        twice = [("fused_conv", 0, 30), ("fused_conv", 30, 60)]
        self.assertEqual(rows(twice), [("span", 2)])
        self.assertEqual(rows([("data", 0, 0), *twice]), [("aggregate", 1)] * 3)

    def test_a_fused_name_lists_its_ops(self):
        cut = PREFIX + "nn_conv2d_add_cast_fixed_point_mul_9c1f33a07be4d512_"
        ops = {
            PREFIX + "nn_contrib_conv2d_NCHWc_add_nn_relu_12": (
                "nn.contrib_conv2d_NCHWc + add + nn.relu"
            ),
            PREFIX + "layout_transform_transpose_log2": "layout_transform + transpose + log2",
            PREFIX + "nn_conv2d_transpose_nn_bias_add": "nn.conv2d_transpose + nn.bias_add",
            "fused_variance4_add13_tir_sqrt4": "variance + add + tir.sqrt",
            "fused_conv2d2_max_pool2d1": "conv2d + max_pool2d",
            "mirror_pad2": "mirror_pad",
            "tvmgen_default_ethos_u_main_0": "tvmgen_default_ethos_u_main_0",
            cut: "nn.conv2d + add + cast + ...",
        }
        nodes = self.nodes_of(self.write("g.json", graph([(name, name) for name in ops])))
        self.assertEqual({node["name"]: node["op"] for node in nodes[1:]}, ops)

    def test_the_dump_is_the_same_graph(self):
        nodes = self.nodes_of(self.write("g.json", graph()))
        self.assertEqual(self.nodes_of(self.write("d.json", graph(dump=True))), nodes)
        self.assertEqual([node["inputs"] for node in nodes[1:3]], [["x"], [DENSE]])

    def test_damage_is_named(self):
        text = json.dumps(graph())
        for content, cause in (
            (text.replace("[[1, 0, 0]]", "[[7, 0, 0]]"), "earlier node"),
            (text.replace('"func_name": "__nop"', ""), 'no "func_name"'),
            (text[:200], "cut off"),
        ):
            self.refused("show", self.write("g.json", content), saying=["g.json:1:", cause])

    def test_corpus(self):
        for name, count, operators in (
            ("lenet.graph.json", 20, 9),
            ("lenet._tvmdbg_graph_dump.json", 20, 9),
            ("mlp-nop.graph.json", 9, 5),
            ("resnet50.graph.json", 215, 106),
        ):
            nodes = self.nodes_of(self.corpus(f"tvm/{name}"))
            self.assertEqual((len(nodes), sum("op" in node for node in nodes)), (count, operators))


class Reports(TvmCase):
    def test_calls_match_by_function_and_not_by_node(self):
        calls = report_of(call(DENSE, 5), call(DENSE, 7.5), call(DENSE + "_1", 1))
        report = self.read(calls, "--map", self.write("g.json", graph()))
        shared = self.row(report, DENSE, match="exact", count=2, total=12500, max=7500)
        self.assertEqual(shared["nodes"], [DENSE, DENSE + "_1"])
        self.assertEqual(self.row(report, DENSE + "_1")["nodes"], ["last"])

    def test_another_graph_is_refused(self):
        path = self.write("r.json", report_of(call(PREFIX + "add", 5)))
        words = [path, "--map", self.write("g.json", graph())]
        self.refused("report", *words, saying=["does not belong", PREFIX + "add"])
        self.assertEqual(self.report(*words, "--force")["accounted"]["unknown"], 5000)

    def test_types_need_no_map(self):
        calls = report_of(call("fused_add1_relu", 1), call("fused_add2_relu3", 2))
        self.assertEqual(self.row(self.read(calls, by="type"), "add + relu")["self"], 3000)
        self.row(self.read(calls), "fused_add1_relu", op="add + relu", match="unknown")

    def test_a_sum_of_calls_has_no_percentiles(self):
        row = self.row(self.read(report_of(call("f", 30, count=3))), "f")
        self.assertEqual((row["count"], row["mean"], row["p50"]), (3, 10000, None))

    def test_devices_are_tracks(self):
        report = self.read(report_of(call("f", 2), call("f", 1, device="cuda0")))
        self.assertEqual([row["track"] for row in report["rows"]], ["cpu0", "cuda0"])

    def test_reports_in_a_log_are_a_run_each(self):
        for text in (json.dumps(report_of(call("f", 2))), CSV):
            report = self.read(f"tuning done\n{text}\n{text}\n")
            self.assertEqual(list(report["runs"].values()), [2])

    def test_unescaped_quotes_are_repaired(self):
        report = self.read(json.dumps(report_of(call('a"b', 2))).replace("\\", ""))
        self.assertEqual(self.row(report, 'a"b')["total"], 2000)
        self.assertIn("repaired", report["warnings"][0])

    def test_csv_as_spreadsheets_save_it(self):
        european = CSV.replace(",", ";").replace("4.5", "4,5").replace(".25", ",25")
        for content in (
            CSV,
            CSV.replace("\n", "\r\n\r\n").encode("utf-16"),
            "Profile of the dense model\n" + CSV.replace("Duration", "DURATION"),
            european.replace("0.5", "0,5"),
            CSV.replace("1234.5", '"1,234.5"'),
        ):
            report = self.read(content)
            self.row(report, DENSE, total=1244500, count=2)
            self.row(report, "vm.builtin.reshape", total=2250, match="overhead")
            self.assertEqual(report["warnings"], [])

    def test_doubtful_csv_comes_with_a_warning(self):
        doubtful = "Argument Shapes;Duration (us);Name\n;1,250;f\n"
        self.assertIn("--decimal-mark", self.read(doubtful)["warnings"][0])
        self.assertEqual(self.read(doubtful)["total"], 1250)
        self.assertEqual(self.read(doubtful, "--decimal-mark", ".")["total"], 1250000)
        totalled = self.read(CSV + ",,,1246.75,Total,\n")
        self.assertEqual(totalled["total"], 1246750)
        self.assertIn("totals", totalled["warnings"][0])

    def test_bad_numbers_are_refused(self):
        for content, phrases in (
            (CSV.replace("2.25", "n/a"), ["profile:3:", "'n/a'"]),
            (CSV.replace("2.25", "2,25"), ["profile:3:", "7 cells"]),
            (report_of(call("f", -1)), ["'-1'"]),
            (report_of(call("f", 1, count=0)), ["count"]),
        ):
            self.refused("report", self.write("profile", content), saying=phrases)


class DebugTrace(TvmCase):
    def test_pairs_are_nodes_and_hold_means(self):
        events, now = [], 0
        for at, node in enumerate(graph()["nodes"]):
            for phase in "BE":
                now += at * 1.5 * (phase == "E")
                events.append({"ts": now, "tid": 1, "pid": 1, "name": node["name"], "ph": phase})
        trace = {"displayTimeUnit": "ns", "traceEvents": events}
        report = self.read(trace, "--map", self.write("g.json", graph(dump=True)))
        self.row(report, DENSE, nodes=[DENSE], total=1500, p50=None)
        self.row(report, DENSE + "_1", nodes=[DENSE + "_1"], total=3000, match="exact")
        self.row(report, "x", match="overhead")


class OtherRuntimes(TvmCase):
    def test_a_delegate_may_be_called_as_a_runtime_is(self):
        events = [delegate_event(name, 0, at, at + 1) for at, name in enumerate("abc", 2)]
        trace = etdump([execute([*events, event("DELEGATE_CALL", 0, 1, 8)], 0, 9)])
        for backend in ("tvm", "onnxruntime", "ArmNN", "LiteRT"):
            with self.subTest(backend):
                call = {"backend": backend, "entries": [{"id": "a", "nodes": ["conv"]}]}
                method = {"name": "forward", "nodes": [{"name": "conv"}], "instructions": [call]}
                report = self.read(trace, "--map", self.write("map.json", {"methods": [method]}))
                self.row(report, "a", match="exact", nodes=["conv"], backend=backend)
                self.row(report, "b", match="partition")

    def test_check_holds_such_a_delegate_to_its_entries(self):
        events = [delegate_event("stray", 0, 2, 3), event("DELEGATE_CALL", 0, 1, 8)]
        call = {"backend": "tvm", "entries": [{"id": 0, "nodes": ["conv"]}]}
        method = {"name": "forward", "nodes": [{"name": "conv"}], "instructions": [call]}
        self.write("run", etdump([execute(events, 0, 9)]))
        self.write("map", {"methods": [method]})
        self.assertIn("id-unmapped", self.dhmap("check", "map", "--trace", "run").stdout)


class Lwp(TvmCase):
    RECORDS = [(1, 0), (2, 10), (2, 20), (2, 30), (2, 45), (1, 200), (3, 300), (3, 307)]

    def test_ids_go_through_a_sidecar_and_nest(self):
        entries = [{"id": 2, "nodes": ["conv"]}]
        method = {"name": "m", "nodes": [{"name": "conv"}], "instructions": [{"entries": entries}]}
        sidecar = self.write("map.json", {"methods": [method]})
        report = self.read(lwp(self.RECORDS, [0, 1, 2, 1]), "--map", sidecar)
        self.assertEqual((report["unit"], report["total"], report["warnings"]), ("cycles", 207, []))
        self.row(report, "2", nodes=["conv"], count=2, min=10, max=15, estimate=False)
        self.assertEqual(self.row(report, "1", total=200)["self"], 175)

    def test_loops_are_scaled_to_their_counts(self):
        content = lwp(self.RECORDS, [0, 1, 8, 1])
        report = self.read(content)
        self.row(report, "2", count=8, total=100, p50=None, estimate=True)
        self.assertEqual(self.row(report, "1", total=200)["self"], 100)
        self.assertIn("scaled", report["warnings"][0])
        self.assertEqual(self.read(content, "--clock-hz", "1e9")["unit"], "ns")

    def test_a_scaled_loop_is_taken_from_every_call_around_it(self):
        records = [(1, 0), (2, 1), (2, 11), (1, 30), (1, 40), (1, 70)]
        report = self.read(lwp(records, [0, 2, 4]))
        self.assertEqual(self.row(report, "1", count=2, total=60)["self"], 20)
        self.assertEqual(report["total"], report["wall"])

    def test_a_full_buffer_loses_only_what_is_open(self):
        report = self.read(lwp(self.RECORDS[:4], [0, 1, 1]))
        self.assertEqual([(row["name"], row["total"]) for row in report["rows"]], [("2", 10)])
        self.assertIn("never end", report["warnings"][0])

    def test_records_that_do_not_nest_are_refused(self):
        for records, cause in (
            ([(1, 0), (2, 1), (1, 2)], "id 1 ends while id 2 is open"),
            ([(1, 5), (1, 4)], "ends before it starts"),
            ([(1.4, 0), (0.6, 9)], "whole number"),
        ):
            self.refused("report", self.write("lwp.json", lwp(records, [])), saying=cause)


if __name__ == "__main__":
    main()
