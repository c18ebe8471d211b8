"""`dhmap size` on ONNX models."""

import shutil

from bytes_case import CNN, DATA, BytesCase
from harness import TESTS, main

EXTERNAL = DATA / "external"
MODELS = TESTS / "runtimes" / "onnxruntime" / "data"


class Inline(BytesCase):
    def test_every_model_sums_to_its_size(self):
        for path in MODELS.rglob("*.onnx"):
            self.assertEqual(self.size(path)["total"], path.stat().st_size, path)

    def test_a_quantized_layer_has_its_weights_and_scales(self):
        model = MODELS / "int8_residual" / "model.onnx"
        matrix, scale, zero_point, bias = 64 * 128, 4, 1, 4 * 128
        self.assertEqual(self.weights(model)["fc1"], matrix + scale + zero_point + bias)
        self.assertEqual(self.bytes_by("kind", model)["scales"], 4 * (scale + zero_point))


class External(BytesCase):
    def altered(self, old, new):
        content = (EXTERNAL / "model.onnx").read_bytes()
        self.assertIn(old, content)
        shutil.copy(EXTERNAL / "weights.bin", self.folder)
        return self.write("model.onnx", content.replace(old, new))

    def test_the_data_beside_it_is_counted(self):
        for given in EXTERNAL / "model.onnx", EXTERNAL:
            self.assertEqual(self.weights(given), {"embed": 256, "head": 260, "gate.open": 256})
        size = self.size(EXTERNAL)
        self.assertEqual([file["name"] for file in size["files"]], ["model.onnx", "weights.bin"])
        found = {f["code"]: [each["name"] for each in f["constants"]] for f in size["findings"]}
        self.assertEqual(found, {"duplicate": ["first", "tied"], "unread": ["unread"]})

    def test_absent_data_is_told_and_can_be_named(self):
        shutil.copy(EXTERNAL / "model.onnx", self.folder)
        self.assertEqual(self.size("model.onnx")["absent"], 3 * 256 + 128)
        whole = self.size("model.onnx", "--data", EXTERNAL / "weights.bin")
        self.assertEqual(whole, self.size(EXTERNAL))

    def test_another_models_data_is_refused(self):
        self.refused("size", EXTERNAL, "--data", CNN / "model.ptd", saying="not the weights")
        shutil.copy(EXTERNAL / "model.onnx", self.folder)
        self.write("weights.bin", bytes(300))
        self.refused("size", "model.onnx", saying="leave weights.bin, which has 300")

    def test_data_outside_its_folder_is_refused(self):
        for location in b"../ghts.bin", b"/eights.bin":
            self.refused("size", self.altered(b"weights.bin", location), saying="not inside")

    def test_bad_offsets_are_refused(self):
        self.refused(
            "size", self.altered(b"\x03512", b"\x03500"), saying=["weights.bin", "overlap"]
        )
        self.refused("size", self.altered(b"\x03512", b"\x03-12"), saying="no whole number")

    def test_it_has_no_planned_memory(self):
        self.refused("memory", EXTERNAL, saying="an ONNX model; planned memory is read from")


if __name__ == "__main__":
    main()
