"""What XNNPACK renames, drops, fuses and adds while loading, in current and older releases."""

from flatbuffer import u32
from harness import main
from partitions import Partition, PartitionCase, numbers

POINTWISE = {field: u32(1) for field in (4, 5, 6, 7, 12)}
LOOKUP = "Invalid Unary Op"


class Rewrites(PartitionCase):
    def setUp(self):
        super().setUp()
        self.p = Partition()
        self.x = self.p.value()

    def test_only_a_pointwise_convolution_runs_as_a_product(self):
        self.p.output(self.p.step("Conv2d", self.x, fields=POINTWISE))
        self.expect(self.p, ("FullyConnected", [1]))
        self.expect(self.p, ("Convolution (NHWC, F32) GEMM", [1]))
        self.expect(Partition().chain("Conv2d"), ("FullyConnected", "?"), warning="fits none")

    def test_a_square_goes_into_its_mean(self):
        square = self.p.step("Multiply", self.x, self.x)
        self.p.output(self.p.step("GlobalAvgPooling2d", square))
        self.expect(self.p, ("Mean Squared (ND) Reduce2", [1, 2]))
        self.expect(self.p, ("Multiply (ND, F32)", [1]), ("Global Average Pooling (NWC, F32)", [2]))
        self.p.output(square)
        self.expect(self.p, ("Square", [1]), ("Mean Squared (ND) Reduce2", [2]))

    def test_a_maximum_with_a_constant_is_a_clamp(self):
        floor = self.p.value(shape=(1,), constant=True)
        y = self.p.step("Maximum", self.x, floor)
        self.p.output(self.p.step("Minimum", self.p.step("Conv2d", y), floor))
        self.expect(self.p, ("Clamp", [1]), ("Conv2d", [2, 3]))
        self.expect(self.p, ("Maximum", [1]), ("Conv2d", [2]), ("Minimum", [3]))

    def test_a_clamp_joins_its_producer_unless_another_step_reads_that(self):
        y = self.p.step("Conv2d", self.x)
        self.p.output(self.p.step("Clamp", self.p.step("Clamp", self.p.step("Copy", y))))
        self.expect(self.p, ("Conv2d", [1, 3, 4]))
        self.p.output(y)
        self.expect(self.p, ("Conv2d", [1]), ("Clamp", [3, 4]))
        self.expect(self.p, ("Conv2d", "?"), warning="events end before")

    def test_a_range_is_a_clamp_of_its_own_in_current_releases(self):
        y = self.p.step("Add", self.x, self.p.value(), clamps=True)
        self.p.source("relu", y)
        self.p.output(self.p.step("Clamp", y))
        self.expect(self.p, ("Add", [1]), ("Clamp", [2, 3]))
        self.expect(self.p, ("Binary Elementwise (ND)", [1]), ("Unary Elementwise (NC)", [2, 3]))
        self.expect(self.p, ("Add (ND, F32)", [1, 2, 3]))

    def test_only_a_spatial_pad_joins_a_convolution(self):
        for before, fuses in (((0, 1, 1, 0), True), ((0, 1, 1, 1), False)):
            p = Partition()
            padding = {0: numbers(*before), 1: numbers(0, 1, 1, 0)}
            p.output(p.step("Conv2d", p.step("StaticConstantPad", p.value(), fields=padding)))
            self.expect(p, ("Conv2d", [1, 2] if fuses else "?"), warning=not fuses and "fits none")

    def test_of_chained_reshapes_the_last_runs(self):
        flat = self.p.step("StaticReshape", self.x, shape=(4,))
        self.p.output(self.p.step("StaticReshape", flat, shape=(1, 4)))
        self.expect(self.p, ("StaticReshape", [2]))
        self.expect(self.p, ("Copy (NC, X32)", [1]), ("Copy (NC, X32)", [2]))

    def test_a_reshape_to_the_same_static_shape_is_dropped(self):
        y = self.p.step("Abs", self.p.step("StaticReshape", self.x, shape=(4,)), shape=(4,))
        self.p.output(self.p.step("Exp", self.p.step("StaticReshape", y, shape=(4,))))
        self.expect(self.p, ("StaticReshape", [1]), ("Abs", [2]), ("Exp", [4]))

    def test_edges_tell_which_of_two_transposes_a_product_takes(self):
        swap = {1: numbers(0, 2, 1)}
        right = self.p.step("StaticTranspose", self.x, fields=swap)
        left = self.p.step("StaticTranspose", self.x, fields=swap)
        self.p.output(self.p.step("BatchMatrixMultiply", left, right))
        self.expect(self.p, ("StaticTranspose", [2]), ("BatchMatrixMultiply", [3]))

    def test_steps_that_the_events_cannot_tell_apart_stay_with_the_partition(self):
        sums = [self.p.step("Add", self.p.value(), self.p.value()) for _ in range(2)]
        self.p.output(*(self.p.step("Clamp", y) for y in sums))
        self.expect(self.p, ("Add", [1]), ("Add", [2]), ("Clamp", "?"))

    def test_steps_that_nothing_reads_are_dropped(self):
        self.p.step("Exp", self.p.step("Abs", self.x))
        self.p.output(self.p.step("Abs", self.x))
        self.expect(self.p, ("Abs", [3]))

    def test_a_lookup_is_its_middle_op(self):
        y = self.p.step("Sigmoid", self.p.step("Convert", self.p.value("q8")))
        self.p.output(self.p.step("Convert", y, data="q8"))
        self.expect(self.p, (LOOKUP, [2]))
        self.expect(
            self.p,
            ("Convert (NC, QS8, F32)", [1]),
            ("Sigmoid (NC, F32)", [2]),
            ("Convert (NC, F32, QS8)", [3]),
        )

    def test_a_lookup_holds_at_most_ten_ops(self):
        chain = Partition().chain(*["Abs"] * 12, data="q8")
        self.expect(chain, (LOOKUP, list(range(1, 11))), (LOOKUP, [11, 12]))

    def test_a_dynamic_convert_goes_into_its_products(self):
        y = self.p.step("Convert", self.x, data="qd8")
        self.p.output(self.p.step("FullyConnected", y), self.p.step("FullyConnected", y))
        product = "Fully Connected (NC, QP8, F32, QB4W) GEMM"
        self.expect(self.p, (product, [2]), (product, [3]))
        self.expect(self.p, ("Convert (NC, F32, QD8)", [1]), (product, [2]), (product, [3]))

    def test_packing_is_overhead_in_either_order(self):
        y = self.p.step("FullyConnected", self.x)
        self.p.output(y, self.p.step("Abs", self.x))
        pack, product = ("Pack LH (X32)", "for 1"), ("Fully Connected (NC, PF32) GEMM", [1])
        self.expect(self.p, pack, product, ("Abs", [2]))
        self.expect(self.p, ("Abs", [2]), pack, product)

    def test_widening_moves_a_step_behind_its_later_twin(self):
        x = self.p.value("f16")
        late = self.p.step("Sin", self.p.step("Exp", x, data="f16"), data="f16")
        self.p.output(late, self.p.step("Sin", x, data="f16"))
        self.expect(self.p, ("Exp", [1]), ("Sin", [2]), ("Sin", [3]))
        self.expect(
            self.p,
            *(("Sin", [3]), ("Convert", "for 1")),
            *(("Exp", [1]), ("Sin", [2]), ("Convert", "for 2")),
        )

    def test_twenty_thousand_steps(self):
        kinds = ["Conv2d", "Clamp", "StaticReshape", "Sigmoid"] * 5000
        events = []
        for at in range(1, len(kinds), 4):
            events += [("Conv2d", [at, at + 1]), ("StaticReshape", [at + 2]), ("Sigmoid", [at + 3])]
        self.expect(Partition().chain(*kinds), *events)


if __name__ == "__main__":
    main()
