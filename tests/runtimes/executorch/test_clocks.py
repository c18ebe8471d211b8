"""The options for a trace's tick unit and clock rate, overall and for one backend."""

from executorch_files import delegate_event
from harness import main
from partitions import PartitionCase

OPERATOR, SUMMARY = "aten_add_tensor:OpId_1 (cycles)", "QNN (execute) time (us)"


class Clocks(PartitionCase):
    def plain(self, *options):
        words = self.inputs("Toy", [delegate_event(0, 0, 1000, 3000)], {0: [1]})
        report = self.report(*words, *options)
        return report["unit"], report["wall"], *self.facts(report, "0", "unit", "total")

    def qnn(self, *options):
        events = [delegate_event(OPERATOR, 0, 0, 800), delegate_event(SUMMARY, 0, 0, 9)]
        report = self.report(*self.inputs("QnnBackend", events), *options)
        self.assertEqual(self.facts(report, SUMMARY, "unit", "total"), ("ns", 9000))
        return report["total"], *self.facts(report, OPERATOR, "unit", "total")

    def test_a_unit_for_the_whole_trace(self):
        for unit, scale in (("ns", 1), ("us", 10**3), ("ms", 10**6), ("s", 10**9)):
            expected = ("ns", 10_000 * scale, "ns", 2000 * scale)
            self.assertEqual(self.plain("--tick-unit", unit), expected)
        for unit in ("cycles", "ticks"):
            self.assertEqual(self.plain("--tick-unit", unit), (unit, 10_000, unit, 2000))

    def test_a_rate_for_the_whole_trace(self):
        for more in ([], ["--tick-unit", "cycles"]):
            self.assertEqual(self.plain("--clock-hz", "400e6", *more), ("ns", 25_000, "ns", 5000))

    def test_a_unit_or_rate_for_one_backend_leaves_the_rest_alone(self):
        self.assertEqual(self.plain("--tick-unit", "Toy=cycles"), ("ns", 10_000, "cycles", 2000))
        self.assertEqual(self.plain("--clock-hz", "toy=2e9"), ("ns", 10_000, "ns", 1000))

    def test_cycles_stay_cycles_until_they_have_a_rate(self):
        self.assertEqual(self.qnn(), (10_000, "cycles", 800))
        for rate in ("8e8", "QnnBackend=8e8", "qnn=8e8"):
            self.assertEqual(self.qnn("--clock-hz", rate), (10_000, "ns", 1000))

    def test_the_host_and_a_backend_each_get_their_own_rate(self):
        self.assertEqual(
            self.qnn("--clock-hz", "1e8", "--clock-hz", "qnn=8e8"), (100_000, "ns", 1000)
        )

    def test_a_backends_unit_spares_summaries_that_state_theirs(self):
        self.assertEqual(self.qnn("--tick-unit", "qnn=ticks"), (10_000, "ticks", 800))

    def test_a_backend_that_never_ran_is_pointed_out(self):
        report = self.report(self.trace([]), "--clock-hz", "Npu=1e6")
        self.assertIn("no event is of a backend called Npu", report["warnings"][0])

    def test_bad_values_are_refused(self):
        self.refused("report", self.trace([]), "--tick-unit", "hours", saying="no tick unit")
        for rate in ("0", "-5", "fast", "nan", "inf", "qnn="):
            self.refused("report", self.trace([]), "--clock-hz", rate, saying="positive")


if __name__ == "__main__":
    main()
