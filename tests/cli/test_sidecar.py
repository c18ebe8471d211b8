"""Sidecars: their round trip, hand-written sources, and writes that fail."""

import json
import os
import random
import resource
import shutil
import signal
import unittest

from harness import CAPTURES, TESTS, Case, main

YAML = """\
# A map as a person writes it.
methods:
  - name: forward
    nodes:
      - &layer {name: conv, op: aten.conv2d, module: 0, source: [{file: net.py, line: 4}]}
      - {<<: *layer, name: relu, op: aten.relu}
      - {name: No, op: aten.tan}
    instructions:
      - backend: Toy
        entries:
          - nodes: [relu, conv]
          - handles: [3, null, 3]
      - backend: Toy
        entries:
          - {id: 22, handles: [1]}
          - {id: "22", handles: [2]}
"""


def random_text(rng):
    return "".join(rng.choices('ab"\\/ \n\x1b\x85<é漢😀0', k=rng.randrange(6)))


def random_handles(rng):
    return sorted(rng.sample([0, 1, 2, 7, 2**31, 2**32 - 2], rng.randrange(4)))


def random_nodes(rng, depth=0):
    nodes = []
    for _ in range(rng.randrange(4)):
        node = {"name": random_text(rng), "handle": rng.choice([None, 0, 5, 2**32 - 2])}
        optional = {
            "op": random_text(rng),
            "kind": rng.choice(["input", "output"]),
            "inputs": [random_text(rng)],
            "outputs": [random_text(rng), random_text(rng)],
            "module": random_text(rng),
            "origin": random_text(rng),
            "source_op": random_text(rng),
            "source": [{"file": random_text(rng), "line": rng.randrange(2**32), "function": "f"}],
            "subgraphs": [{"nodes": random_nodes(rng, depth + 1) if depth < 2 else []}],
        }
        nodes.append({**node, **{k: v for k, v in optional.items() if rng.random() < 0.5}})
    return nodes


def random_instruction(rng, index):
    common = {"index": index, "handles": random_handles(rng)}
    ids = rng.sample([0, 1, -1, 2**53 - 1, -(2**53) + 1, "0", "", "é"], rng.randrange(6))
    step = {"type": "Add", "traits": ["f32"], "handles": [1], "reads": [9, 9], "writes": [2]}
    entries = [{"id": each, "handles": random_handles(rng)} for each in ids]
    return rng.choice(
        [
            {**common, "kind": "kernel", "op": random_text(rng), "basis": "inferred"},
            {**common, "kind": "jump", "target": rng.randrange(99)},
            {**common, "kind": "delegate", "backend": "B", "entries": entries, "steps": [step]},
            {**common, "kind": "delegate", "entries": [{"id": 0, "from": ids}]},
        ]
    )


def one_instruction(entries):
    nodes = [{"name": "a"}, {"name": "twin"}, {"name": "twin"}]
    return {"methods": [{"name": "m", "nodes": nodes, "instructions": [{"entries": entries}]}]}


