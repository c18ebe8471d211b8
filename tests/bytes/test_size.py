"""`dhmap size` on ExecuTorch programs."""

import random
import shutil
import struct

from bytes_case import CNN, EXECUTORCH, BytesCase, every_program, expected
from flatbuffer import build, u8, u32, u64
from harness import CAPTURES, main
from programs import INT8, chain, method, program, tensor, weights_file

VULKAN = EXECUTORCH / "data" / "vulkan"


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


class Labels(BytesCase):
    def test_every_program_sums_to_its_size(self):
        for path in every_program():
            self.assertEqual(self.size(path, by="kind")["total"], path.stat().st_size, path)

    def test_every_public_program_sums_to_its_size(self):
        paths = list(self.corpus("executorch").glob("*pte"))
        self.assertTrue(paths)
        for path in paths:
            size = self.size(path, by="kind")
            self.assertEqual(size["total"], path.stat().st_size, path)

    def test_each_module_has_the_weights_that_the_exporter_gave_it(self):
        self.assertEqual(self.weights(CNN), expected(CNN)["weights"])
        total = sum((CNN / name).stat().st_size for name in ("model.pte", "model.ptd"))
        for by in "module", "op", "kind", "dtype", "backend":
            self.assertEqual(self.size(CNN, by=by)["total"], total)

    def test_files_are_found_in_any_order_and_through_a_sidecar(self):
        files = [CNN / "model.ptd", CNN / "model.etrecord", CNN / "model.pte"]
        files.append(self.write("debug.bin", noise(64)))
        self.assertEqual(self.size(*files), self.size(CNN))
        shutil.copy(CNN / "model.pte", self.folder)
        self.dhmap("pack", "model.pte", "--from", CNN / "model.etrecord")
        self.assertEqual(self.size("model.pte", "--data", CNN / "model.ptd"), self.size(CNN))

    def test_an_op_has_its_module_and_line(self):
        row = self.row(self.size(CNN, by="op"), "aten.group_norm")
        self.assertEqual((row["module"], row["source"], row["bytes"]), ("norm", "model.py:36", 128))

    def test_with_no_map_it_goes_by_kind_and_says_why(self):
        table = self.dhmap("size", CAPTURES / "cnn_xnnpack" / "model.pte").stdout
        self.assertRegex(table, r"(?s)KIND\n.* weights\n.* delegate graph\n.*--map")
        backends = self.bytes_by("backend", CNN / "model.pte", CNN / "model.ptd")
        self.assertEqual((backends["(kernels)"], backends["(unread constants)"]), (128, 8))

    def test_a_batch_norm_with_no_handle_keeps_its_weights(self):
        size = self.size(EXECUTORCH / "xnnpack" / "data" / "preactivation_f32", by="op")
        self.assertIn("aten.batch_norm", [row["name"] for row in size["rows"]])
        self.assertNotIn("(inside XnnpackBackend)", [row["name"] for row in size["rows"]])

    def test_vulkan_weights_go_to_the_op_after_their_prepack(self):
        weights = self.weights(VULKAN / "cnn")
        self.assertEqual((weights["stem"], weights["head"]), (4 * (8 * 27 + 8), 4 * (12 * 5 + 5)))

    def test_scales_are_told_from_weights(self):
        kernel = "quantized_decomposed::embedding_byte.out"
        values = [tensor(8, 4, dtype=INT8, data=1), tensor(8, data=2), tensor(4, at=0)]
        built = program([method(values, [(kernel, 0, 1, 2, 2)])], [noise(32), noise(32, 1)])
        kinds = self.bytes_by("kind", self.write("model.pte", built))
        self.assertEqual((kinds["weights"], kinds["scales"]), (32, 32))
        for folder in VULKAN / "int4_linear_8da4w", EXECUTORCH / "xnnpack" / "data" / "keys_sym":
            kinds = self.bytes_by("kind", folder)
            self.assertLess(kinds["scales"], kinds["weights"], folder)

    def test_the_gap_after_a_constant_is_padding(self):
        built = program([chain([{"sizes": [1]}, {"sizes": [5]}])], [noise(4), noise(20)])
        flatbuffer = struct.unpack_from("<Q", built, 16)[0]
        self.assertEqual(
            self.bytes_by("kind", self.write("model.pte", built)),
            {"instructions": flatbuffer, "weights": 24, "padding": len(built) - flatbuffer - 24},
        )

    def test_the_first_value_of_a_mutable_buffer_is_state(self):
        plan = method([tensor(8, data=1, at=0)], [("aten::relu_.out", 0, 0)], arenas=[32])
        lists = [{0: u32(0), 1: [u64(0), u64(0)]}]
        root = {1: [plan], 4: [{0: u64(0), 1: u64(32)}], 6: lists}
        size = len(build(root, b"ET12", bytes(24)))
        built = build(root, b"ET12", b"eh00" + struct.pack("<IQQ", 24, size, size)) + noise(32)
        self.assertEqual(self.bytes_by("kind", self.write("model.pte", built))["state"], 32)

    def test_another_backend_is_one_row_that_names_its_modules(self):
        size = self.size(EXECUTORCH / "data" / "others" / "coreml_cnn")
        (row,) = [row for row in size["rows"] if "modules" in row]
        self.assertTrue(row["name"].startswith("(CoreMLBackend payload: stem, "), row)
        self.assertEqual((row["module"], row["weights"], row["modules"][-1]), (None, 0, "head"))

    def test_named_data_beside_an_unknown_backend_is_not_called_unread(self):
        plan = method([tensor(4, at=0)], [("Toy", 0)], arenas=[16])
        built = program([plan], [noise(64)], b"code", named={"blob": 0})
        path = self.write("model.pte", built)
        self.assertEqual(self.findings("unread", path), [])
        self.assertEqual(self.bytes_by("backend", path)["Toy"], 68)


