"""`dhmap ops` on lists: reading, refusing, asking and comparing."""

import gzip
import json

from harness import Case, main

PLAIN = "operators:\n  aten::add:\n    is_root_operator: false\n"
WRITTEN = """\
build_features: []
custom_classes: []
et_kernel_metadata: {}
include_all_non_op_selectives: false
include_all_operators: false
kernel_metadata: {}
operators:
  aten::add:
    include_all_overloads: true
    is_root_operator: false
    is_used_for_training: true
"""


class Reading(Case):
    def merged(self, *contents):
        paths = [self.write(f"{i}.yaml", each) for i, each in enumerate(contents)]
        return self.dhmap("ops", "merge", *paths).stdout

    def test_every_spelling_gives_the_same_list(self):
        for content in [
            PLAIN,
            WRITTEN,
            *(PLAIN.replace("false", word) for word in ("No", "off", "FALSE")),
            "\ufeff" + PLAIN.replace("\n", "\r\n"),
            PLAIN.encode("utf-16"),
            gzip.compress(PLAIN.encode()),
            f"%YAML 1.1\n---\n# methods\n{PLAIN}...\n",
            {"operators": {"aten::add": {"name": "aten::add", "is_root_operator": False}}},
            "operators: 3\n" + PLAIN.replace("false", "maybe\n    is_root_operator: no"),
            "operators:\n  aten::add: &a {is_root_operator: no, include_all_overloads: no}\n"
            "  aten::add: {<<: *a, include_all_overloads: yes}\n",
        ]:
            with self.subTest(content=content):
                self.assertEqual(self.merged(content), WRITTEN)

    def test_output_is_sorted_whatever_the_order(self):
        lists = ["[b::b, a::a]", "{operators: {c::c: {}}, debug_info: [z, a, z]}"]
        text = self.merged(*lists)
        self.assertEqual(self.merged(*reversed(lists)), text)
        self.assertRegex(text, r"(?s)debug_info:\n- a\n- z\n.*a::a.*b::b.*c::c")

    def test_debug_values_become_text(self):
        text = self.merged("debug_info: [null, yes, 12, 'no', {model: [v1, 2]}]")
        self.assertIn("- '12'\n- None\n- 'True'\n- 'no'\n- '{''model'': [''v1'', 2]}'\n", text)

    def test_faults_are_refused_with_their_place(self):
        for content, place, cause in [
            ("", "1:1", "empty"),
            ("# nothing\n", "1:1", "empty"),
            ("invalid:\n", "1:1", "unknown key `invalid`"),
            ("aten::add aten::sub", "1:1", "a mapping"),
            (PLAIN + "    invalid: 1\n", "4:5", "unknown key `invalid` in aten::add"),
            (PLAIN + "    name: aten::sub\n", "4:11", "must equal"),
            (PLAIN + "    debug_info: model\n", "4:17", "must be a list"),
            *((PLAIN.replace("false", bad), "3:23", "true or false") for bad in ("y", "1", "'no'")),
            ("operators: null", "1:12", "must be a mapping"),
            ("operators:\n  aten::add: ~", "2:14", "`aten::add` must be a mapping"),
            ("kernel_metadata: []", "1:18", "must be a mapping"),
            ("et_kernel_metadata: {f: default}", "1:25", "must be a list"),
            ("custom_classes: [a, [b]]", "1:21", "must be text"),
            ("- aten::add\n- 3\n", "2:3", "must be text"),
            ("include_all_operators: [", "2:1", "not valid YAML"),
            ('{"operators": {"f": {"is_root_operator": 1}}}', "1:42", "true or false"),
        ]:
            with self.subTest(content):
                path = self.write("bad.yaml", content)
                self.refused("ops", "merge", path, saying=[f"bad.yaml:{place}: ", cause])

    def test_deep_nesting_and_runaway_aliases_are_refused(self):
        laughs = "debug_info:\n- &a0 [x]\n" + "".join(
            f"- &a{i + 1} [{', '.join([f'*a{i}'] * 10)}]\n" for i in range(30)
        )
        for content, cause in [
            ("debug_info: " + "[" * 100000, "nested deeper"),
            (laughs, "aliases expand"),
            ("debug_info: &a [*a]", "anchor"),
        ]:
            self.refused("ops", "merge", self.write("bad.yaml", content), saying=cause)

    def test_a_failed_merge_writes_nothing(self):
        good, bad, out = self.write("a", PLAIN), self.write("b", "invalid:"), self.write("c", "old")
        self.refused("ops", "merge", good, bad, "-o", out)
        self.refused("ops", "merge", good, "-o", good, saying="overwrite")
        self.assertEqual((out.read_text(), good.read_text()), ("old", PLAIN))

    def test_the_corpus_survives_a_round_trip(self):
        paths = sorted(self.corpus("selective-build").glob("*.yaml"))
        self.assertGreater(len(paths), 5)
        for path in paths:
            with self.subTest(path.name):
                text = self.dhmap("ops", "merge", path).stdout
                self.assertEqual(self.merged(text), text)
                if "selected_operators" in path.name:
                    self.assertEqual(text, path.read_text())
                    continue
                names = [line[2:] for line in path.read_text().splitlines()]
                self.assertEqual(text.count("include_all_overloads: true"), len(names))
                self.assertEqual([name for name in names if f"  {name}:\n" not in text], [])

    def test_a_merge_equals_torchgens(self):
        add, roots, merged = (
            self.corpus(f"selective-build/{name}.selected_operators.yaml").read_text()
            for name in ("add", "rootops", "merged")
        )
        self.assertEqual(self.merged(add, roots), merged)


