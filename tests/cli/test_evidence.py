"""A map's word is no proof: handles that name no node, or several unrelated ones."""

from harness import Case, main


def node(name, op, handle, line):
    source = [{"file": "model.py", "line": line}]
    return {"name": name, "op": op, "handle": handle, "module": name, "source": source}


class Handles(Case):
    def ran(self, nodes, handles):
        call = {"backend": "Toy", "entries": [{"id": "work", "handles": handles}]}
        self.write(
            "map", {"methods": [{"name": "forward", "nodes": nodes, "instructions": [call]}]}
        )
        report = self.report(self.write("run.csv", "name,duration_us\nwork,5\n"), "--map", "map")
        return self.row(report, "work"), report["warnings"]

    def test_a_handle_that_no_node_has_names_nothing_and_is_no_coverage(self):
        row, [warning] = self.ran([node("conv", "aten.conv2d", 1, 3)], [7])
        self.assertEqual((row["match"], row["op"]), ("partition", None))
        self.assertIn("handles that no node has", warning)

    def test_it_does_not_cost_the_handles_beside_it(self):
        row, [_] = self.ran([node("conv", "aten.conv2d", 1, 3)], [1, 7])
        self.assertEqual((row["handles"], row["source"]), ([1], "model.py:3"))

    def test_a_handle_on_unrelated_nodes_names_neither(self):
        nodes = [node("conv", "aten.conv2d", 1, 3), node("head", "aten.linear", 1, 9)]
        row, [warning] = self.ran(nodes, [1])
        self.assertEqual((row["match"], row["op"]), ("partition", None))
        self.assertIn("1 on conv and head", warning)

    def test_a_users_op_is_no_quantize_node_for_its_name(self):
        nodes = [node("codec", "mine.quantize_audio", 1, 3), node("act", "aten.relu", 2, 4)]
        row, warnings = self.ran(nodes, [1, 2])
        self.assertEqual(
            (row["op"], row["source"]), ("mine.quantize_audio + aten.relu", "model.py:3")
        )
        self.assertEqual(warnings, [])


if __name__ == "__main__":
    main()
