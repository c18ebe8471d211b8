"""LiteRT's and Swan's files in the public corpus, against the facts in its EXPECTED.tsv."""

from harness import Case, main


class Corpus(Case):
    def test_profiles_agree_with_the_facts(self):
        for fact in self.corpus_facts("tflite/", "swan/performance"):
            with self.subTest(fact["path"]):
                rows = self.report(self.corpus(fact["path"]))["rows"]
                self.assertEqual(len(rows), int(fact["count"]))
                heaviest = round(float(fact["total"]) * {"us": 1e3, "ms": 1e6}[fact["unit"]])
                self.assertEqual(max(row["total"] for row in rows), heaviest)
                self.row({"rows": rows}, fact["heaviest"], total=heaviest)
                self.assertEqual({row["p50"] for row in rows}, {None})

    def test_other_tables_are_refused_by_name(self):
        for path, cause in {
            "executorch/mobilenet-xnnpack.inspector.csv": "Inspector",
            "tvm/relax-vm.report.txt": "TVM's text table",
            "swan/synthetic-battery.power.csv": "Swan's power table",
            "swan/benchmark-stdout.txt": "standard output of a Swan benchmark",
        }.items():
            with self.subTest(path):
                self.refused("report", self.corpus(path), saying=cause)


if __name__ == "__main__":
    main()
