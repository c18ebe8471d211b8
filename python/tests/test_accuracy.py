"""The part of the accuracy helpers that needs no torch. `make interop` tries the rest."""

import sys
from unittest import mock

import dhmap
from harness import TESTS, Case, main

DATA = TESTS / "accuracy" / "data"


class Accuracy(Case):
    def test_it_gives_what_the_command_does(self):
        sides = DATA / "multi_output/eager.safetensors", DATA / "multi_output/test"
        result = dhmap.accuracy(*sides)
        result.save(self.folder / "page.html")
        self.assertEqual((result.verdict, result.culprits[0]["module"]), ("diverges", "right"))
        self.assertEqual(f"{result}\n", self.dhmap("accuracy", *sides, status=1).stdout)
        page = self.dhmap("accuracy", *sides, "--format=html", status=1).stdout
        self.assertEqual((self.folder / "page.html").read_text("utf-8"), page)

    def test_one_side_warns_of_a_cut_buffer(self):
        with self.assertWarnsRegex(dhmap.MapWarning, "cut off"):
            result = dhmap.accuracy(None, DATA / "truncated_buffer/test")
        self.assertEqual((result.verdict, len(result.missing)), ("inconclusive", 6))

    def test_failures_are_exceptions(self):
        test = DATA / "multi_output/test"
        self.assertRaises(dhmap.MismatchError, dhmap.accuracy, DATA / "swapped_op/test", test)
        self.assertRaises(dhmap.ArgumentError, dhmap.accuracy, test, test, precision="int3")
        self.assertRaises(dhmap.ArgumentError, dhmap.accuracy, test, None)
        self.assertRaises(dhmap.ArgumentError, dhmap.save_reference, None, [[1]], "unused")

    def test_torch_is_needed_only_by_the_helpers(self):
        self.assertNotIn("torch", sys.modules)
        with mock.patch.dict(sys.modules, torch=None):
            self.assertRaisesRegex(ImportError, "pip install torch", dhmap.tap, None)


if __name__ == "__main__":
    main()
