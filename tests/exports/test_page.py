"""The HTML report in Chromium, used with a mouse and a keyboard."""

from browser import PageCase
from executorch_files import etdump, execute
from harness import CAPTURES, capture, main
from samples import AWKWARD_NAMES, ExportCase, controls_in, every_capture

CNN = [*capture("cnn_xnnpack", True), "--source-root", CAPTURES / "cnn_xnnpack"]
FUSED = "conv2d + batch_norm + relu"


class Page(PageCase, ExportCase):
    def lit(self):
        """What each pane highlights."""
        return {
            "ops": self.browser.texts("#ops .lit .module"),
            "modules": self.browser.each("#modules .lit.branch", "e.title.split('\\n')[0]"),
            "events": self.browser.each("#timeline .lit", "e.title.split('\\n')[1]"),
            "lines": self.browser.texts("#source .lit .number"),
        }

    def test_the_top_has_the_model_runs_time_classes_and_warnings(self):
        page = self.open("report", *CNN)
        self.assertEqual(page.texts("h1"), ["model.pte"])
        self.assertEqual(
            page.texts("#figures dd")[:3], ["forward", "10", "382 µs 221 µs to 1.45 ms"]
        )
        report = self.report(*CNN[:-2])
        shares = [
            f"{name} {time / report['total']:.1%}" for name, time in report["accounted"].items()
        ]
        self.assertEqual(page.texts("#matches li"), shares)
        source = self.write("map.json", {"methods": [{"name": "forward", "typo": 1}]})
        words = [self.two_units(), "--map", source]
        report = self.report(*words)
        warnings = [f"Warning: {text}" for text in report["warnings"]]
        notes = [f"Note: {text}" for text in report["notes"]]
        self.assertGreater(len(warnings), 1)
        self.assertEqual(self.open("report", *words).texts("#warnings p"), warnings + notes)

    def test_it_opens_with_the_findings_which_light_their_ops(self):
        page = self.open("report", CAPTURES / "transformer_xnnpack")
        self.assertEqual(page.texts("#findings .code")[:2], ["fallback", "fragmented"])
        page.click("#findings button")
        self.assertEqual(sorted(self.lit()["ops"]), [f"layers.{i}.attn" for i in range(3)])
        self.assertEqual(len(page.texts("#rates circle.lit")), 3)
        heights = page.each("#rates circle", "[+e.getAttribute('cy'), e.textContent]")
        self.assertIn("scaled_dot_product_attention", min(heights)[1])
        page.click("#fold")
        self.assertEqual(page.texts("#ops .row .module")[0], "layers.*.attn")
        self.assertEqual(page.texts("#ops .row .name")[0], "scaled_dot_product_attention \u00d73")

    def test_a_diff_has_a_page_in_which_names_stay_text(self):
        name = "</script><b>x"
        for side, time in ("old", 5), ("new", 9):
            self.write(side, f"name,duration_us\n{name},{time}\nrelu,1\n")
        cells = self.open("diff", "old", "new").texts("#changes tbody tr:first-child td")
        self.assertEqual(cells, [name, "5.00 µs", "9.00 µs", "+4.00 µs", "+80.0%", "", "slower"])

    def test_a_choice_in_any_pane_lights_the_others(self):
        stem = {
            "ops": ["stem"],
            "modules": ["stem"],
            "events": ["Convolution (NHWC, F32) IGEMM #1"],
            "lines": ["15", "16", "17"],
        }
        page = self.open("report", *CNN)
        for selector, holding in (
            ("#ops .row", FUSED),
            ("#modules .box", "stem"),
            ("#timeline .box", "IGEMM #1"),
        ):
            page.click(selector, holding)
            self.assertEqual(self.lit(), stem)
            page.click("#clear")
            self.assertFalse(any(self.lit().values()))
        page.click("#source .row", "self.bn(x)")
        lit = self.lit()
        self.assertEqual(lit["ops"], ["stem", "stages.0.first", "stages.2.first", "stages.1"])
        self.assertCountEqual(lit["modules"], lit["ops"])
        self.assertEqual(len(lit["events"]), 4)

    def test_modules_and_lines_have_the_times_of_their_reports(self):
        page = self.open("report", *CNN)
        stages = self.row(self.report(*CNN[:-2], by="module"), "stages")["total"]
        self.assertIn(
            f"stages\n{stages / 10000:.0f} µs per run",
            "".join(page.each("#modules .branch", "e.title")),
        )
        line = self.row(self.report(*CNN[:-2], by="line"), "model.py:29")["self"]
        page.click("#ops .row", "model.py:29")
        self.assertEqual(page.texts("#source .lit .time"), [f"{line / 10000:.1f} µs"])
        self.assertEqual(page.texts("#source .lit .code"), ["        y = self.bn(self.conv(y))"])

    def test_sorting_and_searching(self):
        page = self.open("report", *CNN)
        page.press("/", *"IGEMM stages.0")
        self.assertEqual(page.texts("#ops .row .module"), ["stages.0", "stages.0.first"])
        page.click("#ops .head .time button")
        self.assertEqual(page.texts("#ops .row .module"), ["stages.0.first", "stages.0"])
        page.click("#ops .head .module button")
        self.assertEqual(page.texts("#ops .row .module"), ["stages.0", "stages.0.first"])
        self.assertEqual(page.texts("#ops [aria-sort=ascending]"), ["Module"])
        self.assertRegex(
            page.each("#ops .plot", "e.ariaLabel")[0], "min .* p10 .* median .* p90 .* max"
        )
        page.click("#timeline .box", "IGEMM #1")
        self.assertEqual(self.lit()["ops"], ["stem"], "a search must not hide the choice")

    def test_a_lone_run_shows_the_spread_of_its_events(self):
        page = self.open(
            "report", self.call([("step", 1000 + 100 * i, 1010 + 110 * i) for i in range(5)])
        )
        spread = "min 10 ns, p10 14 ns, median 30 ns, p90 46 ns, max 50 ns"
        self.assertEqual(page.each("#ops .plot", "e.ariaLabel"), [spread])

    def test_the_keyboard_reaches_every_pane(self):
        page = self.open("report", *CNN)

        def tab_to(selector):
            for _ in range(20):
                page.press("Tab")
                if page.texts(f"{selector}:focus"):
                    return
            self.fail(f"Tab never reached {selector}")

        tab_to("#modules .chart")
        page.press("ArrowDown", "ArrowDown")
        self.assertEqual(self.lit()["modules"], ["stages"])
        tab_to("#timeline .chart")
        page.press("Home", "ArrowUp", "ArrowDown", "ArrowRight", "Enter")
        self.assertEqual(self.lit()["ops"], ["stem"])
        self.assertGreater(page.each("#timeline .lit", "e.offsetWidth")[0], 1200)
        tab_to("#ops")
        page.press("Home", "ArrowDown", "ArrowDown")
        self.assertEqual(self.lit()["ops"], ["stages.2"])
        tab_to("#source")
        page.press("ArrowDown")
        self.assertIn("model.py:30", page.texts("#details")[0])
        page.press("Escape")
        self.assertFalse(any(self.lit().values()))

    def test_choosing_a_run_zooming_and_dragging(self):
        page = self.open("report", *CNN)
        self.assertIn("median", page.texts("#run :checked")[0])
        page.click("#run-bars span")
        self.assertEqual(page.each("#timeline .box", "e.title")[0], "Method::execute\n1.45 ms")
        page.click("#timeline .box", "IGEMM #1", times=2)
        self.assertEqual(page.texts("#timeline .box.placed").count(FUSED), 1)
        before = page.texts("#timeline .axis span")
        page.drag("#timeline .lit", 600)
        self.assertNotEqual(page.texts("#timeline .axis span"), before)
        page.click("#timeline-pane button", "Fit")
        self.assertEqual(page.texts("#timeline .axis span")[0], "0 ns")

    def test_an_op_of_another_method_brings_up_one_of_its_runs(self):
        page = self.open("report", *capture("multimethod"))
        for op, method in (("tanh", "decode"), ("linear", "encode")):
            page.click("#ops .row", op)
            self.assertIn(method, page.texts("#run :checked")[0])
            self.assertEqual(set(page.texts("#timeline .lit")), {op})

    def test_names_and_source_stay_text(self):
        self.write("=1+1", AWKWARD_NAMES[0] + "\x1b\n")
        page = self.open("report", *self.awkward(), "--source-root", ".")
        for name in ("onerror", "clear", "desrever", "__proto__", "=1+1"):
            page.click("#ops .row .name", name)
            self.assertEqual(controls_in(page.evaluate("document.body.innerText")), set())
        self.assertIn(AWKWARD_NAMES[0], page.texts("#ops .row .name"))
        self.assertEqual(page.texts("#source .code"), [AWKWARD_NAMES[0] + "\\x1b"])
        self.assertEqual(page.texts("img"), [])
        self.assertEqual(page.evaluate("document.title"), "awkward.json · dhmap report")

    def test_units_stay_apart_and_counters_out_of_time(self):
        page = self.open("report", self.two_units())
        self.assertEqual(
            page.texts("#ops .row .time"), ["1.00 µs", "20 ns", "7.00 kcyc", "3.00 kcyc"]
        )
        self.assertEqual(page.texts("#readings dd"), ["10.0 kcyc", "4"])
        self.assertEqual(
            page.texts("#timeline .caption"), ["cycles, on their own scale: 10.0 kcyc in all"]
        )
        page.click("#ops .row", "conv")
        self.assertEqual(page.texts("#unit :checked"), ["cycles"])

    def test_ten_thousand_ops_need_few_elements(self):
        page = self.open("report", *self.many_ops(10000))
        self.assertEqual(page.texts("#ops-note"), ["10,001 rows"])
        page.click("#ops .row", "model.py:10000")
        self.assertEqual((self.lit()["modules"], self.lit()["lines"]), (["b9.c99"], ["10000"]))
        self.assertEqual(len(self.lit()["events"]), 1)
        page.press("End")
        self.assertEqual(page.each("#ops .lit", "e.ariaRowIndex"), ["10002"])
        self.assertLess(len(page.texts("*")), 4000)

    def test_both_themes_have_readable_text(self):
        luminance = """e => {
            const [r, g, b] = e.match(/[\\d.]+/g).map(v => ((v / 255 + 0.055) / 1.055) ** 2.4);
            return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        }"""
        for theme in ("light", "dark"):
            page = self.open("report", *CNN, theme=theme)
            pair = (
                f"[getComputedStyle(e).color, getComputedStyle(e).backgroundColor].map({luminance})"
            )
            for text, ground in page.each("body, footer, #timeline .box", pair):
                self.assertGreater(text / ground if theme == "dark" else ground / text, 4.5)
        page.click("#theme")
        self.assertEqual(page.each("html", "e.dataset.theme"), ["light"])

    def test_every_capture_opens_and_fits_a_phone(self):
        empty = [self.write("empty.etdump", etdump([execute([], 5, 5)]))]
        for words in [*every_capture(), capture("sincos")[:1], [*CNN, "--top", 2], empty]:
            with self.subTest(words[0]):
                page = self.open("report", *words, width=360, height=700)
                page.click("#ops .row")
                self.assertEqual(len(page.texts("#ops .lit")), 1)
                self.assertEqual(page.each("html", "e.scrollWidth - e.clientWidth"), [0])
                self.assertNotRegex(
                    page.evaluate("document.body.innerText"), "NaN|undefined|null|Infinity"
                )
                self.assertEqual(page.complaints(), [])


if __name__ == "__main__":
    main()
