"""Real programs that depart from their records: language models, and other late passes."""

import itertools
import json
import os
import sys

from harness import TESTS, Case, main

sys.path.append(str(TESTS / "runtimes/executorch/interop"))
from model_trial.score import faults_of  # noqa: E402
from xnnpack_trial.score import score_capture  # noqa: E402

DATA = TESTS / "runtimes/executorch/data"
LLAMA = DATA / "models" / "llama_q8_cache"


class Models(Case):
    def test_every_kernel_has_the_op_and_module_that_were_written(self):
        folders = sorted(DATA.glob("models/*"))
        self.assertEqual(len(folders), 4)
        for folder in folders:
            self.dhmap("pack", folder, "-o", "packed")
            for files in [folder], [folder / "run.etdump", "packed"]:
                with self.subTest(folder.name, files=files[-1]):
                    self.assertEqual(faults_of(self.report(*files), folder), [])

    def test_every_xnnpack_event_has_its_right_answer(self):
        for folder in DATA / "models/in_place", LLAMA:
            score = score_capture(os.environ["DHMAP"], folder, self.folder / "packed")
            self.assertGreater(score.events, 0)
            self.assertEqual(score.faults, [], folder.name)

    def test_each_update_of_a_quantized_cache_is_its_own_op(self):
        rows = [row for row in self.report(LLAMA)["rows"] if "update_cache" in row["name"]]
        rows.sort(key=lambda row: row["instruction"])
        names = ["auto_functionalized_v2", *(f"auto_functionalized_v2_{i}" for i in range(1, 6))]
        self.assertEqual([row["nodes"] for row in rows], [[name] for name in names])
        self.assertEqual({row["match"] for row in rows}, {"inferred"})

    def test_the_exporters_artefacts_are_no_modules_and_not_left_behind(self):
        self.assertNotIn("_empty_nn", json.dumps(self.report(LLAMA, by="module")))
        [method] = [
            each
            for each in json.loads(self.dhmap("show", LLAMA, "--format", "json").stdout)["methods"]
            if each["name"] == "forward"
        ]
        left = {each["op"] for each in method["delegation"] if each["placement"] == "left-behind"}
        self.assertIn("llama.update_cache.default", left)
        self.assertFalse([op for op in left if "assert" in op or "_operator" in op])

    def test_a_record_alone_names_what_it_can_and_asks_for_the_program(self):
        report = self.report(LLAMA / "run.etdump", LLAMA / "model.etrecord")
        self.assertEqual(report["warnings"], [])
        self.assertEqual(self.row(report, "llama::custom_quantized_sdpa.out")["match"], "exact")
        self.assertIn("--program", report["notes"][0])


class Passes(Case):
    def kernels(self, name):
        """Each instruction's kernel, with its source op and module."""
        folder = DATA / "late" / name
        self.assertNotIn("warning", self.dhmap("pack", folder, "-o", "packed").stderr)
        found = []
        for index in range(len(json.loads(self.read("packed"))["methods"][0]["instructions"])):
            done = self.dhmap("lookup", "packed", "--instruction", index, "--format", "json")
            first = json.loads(done.stdout)["matches"][0]
            found.append((first["kernel"], first["source_op"], first["module"] or ""))
        return found

    def read(self, name):
        return (self.folder / name).read_text()

    def test_cadence_swaps_kernels(self):
        expected = [
            ("cadence::conv2d.out", "aten.conv2d", "0"),
            ("aten::relu.out", "aten.relu", "1"),
            ("cadence::fully_connected.out", "aten.linear", "3"),
        ]
        self.assertEqual(self.kernels("cadence"), expected)

    def test_cortex_m_swaps_and_fuses_kernels(self):
        ops = [op.removeprefix("aten.") for _, op, _ in self.kernels("cortex_m")[1:8]]
        self.assertEqual(
            ops, ["pad", "conv2d", "permute", "permute", "transpose", "linear", "softmax"]
        )

    def test_a_transformed_op_keeps_the_name_that_was_written(self):
        self.assertEqual(self.kernels("transform_pass")[0], ("aten::add.out", "aten.mul", ""))

    def test_a_custom_op_that_mutates_has_its_line(self):
        row = self.row(self.report(DATA / "late/update_cache"), "llama::update_cache.out")
        found = (row["match"], row["op"], row["source"])
        self.assertEqual(found, ("inferred", "llama.update_cache", "kv.py:9"))

    def test_like_kernels_between_xnnpack_calls_are_told_apart_by_the_steps_they_read(self):
        found = self.kernels("in_place_twins")[1:4]
        self.assertEqual(found, [("aten::index_put_", "aten.index_put_", each) for each in "abc"])

    def test_a_long_concatenation_is_no_contradiction(self):
        self.assertEqual(self.kernels("long_cat")[0][1], "aten.add")

    def test_the_line_of_a_failing_instruction_is_one_row(self):
        table = self.dhmap("lookup", DATA / "late/update_cache", "--instruction", 4).stdout
        self.assertRegex(table, r"^.*\n.*aten.sum.dim_IntList .*kv.py:10\n$")
        self.dhmap("lookup", DATA / "late/update_cache", "--instruction", 5, status=1)
        self.assertRegex(self.dhmap("show", DATA / "late/update_cache").stdout, r"sum +kv.py:10\n")

    def test_no_program_takes_another_models_record(self):
        folders = sorted([*DATA.glob("late/*"), *DATA.glob("models/*")])
        for one, other in itertools.permutations(folders, 2):
            with self.subTest(program=one.name, record=other.name):
                self.refused("pack", one / "model.pte", "--from", other / "model.etrecord", "-o-")


if __name__ == "__main__":
    main()