class Sidecar(Case):
    def setUp(self):
        super().setUp()
        self.write("model.bin", b"compiled")

    def pack(self, source):
        self.dhmap("pack", "model.bin", "--from", self.write("source", source))
        return (self.folder / "model.bin.dhmap").read_bytes()

    def refuses(self, source, *phrases):
        self.refused("pack", "model.bin", "--from", self.write("source", source), saying=phrases)
        self.assertEqual(sorted(os.listdir(self.folder)), ["model.bin", "source"])

    def test_random_maps_survive_a_round_trip(self):
        rng = random.Random(1)
        for _ in range(40):
            methods = [
                {
                    "name": f"{number}{random_text(rng)}",
                    "nodes": random_nodes(rng),
                    "instructions": [random_instruction(rng, 3 * i) for i in range(4)],
                }
                for number in range(rng.randrange(3))
            ]
            packed = self.pack({"methods": methods})
            self.assertEqual(json.loads(packed)["methods"], methods)
            self.assertEqual(self.pack(packed), packed)

    def test_the_header_holds_the_fingerprint_that_xxhsum_prints(self):
        sidecar = json.loads(self.pack(YAML))
        self.assertEqual((sidecar["format"], sidecar["version"]), ("dhmap", 1))
        self.assertEqual(
            sidecar["program"],
            {"name": "model.bin", "size": 8, "xxh128": "2dcae02fee386d052592460269f51d0b"},
        )

    def test_a_hand_written_map_may_leave_out_handles_indices_and_identifiers(self):
        method = json.loads(self.pack(YAML))["methods"][0]
        nodes = [(node["name"], node["handle"], node.get("module")) for node in method["nodes"]]
        self.assertEqual(nodes, [("conv", 1, "0"), ("relu", 2, "0"), ("No", 3, None)])
        first, second = method["instructions"]
        self.assertEqual((first["index"], first["handles"], second["index"]), (0, [1, 2, 3], 1))
        self.assertEqual(
            first["entries"], [{"id": 0, "handles": [1, 2]}, {"id": 1, "handles": [3]}]
        )
        self.assertEqual([entry["id"] for entry in second["entries"]], [22, "22"])

    def test_editors_encodings_give_the_same_sidecar(self):
        expected = self.pack(YAML)
        for text in (YAML, expected.decode()):
            for encoding in ("utf-8-sig", "utf-16", "utf-16-be"):
                self.assertEqual(self.pack(text.replace("\n", "\r\n").encode(encoding)), expected)

    def test_an_unknown_key_is_a_warning(self):
        source = self.write("source", YAML.replace("module:", "modul:"))
        self.assertIn("`modul`", self.dhmap("pack", "model.bin", "--from", source).stderr)

    def test_mistakes_in_entries_are_refused_by_name(self):
        cases = {
            "22 is already used": [{"id": 22, "handles": [1]}, {"id": 22, "handles": [2]}],
            "every entry": [{"id": 0, "handles": [1]}, {"handles": [2]}],
            "not both": [{"handles": [1], "nodes": ["a"]}],
            "needs `handles`": [{"id": "x"}],
            "are missing": [{"handles": [None]}],
            "no node named `b`": [{"nodes": ["b"]}],
            "more than one node named `twin`": [{"nodes": ["twin"]}],
            "2^53": [{"id": 2**53 + 1, "handles": [1]}],
            "whole number": [{"handles": [1.5]}],
            "4294967295": [{"handles": [-1]}],
        }
        for phrase, entries in cases.items():
            with self.subTest(phrase):
                self.refuses(one_instruction(entries), "source:1:", phrase)

    def test_errors_give_the_line_and_column(self):
        self.refuses(YAML.replace("[3, null, 3]", "[3, x]"), "source:12:26:", "whole number")
        self.refuses('{"methods": [\n {"name": "m",\n  "nodes": 3}]}', "source:3:12:", "a list")
        self.refuses('{"methods": [],\n "methods": []}', "source:2:2:", "twice")
        self.refuses('{"methods": []}\n{}', "source:2:1:", "follows the end")
        self.refuses(b'{"methods": [{"name": "\xe9"}]}', "source:1:24:", "UTF-8")
        self.refuses('{"methods": [{"name": "a\\u0000b"}]}', "source:1:23:", "NUL")
        self.refuses("methods:\n  - name: m\n\tnodes: []", "source:3:1:", "not valid YAML")

    def test_comments_are_yamls_and_never_text(self):
        self.refuses('// a note\n{"methods": []}', "source:1:1:", "comment")
        self.refuses('{"methods": [/* a note */]}', "source:1:14:", "comment")
        self.assertEqual(self.pack('{"methods": [], # a "note // [\n}'), self.pack({"methods": []}))

    def test_damage_from_pasting_is_named(self):
        self.refuses(f"```yaml\n{YAML}```", "Markdown fence")
        self.refuses(YAML.replace("name: forward", "name:\u00a0forward"), "no-break space")

    def test_a_newer_version_is_refused_by_name(self):
        self.refuses({"format": "dhmap", "version": 2, "programs": []}, "version 2", "upgrade")

    def test_an_alias_cannot_form_a_cycle(self):
        self.refuses("methods: &a [*a]", "no finished anchor")

    def test_a_url_in_flow_style_yaml_is_no_comment(self):
        text = "{methods: [{name: f, nodes: [{name: a, source: [{file: file:///m.py, line: 1}]}]}]}"
        [node] = json.loads(self.pack(text))["methods"][0]["nodes"]
        self.assertEqual(node["source"], [{"file": "file:///m.py", "line": 1}])
        self.refused(
            "show", self.write("map", '{"methods":// none\n[]}'), saying="no such comments"
        )

    def test_half_a_character_of_utf16_is_named(self):
        self.write("map", "methods: []\n# ".encode("utf-16") + b"\x00\xd8a\x00")
        self.refused("show", "map", saying=["map: byte 30", "half a character"])

    def test_version_1_sidecars_still_open(self):
        stored = TESTS / "data" / "version1" / "cond.dhmap"
        report = self.report(CAPTURES / "cond" / "run.etdump", "--map", stored)
        self.assertEqual(self.row(report, "native_call_relu.out")["handles"], [8])
        for path in stored.parent.glob("*.dhmap"):
            methods = json.loads(path.read_text())["methods"]
            packed = json.loads(self.pack({"methods": methods}))["methods"]
            if path.name == "vulkan_cnn.dhmap":  # its entries hold positions, which name no op
                [call] = methods[0]["instructions"]
                call["entries"] = []
                del call["untyped_ids"]
            self.assertEqual(packed, methods)


