"""Real architectures in tiny random configurations, each with an example input."""

import torch
import torchvision
import transformers
from torch import nn


class Block(nn.Module):
    """A post-norm transformer block."""

    def __init__(self, bias, approximate, width=64):
        super().__init__()
        self.query, self.key, self.value, self.proj = (
            nn.Linear(width, width, bias=bias) for _ in range(4)
        )
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.fc1, self.fc2 = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        self.act = nn.GELU(approximate)

    def forward(self, x):
        scores = (self.query(x) @ self.key(x).transpose(1, 2) / 8).softmax(-1)
        x = self.norm1(x + self.proj(scores @ self.value(x)))
        return self.norm2(x + self.fc2(self.act(self.fc1(x))))


class Vanishing(nn.Module):
    """Layers that never run in a healthy session: a repeated one, one of constants, and one that
    is only asked for its shape."""

    def __init__(self, width=32):
        super().__init__()
        self.twice, self.table, self.measured, self.head = (
            nn.Linear(width, width) for _ in range(4)
        )
        self.positions = nn.Parameter(torch.randn(300, width))

    def forward(self, x):
        y = self.twice(x).tanh() * self.twice(x).sigmoid() + self.table(self.positions)
        return self.head(y).reshape(self.measured(x).shape[0], -1)


def vision_transformer():
    model = torchvision.models.VisionTransformer(16, 8, 2, 2, 32, 64, num_classes=10)
    return model, torch.randn(1, 3, 16, 16)


class Hidden(nn.Module):
    """A model of `transformers` that returns one tensor."""

    def __init__(self, config):
        super().__init__()
        config.use_cache = False
        self.model = transformers.AutoModel.from_config(config, attn_implementation="eager")

    def forward(self, tokens):
        return self.model(tokens).last_hidden_state


def text(kind, layers=2, **sizes):
    sizes |= {"hidden_size": 64, "num_attention_heads": 2, "num_hidden_layers": layers}
    return Hidden(kind(vocab_size=99, **sizes)), torch.randint(99, (1, 12))


def resnet(depths):
    model = torchvision.models.ResNet(torchvision.models.resnet.BasicBlock, depths, num_classes=10)
    return model, torch.randn(1, 3, 32, 32)


def mobilenet():
    stages = [[1, 16, 1, 1], [4, 32, 2, 2]]
    model = torchvision.models.MobileNetV2(10, inverted_residual_setting=stages)
    return model, torch.randn(1, 3, 32, 32)


def perceptron(widths):
    layers = [(nn.Linear(a, b), nn.ReLU()) for a, b in zip(widths, widths[1:], strict=False)]
    return nn.Sequential(*(layer for pair in layers for layer in pair)), torch.randn(4, widths[0])


MODELS = {
    "blocks": lambda: (
        nn.Sequential(Block(True, "none"), Block(False, "tanh")),
        torch.randn(1, 16, 64),
    ),
    "perceptron": lambda: perceptron([32, 64, 64, 8]),
    "bert": lambda: text(transformers.BertConfig, intermediate_size=128),
    "gpt2": lambda: text(transformers.GPT2Config, bos_token_id=0, eos_token_id=0),
    "llama": lambda: text(transformers.LlamaConfig, intermediate_size=128),
    "resnet": lambda: resnet([2, 2, 1, 1]),
    "mobilenet": mobilenet,
    "vit": vision_transformer,
    "vanishing": lambda: (Vanishing(), torch.randn(1, 300, 32)),
}

DYNAMO_ONLY = {"gpt2", "llama"}  # TorchScript cannot export their attention masks

# Each is one of those after an edit, so neither may pass for the other.
EDITED = {
    "perceptron": lambda: perceptron([32, 64, 64, 64, 8]),
    "bert": lambda: text(transformers.BertConfig, layers=3, intermediate_size=128),
    "resnet": lambda: resnet([3, 2, 1, 1]),
}


def build(make):
    """Exporters merge equal weights, so none is left at its initial zeros or ones."""
    torch.manual_seed(0)
    model, example = make()
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.02 * torch.randn_like(weight)
    return model.eval(), example
