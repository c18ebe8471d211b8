"""Each check tries one thing that the Python helpers promise, and raises where it does not hold."""

import copy

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge_transform_and_lower
from executorch.extension.pybindings.portable_lib import _load_for_executorch_from_buffer
from torch import nn

from . import models
from .faults import quantizer


class Small(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.bn = nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8)
        self.left, self.right = nn.Linear(16, 16), nn.Linear(16, 16)
        self.head = nn.Linear(16, 4)
        self.bn.running_var.uniform_(0.1, 0.5)

    def forward(self, x):
        a, b = self.bn(self.conv(x)).relu_().flatten(1).chunk(2, dim=1)
        return self.head(self.left(a) + self.right(b))


class Stateful(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Linear(8, 8), nn.Linear(8, 8)
        self.register_buffer("total", torch.zeros(2, 8))

    def forward(self, x):
        self.total.add_(self.embed(x))
        with torch.no_grad():
            wave = x.sin()
        return self.head(self.total * wave)


class Looping(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Linear(8, 8), nn.Linear(8, 8)

    def forward(self, x):
        return self.head(torch._higher_order_ops.map(torch.sin, self.embed(x)))


def small():
    return Small().eval(), (torch.randn(4, 3, 4, 4),)


def perturbed(model, *layers):
    faulty = copy.deepcopy(model)
    for layer in layers:
        faulty.get_submodule(layer).weight.data[::2] *= -1
    return faulty


def expect(result, *modules, points=3):
    blamed = tuple(culprit["module"] for culprit in result.culprits)
    verdict = "diverges" if modules else "agrees"
    if (result.verdict, blamed, result.warnings) != (verdict, modules, []) or (
        len(result.points) < points
    ):
        raise AssertionError(f"expected {modules}, but:\n{result}{result.warnings}")


def taps_change_neither_the_result_nor_the_fusions(dhmap):
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    model, inputs = models.mobilenet(((3, 8, 2, 2),))
    prepared = prepare_pt2e(torch.export.export(copy.deepcopy(model), inputs).module(), quantizer())
    prepared(*inputs)
    for module in model, convert_pt2e(prepared):
        exported = torch.export.export(module, inputs)
        seen = []
        for graph in dhmap.tap(exported), exported:
            edge = to_edge_transform_and_lower(graph, partitioner=[XnnpackPartitioner()])
            program = edge.to_executorch()
            content = program.buffer
            outputs = _load_for_executorch_from_buffer(content).forward(inputs)
            seen.append((outputs, len(program.executorch_program.execution_plan[0].delegates)))
        (tapped, tapped_calls), (plain, calls) = seen
        assert len(tapped) > 8 and len(plain) == 1, (len(tapped), len(plain))
        assert torch.equal(tapped[0], plain[0]) and tapped_calls == calls


def a_replay_finds_several_faults(dhmap):
    model, inputs = small()
    faulty = perturbed(model, "left", "head")
    result = dhmap.check_accuracy(model, inputs, test_model=faulty, lower=XnnpackPartitioner())
    expect(result, "left", "head")
    expect(result.end_to_end, "left")


def several_runs_and_a_state(dhmap):
    model = Stateful().requires_grad_(False)
    runs = [(torch.randn(2, 8),) for _ in range(3)]
    result = dhmap.check_accuracy(model, runs, lower=XnnpackPartitioner())
    expect(result)
    expect(result.end_to_end)
    assert result.runs == 3 and not model.total.any()


def a_loop_cannot_fill_the_buffer(dhmap):
    model = Looping().requires_grad_(False)
    faulty = perturbed(model, "head")
    expect(dhmap.check_accuracy(model, (torch.randn(50, 8),), test_model=faulty), "head", points=2)


def an_exported_program_is_quantized(dhmap):
    inputs = (torch.randn(64, 8),)
    exported = torch.export.export(nn.Sequential(*(nn.Linear(8, 8) for _ in range(3))), inputs)
    expect(dhmap.check_accuracy(exported, inputs, quantize=quantizer(), lower=XnnpackPartitioner()))


def half_precision_is_seen_through_taps(dhmap):
    model, inputs = small()
    options = {"dtype": torch.float16, "lower": XnnpackPartitioner()}
    result = dhmap.check_accuracy(model, inputs, **options)
    expect(result)
    assert result.precision == "fp16"
    model.right.weight.data *= 1e6
    expect(dhmap.check_accuracy(model, inputs, replay=False, **options), "right")


def bfloat16_is_judged_as_such(dhmap):
    model = nn.Sequential(nn.Linear(8, 16), nn.Tanh(), nn.Linear(16, 8))
    result = dhmap.check_accuracy(model, (torch.randn(4, 8),), dtype=torch.bfloat16)
    expect(result)
    assert result.precision == "bf16"


def dynamic_quantization(dhmap):
    model, inputs = small()
    options = {"quantize": quantizer(dynamic=True), "lower": XnnpackPartitioner()}
    expect(dhmap.check_accuracy(model, inputs, **options))
    expect(
        dhmap.check_accuracy(model, inputs, test_model=perturbed(model, "right"), **options),
        "right",
    )


def a_dynamic_batch(dhmap):
    model, inputs = small()
    batch = ({0: torch.export.Dim("batch", min=2, max=8)},)
    exported = torch.export.export(model, inputs, dynamic_shapes=batch)
    runs = [inputs, (torch.randn(7, 3, 4, 4),)]
    expect(dhmap.check_accuracy(exported, runs, lower=XnnpackPartitioner()))


def with_no_taps_a_span_is_blamed(dhmap):
    model, inputs = small()
    options = {"test_model": perturbed(model, "left"), "lower": XnnpackPartitioner(), "tap": False}
    (culprit,) = dhmap.check_accuracy(model, inputs, **options).culprits
    assert "left:linear:0:0" in culprit["span"], culprit


def one_op_a_partition(dhmap):
    model, inputs = small()
    options = {"lower": XnnpackPartitioner(per_op_mode=True), "quantize": quantizer(), "tap": False}
    expect(
        dhmap.check_accuracy(model, inputs, test_model=perturbed(model, "left"), **options), "left"
    )


def a_language_model_as_shipped(dhmap):
    model, inputs = models.llama()
    for lower in None, XnnpackPartitioner():
        expect(dhmap.check_accuracy(model, inputs, lower=lower, tap=False), points=30)


CHECKS = [
    taps_change_neither_the_result_nor_the_fusions,
    a_replay_finds_several_faults,
    several_runs_and_a_state,
    a_loop_cannot_fill_the_buffer,
    an_exported_program_is_quantized,
    half_precision_is_seen_through_taps,
    bfloat16_is_judged_as_such,
    dynamic_quantization,
    a_dynamic_batch,
    with_no_taps_a_span_is_blamed,
    one_op_a_partition,
    a_language_model_as_shipped,
]
