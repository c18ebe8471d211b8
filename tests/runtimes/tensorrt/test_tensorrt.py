"""TensorRT's files are refused by name. The texts here have their layout and invented numbers."""

from harness import Case, main

LAYER = {"name": "Conv_0 + Relu_1", "timeMs": 8.0, "averageMs": 0.8, "percentage": 100}
TABLE = "name,timeMs,averageMs,percentage\nConv_0 + Relu_1,8.0,0.8,100\n"


class Refusals(Case):
    def test_each_kind_of_file_is_named(self):
        for content in (
            [{"count": 10}, LAYER],
            {"Layers": [{"Name": "Conv_0", "LayerType": "CaskConvolution"}]},
            [{"startComputeMs": 0.1, "latencyMs": 1.0}],
            TABLE,
            "Layer\tTime (ms)\tAvg. Time (ms)\tTime %\nConv_0\t8.0\t0.8\t100\n",
            "&&&& RUNNING TensorRT.trtexec # trtexec --dumpProfile\n",
        ):
            with self.subTest(content):
                self.refused("report", self.write("file", content), saying="TensorRT")

    def test_the_corpus_files_are_named(self):
        for name in "resnet-fp16.profile", "resnet-qat.profile", "resnet-fp16.graph":
            self.refused("report", self.corpus(f"tensorrt/{name}.json"), saying="TensorRT")

    def test_a_folder_passes_them_over(self):
        self.write("profile.csv", "Layer,Time (ms),Avg. Time (ms),Time %\nConv_0,8.0,0.8,100\n")
        self.refused("report", self.folder, saying="holds no trace")

    def test_named_columns_are_read(self):
        columns = ["--id-column", "name", "--duration-column", "averageMs"]
        self.assertEqual(self.report(self.write("profile.csv", TABLE), *columns)["total"], 800_000)

    def test_a_trace_that_quotes_the_words_is_read(self):
        event = {"name": "conv", "ph": "X", "ts": 0, "dur": 800, "args": LAYER}
        self.assertEqual(self.report(self.write("trace.json", [event]))["total"], 800_000)


if __name__ == "__main__":
    main()
