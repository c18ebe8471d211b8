"""The models of the trial, all with random weights."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import torchvision
from torch import Tensor, nn
from torch.nn import functional as fn

Built = tuple[nn.Module, tuple[Tensor, ...]]
IMAGE = (1, 8, 16, 16)


@dataclass(frozen=True)
class Case:
    """`flow` says how the model is exported.

    Types: f32, f16, bf16. Static quantization: q8 (per channel), q8t (per tensor), sym (with
    symmetric activations). Dynamic: dq, dq16 (of f16), q4 (grouped four-bit weights). Lowering:
    legacy (to_backend), ops (a partition for each op), shapes (a dynamic batch).
    """

    name: str
    flow: str
    build: Callable[[], Built]


class Net(nn.Module):  # type: ignore[misc, unused-ignore]
    """A function of some layers and the inputs."""

    def __init__(self, function: Callable[..., Any], **layers: nn.Module) -> None:
        super().__init__()
        self.function = function
        for name, layer in layers.items():
            self.add_module(name, layer)

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(self, *inputs)


def conv(kernel: int = 3, inputs: int = 8, **options: Any) -> nn.Module:
    return nn.Conv2d(inputs, 8, kernel, **{"padding": kernel // 2, **options})


def vision(name: str) -> Built:
    return torchvision.models.get_model(name, weights=None), (torch.randn(1, 3, 224, 224),)


def gpt_block(width: int = 128, heads: int = 4) -> nn.Module:
    def forward(m: Any, x: Tensor) -> Any:
        parts = m.qkv(m.norm1(x)).split(width, 2)
        q, k, v = (part.view(1, -1, heads, width // heads).transpose(1, 2) for part in parts)
        y = fn.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + m.out(y.transpose(1, 2).reshape(1, -1, width))
        return x + m.down(fn.gelu(m.up(m.norm2(x)), approximate="tanh"))

    return Net(
        forward,
        norm1=nn.LayerNorm(width),
        qkv=nn.Linear(width, 3 * width),
        out=nn.Linear(width, width),
        norm2=nn.LayerNorm(width),
        up=nn.Linear(width, 4 * width),
        down=nn.Linear(4 * width, width),
    )


def gpt() -> Built:
    layers = (nn.Embedding(256, 128), gpt_block(), gpt_block(), gpt_block(), nn.LayerNorm(128))
    return nn.Sequential(*layers, nn.Linear(128, 256)), (torch.randint(0, 256, (1, 64)),)


def llama() -> Built:
    def norm(x: Tensor) -> Tensor:
        return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-5)

    def rotate(x: Tensor, angle: Tensor) -> Tensor:
        return x * angle.cos() + torch.cat([-x[..., 8:], x[..., :8]], -1) * angle.sin()

    def forward(m: Any, x: Tensor, angle: Tensor) -> Any:
        y = norm(x)
        q, k, v = (f(y).view(1, 32, 4, 16).transpose(1, 2) for f in (m.q, m.k, m.v))
        scores = rotate(q, angle) @ rotate(k, angle).transpose(2, 3) / 4
        x = x + m.out((scores.softmax(-1) @ v).transpose(1, 2).reshape(1, 32, 64))
        y = norm(x)
        return x + m.down(fn.silu(m.gate(y)) * m.up(y))

    names = ("q", "k", "v", "out", "gate", "up", "down")
    layers = {name: nn.Linear(64, 64, bias=False) for name in names}
    return Net(forward, **layers), (torch.randn(1, 32, 64), torch.randn(32, 16))


def unet() -> Built:
    def forward(m: Any, x: Tensor) -> Any:
        top = fn.relu(m.norm(m.first(x)))
        low = fn.elu(m.second(fn.max_pool2d(top, 2)))
        wide = fn.interpolate(fn.avg_pool2d(low, 2), scale_factor=4, mode="bilinear")
        joined = torch.cat([top, fn.relu(m.up_norm(m.up(low))), wide], 1)
        return torch.sigmoid(m.last(fn.pad(joined, (1, 1, 1, 1))))[:, :4]

    net = Net(
        forward,
        first=conv(),
        norm=nn.BatchNorm2d(8),
        second=conv(),
        up=nn.ConvTranspose2d(8, 8, 2, 2),
        up_norm=nn.BatchNorm2d(8),
        last=conv(3, 24, padding=0),
    )
    return net, (torch.randn(IMAGE),)


def audio() -> Built:
    net = nn.Sequential(
        *(nn.Conv1d(8, 16, 3), nn.BatchNorm1d(16), nn.ReLU()),
        *(nn.Conv1d(16, 16, 3, groups=16), nn.ELU(), nn.BatchNorm1d(16)),
        *(nn.Conv1d(16, 4, 1), nn.Flatten()),
        *(nn.Linear(240, 32), nn.BatchNorm1d(32), nn.ReLU6()),
        *(nn.Linear(32, 32), nn.Tanh(), nn.BatchNorm1d(32), nn.ReLU(), nn.Linear(32, 4)),
    )
    return net, (torch.randn(2, 8, 64),)


def preactivation() -> Built:
    def block() -> nn.Module:
        body = nn.Sequential(nn.BatchNorm2d(8), nn.ReLU(), conv(), nn.BatchNorm2d(8), conv(1))
        return Net(lambda m, x: x + m.body(x), body=body)

    tail = (nn.BatchNorm2d(8), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 4))
    return nn.Sequential(conv(), block(), block(), *tail), (torch.randn(IMAGE),)


def elementwise() -> Built:
    def forward(m: Any, x: Tensor, y: Tensor) -> Any:
        a = m.first(x).abs().sqrt().exp().log().neg().floor()
        b = fn.leaky_relu(m.second(y)).ceil().sin().cos().tanh() ** 2
        c = torch.maximum(a, b) / torch.minimum(a - 3, b + 2)
        d = fn.hardswish(fn.gelu(c)).clamp(-1, 1).relu()
        return torch.maximum(m.third(d), torch.tensor(0.5)), fn.relu(a * b).clamp(max=3)

    net = Net(forward, **{name: nn.Linear(64, 64) for name in ("first", "second", "third")})
    return net, (torch.randn(64, 64), torch.randn(64, 64))


def rewrites() -> Built:
    def forward(m: Any, x: Tensor) -> Any:
        a = m.first(x).clamp(-1, 1)
        b = m.second(fn.pad(fn.relu(fn.max_pool2d(a, 3, 1, 1)), (1, 1, 1, 1)))
        c = m.third(fn.relu(fn.avg_pool2d(b, 1)).clone())
        power = (c * c).mean((2, 3), keepdim=True)
        flat = (c * power).reshape(8, 16, 16).reshape(8, 256).reshape(8, 16, 16).view(8, 16, 16)
        product = torch.bmm(flat.transpose(1, 2), torch.tanh(flat).transpose(1, 2))
        return torch.cat([product] * 7, 0).clone(), torch.amax(b, 2, keepdim=True)

    net = Net(forward, first=conv(), second=conv(padding=0), third=conv(1))
    return net, (torch.randn(IMAGE),)


def idle() -> Built:
    """Reshapes that change nothing, of which loading drops those whose input has a static shape."""

    def forward(_: Any, x: Tensor) -> Any:
        y = x.view(64, 32).abs().view(64, 32).exp().view(64, 32)
        return (y.softmax(-1).view(64, 32) + y).view(32, 64).tanh().view(2048).view(32, 64).neg()

    return Net(forward), (torch.randn(IMAGE),)


def twins() -> Built:
    """Independent branches of one shape, which any change of order would confuse."""

    def forward(m: Any, x: Tensor, y: Tensor) -> Any:
        early = m.early(x)
        product = torch.bmm(torch.tanh(y), m.keys(fn.elu(early)))
        return m.after(product), m.beside(torch.sigmoid(early)), m.last(y + y)

    names = ("early", "keys", "after", "beside", "last")
    net = Net(forward, **{name: nn.Linear(32, 32) for name in names})
    return net, (torch.randn(2, 32, 32), torch.randn(2, 32, 32))


def lookups() -> Built:
    def forward(m: Any, x: Tensor) -> Any:
        a, b = m.first(x), m.second(x)
        gated = m.third(a * torch.sigmoid(a))
        bent = m.fourth(torch.tanh(fn.gelu(b)).abs() * 2)
        return m.fifth(fn.hardswish(fn.relu(gated + bent))), m.sixth(
            fn.leaky_relu(bent).clamp(0, 1)
        )

    names = ("first", "second", "third", "fourth", "fifth", "sixth")
    return Net(forward, **{name: conv() for name in names}), (torch.randn(IMAGE),)


def keys() -> Built:
    """A product with quantized activations, which loading moves behind the independent branch."""

    def forward(m: Any, x: Tensor, y: Tensor) -> Any:
        return m.after(torch.bmm(y, m.keys(x))), m.beside(x)

    net = Net(forward, **{name: nn.Linear(32, 32) for name in ("keys", "after", "beside")})
    return net, (torch.randn(2, 32, 32), torch.randn(2, 32, 32))


def reductions() -> Built:
    def forward(m: Any, x: Tensor) -> Any:
        a = m.first(x)
        parts = [torch.maximum(a, m.floor.weight), torch.minimum(m.second(a), m.floor.weight)]
        wide = torch.cat([*parts, a.clamp(min=float("-inf")), a * a, a + 1], 1)
        rows = torch.cat([wide, wide * 2, wide * 3, wide * 4], 2).flatten(1, 2)
        return m.third(rows.unsqueeze(1).squeeze(1)).flatten(1), (a**2).mean((2, 3), keepdim=True)

    net = Net(forward, first=conv(), second=conv(), third=nn.Linear(16, 4), floor=nn.PReLU())
    return net, (torch.randn(2, *IMAGE[1:]),)


def encoder() -> Built:
    return nn.TransformerEncoderLayer(64, 4, 128, batch_first=True), (torch.randn(1, 32, 64),)


def lstm() -> Built:
    return Net(lambda m, x: m.cell(x)[0], cell=nn.LSTM(32, 32)), (torch.randn(3, 1, 32),)


def lambda_layer(function: Callable[..., Tensor]) -> Callable[[], nn.Module]:
    return lambda: Net(lambda _, x, y: function(x, y))


def unary_layer(make: Any) -> Callable[[], nn.Module]:
    return lambda: Net(lambda m, x, _: m.layer(x), layer=make())


RANDOM_LAYERS = (
    *map(unary_layer, (conv, conv, partial(conv, 1), partial(conv, groups=8))),
    *map(unary_layer, (nn.ReLU, nn.ReLU, nn.ReLU6, nn.Hardswish, nn.Sigmoid, nn.SiLU, nn.GELU)),
    *map(unary_layer, (nn.LeakyReLU, nn.Tanh, nn.PReLU, nn.Dropout, partial(nn.Softmax, -1))),
    *map(unary_layer, (partial(nn.BatchNorm2d, 8), partial(nn.Linear, 16, 16))),
    unary_layer(partial(nn.MaxPool2d, 3, 1, 1)),
    unary_layer(lambda: nn.Sequential(conv(), nn.BatchNorm2d(8), nn.ReLU())),
    unary_layer(lambda: nn.Sequential(nn.ZeroPad2d(1), conv(padding=0))),
    unary_layer(lambda: nn.Sequential(nn.AvgPool2d(2), nn.ConvTranspose2d(8, 8, 2, 2))),
    *map(lambda_layer, (torch.add, torch.add, torch.mul, torch.sub, torch.maximum, torch.matmul)),
    lambda_layer(lambda x, y: fn.relu(x + y)),
    lambda_layer(lambda x, y: x @ y.transpose(2, 3)),
    lambda_layer(lambda x, y: y * (x * x).mean((2, 3), keepdim=True)),
    lambda_layer(lambda x, y: torch.cat([x, y], 1)[:, 4:12]),
    lambda_layer(lambda x, _: x.clamp(-2, 2)),
    lambda_layer(lambda x, _: x * 0.5 + 1),
    lambda_layer(lambda x, _: x.transpose(2, 3).contiguous()),
    lambda_layer(lambda x, _: x.reshape(8, 256).reshape(IMAGE)),
)


def random_graph(seed: int, size: int = 24) -> Built:
    """Layers that keep one shape, wired at random; every loose end is an output."""
    rng = random.Random(seed)
    wires = [[max(0, at - rng.choice((0, 0, 0, 1, 3))), rng.randint(0, at)] for at in range(size)]
    used = {wire[0] for wire in wires}

    def forward(m: Any, x: Tensor) -> Any:
        values = [x]
        for layer, (first, second) in zip(m.layers, wires):
            values.append(layer(values[first], values[second]))
        return tuple(value for at, value in enumerate(values) if at not in used)

    layers = nn.ModuleList(rng.choice(RANDOM_LAYERS)() for _ in wires)
    return Net(forward, layers=layers), (torch.randn(IMAGE),)


def cases(random_graphs: int) -> list[Case]:
    table: list[tuple[str, Callable[[], Built], str]] = [
        ("mobilenet_v2", partial(vision, "mobilenet_v2"), "f32 q8"),
        ("mobilenet_v3", partial(vision, "mobilenet_v3_small"), "f32 q8"),
        ("resnet18", partial(vision, "resnet18"), "f32 q8"),
        ("gpt", gpt, "f32 q8 dq q4 legacy"),
        ("llama", llama, "f32 dq f16 bf16 legacy"),
        ("unet", unet, "f32 q8 dq f16 legacy"),
        ("audio", audio, "f32 legacy"),
        ("preactivation", preactivation, "f32 q8t"),
        ("elementwise", elementwise, "f32 q8 f16"),
        ("rewrites", rewrites, "f32 f16"),
        ("idle", idle, "f32 f16"),
        ("twins", twins, "f32 f16 bf16 dq dq16 ops"),
        ("lookups", lookups, "f32 q8 q8t"),
        ("keys", keys, "q8t sym"),
        ("reductions", reductions, "f32 shapes"),
        ("encoder", encoder, "f32 q8"),
        ("lstm", lstm, "f32"),
    ]
    flows = ("f32", "q8", "f32", "q8t", "f16", "dq", "legacy")
    for seed in range(random_graphs):
        table.append((f"random{seed}", partial(random_graph, seed), flows[seed % len(flows)]))
    return [Case(f"{name}_{f}", f, build) for name, build, some in table for f in some.split()]
