"""Ops that the exporter folds, rebuilds without a handle, or inserts."""

from harness import main
from partitions import Partition, PartitionCase, numbers

NORM = "_native_batch_norm_legit_no_training"
TO_NHWC, TO_NCHW = {1: numbers(0, 2, 3, 1)}, {1: numbers(0, 3, 1, 2)}


class Origins(PartitionCase):
    def setUp(self):
        super().setUp()
        self.p = Partition()
        self.x = self.p.value()

    def test_a_norm_and_activations_fold_into_a_convolution(self):
        y = self.p.step("Conv2d", self.x, clamps=True)
        for op in (NORM, "clone", "relu", "hardtanh"):
            self.p.source(op, y)
        self.expect(self.p.output(y), ("Conv2d", [1, 2, 4, 5]))

    def test_an_activation_needs_a_range_and_a_norm_needs_weights(self):
        y = self.p.step("Conv2d", self.x)
        self.p.source("relu", y)
        y = self.p.step("MaxPooling2d", y)
        self.p.source(NORM, y)
        self.expect(self.p.output(y), ("Conv2d", [1]), ("MaxPooling2d", [3]))

    def test_a_norm_that_runs_alone_is_not_its_producers(self):
        y = self.p.step("DepthwiseConv2d", self.p.step("Conv2d", self.x), op=NORM, handle=False)
        self.expect(self.p.output(y), ("Conv2d", [1]), ("DepthwiseConv2d", [2]))

    def test_of_two_norms_in_a_row_neither_is_guessed(self):
        y = self.p.step("Conv2d", self.x)
        self.p.source(NORM, y)
        self.p.output(self.p.step("DepthwiseConv2d", y, op=NORM, handle=False))
        self.expect(self.p, ("Conv2d", [1]), ("DepthwiseConv2d", "?"))

    def test_rebuilt_linear_ops_are_told_apart_by_their_readers(self):
        gate, up = (self.p.step("FullyConnected", self.x, handle=False) for _ in range(2))
        self.p.steps.reverse()
        gated = self.p.step("Multiply", gate, self.p.step("Sigmoid", gate))
        self.p.output(self.p.step("Add", gated, up))
        self.expect(
            self.p,
            *(("FullyConnected", [2]), ("FullyConnected", [1])),
            *(("Sigmoid", [3]), ("Multiply", [4]), ("Add", [5])),
        )

    def test_work_that_cannot_be_placed_is_never_overhead(self):
        pair = [self.p.step("FullyConnected", self.x, handle=False) for _ in range(2)]
        y = self.p.step("StaticTranspose", self.p.step("Add", *pair), handle=False)
        self.p.output(self.p.step("StaticReshape", y, handle=False))
        self.expect(
            self.p,
            *(("FullyConnected", "?"), ("FullyConnected", "?"), ("Add", [3])),
            *(("StaticTranspose", "?"), ("StaticReshape", "?")),
        )

    def test_layout_changes_are_overhead_for_the_op_that_needs_them(self):
        y = self.p.step("StaticTranspose", self.x, op=False, fields=TO_NHWC)
        y = self.p.step("MaxPooling2d", self.p.step("Conv2d", y))
        self.p.output(self.p.step("StaticTranspose", y, op=False, fields=TO_NCHW))
        self.expect(
            self.p,
            *(("StaticTranspose", "for 1"), ("Conv2d", [1])),
            *(("MaxPooling2d", [2]), ("StaticTranspose", "for 2")),
        )

    def test_a_layout_change_for_several_ops_names_none(self):
        y = self.p.step("StaticTranspose", self.x, op=False, fields=TO_NHWC)
        self.p.output(self.p.step("Conv2d", y), self.p.step("Conv2d", y))
        self.expect(self.p, ("StaticTranspose", "for"), ("Conv2d", [1]), ("Conv2d", [2]))

    def test_an_inserted_reshape_that_takes_over_the_authors_is_theirs(self):
        y = self.p.step("StaticReshape", self.x, shape=(4,))
        y = self.p.step("StaticReshape", y, op=False, shape=(4, 1))
        self.expect(
            self.p.output(self.p.step("Conv2d", y)), ("StaticReshape", [1]), ("Conv2d", [2])
        )


if __name__ == "__main__":
    main()
