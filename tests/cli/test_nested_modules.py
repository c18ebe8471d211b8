"""Records of a model that holds a module lowered on its own, whose handles collide with its own."""

import json

import executorch_files as files
from harness import Case, main


def call(name, handle, inputs, module, ops, backend="Toy"):
    """`ops` is the inner graph, or text to stand for the whole lowered module."""
    made = files.node(name, "", handle, inputs, module, line=50)
    made["target"] = "torch.ops.higher_order.executorch_call_delegate"
    inner = {"original_module": {"graph_module": {"graph": {"nodes": ops}}}, "backend_id": backend}
    text = ops if isinstance(ops, str) else json.dumps(inner)
    made["inputs"].insert(0, {"name": "lowered_module_0", "arg": {"as_string": text}})
    return made


def op(name, handle, inputs=("x",), module="", line=1):
    return files.node(name, f"aten.{name}.default", handle, inputs, module, line)


class Nested(Case):
    def files(self, nodes, delegates):
        """Each delegate call is (backend, handles), and logs identifier 0 for all its handles."""
        handles = dict(enumerate(handles for _, handles in delegates))
        maps = {
            i: {"name": backend, "delegate_map": {0: handles}}
            for i, (backend, handles) in enumerate(delegates)
        }
        events = []
        for i in handles:
            events.append(files.delegate_event(0, i, 10 * i + 1, 10 * i + 5))
            events.append(files.event("DELEGATE_CALL", i, 10 * i, 10 * i + 9))
        record = files.etrecord({"forward": nodes}, {"forward": handles}, {"forward": maps})
        trace = files.etdump([files.execute(events, 0, 10 * len(handles))])
        return self.write("run.etdump", trace), "--map", self.write("model.etrecord", record)

    def rows(self, nodes, delegates):
        report = self.report(*self.files(nodes, delegates))
        return [self.row(report, "0", instruction=i) for i in range(len(delegates))]

    def names(self, nodes, delegates):
        return [row["nodes"] for row in self.rows(nodes, delegates)]

    def test_a_module_keeps_its_own_ops_module_and_line(self):
        inner = [op("add", 1, module="fc", line=7), op("relu", 2, ["add"], "fc", 8)]
        nodes = [op("sin", 1), call("call", 2, ["sin"], "block", inner), op("cos", 3, ["call"])]
        before, nested, after = self.rows(nodes, [("Toy", [1]), ("Toy", [1, 2]), ("Toy", [3])])
        self.assertEqual((before["nodes"], after["nodes"]), (["sin"], ["cos"]))
        self.assertEqual((nested["nodes"], nested["handles"]), (["add", "relu"], [1001, 1002]))
        self.assertEqual((nested["module"], nested["source"]), ("block.fc", "model.py:7"))
        self.assertEqual(nested["match"], "exact")

    def test_handles_that_do_not_collide_stay(self):
        nodes = [call("call", 1, ["x"], "block", [op("add", 1), op("relu", 2)])]
        self.assertEqual(self.rows(nodes, [("Toy", [1, 2])])[0]["handles"], [1, 2])

    def modules(self, second_input):
        return [
            call("first", 1, ["x"], "a", [op("add", 1)]),
            call("second", 2, [second_input], "b", [op("mul", 1)]),
        ]

    def test_modules_alone_go_in_order(self):
        self.assertEqual(self.names(self.modules("x"), [("Toy", [1])] * 2), [["add"], ["mul"]])

    def test_beside_a_partition_only_dependent_modules_have_an_order(self):
        delegates = [("Toy", [1]), ("Toy", [1]), ("Toy", [3])]
        chained = self.names([*self.modules("first"), op("cos", 3)], delegates)
        self.assertEqual(chained, [["add"], ["mul"], ["cos"]])
        self.assertEqual(
            self.names([*self.modules("x"), op("cos", 3)], delegates), [[], [], ["cos"]]
        )

    def test_a_partition_with_the_same_handles_differs_only_by_backend(self):
        nodes = [op("sin", 1), call("call", 2, ["sin"], "block", [op("add", 1)])]
        self.assertEqual(self.names(nodes, [("Other", [1]), ("Toy", [1])]), [["sin"], ["add"]])
        alike = [("Toy", [1]), ("Toy", [1])]
        self.assertEqual([row["match"] for row in self.rows(nodes, alike)], ["partition"] * 2)
        self.assertIn(
            "nested lowered module", self.dhmap("report", *self.files(nodes, alike)).stderr
        )

    def test_a_module_that_fits_no_instruction_might_be_any(self):
        nodes = [op("sin", 1), op("cos", 2), call("call", 3, ["sin"], "block", [op("add", 1)])]
        self.assertEqual(self.names(nodes, [("Toy", [2]), ("Toy", [1, 2])]), [[], []])

    def test_a_broken_module_is_refused(self):
        words = self.files([call("call", 1, ["x"], "", '{"original_module": [')], [("Toy", [1])])
        self.refused("report", *words, saying="in the lowered module of call")

    def test_handles_can_run_out(self):
        nodes = [op("sin", 2**31), call("call", 1, ["x"], "", [op("add", 2**31)])]
        self.refused("report", *self.files(nodes, [("Toy", [2**31])]), saying="too few free")


if __name__ == "__main__":
    main()
