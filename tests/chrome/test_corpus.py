"""The corpus's Chrome traces and TVM profiles, against EXPECTED.tsv."""

import collections
import json

from harness import Case, main


class Expected(Case):
    def ruled_in(self, fact, names):
        """The names among which the fact's rule looks for the heaviest."""
        if fact["rule"].startswith("category "):
            category = fact["rule"].split()[1].rstrip(",")
            events = json.loads(self.corpus(fact["path"]).read_text())["traceEvents"]
            return {event["name"] for event in events if event.get("cat") == category}
        return [n for n in names if "_kernel_time" not in fact["rule"] or "_kernel_time" in n]

    def test_counts_and_heaviest_events(self):
        tvm = ["tvm/relax-vm.report.json", "tvm/relax-vm.report.csv", "tvm/synthetic-times"]
        facts = [fact for fact in self.corpus_facts("chrome-trace/", *tvm) if fact["heaviest"]]
        self.assertGreaterEqual(len(facts), 13)
        for fact in facts:
            with self.subTest(fact["path"]):
                events = self.events(self.corpus(fact["path"]))
                self.assertEqual(len(events), int(fact["count"]))
                totals = collections.Counter()
                for row in self.report(self.corpus(fact["path"]))["rows"]:
                    totals[row["name"]] += row["total"]
                self.assertEqual(max(self.ruled_in(fact, totals), key=totals.get), fact["heaviest"])
                self.assertEqual(totals[fact["heaviest"]], round(float(fact["total"]) * 1000))

    def test_lwp(self):
        (fact,) = self.corpus_facts("tvm/synthetic-cycles")
        report = self.report(self.corpus(fact["path"]))
        self.assertEqual(report["unit"], "cycles")
        self.assertEqual(self.row(report, "1")["total"], float(fact["total"]))
        # Of the 52 recorded pairs, 50 are id 2's, which stand for its 80 executions.
        counts = {row["name"]: row["count"] for row in report["rows"]}
        self.assertEqual(counts, {"1": 1, "2": 80, "3": 1})


if __name__ == "__main__":
    main()
