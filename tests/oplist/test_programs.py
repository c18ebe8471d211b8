"""`dhmap ops` on programs and maps."""

import json
import re
from collections import Counter

from executorch_files import pte
from flatbuffer import build, i32, u8
from harness import CAPTURES, Case, main

PORTABLE = CAPTURES / "cnn_portable"


def operators(text):
    return re.findall(r"^  (\S+):$", text.split("\noperators:")[1], re.M)


def tensor(dtype, *order):
    return {0: u8(5), 1: {0: u8(dtype), 3: bytes(order)}}


def tensor_list(kind, *items):
    return {0: u8(kind), 1: {0: [i32(each) for each in items]}}


def one_call(values, arguments, names=("a::f",)):
    """A program that declares these operators, and calls the first."""
    call = {0: u8(1), 1: {0: i32(0), 1: [i32(each) for each in arguments]}}
    plan = {0: "forward", 2: values, 5: [{2: [call]}], 6: [{0: name, 1: "out"} for name in names]}
    return build({1: [plan]}, b"ET12")


class Listing(Case):
    def listed(self, *sources):
        return self.dhmap("ops", "list", *sources).stdout

    def test_kernel_keys(self):
        number, nothing = {0: u8(2), 1: {}}, {0: u8(1), 1: {}}
        values = [tensor(6, 0, 2, 3, 1), tensor(3), number, nothing]
        values += [tensor_list(10, 1, 0), tensor_list(10), tensor_list(11, -1, 3, 0)]
        values += [tensor_list(11, -1, 3)]
        for arguments, key in [
            ([0, 2, 1, 1], "v1/6;0,2,3,1|3;|3;"),
            ([4, 5], "v1/3;"),
            ([6, 7], "v1/6;0,2,3,1"),
            ([2, 3], "v1"),
        ]:
            with self.subTest(key):
                text = self.listed(self.write("model.pte", one_call(values, arguments)))
                self.assertIn(f"et_kernel_metadata:\n  a::f.out:\n  - {key}\ninclude", text)

    def test_an_operator_that_is_declared_and_never_called(self):
        text = self.listed(self.write("model.pte", one_call([], [], ["a::f", "a::idle"])))
        self.assertEqual(operators(text), ["a::f.out", "a::idle.out"])

    def test_a_long_name_is_kept_whole(self):
        name = "a::" + "f" * 300
        self.assertIn(f"{name}.out", self.listed(self.write("m.pte", one_call([], [], [name]))))

    def test_several_programs_and_methods(self):
        first = pte(
            {"a": [("kernel", "x::sin.out"), ("delegate", "Toy")], "b": [("kernel", "x::f")]}
        )
        second = pte({"forward": [("kernel", "x::sin.out")]})
        text = self.listed(self.write("one.pte", first), self.write("two.pte", second))
        self.assertEqual(operators(text), ["x::f", "x::sin.out"])
        self.assertIn("x::sin.out:\n    debug_info:\n    - one.pte\n    - two.pte\n", text)

    def test_a_sidecar_gives_its_programs_list(self):
        for folder in sorted(path.parent for path in CAPTURES.glob("*/model.pte")):
            with self.subTest(folder.name):
                program = folder / "model.pte"
                self.dhmap("pack", program, "--from", folder / "model.etrecord", "-o", "sidecar")
                self.assertEqual(self.listed("sidecar"), self.listed(program))

    def test_a_record_gives_every_overload_with_a_warning(self):
        done = self.dhmap("ops", "list", CAPTURES / "sincos" / "model.etrecord")
        self.assertEqual(operators(done.stdout), ["aten::cos", "aten::sin"])
        self.assertNotIn("include_all_overloads: false", done.stdout)
        self.assertIn("names no kernel for 2", done.stderr)

    def test_a_map_lists_only_what_was_left_behind(self):
        nodes = [{"name": name, "op": f"aten.{name}.default"} for name in ("sin", "cos", "tan")]
        calls = [{"backend": "Toy", "nodes": ["sin"]}, {"op": "aten::cos.out", "nodes": ["cos"]}]
        source = {"methods": [{"name": "forward", "nodes": nodes, "instructions": calls}]}
        text = self.listed(self.write("map.json", source))
        self.assertEqual(operators(text), ["aten::cos.out", "aten::tan"])
        self.assertIn("aten::cos.out:\n  - default\n", text)

    def test_other_files_are_refused(self):
        cut = self.write("cut.pte", (PORTABLE / "model.pte").read_bytes()[:300])
        self.refused("ops", "list", cut, saying="cut.pte")
        self.refused("ops", "list", PORTABLE / "run.etdump", saying="ETDump")

    def test_the_corpus_pairs_are_equal_to_the_byte(self):
        for name in ("add", "kws", "tier1_arm"):
            expected = self.corpus(f"selective-build/{name}.selected_operators.yaml").read_text()
            self.assertEqual(self.listed(self.corpus(f"executorch/{name}.pte")), expected)

    def test_the_corpus_programs_have_their_known_contents(self):
        rows = [line.split("\t") for line in self.corpus("EXPECTED.tsv").read_text().splitlines()]
        rows = [row for row in rows if row[0].endswith(".pte")]
        self.assertGreater(len(rows), 5)
        for name, count, facts, *_ in rows:
            with self.subTest(name):
                path = self.corpus(name)
                methods = json.loads(self.dhmap("show", path, "--format", "json").stdout)["methods"]
                calls = [call for method in methods for call in method["instructions"]]
                delegates = dict(Counter(call["backend"] for call in calls if call["backend"]))
                ours = (
                    f"instructions; methods {len(methods)}; operator entries "
                    f"{len(operators(self.listed(path)))}; delegates {delegates or 'none'}"
                )
                self.assertEqual((len(calls), ours), (int(count), facts))


