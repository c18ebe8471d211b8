"""What is unknown costs only itself, and what is another model's infers nothing."""

from executorch_files import etdump, pte
from harness import main
from partitions import BACKEND, Partition, PartitionCase, run

KINDS = ("Conv2d", "Sigmoid", "Conv2d")


class Unknown(PartitionCase):
    def test_an_unknown_name_takes_the_step_that_is_left(self):
        p = Partition().chain(*KINDS)
        self.expect(p, ("Conv2d", [1]), ("Novel (NC)", [2]), ("Conv2d", [3]))

    def test_an_unknown_extra_event_costs_only_itself(self):
        p = Partition().chain(*KINDS)
        self.expect(p, ("Conv2d", [1]), ("Sigmoid", [2]), ("Novel (NC)", "?"), ("Conv2d", [3]))

    def test_order_alone_infers_nothing(self):
        self.expect(Partition().chain(*KINDS), ("A", "?"), ("B", "?"), ("C", "?"))

    def test_an_unknown_type_may_run_under_any_name_or_vanish(self):
        p = Partition().chain("Conv2d", "Novel", "Conv2d")
        self.expect(p, ("Conv2d", [1]), ("Tanh", [2]), ("Conv2d", [3]))
        self.expect(p, ("Conv2d", [1]), ("Novel (NC)", "?"), ("Conv2d", [3]))
        self.expect(p, ("Conv2d", [1]), ("Conv2d", [3]))

    def test_an_unknown_type_may_have_a_range(self):
        p = Partition()
        p.output(p.step("Exp", p.step("Novel", p.value(), clamps=True)))
        self.expect(p, ("Add", [1]), ("Clamp", [1]), ("Exp", [2]))

    def test_an_unknown_type_may_be_fused_with_its_neighbours(self):
        p = Partition()
        y = p.step("Novel", p.step("Convert", p.step("Conv2d", p.value("q8"), data="q8")))
        p.output(p.step("Conv2d", p.step("Convert", y, data="q8"), data="q8"))
        conv = "Convolution (NHWC, QC8) IGEMM"
        self.expect(p, (conv, [1]), ("Invalid Unary Op", "?"), (conv, [5]))

    def test_a_mean_before_an_unknown_type_still_takes_its_square(self):
        p = Partition().chain("Square", "GlobalAvgPooling2d", "Novel", "Exp")
        self.expect(p, ("Mean Squared (ND)", [1, 2]), ("Exp", [4]))

    def test_an_unknown_source_op_costs_only_its_event(self):
        p = Partition()
        p.output(p.step("Exp", p.step("Tanh", p.value(), op="novel")))
        self.expect(p, ("Tanh", "?"), ("Exp", [2]))

    def test_too_many_alignments_do_not_rule_a_method_out(self):
        steps = {"plain": ["Exp"] * 30_000, "novel": ["Novel"] * 75_000}
        calls = {
            name: [("delegate", BACKEND, Partition().chain(*kinds).payload())]
            for name, kinds in steps.items()
        }
        self.write("model.pte", pte(calls))
        self.write("run.etdump", etdump([run(steps["plain"])]))
        self.refused("report", "run.etdump", "--program", "model.pte", saying="a tie")


class Foreign(PartitionCase):
    def expect_nothing(self, partition, names, warning, **files):
        self.expect(partition, *((name, "?") for name in names), warning=warning, **files)

    def test_another_models_trace(self):
        why = (
            "trace seems to be another model's: instruction 0 does not align: event 2 of 3, \"TanH"
        )
        self.expect_nothing(Partition().chain(*KINDS), ["Conv2d", "Tanh", "Conv2d"], why)

    def test_the_float_twin_of_a_quantized_model(self):
        self.expect_nothing(Partition().chain("Conv2d", data="q8"), ["Conv2d"], "fits none")

    def test_a_record_with_another_op(self):
        record = Partition().chain("Conv2d", "Tanh", "Conv2d").record()
        why = [
            "Sigmoid step of another source op",
            "Sigmoid step with handle 2, which in the source graph is aten.tanh",
        ]
        self.expect_nothing(Partition().chain(*KINDS), KINDS, why, record=record)

    def test_a_record_with_fewer_or_more_ops(self):
        fewer = ["model.etrecord may be another model's", "is no op"]
        for kinds, why in ((KINDS[:2], fewer), ((*KINDS, "Exp"), "no step for aten.exp")):
            record = Partition().chain(*kinds).record()
            self.expect_nothing(Partition().chain(*KINDS), KINDS, why, record=record)

    def test_one_misfit_partition_costs_itself_but_many_cost_all(self):
        for misfits, first_claims, why in (
            (1, [[1], [2], [3]], "1 of the 4"),
            (2, ["?"] * 3, "seems"),
        ):
            calls = [KINDS] * (4 - misfits) + [["Exp"]] * misfits
            report = self.profile(Partition().chain(*KINDS), [run(*calls)], calls=4)
            self.assertEqual(self.claims(report, KINDS), first_claims)
            self.assertEqual(self.claims(report, ["Exp"], 3), ["?"])
            self.assertIn(why, report["warnings"][0])


class Runs(PartitionCase):
    def test_a_run_that_was_cut_short_spoils_nothing(self):
        report = self.profile(Partition().chain(*KINDS), [run(KINDS), run(KINDS[:1])])
        self.assertEqual((self.claims(report, KINDS), report["warnings"]), ([[1], [2], [3]], []))

    def test_one_run_that_does_not_align_costs_the_partition_as_the_warning_says(self):
        runs = [run(*[KINDS] * 4), run(*[KINDS] * 3, ["Conv2d", "Exp"])]
        for order in (runs, runs[::-1]):
            report = self.profile(Partition().chain(*KINDS), order, calls=4)
            self.assertIn("nothing is inferred inside 1 of the 4", report["warnings"][0])
            self.assertEqual(self.claims(report, KINDS, 2), [[1], [2], [3]])
            self.assertEqual(self.claims(report, KINDS, 3), ["?"] * 3)

    def test_a_name_that_means_two_things_in_two_runs_claims_neither(self):
        p = Partition().chain("Exp", "StaticReshape", "StaticReshape")
        older, newer = ["Exp", "StaticReshape", "StaticReshape"], ["Exp", "StaticReshape"]
        report = self.profile(p, [run(older), run(newer)])
        self.assertEqual(self.claims(report, older), [[1], "?", [3]])

    def test_the_program_alone_gives_handles_and_the_method(self):
        methods = {
            name: [("delegate", BACKEND, Partition().chain(*kinds).payload())]
            for name, kinds in (("encode", ["Exp"]), ("decode", KINDS))
        }
        program = self.write("model.pte", pte(methods))
        report = self.report(self.write("run.etdump", etdump([run(KINDS)])), "--program", program)
        self.assertEqual(report["runs"], {"decode": 1})
        self.assertEqual(self.claims(report, KINDS), [[1], [2], [3]])


if __name__ == "__main__":
    main()