class Asking(Case):
    def has(self, content, *words, answer):
        path = self.write("list.yaml", content)
        done = self.dhmap("ops", "has", path, *words, status=int(not answer))
        self.assertEqual(done.stdout, "yes\n" if answer else "no\n")

    def test_operators(self):
        self.has(PLAIN, "aten::add.float", answer=True)
        self.has(PLAIN, "aten::sub", answer=False)
        self.has(PLAIN, "aten::add", "--root", answer=False)
        self.has(PLAIN, "aten::add", "--training", answer=True)
        self.has(PLAIN, "aten::add", "--training", "--root", answer=False)

    def test_dtypes(self):
        content = "kernel_metadata: {add/sub_kernel: [float]}"
        self.has(content, "--kernel", "add/sub_kernel", "--dtype", "float", answer=True)
        self.has(content, "--kernel", "add/sub_kernel", "--dtype", "int8", answer=False)

    def test_the_flags_of_a_legacy_list(self):
        self.has("- aten::add", "aten::add.out", "--root", "--training", answer=True)
        for which in ("both", "root", "training", "none"):
            for flag in ("root", "training"):
                words = "aten::add", f"--{flag}", "--legacy-flags", which
                self.has("- aten::add", *words, answer=which in ("both", flag))

    def test_kernel_keys(self):
        words = ["ops", "has", self.write("list.yaml", "et_kernel_metadata: {f: [v1/6;0]}")]
        offers = ["--kernel-key", "default", "--kernel-key", "v2/6;0"]
        self.assertEqual(self.dhmap(*words, "f", *offers).stdout, "v2/6;0\n")
        self.assertEqual(self.dhmap(*words, "g", *offers, status=1).stdout, "")
        done = self.dhmap(*words, "f", "--kernel-key", "v1/3;0", status=1)
        self.assertIn("no kernel for v1/6;0", done.stderr)

    def test_bad_usage(self):
        path = self.write("list.yaml", PLAIN)
        self.refused("ops", saying="usage")
        self.refused("ops", "sort", saying="no command sort")
        self.refused("ops", "has", path, saying="needs either")
        self.refused("ops", "has", path, "--kernel", "k", saying="go together")
        self.refused("ops", "has", path, "--kernel=k", "--dtype=d", "--root", saying="one thing")
        self.assertIn("dhmap ops why", self.dhmap("ops", "--help").stdout)


def keyed(*keys):
    return {"operators": {"f": {}}, "et_kernel_metadata": {"f": list(keys)}}


class Comparing(Case):
    def test_what_one_list_needs_and_another_lacks(self):
        everything = {"include_all_operators": True}
        weak = dict.fromkeys(
            ["include_all_overloads", "is_root_operator", "is_used_for_training"], False
        )
        extras = {
            "kernel_metadata": {"k": ["int"]},
            "custom_classes": ["C"],
            "build_features": ["B"],
        }
        for needed, available, expected in [
            (keyed("v1/6;"), {}, ["operator f"]),
            ({}, keyed("v1/6;"), []),
            (keyed("v1/6;", "v1/3;"), keyed("v2/6;"), ["kernel-key f v1/3;"]),
            (keyed("v1/6;"), keyed("default"), []),
            (keyed("default"), keyed("v1/6;"), ["kernel-key f default"]),
            (keyed("v1/6;"), {**keyed(), "et_kernel_metadata": {"g": []}}, ["kernel-key f v1/6;"]),
            (keyed("v1/6;"), ["f"], []),
            (keyed("v1/6;"), everything, []),
            (["f.out"], ["f"], []),
            (keyed(), {"operators": {"f": weak}}, ["overloads f", "root f", "training f"]),
            (everything, ["f"], ["flag include_all_operators"]),
            ([], {}, ["flag include_all_non_op_selectives"]),
            (extras, {}, ["dtype k int", "build-feature B", "custom-class C"]),
            (extras, extras, []),
            (extras, [], []),
        ]:
            with self.subTest(needed=needed, available=available):
                words = ["ops", "diff", self.write("a", needed), self.write("b", available)]
                done = self.dhmap(*words, "--format", "json", status=int(bool(expected)))
                gaps = json.loads(done.stdout)["missing"]
                self.assertEqual([" ".join(filter(None, gap.values())) for gap in gaps], expected)

    def test_the_table_says_when_keys_were_not_compared(self):
        done = self.dhmap("ops", "diff", self.write("a", keyed("v1/6;")), self.write("b", ["f"]))
        self.assertIn("Kernel keys were not compared", done.stdout)


if __name__ == "__main__":
    main()