class Choosing(BytesCase):
    def setUp(self):
        super().setUp()
        modules = ["layers.0.fc", "layers.1.fc", "layers.1.norm", "head", ""]
        self.model = self.layers({name: noise(1600 >> i, i) for i, name in enumerate(modules)})

    def test_layers_fold_and_paths_are_cut(self):
        row = self.row(self.size(self.model, "--fold"), "layers.*.fc")
        self.assertEqual((row["bytes"], row["repeats"]), (2400, 2))
        self.assertEqual(
            self.weights(self.model, "--depth", 1), {"layers": 2800, "head": 200, "": 100}
        )

    def test_what_is_left_out_stays_as_one_row(self):
        self.assertEqual(list(self.bytes_by("module", self.model, "--top", 1))[1:], ["(6 more)"])
        self.assertEqual(
            self.weights(self.model, "--focus", "fc$", "--ignore", "0"), {"layers.1.fc": 800}
        )

    def test_a_name_cannot_act_on_the_terminal(self):
        model = self.layers({"a\x1b[2J": noise(4096), "b": noise(4096)}, "hostile")
        table = self.dhmap("size", model).stdout
        self.assertNotIn("\x1b", table)
        self.assertEqual(table.count("a\\x1b[2J"), 2)


class Findings(BytesCase):
    def test_a_copy_is_named_with_both_readers(self):
        model = self.layers({"embed": noise(4096), "other": noise(4096, 1), "head": noise(4096)})
        (finding,) = self.findings("duplicate", model)
        readers = [constant["readers"][0]["module"] for constant in finding["constants"]]
        self.assertEqual((finding["bytes"], readers), (4096, ["embed", "head"]))
        self.assertIn("stored twice: for embed (aten.mul", self.dhmap("size", model).stdout)

    def test_each_copy_after_the_first_counts(self):
        sizes = {"a": 4, "b": 4, "c": 4, "d": 400, "e": 400}
        model = self.layers({name: noise(size) for name, size in sizes.items()})
        self.assertEqual(self.size(model)["duplicated"], 408)

    def test_one_byte_anywhere_tells_two_constants_apart(self):
        size = 9 << 20  # past one chunk of the hash
        constants = {
            f"m{at}": bytes(at) + b"\1" + bytes(size - at - 1) for at in (1000, size - 1000)
        }
        self.assertEqual(
            self.size(self.layers({**constants, "zero": bytes(size)}))["duplicated"], 0
        )

    def test_a_constant_that_nothing_reads_is_named(self):
        (finding,) = self.findings("unread", CNN)
        self.assertIn("stem.1.num_batches_tracked", finding["message"])
        self.assertEqual((finding["bytes"], finding["constants"][0]["file"]), (8, "model.ptd"))

    def test_a_constant_that_is_returned_is_read(self):
        built = program([method([tensor(4, data=1)], [], outputs=[0])], [noise(16)])
        self.assertEqual(self.findings("unread", self.write("model.pte", built)), [])

    def test_float_weights_stand_out_only_in_a_quantized_model(self):
        constants = {"embed": noise(8192), "fc": noise(2048, 1)}
        shapes = [{"sizes": [64, 32]}, {"sizes": [64, 32], "dtype": INT8}]
        (finding,) = self.findings("float-weights", self.layers(constants, "int8", shapes))
        self.assertIn("float32[64, 32] (8.19 kB) for embed", finding["message"])
        shapes[1] = {"sizes": [16, 32]}
        self.assertEqual(
            self.findings("float-weights", self.layers(constants, "float", shapes)), []
        )