class Shipping(Case):
    def test_a_new_model_on_an_old_runtime(self):
        self.dhmap("ops", "list", PORTABLE / "model.pte", "-o", "runtime.yaml")
        self.dhmap("ops", "diff", PORTABLE / "model.pte", "runtime.yaml")
        done = self.dhmap("ops", "diff", CAPTURES / "sincos/model.pte", "runtime.yaml", status=1)
        self.assertEqual(done.stdout.split()[2::3], ["aten::cos.out", "aten::sin.out"])

    def test_a_new_dtype_is_missing_too(self):
        old, new = (self.write(f"{each}.pte", one_call([tensor(each, 0)], [0])) for each in (6, 4))
        self.assertIn("a::f.out  v1/4;0", self.dhmap("ops", "diff", new, old, status=1).stdout)

    def test_a_program_needs_no_root_or_training_flag(self):
        words = self.write("model.pte", one_call([], [])), self.write("list", "- a::f")
        self.dhmap("ops", "diff", *words, "--legacy-flags", "none")


def node(name, op, handle, module, line):
    source = [{"file": "/src/net.py", "line": line}, {"file": "/site-packages/torch/x.py"}]
    return {"name": name, "op": op, "handle": handle, "module": module, "source": source}


class Why(Case):
    def uses(self, operator, *words, status=0):
        done = self.dhmap("ops", "why", operator, *words, "--format", "json", status=status)
        return json.loads(done.stdout)["uses"]

    def setUp(self):
        super().setUp()
        nodes = [
            node("taken", "aten.add.Tensor", 1, "stem", 3),
            node("t", "aten.permute_copy.default", 2, "head", 7),
            node("bias", "aten.add.Tensor", 2, "head", 7),
            node("shift", "aten.add.Scalar", 3, "tail", 9),
        ]
        calls = [
            {"backend": "Toy", "handles": [1, 2]},
            {"op": "aten::add.out", "handles": [2]},
            {"op": "aten::add.Scalar_out", "handles": [3]},
            {"op": "executorch_prim::add.Scalar"},
        ]
        self.write("map", {"methods": [{"name": "forward", "nodes": nodes, "instructions": calls}]})

    def test_only_what_was_left_behind_pulls_a_kernel_in(self):
        [use] = self.uses("aten::add.out", "--map", "map")
        expected = {"instruction": 1, "node": "bias", "module": "head", "line": 7}
        self.assertEqual({key: use[key] for key in expected}, expected)
        table = self.dhmap("ops", "why", "aten::add.out", "--map", "map").stdout
        self.assertRegex(table, r"aten::add.out +aten.add.Tensor +head +net.py:7\n$")
        self.assertEqual(self.uses("aten::permute_copy.out", "--map", "map", status=1), [])

    def test_names_match_whole_with_or_without_overload_and_namespace(self):
        for name, expected in [
            ("aten::add", [1, 2]),
            ("aten.add", [1, 2]),
            ("add.out", [1]),
            ("add", [1, 2, 3]),
            ("aten::ad", []),
            ("custom::add", []),
        ]:
            with self.subTest(name):
                uses = self.uses(name, "--map", "map", status=int(not expected))
                self.assertEqual([use["instruction"] for use in uses], expected)

    def test_a_record_gives_the_same_lines_with_and_without_its_program(self):
        words = ["aten::convolution.out", "--map", PORTABLE / "model.etrecord"]
        alone, joined = self.uses(*words), self.uses(*words, "--program", PORTABLE / "model.pte")
        self.assertTrue(all(use["module"] and use["line"] and use["kernel_key"] for use in joined))
        self.assertEqual(alone, [{**use, "kernel": None, "kernel_key": None} for use in joined])


if __name__ == "__main__":
    main()
