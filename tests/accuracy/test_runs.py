"""Naming the tensors of runs: several methods and runs, delegates, and inputs."""

from harness import main
from tensor_files import WAVE, AccuracyCase, Log, keys_of, noisy, op, record, safetensors

OTHER = [2 * value + 1 for value in WAVE]
ENCODE = ([op("a", "sin", 1, "x"), op("b", "cos", 2, "a")], ["b"], [1, 2])
DECODE = ([op("a", "exp", 1, "x"), op("b", "cos", 2, "a")], ["b"], [1, 2])
BRANCHES = [
    op("left", "relu", 1, "x"),
    op("right", "tanh", 2, "x"),
    op("sum", "add", 3, "left", "right"),
]


def run_of(log, first, values, last=None):
    last = last or values
    return log.start_run().kernel(0, first, values).kernel(1, "cos", last).output(last)


class Runs(AccuracyCase):
    def test_runs_find_their_methods_in_any_order(self):
        both = record({"encode": ENCODE, "decode": DECODE})
        reference = run_of(run_of(Log(), "sin", WAVE), "exp", OTHER).save(self.folder / "a", both)
        test = run_of(run_of(Log(), "exp", OTHER, noisy(OTHER, 9)), "sin", WAVE)
        sides = reference, test.save(self.folder / "b", both)
        result = self.accuracy(*sides, verdict="diverges")
        self.assertEqual(
            [(c["method"], c["key"]) for c in result["culprits"]], [("decode", "b:cos:0:0")]
        )
        self.assertEqual(len(result["points"]), 4)
        self.assertEqual(
            len(self.accuracy(*sides, "--method=encode", verdict="agrees")["points"]), 2
        )

    def test_methods_that_look_alike_must_be_named(self):
        run = run_of(Log(), "sin", WAVE).save(self.folder / "a", record({"f": ENCODE, "g": ENCODE}))
        self.refused("accuracy", run, run, saying="--method")
        result = self.accuracy(run, run, "--method=g", verdict="agrees")
        self.assertEqual({point["method"] for point in result["points"]}, {"g"})

    def test_several_runs_are_compared_in_order_and_pooled(self):
        test = run_of(run_of(Log(), "sin", WAVE), "sin", OTHER, noisy(OTHER, 9))
        test = test.save(self.folder / "run", record({"forward": ENCODE}))
        first = {"a:sin:0:0": WAVE, "b:cos:0:0": WAVE}
        both = self.write("both", safetensors({**first, **{f"{key}@1": OTHER for key in first}}))
        result = self.accuracy(both, test, verdict="diverges")
        self.assertEqual([point["compared"] for point in result["points"]], [128, 128])
        self.assertEqual(result["culprits"][0]["key"], "b:cos:0:0")
        result = self.accuracy(self.write("one", safetensors(first)), test, verdict="agrees")
        self.assertIn("only the first 1", result["warnings"][0])

    def delegated(self, listed, log, **members):
        counts = {"instruction_id_to_num_outs_map": {"forward": {"0": 2}}}
        made = record({"forward": (BRANCHES, ["sum"], [listed, 3])}, **counts, **members)
        return log.kernel(1, "add", WAVE).output(WAVE).save(self.folder / "run", made)

    def reference(self, given=WAVE):
        tensors = {"input:0": given, "left:relu:0:0": WAVE, "right:tanh:0:0": OTHER}
        return self.write("reference", safetensors({**tensors, "sum:add:0:0": WAVE}))

    def test_a_delegates_outputs_are_in_the_order_of_its_list(self):
        run = self.delegated([2, 1], Log().start_run().delegate(0, WAVE, OTHER, WAVE))
        self.assertEqual(len(self.accuracy(self.reference(), run, verdict="agrees")["points"]), 3)

    def test_different_inputs_are_refused(self):
        run = self.delegated([1, 2], Log().start_run().delegate(0, WAVE, WAVE, OTHER))
        self.refused("accuracy", self.reference(OTHER), run, saying=["different inputs", "input:0"])
        result = self.accuracy(self.reference(OTHER), run, "--force", verdict="agrees")
        self.assertIn("different inputs", result["warnings"][0])

    def test_what_a_delegate_logs_inside_is_named_by_its_map(self):
        nodes = [op("a", "sin", 1, "x"), op("b", "cos", 2, "a")]
        entries = {"forward": {"0": {"name": "Npu", "delegate_map": {"first": [1]}}}}
        made = record({"forward": (nodes, ["b"], [[1, 2]])}, delegate_map=entries)
        log = Log().start_run()
        log.value(0, log.tensor(noisy(WAVE, 9)), "first").delegate(0, WAVE, OTHER).output(OTHER)
        reference = self.write("reference", safetensors({"a:sin:0:0": WAVE, "b:cos:0:0": WAVE}))
        self.assertEqual(self.blamed(reference, log.save(self.folder / "run", made)), ["a:sin:0:0"])

    def test_a_node_that_a_later_kernel_runs_is_not_given_to_the_delegate(self):
        nodes = [op("p", "neg", 1, "x"), op("q", "abs", 1, "x"), op("t", "tanh", 1, "q")]
        nodes += [op("s", "relu", 2, "x"), op("r", "mul", 1, "p", "t", "s")]
        counts = {"instruction_id_to_num_outs_map": {"forward": {"0": 2}}}
        made = record({"forward": (nodes, ["r"], [[1, 1, 2], 1, 1])}, **counts)
        log = Log().start_run().delegate(0, WAVE, WAVE, OTHER).kernel(1, "neg", WAVE)
        run = log.kernel(2, "mul", WAVE).output(WAVE).save(self.folder / "run", made)
        result = self.accuracy(run, verdict=None)
        self.assertEqual(result["warnings"], [])
        relu = result["points"][keys_of(result).index("s:relu:0:0")]
        self.assertAlmostEqual(relu["max"], max(OTHER), 5)


if __name__ == "__main__":
    main()
