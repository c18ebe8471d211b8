"""Real programs, each given the record of its model as it was before a small edit."""

import json

from harness import TESTS, Case, main

DATA = TESTS / "runtimes/executorch/data/stale"


def files(name):
    return [DATA / name / "model.pte", "--from", DATA / name / "old.etrecord"]


class Delegates(Case):
    def test_another_width_is_refused(self):
        for name in "xnnpack_wider", "vulkan_wider":
            self.refused("pack", *files(name), "-o-", saying="other sizes or operands")

    def test_swapped_lines_cost_their_branches_and_a_sidecar_remembers(self):
        """Two like branches meet in a batch product, and twelve more ops follow."""
        folder = DATA / "xnnpack_swapped_lines"
        done = self.dhmap("pack", *files(folder.name), "-o", "packed")
        self.assertIn("7 ops of method forward will have no source", done.stderr)
        program = folder / "model.pte"
        for given in [program, folder / "old.etrecord"], ["packed"], [program, "packed"]:
            report = self.report(folder / "run.etdump", *given)
            modules = {row["module"] for row in report["rows"] if row["match"] == "inferred"}
            self.assertEqual(modules - {None, ""}, {f"tail.{i}" for i in range(12)})
            self.assertEqual(self.row(report, "TanH (NC) #1")["match"], "partition")

    def test_force_keeps_the_handles(self):
        done = self.dhmap("pack", *files("xnnpack_swapped_lines"), "--force", "-o-")
        [call] = json.loads(done.stdout)["methods"][0]["instructions"]
        self.assertTrue(all(step.get("handles") for step in call["steps"]))


class Swaps(Case):
    def test_another_function_has_no_source(self):
        done = self.dhmap("pack", *files("gelu_for_relu"), "-o", "packed")
        self.assertIn("warning: 4 ops of method forward will have no source", done.stderr)
        rows = self.report(DATA / "gelu_for_relu/run.etdump", "packed")["rows"]
        self.assertEqual([row["match"] for row in rows if "gelu" in row["name"]], ["unknown"] * 4)

    def test_equivalent_ops_keep_their_source_and_a_note_that_outlives_the_record(self):
        """A late pass made `add` of each `sub` and `clamp` of each `relu`, which is every op."""
        self.assertNotIn(
            "warning", self.dhmap("pack", *files("equivalents"), "-o", "packed").stderr
        )
        report = self.report(DATA / "equivalents/run.etdump", "packed")
        ops = sorted(row["op"] for row in report["rows"] if row["match"] == "inferred")
        self.assertEqual(ops, ["aten.relu", "aten.relu", "aten.sub", "aten.sub"])
        self.assertIn("the record is stale", report["notes"][0])

    def test_each_command_tells_of_them(self):
        pack = ["pack", *files("equivalents"), "-o", "packed"]
        for words in pack, ["check", "packed"], ["lookup", "packed", "--instruction", 0]:
            self.assertIn("note: swapped ops", self.dhmap(*words).stderr)


if __name__ == "__main__":
    main()
