"""The page of `dhmap accuracy` in Chromium."""

import unittest

from browser import CHROMIUM, Browser
from harness import TESTS, Case, main

CASE = TESTS / "accuracy" / "data" / "weight_perturbed"


class Page(Case):
    @classmethod
    def setUpClass(cls):
        if not CHROMIUM:
            raise unittest.SkipTest("chromium is not installed")
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, *words, status):
        path = self.folder / "accuracy.html"
        self.dhmap("accuracy", *words, "--format", "html", "-o", path, status=status)
        self.browser.open(path)
        self.assertEqual(self.browser.requests(), [path.as_uri()])
        return self.browser

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def test_the_plot_the_points_and_the_source_follow_each_other(self):
        page = self.open(CASE / "eager.safetensors", CASE / "test", "--source-root", CASE, status=1)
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
        page = self.open(CASE / "test", status=0)
        self.assertEqual(page.each("#plot-pane", "e.hidden"), [True])
        self.assertEqual(page.texts("#points th")[4:], ["min", "max", "NaN", "Inf"])


if __name__ == "__main__":
    main()
