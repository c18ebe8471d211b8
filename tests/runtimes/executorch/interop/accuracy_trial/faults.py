"""Each fault changes one random layer of a copy of the model, or of its quantization."""

import copy
from typing import NamedTuple

import torch
from torch import nn


class Fault(NamedTuple):
    kind: str
    layer: str
    model: nn.Module


def quantizer(per_channel=True, dynamic=False):
    from executorch.backends.xnnpack.quantizer import xnnpack_quantizer as xnnpack

    config = xnnpack.get_symmetric_quantization_config(per_channel, is_dynamic=dynamic)
    return xnnpack.XNNPACKQuantizer().set_global(config)


def module_of(node):
    return [("",), *node.meta.get("nn_module_stack", {}).values()][-1][0]


def miscalibrate(layer, inputs):
    """Quantizes with a range 60 times too wide at the first observer after the layer."""
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    def quantize(exported):
        prepared = prepare_pt2e(exported.module(), quantizer())
        prepared(*inputs)
        calls = [node for node in prepared.graph.nodes if node.op == "call_function"]
        node = next(node for node in calls if module_of(node) == layer)
        while node.op != "call_module":
            node = next(iter(node.users))
        observer = prepared.get_submodule(node.target)
        scale, zero_point = observer.calculate_qparams()
        observer.calculate_qparams = lambda: (scale * 60, zero_point)
        return convert_pt2e(prepared)

    return quantize


def plant(model, chance, is_quantized):
    faulty = copy.deepcopy(model)
    kind = chance.choice(["weights", "channel", "activation", *["range"] * is_quantized])

    def is_candidate(layer):
        if kind == "activation":
            return isinstance(layer, nn.ReLU6) or "GELU" in type(layer).__name__
        return isinstance(layer, (nn.Conv2d, nn.Linear))

    name, layer = chance.choice([pair for pair in faulty.named_modules() if is_candidate(pair[1])])
    if kind == "weights":
        noise = 0.3 if is_quantized else 0.01
        layer.weight.data += noise * layer.weight.data.std() * torch.randn_like(layer.weight)
    elif kind == "channel":
        layer.weight.data[::4] *= -1
    elif kind == "activation":
        faulty.set_submodule(name, nn.Sigmoid())
    return Fault(kind, name, faulty)
