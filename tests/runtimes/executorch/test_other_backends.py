"""Real files of the backends whose operators no event names, and Core ML's real map."""

import json

from executorch_files import delegate_event, etdump, event, execute
from harness import TESTS, Case, main

DATA = TESTS / "runtimes/executorch/data/others"


class Opaque(Case):
    def test_all_time_inside_stays_with_the_partition(self):
        for name, backend in ("vgf_cnn", "VgfBackend"), ("openvino_cnn", "OpenvinoBackend"):
            report = self.report(DATA / name)
            self.assertEqual((report["runs"], report["warnings"]), ({"forward": 5}, []))
            call = self.row(report, "DELEGATE_CALL")
            self.assertEqual((call["backend"], call["handles"]), (backend, list(range(1, 15))))
            self.assertEqual(report["accounted"]["partition"], call["total"])


class CoreMl(Case):
    def test_operations_have_their_source_ops_and_a_convolution_its_batch_norm(self):
        """No device ran it, so the dump is made up from the identifiers in the real map."""
        folder = DATA / "coreml_cnn"
        operations = json.loads((folder / "truth.json").read_text())["operations"]
        events = [delegate_event(op["id"], 0, 10 + i, 11 + i) for i, op in enumerate(operations)]
        dump = etdump([execute([*events, event("DELEGATE_CALL", 0, 5, 90)], 0, 99)])
        report = self.report(
            self.write("run", dump), folder / "model.pte", folder / "model.etrecord"
        )
        for op in operations:
            row = self.row(report, op["id"])
            found = "overhead" if row["match"] == "overhead" else row["op"]
            self.assertEqual(found, " + ".join(each["op"] for each in op["sources"]) or "overhead")


if __name__ == "__main__":
    main()