class Writes(Case):
    def setUp(self):
        super().setUp()
        self.record = CAPTURES / "cnn_xnnpack" / "model.etrecord"
        self.program = (CAPTURES / "cnn_xnnpack" / "model.pte").read_bytes()
        self.write("model.pte", self.program)
        self.sidecar = self.write("model.pte.dhmap", "the old sidecar")

    def pack_within(self, size, on_overflow, status):
        def limit():
            signal.signal(signal.SIGXFSZ, on_overflow)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        words = ["pack", "model.pte", "--from", self.record]
        return self.dhmap(*words, status=status, preexec_fn=limit, restore_signals=False)

    def test_a_full_disk_leaves_the_old_file_and_no_other(self):
        self.assertIn(
            "model.pte.dhmap: cannot write", self.pack_within(999, signal.SIG_IGN, 2).stderr
        )
        self.assertEqual(self.sidecar.read_text(), "the old sidecar")
        self.assertEqual(sorted(os.listdir(self.folder)), ["model.pte", "model.pte.dhmap"])

    def test_a_kill_during_the_write_leaves_the_old_file(self):
        self.pack_within(999, signal.SIG_DFL, -signal.SIGXFSZ)
        self.assertEqual(self.sidecar.read_text(), "the old sidecar")
        self.assertEqual((self.folder / "model.pte").read_bytes(), self.program)

    def test_no_input_is_ever_overwritten(self):
        record = self.write("copy.etrecord", self.record.read_bytes())
        trace = self.write("run.etdump", (self.record.parent / "run.etdump").read_bytes())
        (self.folder / "link").symlink_to("model.pte")
        for target in ("model.pte", "link", record):
            self.refused("pack", "model.pte", "--from", record, "-o", target, saying="overwrite")
        self.dhmap("pack", "model.pte", "--from", record)
        for target in (trace, "model.pte", self.sidecar):
            self.refused(
                "report", trace, "--program", "model.pte", "-o", target, saying="overwrite"
            )
        self.assertEqual((self.folder / "model.pte").read_bytes(), self.program)

    def test_nor_is_one_that_was_found_in_a_folder_or_holds_weights(self):
        shutil.copytree(TESTS / "bytes/data/cnn_ptd", self.folder / "run")
        self.dhmap("pack", "run")
        trace = self.write("times.csv", "name,duration_us\na,1\n")
        for target, *words in [
            ("model.pte", "ops", "list", "run"),
            ("model.pte.dhmap", "compose", "run", "run"),
            ("model.ptd", "report", trace, "run/model.pte", "run/model.ptd"),
            ("model.ptd", "report", trace, "run", "--format", "html"),
            ("model.ptd", "size", "run"),
        ]:
            self.refused(*words, "-o", f"run/{target}", saying="overwrite")

    def test_a_link_and_a_mode_survive(self):
        self.sidecar.chmod(0o640)
        (self.folder / "link").symlink_to(self.sidecar.name)
        self.dhmap("pack", "model.pte", "--from", self.record, "-o", "link")
        self.assertEqual(json.loads(self.sidecar.read_text())["format"], "dhmap")
        self.assertEqual(self.sidecar.stat().st_mode & 0o777, 0o640)

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no /dev/full")
    def test_a_full_standard_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            for words in (["report", self.record.parent / "run.etdump"], ["--help"]):
                self.assertIn("cannot write", self.dhmap(*words, status=2, stdout=full).stderr)

    def test_a_closed_pipe_ends_the_command(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        words = ["events", self.record.parent / "run.etdump"]
        self.assertEqual(self.dhmap(*words, status=-signal.SIGPIPE, stdout=writer).stderr, "")
        ignoring = self.dhmap(*words, status=2, stdout=writer, restore_signals=False)
        self.assertIn("cannot write", ignoring.stderr)


if __name__ == "__main__":
    main()
