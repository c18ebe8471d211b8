"""Models that each have one thing to find, and real architectures in tiny random configurations."""

import torch
from torch import nn


class Convolutions(nn.Module):
    def __init__(self, channels=32):
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2d(channels, channels, 3, padding=1) for _ in range(4))
        )

    def forward(self, image):
        return self.layers(image)


class ScaledWeight(Convolutions):
    """XNNPACK takes only constant weights, so the last convolution runs on a portable kernel."""

    def __init__(self):
        super().__init__(8)
        self.odd = nn.Conv2d(8, 8, 3, padding=1)

    def forward(self, image, scale):
        return nn.functional.conv2d(self.layers(image), self.odd.weight * scale, padding=1)


class Halves(nn.Module):
    def __init__(self):
        super().__init__()
        self.front = Convolutions()
        self.back = Convolutions()

    def forward(self, image):
        return self.back(self.front(image))


class Shuffles(nn.Module):
    """Each cheap convolution is followed by a change of layout."""

    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv2d(32, 32, 1) for _ in range(3))

    def forward(self, image):
        for layer in self.layers:
            image = layer(image).permute(0, 2, 3, 1)
        return image


class Refused(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(32, 48)
        self.second = nn.Linear(48, 16)

    def forward(self, rows):
        return self.second(self.first(rows).softmax(1))


def quantized(model, inputs, spared=None):
    from executorch.backends.xnnpack.quantizer import xnnpack_quantizer as quantizers
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    config = quantizers.get_symmetric_quantization_config(is_per_channel=True)
    quantizer = quantizers.XNNPACKQuantizer().set_global(config)
    if spared:
        quantizer.set_filter_function(
            lambda node: spared not in str(node.meta.get("nn_module_stack"))
        )
    prepared = prepare_pt2e(torch.export.export(model.eval(), inputs).module(), quantizer)
    prepared(*inputs)
    return convert_pt2e(prepared)


def planted():
    """Each case's model, inputs, further arguments, and the code that it must raise, if any."""
    image = (torch.randn(1, 32, 48, 48),)
    rows = {"dynamic_shapes": ({1: torch.export.Dim("rows", max=256)},)}
    yield "all_int8", quantized(Convolutions(), image), image, {}, None
    half = quantized(Halves(), image, "back")
    yield "half_int8", half, image, {}, "float-in-quantized"
    yield "scaled", ScaledWeight(), (torch.randn(1, 8, 32, 32), torch.ones(1)), {}, "slow-kernel"
    yield "shuffles", Shuffles(), torch.randn(8, 32, 32, 32), {}, "conversion"
    yield "refused", Refused(), torch.randn(2, 128, 32), rows, "fallback"


class Others(nn.Module):
    """The forms of product and convolution that the architectures lack."""

    def __init__(self):
        super().__init__()
        self.line = nn.Conv1d(4, 6, 3, stride=2, groups=2)
        self.wider = nn.ConvTranspose2d(6, 6, 3, stride=2)
        self.fewer = nn.ConvTranspose2d(6, 2, 2)

    def forward(self, signal):
        image = self.fewer(self.wider(self.line(signal).unsqueeze(2)))
        return torch.einsum("bchw,bchv->bcwv", image, image)


def architectures():
    import torchvision
    import transformers

    yield (
        "shufflenet",
        torchvision.models.shufflenet_v2_x0_5(num_classes=10),
        torch.randn(1, 3, 64, 64),
    )
    sizes = {"dim": 32, "hidden_dim": 64, "n_layers": 2, "n_heads": 2, "vocab_size": 100}
    model = transformers.DistilBertModel(transformers.DistilBertConfig(**sizes))
    yield "distilbert", model, {"input_ids": torch.randint(100, (1, 24))}
    yield "others", Others(), torch.randn(1, 4, 21)
