"""`dhmap lookup` on maps that invite a wrong answer."""

import json

from harness import Case, main
from maps import NODES, delegate, method, node


class Lookup(Case):
    def find(self, source, *words):
        done = self.dhmap("lookup", self.write("map.json", source), *words, "--format", "json")
        return json.loads(done.stdout)["matches"]

    def test_a_bare_number_finds_both_types_in_one_call(self):
        source = method(NODES, delegate({3: [1], "3": [2], "03": [3]}))
        for asked, expected in (("3", [3, "3"]), ('"3"', ["3"]), ("03", ["03"])):
            self.assertEqual([each["id"] for each in self.find(source, "--id", asked)], expected)

    def test_a_model_from_a_package_has_the_line_that_reports_give(self):
        frames = [
            {"file": "/env/site-packages/timm/mlp.py", "line": 40},
            {"file": "/env/site-packages/torch/nn/linear.py", "line": 7},
        ]
        source = method([node("linear", 1, source=frames)], delegate({"fc": [1]}))
        [match] = self.find(source, "--id", "fc")
        trace = self.write("trace.json", [{"ph": "X", "name": "fc", "ts": 0, "dur": 1}])
        row = self.row(self.report(trace, "--map", "map.json"), "fc")
        self.assertEqual((match["file"], match["line"]), (row["file"], 40))


if __name__ == "__main__":
    main()
