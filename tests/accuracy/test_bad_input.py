"""Damaged, cut and foreign files get a message or a `missing` list, and never a comparison."""

import struct

from harness import CAPTURES, main
from tensor_files import DATA, WAVE, AccuracyCase, Log, keys_of, op, packed, record, safetensors

REFERENCE, TEST = DATA / "multi_output/reference", DATA / "multi_output/test"
BUFFER = (TEST / "debug.bin").read_bytes()


class Buffers(AccuracyCase):
    def with_buffer(self, content):
        return [REFERENCE, TEST, "--buffer", self.write("other.bin", content)]

    def test_a_cut_buffer_lists_what_is_missing(self):
        whole = keys_of(self.accuracy(REFERENCE, TEST, verdict="diverges"))
        for size in 0, 100, 700:
            result = self.accuracy(*self.with_buffer(BUFFER[:size]), verdict="inconclusive")
            self.assertEqual(keys_of(result) + result["missing"], whole)
            self.assertIn("cut off", result["warnings"][0])

    def test_an_unwritten_buffer_is_not_compared(self):
        for written in 0, 400:
            blank = BUFFER[:written] + bytes(len(BUFFER))
            result = self.accuracy(*self.with_buffer(blank), verdict="inconclusive")
            self.assertIn("only zeros", result["warnings"][0])
            self.assertIn("right:linear:0:0", result["missing"])

    def test_another_models_buffer_is_refused(self):
        for name in "clean_int8", "swapped_op", "weight_perturbed":
            foreign = (DATA / name / "test/debug.bin").read_bytes()
            self.refused("accuracy", *self.with_buffer(foreign), saying="not the debug buffer of")
        forced = self.accuracy(*self.with_buffer(foreign), "--force", verdict="diverges")
        self.assertIn("not the debug buffer of", forced["warnings"][0])

    def test_what_is_lacking_is_named(self):
        dump = self.write("run.etdump", (TEST / "run.etdump").read_bytes())
        self.refused("accuracy", dump, "--map", TEST, saying="--buffer")
        self.refused("accuracy", dump, "--buffer", TEST / "debug.bin", saying="--map")
        self.refused("accuracy", dump, "--buffer", "absent.bin", saying="absent.bin")
        self.refused("accuracy", CAPTURES / "sincos", saying="logs no tensors")
        self.refused("accuracy", TEST / "model.pte", saying="an ExecuTorch program")
        self.refused("accuracy", TEST, "--method", "nothing", saying="no method nothing")

    def test_another_models_files_are_refused(self):
        other = DATA / "swapped_op"
        self.refused("accuracy", other / "reference", TEST, saying="no op in common")
        record = ["--map", TEST / "model.etrecord"]
        self.refused("accuracy", other / "reference", *record, saying="another model's")
        outputs = DATA / "fp16_overflow/outputs.safetensors"
        self.refused("accuracy", outputs, *record, saying="output:0 is not an output")

    def test_a_quantized_input_shows_that_the_inputs_differ(self):
        eager = bytearray((DATA / "bad_calibration/eager.safetensors").read_bytes())
        struct.pack_into("<f", eager, 8 + struct.unpack_from("<Q", eager)[0], 0.123)
        for name in "clean_int8", "bad_calibration":
            test = DATA / name / "test"
            self.refused(
                "accuracy", self.write("eager", bytes(eager)), test, saying="different inputs"
            )

    def test_a_dump_that_fp16_damaged_is_noticed(self):
        run = DATA / "fp16_overflow/test"
        self.refused("accuracy", run, saying=["fp16", "tap the program"])
        self.assertIn("fp16", self.dhmap("report", run).stderr)

    def test_strides_and_offsets_stay_inside(self):
        made = record({"forward": ([op("a", "sin", 1, "x")], ["a"], [1])})
        for at, (layout, message) in enumerate(
            [
                ({"strides": [2]}, "strides lead outside"),
                ({"strides": [-1]}, "strides lead outside"),
                ({"strides": [0]}, "strides lead outside"),
                ({"sizes": [8, 8], "strides": [1]}, "strides"),
                ({"sizes": [2**40, 2**40], "strides": [1, 1]}, "sizes are impossible"),
                ({"offset": -8}, "negative"),
            ]
        ):
            run = (
                Log().start_run().kernel(0, "sin", WAVE, **layout).save(self.folder / str(at), made)
            )
            self.refused("accuracy", run, saying=["run.etdump", message])
        far = (
            Log()
            .start_run()
            .kernel(0, "sin", WAVE, offset=2**63 - 1)
            .save(self.folder / "far", made)
        )
        self.assertEqual(self.accuracy(far, verdict="inconclusive")["missing"], ["a:sin:0:0"])


class Headers(AccuracyCase):
    def test_a_header_that_lies_is_refused(self):
        def entry(shape=(2,), offsets=(0, 8)):
            return {"dtype": "F32", "shape": shape, "data_offsets": offsets}

        whole = packed({"a": entry()}, bytes(8))
        longer = struct.pack("<Q", len(whole) - 12) + whole[8:-8] + b"\1" * 16
        for content, message in [
            (b"", "byte 0"),
            (struct.pack("<Q", 2**63) + b"{}", "the header claims"),
            (longer, "before its stated length"),
            (whole[:-1], "beyond the end"),
            (packed({"a": entry(shape=[3])}, bytes(12)), "do not fill"),
            (packed({"a": entry(shape=[2**62, 4])}, bytes(8)), "too large"),
            (packed({"a": entry(shape=[-2])}, bytes(8)), "from 0"),
            (packed({"a": entry(shape=[1] * 17)}, bytes(8)), "at most 16"),
            (packed({"a": entry(offsets=[8, 0])}, bytes(8)), "ends before it starts"),
            (packed({"a": {"shape": []}}), "lacks its dtype"),
            (packed({"a": entry(), "b": entry(offsets=[4, 12])}, bytes(12)), "overlap"),
            (packed({"a": entry(), "b": entry()}, bytes(8)).replace(b'"b"', b'"a"'), "twice"),
            (packed({}), "no tensors"),
            (safetensors({"a": WAVE}, inputs="[1"), "metadata `inputs`"),
        ]:
            with self.subTest(message):
                path = self.write("bad.safetensors", content)
                self.refused("accuracy", path, saying=["bad.safetensors", message])

    def test_an_unknown_type_costs_only_its_tensor(self):
        path = self.write("saved", safetensors({"a": ("C64", 1, bytes(8)), "b": WAVE}))
        result = self.accuracy(path, verdict=None)
        self.assertEqual(keys_of(result), ["b"])
        self.assertIn("unknown types", result["warnings"][0])


if __name__ == "__main__":
    main()
