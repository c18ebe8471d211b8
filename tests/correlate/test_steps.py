"""A backend that has steps, and no rules of its own, is aligned with its events by their order."""

from executorch_files import delegate_event, etdump, event, execute
from harness import Case, main

NODES = [{"name": f"n{i}", "op": "aten.op", "module": f"layer{i}"} for i in range(1, 6)]
STEPS = [("Conv", [1, 2]), ("Reshape", [3]), ("Conv", [4]), ("Pack", []), ("Add", [5])]


class Steps(Case):
    def setUp(self):
        super().setUp()
        self.write_map(STEPS)

    def write_map(self, *calls):
        listed = [[{"type": kind, "handles": handles} for kind, handles in call] for call in calls]
        instructions = [{"backend": "Toy", "steps": steps} for steps in listed]
        self.write(
            "map", {"methods": [{"name": "f", "nodes": NODES, "instructions": instructions}]}
        )

    def claims(self, trace, *words):
        """Each event's match and handles, by its duration; and the warnings."""
        report = self.report(self.write("run", trace), "--map", "map", *words)
        rows = [row for row in report["rows"] if row["name"] in {"Conv", "Pack", "Add", "Setup"}]
        rows.sort(key=lambda row: row["mean"])
        return [(row["match"], row["handles"]) for row in rows], report["warnings"]

    def table(self, names, repeats=1):
        rows = "".join(f"{name},{i + 1}\n" for i, name in enumerate(names.split()))
        return "name,duration_us\n" + rows * repeats

    def dump(self, names, calls=1):
        events = []
        for start in range(0, 1000 * calls, 1000):
            for i, name in enumerate(names.split()):
                events.append(delegate_event(name, 0, start + 100 * i + 9, start + 101 * i + 10))
            events.append(event("DELEGATE_CALL", 0, start + 1, start + 999))
        return etdump([execute(events, 0, 1000 * calls)] * 2)

    def test_like_events_are_told_apart_and_a_step_may_be_dropped(self):
        wanted = [("inferred", [1, 2]), ("inferred", [4]), ("overhead", []), ("inferred", [5])]
        for make in self.table, self.dump:
            for repeats in 1, 3:
                self.assertEqual(self.claims(make("Conv Conv Pack Add", repeats)), (wanted, []))

    def test_what_could_be_either_step_and_what_is_none_stay_with_the_partition(self):
        wanted = [("partition", []), ("partition", []), ("inferred", [5])]
        self.assertEqual(self.claims(self.dump("Setup Conv Add")), (wanted, []))

    def test_events_that_contradict_the_steps_get_no_source(self):
        for names, why in ("Add Conv Conv", "another order"), ("Add", "most steps have no event"):
            found, [warning] = self.claims(self.dump(names))
            self.assertEqual({match for match, _ in found}, {"partition"})
            self.assertIn(why, warning)

    def test_spans_go_by_their_starts_and_need_one_track(self):
        def trace(*threads):
            spans = [("Add", 30, 3), ("Conv", 20, 2), ("Conv", 10, 1)]
            return [
                {"name": name, "ph": "X", "ts": start, "dur": length, "pid": 1, "tid": thread}
                for (name, start, length), thread in zip(spans, threads)
            ]

        wanted = [("inferred", [1, 2]), ("inferred", [4]), ("inferred", [5])]
        self.assertEqual(self.claims(trace(1, 1, 1)), (wanted, []))
        found, warnings = self.claims(trace(1, 1, 2))
        self.assertEqual(found, [("partition", [])] * 3)
        self.assertIn("several tracks", warnings[0])

    def test_a_sum_of_several_calls_is_not_given_one_step(self):
        found, _ = self.claims("name,calls,total_us\nConv,2,4\nReshape,1,1\nAdd,1,9\n")
        self.assertEqual(found, [("partition", []), ("inferred", [5])])

    def test_a_step_outranks_a_node_of_its_name(self):
        steps = [{"type": "Conv", "handles": [1, 2]}, {"type": "Conv", "handles": [3]}]
        steps.append({"type": "Sum", "name": "Add", "handles": [4, 5]})
        nodes = [{"name": name} for name in ("Conv", "Relu", "Conv_1", "Add", "Relu_1")]
        self.write(
            "map", {"methods": [{"name": "f", "nodes": nodes, "instructions": [{"steps": steps}]}]}
        )
        wanted = [("inferred", [1, 2]), ("inferred", [3]), ("exact", [4, 5])]
        self.assertEqual(self.claims(self.table("Conv Conv Add")), (wanted, []))
        self.assertIn("Relu_1", self.dhmap("lookup", "map", "--id", "Add").stdout)

    def test_tiles_and_nested_spans_do_not_pass_for_twins(self):
        self.write_map([("Conv", [1]), ("Conv", [2])])
        for trace in (
            self.table("Conv Conv Conv Conv"),
            "name,start_us,end_us\nConv,0,100\nConv,10,100\n",
        ):
            self.assertEqual(self.claims(trace)[0], [("partition", [])])

    def test_events_with_no_instruction_run_through_every_call_unless_one_is_chosen(self):
        self.write_map([("Conv", [1]), ("Add", [2])], [("Conv", [3]), ("Add", [4])])
        found, _ = self.claims(self.table("Conv Add Conv Add"))
        self.assertEqual([handles for _, handles in found], [[1], [2], [3], [4]])
        found, _ = self.claims(self.table("Conv Add"), "--instruction", 1)
        self.assertEqual([handles for _, handles in found], [[3], [4]])


if __name__ == "__main__":
    main()
