"""The examples in the README and the docs, run as they stand there."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from harness import CAPTURES, TESTS, Case, main

COMPILER = Path(sys.argv.pop(1)).resolve()
READER = Path(sys.argv.pop(1)).resolve()


def blocks(page, language):
    text = (TESTS.parent / "docs" / page).read_text(encoding="utf-8")
    return [part.split("```")[0] for part in text.split(f"```{language}\n")[1:]]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Readme(Case):
    def test_the_example_writes_a_sidecar_that_names_the_fused_ops(self):
        self.write("model.bin", b"compiled")
        subprocess.run([COMPILER], cwd=self.folder, check=True)
        self.dhmap("check", "model.bin.dhmap", "--program", "model.bin")
        found = self.dhmap("lookup", "model.bin.dhmap", "--id", 0, "--format", "json")
        ops = [match["op"] for match in json.loads(found.stdout)["matches"]]
        self.assertEqual(ops, ["aten.conv2d", "aten.relu"])

    def test_the_example_reports_a_missing_program(self):
        done = subprocess.run([COMPILER], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot open", done.stderr)


class Docs(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(CAPTURES / "cnn_xnnpack", self.folder, dirs_exist_ok=True)

    def test_the_c_example_prints_modules(self):
        done = subprocess.run([READER], cwd=self.folder, capture_output=True, text=True, check=True)
        self.assertRegex(done.stdout, r"(?m)^stem \d+$")

    def test_the_commands_run(self):
        commands = "".join(blocks("using/cli.md", "sh")).splitlines()
        self.assertGreater(len(commands), 5)
        for command in commands:
            self.dhmap(*shlex.split(command)[1:])

    def test_the_maps_open_without_a_warning(self):
        for source in (
            blocks("delegates/formats.md", "json")[0],
            blocks("delegates/formats.md", "yaml")[0],
        ):
            done = self.dhmap("lookup", self.write("map", source), "--id", 0)
            self.assertEqual((len(done.stdout.splitlines()), done.stderr), (3, ""))


class Manual(Case):
    def test_the_guides_show_what_their_commands_print(self):
        (self.folder / "tests").symlink_to(TESTS)
        guides = sorted((TESTS.parent / "docs/guides").glob("*.md"))
        self.assertTrue(guides)
        for guide in guides:
            text = guide.read_text(encoding="utf-8")
            for name, content in re.findall(r"(?s)`([\w.]+)`:\n\n```(?:yaml|csv)\n(.*?)```", text):
                self.write(name, content)
            steps = re.split(r"(?m)^\$ dhmap ", "".join(blocks(guide, "console")))[1:]
            self.assertTrue(steps, guide)
            for command, _, shown in (step.partition("\n") for step in steps):
                words = [os.environ["DHMAP"], *shlex.split(command)]
                done = subprocess.run(words, cwd=self.folder, capture_output=True, encoding="utf-8")
                self.assertIn(done.returncode, (0, 1), done.stderr)
                self.assertEqual(done.stdout, shown, f"{guide.name}: {command}")

    def test_every_link_leads_to_a_file_and_a_heading(self):
        root = TESTS.parent
        for page in [*root.glob("*.md"), *root.glob("docs/**/*.md")]:
            links = re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
            for path, anchor in links:
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page}: {path}")


if __name__ == "__main__":
    main()
