"""What goes into the page: its size, its runs and its source files. It needs no browser."""

import json
import re

from executorch_files import delegate_event, etdump, event, execute
from harness import capture, main
from samples import ExportCase

TEXT = "first line\nsecond line\n"


class Page(ExportCase):
    def page(self, *words):
        done = self.dhmap("report", *words, "--format", "html")
        self.warnings = done.stderr
        return done.stdout

    def data(self, page):
        return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])


class Content(Page):
    def test_it_names_no_address_and_no_folder_of_its_inputs(self):
        words = capture("cnn_xnnpack", True)
        page = self.page(*words)
        self.assertNotRegex(page, r"https?:|\bsrc=|url\(|@import")
        self.assertNotIn(str(words[0].parent), page)

    def test_names_cannot_end_the_data(self):
        page = self.page(*self.awkward())
        self.assertEqual(
            (page.count("<script"), page.count("</script"), page.count("<!--")), (2, 2, 0)
        )

    def test_a_warning_of_the_map_is_listed_once(self):
        source = {"methods": [{"name": "forward", "typo": 1}]}
        data = self.data(self.page(self.call([]), "--map", self.write("map.json", source)))
        lists = [value for key, value in data.items() if "warnings" in key.lower()]
        texts = [data["strings"][at] for each in lists for at in each[1:]]
        self.assertEqual(sum("typo" in text for text in texts), 1)

    def test_a_page_that_cannot_be_cut_to_fit_is_still_written(self):
        count = 1500
        entries = [{"id": 0, "handles": [1]}]
        calls = [{"backend": f"{i}{'<' * 990}", "entries": entries} for i in range(count)]
        method = {"name": "forward", "nodes": [{"name": "sin"}], "instructions": calls}
        events = []
        for i in range(count):
            events += [delegate_event(0, i, 4 * i, 4 * i + 3)]
            events += [event("DELEGATE_CALL", i, 4 * i, 4 * i + 4)]
        trace = self.write("run.etdump", etdump([execute(events, 0, 4 * count)]))
        data = self.data(self.page(trace, "--map", self.write("map.json", {"methods": [method]})))
        self.assertEqual(len(data["ops"][0][6]), count)

    def test_a_million_events_in_many_runs_fit_and_keep_the_telling_runs(self):
        steps = [event("step", None, i + 1, i + 2) for i in range(999)]
        usual = self.write("usual.etdump", etdump([execute(steps, 0, 2000)] * 10))
        slow = self.write("slow.etdump", etdump([execute(steps, 0, 9000)]))
        page = self.page(*[usual] * 77, slow, *[usual] * 23)
        self.assertLess(len(page.encode()), 10_000_000)
        data = self.data(page)
        self.assertEqual(data["runCount"], 1001)
        walls = {number: wall for number, wall, *_ in data["timelines"]}
        self.assertEqual((walls[0], walls[770]), (2000, 9000))

    def test_a_million_events_in_one_run_with_long_names_fit_and_are_all_counted(self):
        names = [f"{i}{'<' * 150}" for i in range(25000)] + list(range(975)) * 1000
        spans = (
            f'{{"ph":"X","name":"{name}","ts":{10 * at},"dur":{1 + at % 9}}}'
            for at, name in enumerate(names)
        )
        page = self.page(self.write("run.json", f"[{','.join(spans)}]"))
        self.assertLess(len(page.encode()), 10_000_000)
        data = self.data(page)
        self.assertEqual(sum(op[12] for op in data["ops"]), data["totals"][0][1])
        boxes = data["timelines"][0][5]
        shown = sum(1 if site else crowd for site, crowd in zip(boxes[1::7], boxes[5::7]))
        self.assertEqual(shown, 1_000_000)


class Sources(Page):
    def found(self, recorded, *options, line=2):
        """The embedded text, or None, of each recorded path."""
        nodes = [
            {"name": f"n{i}", "source": [{"file": path, "line": line}]}
            for i, path in enumerate(recorded)
        ]
        entries = [{"id": i, "nodes": [each["name"]]} for i, each in enumerate(nodes)]
        method = {
            "name": "forward",
            "nodes": nodes,
            "instructions": [{"backend": "Toy", "entries": entries}],
        }
        trace = self.call([(i, 1100 + i, 1101 + i) for i in range(len(nodes))])
        page = self.page(trace, "--map", self.write("map.json", {"methods": [method]}), *options)
        texts = {file["path"]: file.get("text") for file in self.data(page)["files"]}
        return [texts.get(path) for path in recorded]

    def put(self, name, text=TEXT):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return str(self.write(name, text))

    def test_nothing_is_embedded_unasked(self):
        self.assertEqual(self.found([self.put("model.py"), "model.py"]), [None, None])
        self.assertEqual(self.warnings, "")

    def test_the_longest_end_of_the_path_is_found_under_the_root(self):
        self.put("src/net/model.py")
        self.put("src/model.py", "wrong\nfile\n")
        for path in ("/ci/job/net/model.py", "C:\\job\\net\\model.py", "net/model.py"):
            self.assertEqual(self.found([path], "--source-root", "src"), [TEXT])

    def test_the_longest_prefix_of_whole_folders_wins(self):
        self.put("here/model.py")
        self.put("there/lib/model.py", "wrong\nfile\n")
        prefixes = ["--source-prefix", "/ci=there", "--source-prefix", "/ci/lib=here"]
        self.assertEqual(
            self.found(["/ci/lib/model.py", "/cilib/model.py"], *prefixes), [TEXT, None]
        )
        both = ["--source-root", "here", "--source-prefix", "/ci/lib/="]
        self.assertEqual(self.found(["/ci/lib/model.py"], *both), [TEXT])

    def test_nothing_outside_the_given_folders_is_read(self):
        private = self.put("src-private/notes.txt")
        self.put("src/model.py")
        (self.folder / "src" / "link.py").symlink_to(private)
        paths = [private, "../src-private/notes.txt", "/ci/../src-private/notes.txt", "/ci/link.py"]
        for options in (["--source-root", "src"], ["--source-prefix", "/ci=src"]):
            self.assertEqual(self.found(paths, *options), [None] * 4)
            self.assertIn("/ci/link.py is not embedded", self.warnings)

    def test_a_namesake_is_not_taken_for_the_file(self):
        self.put("src/a/model.py")
        self.put("src/linear.py")
        root = ["--source-root", "src/a"]
        self.assertEqual(self.found(["/x/model.py", "/y/model.py"], *root), [None, None])
        package = "/venv/site-packages/timm/linear.py"
        self.assertEqual(self.found([package], "--source-root", "src"), [None])

    def test_a_file_that_is_too_short_or_too_large_is_left_out(self):
        self.put("model.py")
        self.assertEqual(self.found(["model.py"], "--source-root", ".", line=3), [None])
        self.assertIn("another version", self.warnings)
        self.put("model.py", TEXT * 50000)
        self.assertEqual(self.found(["model.py"], "--source-root", "."), [None])
        self.assertIn("1 MiB", self.warnings)

    def test_bad_options_are_refused(self):
        words = ["report", *capture("sincos")]
        html = [*words, "--format", "html"]
        self.refused(*html, "--source-root", "absent", saying=["absent", "No such file"])
        self.refused(*html, "--source-root", self.put("model.py"), saying="Not a directory")
        self.refused(*html, "--source-prefix", "/ci", saying="OLD=NEW")
        self.refused(*words, "--source-root", ".", saying="--format html")


if __name__ == "__main__":
    main()
