"""Small models for Vela. Within a model, layers differ in their multiply-adds and activations
in the size of their result, so the figures in Vela's own tables say which module a layer is."""

import torch
from torch import nn
from torchvision.models.mobilenetv2 import InvertedResidual
from torchvision.models.resnet import BasicBlock


class Split(nn.Module):
    """The NPU has no cumulative product, so this is three calls. Each numbers its tables anew."""

    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(3, 5, 3)
        self.first_gate = nn.Sigmoid()
        self.second = nn.Conv2d(5, 6, 1)
        self.second_act = nn.ReLU()
        self.third = nn.Conv2d(6, 7, 1)
        self.third_gate = nn.Sigmoid()
        self.alone = nn.Tanh()

    def forward(self, x):
        x = self.first_gate(self.first(x)).cumprod(3)
        x = self.third_gate(self.third(self.second_act(self.second(x)))).cumprod(2)
        return self.alone(x[:, :4].cumprod(3))


class Branches(nn.Module):
    def __init__(self):
        super().__init__()
        self.left = nn.Conv2d(3, 5, 3, padding=1)
        self.right = nn.Conv2d(3, 6, 1)
        self.right_gate = nn.Sigmoid()
        self.left_gate = nn.Sigmoid()
        self.mix = nn.Conv2d(11, 9, 3, stride=2)
        self.act = nn.SiLU()
        self.pool = nn.MaxPool2d(2)
        self.head = nn.Linear(36, 13)

    def forward(self, x):
        left, right = self.left(x), self.right(x)
        x = torch.cat([self.right_gate(right), self.left_gate(left)], 1)
        return self.head(self.pool(self.act(self.mix(x))).flatten(1))


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(16)
        self.query_key = nn.Linear(16, 20)
        self.value = nn.Linear(16, 12)
        self.up = nn.Linear(12, 24)
        self.act = nn.GELU()
        self.down = nn.Linear(24, 16)

    def forward(self, x):
        h = self.norm(x)
        query, key = self.query_key(h).chunk(2, -1)
        h = (query @ key.transpose(1, 2)).softmax(-1) @ self.value(h)
        return x + self.down(self.act(self.up(h)))


def vision():
    shortcut = nn.Sequential(nn.Conv2d(8, 14, 1, 2), nn.BatchNorm2d(14))
    return nn.Sequential(
        nn.Conv2d(3, 8, 3),
        InvertedResidual(8, 8, 1, 3),
        BasicBlock(8, 14, 2, shortcut),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(14, 10),
    )


# By name: the model, its input's shape, and the NPU.
MODELS = {
    "split": (Split, (1, 3, 8, 8), "ethos-u55-128"),
    "branches": (Branches, (1, 3, 10, 10), "ethos-u55-128"),
    "branches_u85": (Branches, (1, 3, 10, 10), "ethos-u85-256"),
    "vision": (vision, (1, 3, 18, 18), "ethos-u65-256"),
    "attention": (Attention, (1, 6, 16), "ethos-u85-256"),
}
