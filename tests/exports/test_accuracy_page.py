"""The page of `dhmap accuracy` in Chromium."""

from browser import PageCase
from harness import TESTS, main

CASE = TESTS / "accuracy" / "data" / "weight_perturbed"


class Page(PageCase):
    def test_the_plot_the_points_and_the_source_follow_each_other(self):
        sides = CASE / "eager.safetensors", CASE / "test"
        page = self.open("accuracy", *sides, "--source-root", CASE, status=1)
        self.assertEqual(page.texts("#verdict"), ["Diverges"])
        self.assertEqual(page.texts("#points .lit td:first-child"), ["blocks.1.up"])
        self.assertIn("self.up(x)", page.texts("#source .lit")[0])
        self.assertEqual(len(page.texts("#plot circle")), 23)
        page.click("#plot circle", "blocks.0.qkv")
        self.assertEqual(page.texts("#points .lit td:first-child"), ["blocks.0.qkv"])
        self.assertIn("self.qkv(", page.texts("#source .lit")[0])
        page.click("#plot .module", "blocks.0")
        self.assertEqual(len(page.texts("#plot circle")), 11)
        page.click("#culprits button")
        self.assertEqual(len(page.texts("#plot circle")), 23)
        self.assertIn("blocks.1.up", page.texts("#plot circle.lit")[0])

    def test_one_side_has_ranges_and_no_plot(self):
        page = self.open("accuracy", CASE / "test")
        self.assertEqual(page.each("#plot-pane", "e.hidden"), [True])
        self.assertEqual(page.texts("#points th")[4:], ["min", "max", "NaN", "Inf"])


if __name__ == "__main__":
    main()
