"""The panes in Chromium, and sizes as Go's own pprof reads them."""

import re
import subprocess

from browser import PageCase
from bytes_case import CNN, BytesCase
from harness import CAPTURES, TESTS, main


class Pages(PageCase, BytesCase):
    def test_the_icicle_has_modules_and_their_constants(self):
        page = self.open("size", CNN)
        self.assertIn("twice · 9.28 kB", page.texts("#size .branch"))
        page.click("#size .box", "conv2d float32[16, 3, 3, 16]")
        self.assertRegex(page.texts(".chosen")[0], "9,216.*twice.*model.py:37.*XnnpackBackend")

    def test_copies_are_marked_and_names_stay_text(self):
        name = "</script><img src=x>"
        page = self.open("size", self.layers({"embed": bytes(4096), name: bytes(4096)}))
        self.assertEqual(page.texts("#size .branch.copy"), [f"{name} · 4.10 kB"])
        self.assertIn(name, page.texts(".findings li")[0])
        self.assertEqual(page.texts("img"), [])

    def test_the_peak_leads_to_its_line(self):
        page = self.open("memory", CNN, "--source-root", CNN)
        self.assertEqual(page.texts("#peak"), ["Peak · 49.2 kB · model.py:38"])
        page.click("#live")
        page.press("Home", "ArrowRight")
        self.assertRegex(page.texts("#live-chosen")[0], "^Instruction 1.*32.8 kB.*group_norm")
        page.click("#peak")
        self.assertIn("self.up(x)", page.texts("#live-source .lit")[0])
        page.click("#live-tensors tbody tr", "cumsum")
        self.assertIn("torch.cumsum", page.texts("#live-source .lit")[0])

    def test_the_time_report_has_both_panes_where_it_has_the_program(self):
        folder = CAPTURES / "cnn_xnnpack"
        self.assertEqual(self.open("report", folder).texts(".bytes-pane h2"), ["Size", "Memory"])
        page = self.open("report", folder / "run.etdump", folder / "model.etrecord")
        self.assertEqual(page.texts(".bytes-pane"), [])
        page = self.open("report", TESTS / "runtimes" / "onnxruntime" / "data" / "int8_residual")
        self.assertEqual(page.texts(".bytes-pane h2"), ["Size"])


class Pprof(BytesCase):
    def top(self, model, *options):
        """Each name's cumulative bytes."""
        self.dhmap("size", model, "--format", "pprof", "-o", "size.pb.gz")
        command = [self.need("go"), "tool", "pprof", "-top", "-nodefraction=0", "-unit=B", *options]
        text = subprocess.check_output([*command, "size.pb.gz"], cwd=self.folder, text=True)
        return {name: int(size) for size, name in re.findall(r"(?m)(\d+)B +\S+%  ([^%\n]+)$", text)}

    def test_it_has_the_same_bytes_as_the_table(self):
        top = self.top(CNN)
        self.assertEqual(top["model.pte"], self.size(CNN)["total"])
        for name, size in self.bytes_by("module", CNN).items():
            self.assertEqual(top[name], size, name)

    def test_copies_are_a_value_of_their_own(self):
        model = self.layers({"embed": bytes(4096), "head": bytes(4096)})
        top = self.top(model, "-sample_index=duplicated")
        self.assertEqual((top["head"], "embed" in top), (4096, False))


if __name__ == "__main__":
    main()
