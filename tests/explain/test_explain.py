"""Each finding on a real run where it must appear, and on those where it must not."""

import json

from executorch_files import etdump, etrecord, event, execute, kernel, node
from harness import CAPTURES, TESTS, Case, main

DATA = TESTS / "explain/data"
TRANSFORMER = CAPTURES / "transformer_xnnpack"


class Findings(Case):
    def findings(self, *words):
        result = json.loads(self.dhmap("explain", *words, "--format", "json").stdout)
        self.assertEqual((result["format"], result["version"]), ("dhmap-explain", 1))
        times = [finding["per_run"] for finding in result["findings"]]
        self.assertEqual(times, sorted(times, reverse=True))
        return result["findings"]

    def only(self, code, *words):
        (finding,) = (each for each in self.findings(*words) if each["code"] == code)
        return finding

    def test_a_finding_on_several_lines_is_placed_at_the_costliest(self):
        rows = self.report(TRANSFORMER, "--focus", "layer_norm", by="line")["rows"]
        lines = [row["source"] for row in rows if row["source"]]
        finding = self.only("fallback", TRANSFORMER, "--focus", "layer_norm")
        self.assertEqual(finding["source"], lines[0])
        self.assertIn(f"on {len(lines)} lines", finding["message"])

    def test_each_code_is_raised_only_where_it_is_due(self):
        for folder, codes in {
            DATA / "all_int8": set(),
            DATA / "half_int8": {"float-in-quantized"},
            DATA / "scaled": {"fallback", "slow-kernel"},
            DATA / "shuffles": {"conversion"},
            DATA / "refused": {"fallback"},
            TRANSFORMER: {"fallback", "fragmented"},
            CAPTURES / "cnn_xnnpack": set(),
        }.items():
            found = self.findings(folder, "--stat", "median")
            self.assertEqual({finding["code"] for finding in found}, codes, folder.name)

    def test_a_healthy_model_gets_a_plain_answer(self):
        self.assertIn("Nothing stands out.", self.dhmap("explain", DATA / "all_int8").stdout)

    def test_a_fallback_holds_the_kernels_of_every_layer(self):
        finding = self.findings(TRANSFORMER)[0]
        attention = "aten.scaled_dot_product_attention"
        rows = self.report(TRANSFORMER)["rows"]
        outside = [row for row in rows if row["op"] == attention and not row["backend"]]
        self.assertAlmostEqual(finding["per_run"], sum(row["per_run"] for row in outside), 1)
        self.assertEqual(
            sorted((member["module"], member["op"]) for member in finding["members"]),
            [(f"layers.{i}.attn", attention) for i in range(3)],
        )
        self.assertEqual((finding["code"], finding["source"]), ("fallback", "model.py:22"))
        self.assertEqual((finding["kernels"][0], finding["calls"]), ("aten::where.self_out", 6))
        for words in "layers.*.attn", "partly outside", "13 calls", "take where, eq", "bool":
            self.assertIn(words, finding["message"])
        self.assertEqual(finding["reasons"], [])

    def test_the_partitioners_reason_is_given_by_explain_and_show(self):
        reason = "dim must be the last dim, got dim = 1 for tensor of rank 3"
        self.assertEqual(
            self.only("fallback", DATA / "refused")["reasons"], [f"_softmax: {reason}"]
        )
        self.assertIn("partitioner's reason", self.only("fallback", DATA / "refused")["advice"])
        self.assertIn(reason[:20], self.dhmap("show", DATA / "refused").stdout)

    def test_a_model_with_no_delegate_is_one_finding(self):
        finding = self.only("fallback", CAPTURES / "cnn_portable")
        self.assertIn("Nothing was delegated", finding["message"])

    def test_a_slow_kernel_is_charged_only_what_its_peers_would_not_take(self):
        words = DATA / "scaled", "--stat", "median"
        slow, whole = self.only("slow-kernel", *words), self.only("fallback", *words)
        self.assertEqual(slow["kernels"], ["aten::convolution.out"])
        self.assertTrue(0.75 * whole["per_run"] < slow["per_run"] < whole["per_run"])

    def test_the_float_half_of_a_quantized_model_is_named(self):
        members = self.only("float-in-quantized", DATA / "half_int8")["members"]
        modules = sorted(member["module"] for member in members)
        self.assertEqual(modules, [f"back.layers.{i}" for i in range(4)])

    def test_attention_on_an_integer_cache_is_not_called_float(self):
        llama = TESTS / "runtimes/executorch/data/models/llama_q8_cache"
        rows = self.report(llama, by="op")["rows"]
        self.assertEqual([row["dtype"] for row in rows if "sdpa" in row["name"]], ["int8"])
        self.assertNotIn("float-in-quantized", [each["code"] for each in self.findings(llama)])

    def test_a_conversion_names_the_op_that_needs_it(self):
        self.assertIn("conv2d in layers.*", self.only("conversion", DATA / "shuffles")["message"])

    def test_odd_runs_are_findings_until_they_are_left_out(self):
        self.assertIn("--runs 1:", self.only("warm-up", CAPTURES / "cnn_xnnpack")["message"])
        self.assertEqual(self.findings(CAPTURES / "cnn_xnnpack", "--runs", "1:"), [])
        self.assertIn("--runs slow=", self.only("mixed-runs", DATA / "shuffles")["message"])

    def test_a_finding_that_one_stall_inflates_gives_its_usual_share(self):
        def run(sin):
            events = [event("DELEGATE_CALL", 0, 0, 950), *kernel("sin.out", 1, 951, 949 + sin)]
            return execute(events, 0, 950 + sin)

        nodes = [node("mm", "aten.mm.default", 1), node("sin", "aten.sin.default", 2, ["mm"])]
        delegates = {"forward": {"0": {"name": "Backend", "delegate_map": {}}}}
        record = etrecord({"forward": nodes}, {"forward": {"0": [1], "1": 2}}, delegates)

        def message(*times):
            trace = self.write("run", etdump([run(sin) for sin in times]))
            return self.only("fallback", trace, "--map", self.write("record", record))["message"]

        self.assertIn("In the median run its share is only 4.8%.", message(50, 50, 9000, 50, 50))
        self.assertNotIn("median run", message(50, 50, 60, 50, 50))

    def test_focus_and_ignore_choose_the_findings(self):
        kept = self.findings(TRANSFORMER, "--focus", "layer_norm")
        ops = {member["op"] for finding in kept for member in finding["members"]}
        self.assertEqual(ops, {"aten.layer_norm"})
        kept = self.findings(TRANSFORMER, "--ignore", r"\*\.attn")
        self.assertNotIn("attention", json.dumps(kept))

    def test_time_with_no_source_is_not_passed_for_healthy(self):
        table = self.write("t.csv", "name,duration_us\nconv,5\n")
        self.assertIn("100.0% of the time has no source op", self.dhmap("explain", table).stdout)


if __name__ == "__main__":
    main()
