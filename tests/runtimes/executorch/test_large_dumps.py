"""A dump that is large enough for a second thread gives what its small parts give."""

from harness import CAPTURES, Case, capture, main

MODEL = "transformer_xnnpack"
DUMP = (CAPTURES / MODEL / "run.etdump").read_bytes()
COPIES = 21  # odd, so that the halves part within a copy


class LargeDumps(Case):
    def words(self, dump):
        return [self.write("run.etdump", dump), *capture(MODEL, program=True)[1:]]

    def test_each_copy_has_the_events_of_the_original(self):
        small, large = (self.events(*self.words(DUMP * copies)) for copies in (1, COPIES))
        self.assertGreater(len(large), 1 << 15)
        runs = 1 + max(event["run"] or 0 for event in small)
        steps = {"event": len(small), "parent": len(small), "run": runs}
        for copy in range(COPIES):
            wanted = [
                event | {k: event[k] + copy * n for k, n in steps.items() if event[k] is not None}
                for event in small
            ]
            self.assertEqual(large[copy * len(small) : (copy + 1) * len(small)], wanted)

    def test_rows_have_the_same_spread_and_so_many_times_the_sums(self):
        for by in ("event", "op", "module"):
            small = self.report(*self.words(DUMP), by=by)
            large = self.report(*self.words(DUMP * COPIES), by=by)
            self.assertEqual(large["wall"], small["wall"] * COPIES)
            for one, many in zip(small["rows"], large["rows"], strict=True):
                for key in ("count", "self", "total"):
                    self.assertEqual(many[key], one[key] * COPIES)
                for key in ("name", "match", "min", "p50", "max"):
                    self.assertEqual(many[key], one[key])

    def test_the_maps_faults_come_before_the_dumps(self):
        source = self.write("map.yaml", "methods: [{name: forward}]\nother: 1")
        for copies in (1, COPIES):
            dump = self.write("run.etdump", DUMP * copies + b"rubbish")
            first, second = self.report(dump, "--map", source, "--force")["warnings"][:2]
            self.assertIn("unknown key", first)
            self.assertIn("no ETDump", second)
            cut = self.write("cut", DUMP * copies + DUMP[:1000])
            self.refused("report", cut, "--map", self.write("bad", "methods: 3"), saying="bad:")

    def test_a_fault_far_into_the_file_is_placed(self):
        for copies in (0, COPIES):
            done = self.refused("report", self.write("cut", DUMP * copies + DUMP[:1000]))
            self.assertIn(f"byte {len(DUMP) * copies + 4}", done.stderr)


if __name__ == "__main__":
    main()