class Growth(BytesCase):
    def setUp(self):
        super().setUp()
        self.old = self.layers({"fc": noise(4000), "norm": noise(400), "gone": noise(16)}, "old")
        self.new = self.layers({"fc": noise(4000), "norm": noise(2000), "added": noise(32)}, "new")

    def test_rows_rank_by_their_change(self):
        size = self.size(self.new, "--base", self.old)
        changes = [(row["name"], row["change"]) for row in size["rows"] if row["change"]]
        self.assertEqual(changes, [("norm", 1600), ("added", 32), ("gone", -16)])
        self.assertEqual((size["change"], size["total"] - size["base"]), (1616, 1616))
        table = self.dhmap("size", self.new, "--base", self.old).stdout
        self.assertRegex(table, r"\+1.60 kB +\+400.0% +400 B +2.00 kB +norm")

    def test_the_limit_decides_the_status(self):
        growth = 100 * 1616 / (self.old / "model.pte").stat().st_size
        for limit, status in (growth - 0.01, 1), (growth + 0.01, 0):
            size = self.size(self.new, "--base", self.old, "--fail-above", limit, status=status)
            self.assertEqual(size["exceeds"], bool(status))
        self.dhmap("size", self.old, "--base", self.old, "--fail-above", "0%")
        self.dhmap("size", self.old, "--base", self.new, "--fail-above", 0)

    def test_a_base_with_no_map_is_compared_by_kind(self):
        words = ["size", self.new, "--base", self.old / "model.pte"]
        self.assertRegex(self.dhmap(*words).stdout, r"\+1.62 kB .* weights")
        self.refused(*words, "--by", "module", saying="--base-map")
        self.dhmap(*words, "--by", "module", "--base-map", self.old / "model.etrecord")

    def test_absent_weights_cannot_pass_the_limit(self):
        self.refused("size", CNN / "model.pte", "--base", CNN, "--fail-above", 5, saying="--data")

    def test_options_that_make_no_sense_are_refused(self):
        self.refused("size", self.new, "--fail-above", 5, saying="--base")
        self.refused(
            "size", self.new, "--base", self.old, "--fail-above", "-1", saying="percentage"
        )
        self.refused(
            "size", self.new, "--base", self.old, "--format", "html", saying="table or json"
        )
        self.refused("size", self.new, "--by", "line", saying="dtype")


class WeightsFiles(BytesCase):
    def setUp(self):
        super().setUp()
        values = [tensor(4, key="a"), tensor(8, key="b"), tensor(4, at=0)]
        self.write("model.pte", program([method(values, [("aten::mul.out", 0, 1, 2, 2)])]))

    def test_a_program_says_that_its_weights_were_not_given(self):
        self.assertIn("--data", self.dhmap("size", CNN / "model.pte").stderr)
        size = self.size("model.pte")
        self.assertEqual((size["absent"], len(size["warnings"])), (48, 1))

    def test_several_files_serve_one_program(self):
        self.write("a.ptd", weights_file({"a": noise(16), "spare": noise(64)}))
        self.write("b.ptd", weights_file({"b": noise(32)}))
        self.write("other.ptd", weights_file({"c": noise(32)}))
        self.assertEqual(self.size("model.pte", "--data", "a.ptd")["absent"], 32)
        size = self.size(".")
        self.assertEqual([file["name"] for file in size["files"]], ["model.pte", "a.ptd", "b.ptd"])
        self.assertEqual((size["absent"], size["warnings"]), (0, []))

    def test_another_programs_weights_are_refused(self):
        foreign = {
            "nothing in it": {"c": noise(16)},
            "a has 64 bytes, but the program needs 16": {"a": noise(64), "b": noise(32)},
            "others of their sizes": {"a": noise(16), "retrained": noise(32)},
        }
        for cause, entries in foreign.items():
            path = self.write("foreign.ptd", weights_file(entries))
            self.refused(
                "size", "model.pte", "--data", path, saying=[path, "not the weights", cause]
            )
        self.refused(
            "size", CAPTURES / "sincos", "--data", CNN / "model.ptd", saying="nothing in it"
        )
        self.refused(
            "size", "model.pte", "--data", CNN / "model.etrecord", saying="not an ExecuTorch"
        )

    def test_a_file_that_is_cut_off_is_refused(self):
        path = self.write("cut.ptd", (CNN / "model.ptd").read_bytes()[:-2000])
        self.refused("size", CNN / "model.pte", "--data", path, saying=[path, "cut off"])

    def test_no_input_is_overwritten(self):
        self.write("a.ptd", weights_file({"a": noise(16)}))
        for name in "a.ptd", "model.pte":
            self.refused("size", ".", "-o", name, saying="overwrite")


class BadInput(BytesCase):
    def refuses(self, built, *saying):
        self.refused("size", self.write("model.pte", built), saying=["model.pte", *saying])

    def two_constants(self, **wrong):
        plan = chain([{"sizes": [8]}, {"sizes": [4]}])
        return program([plan], [noise(32), noise(16)], b"payload!", **wrong)

    def test_constants_that_overlap(self):
        self.refuses(self.two_constants(offsets=[0, 24]), "(weights) overlap")
        self.refuses(self.two_constants(offsets=[0, 0]), "(weights) overlap")

    def test_segments_that_overlap(self):
        self.refuses(self.two_constants(segments=[(0, 48), (40, 16)]), "overlap", "a segment")

    def test_offsets_that_leave_their_segment_or_the_file(self):
        self.refuses(self.two_constants(offsets=[0, 40]), "constant 2 has 16 bytes, but only 8")
        self.refuses(self.two_constants(offsets=[0, 2**64 - 8]), "only 0 are left")
        self.refuses(self.two_constants(segments=[(0, 48), (2**64 - 4, 8)]), "cut off or corrupt")
        self.refuses(self.two_constants()[:-1], "cut off")
        self.refuses(program([chain([{"sizes": [1]}])]), "item 1 is asked of a list of 1")

    def test_a_constant_that_leaves_its_payload(self):
        value = {0: u8(1), 1: {3: u32(1)}}
        graph = build({2: [value], 8: [{}, {0: u64(8), 1: u64(16)}]}, b"XN01")
        header = bytes(4) + b"XH00" + struct.pack("<HIIIQ", 30, 30, len(graph), 30 + len(graph), 16)
        plan = method([tensor(4, at=0)], [("XnnpackBackend", 0)])
        self.refuses(
            program([plan], payload=header + graph + noise(16)), "leaves its delegate's data"
        )

    def test_sizes_and_types_that_cannot_be(self):
        self.refuses(program([chain([{"sizes": [-1]}])], [noise(4)]), "negative or too large")
        self.refuses(program([chain([{"sizes": [2**30] * 3}])], [noise(4)]), "too large")
        self.refuses(program([chain([{"sizes": [1], "dtype": 99}])], [noise(4)]), "data type 99")

    def test_another_models_map(self):
        foreign = CAPTURES / "sincos" / "model.etrecord"
        self.refused("size", CNN, "--map", foreign, saying="does not describe")

    def test_files_that_are_no_program(self):
        self.refuses(b"", "empty")
        self.refuses(noise(100), "no known format")
        self.refused("size", CNN / "model.etrecord", saying="an ETRecord")
        self.refused("size", CNN / "model.ptd", saying="no program")
        self.refused("size", "absent.pte", saying="cannot open")
        self.refused("size", CNN, "absent.ptd", saying="absent.ptd")


if __name__ == "__main__":
    main()
