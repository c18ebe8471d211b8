"""Real architectures in tiny random configurations, and how each is lowered."""

from functools import partial
from typing import NamedTuple

import torch
from model_trial.models import TEXT, WIDTHS, Cached, FirstOutput, image, tokens


class Case(NamedTuple):
    build: object  # gives the model and its inputs
    backend: str = "xnnpack"
    quantized: bool = False
    dynamic_shapes: object = None
    late: object = None  # the options of to_executorch


def hugging_face(kind, inputs, head="AutoModel", **sizes):
    import transformers

    config = transformers.AutoConfig.for_model(kind, use_cache=False, **sizes)
    return FirstOutput(getattr(transformers, head).from_config(config)), (inputs(),)


def vision(name, **options):
    import torchvision

    return getattr(torchvision.models, name)(num_classes=10, **options), (image(),)


def cached():
    return Cached(), (torch.randn(1, 1, 8), torch.tensor([3]))


def sound():
    return torch.randn(1, 400)


TIED = {"head": "AutoModelForCausalLM", "tie_word_embeddings": True, **TEXT, **WIDTHS}
qwen3 = partial(hugging_face, "qwen3", tokens, num_key_value_heads=1, head_dim=16, **TIED)
neox = partial(hugging_face, "gpt_neox", tokens, **TIED)
vit = partial(hugging_face, "vit", image, image_size=32, patch_size=8, **TEXT, **WIDTHS)
convnext = partial(
    hugging_face, "convnext", image, num_stages=2, hidden_sizes=[8, 16], depths=[1, 2]
)
resnet = partial(
    hugging_face, "resnet", image, embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1]
)
CONVOLUTIONS = {"conv_dim": [16, 16], "conv_stride": [4, 2], "conv_kernel": [8, 4]}
audio = partial(
    hugging_face,
    "data2vec-audio",
    sound,
    num_conv_pos_embeddings=1,
    num_conv_pos_embedding_groups=2,
    mask_time_prob=0,
    **CONVOLUTIONS,
    **TEXT,
    **WIDTHS,
)

CASES = {
    "qwen3_tied": Case(qwen3),
    "qwen3_dynamic": Case(qwen3, dynamic_shapes=({1: torch.export.Dim("n", min=2, max=24)},)),
    "neox_int8": Case(partial(neox, tie_word_embeddings=False), quantized=True),
    "neox_portable": Case(neox, backend=None),
    "vit_weights_file": Case(vit, backend=None, late={"external_constants": True}),
    "convnext": Case(convnext),
    "audio": Case(audio),
    "shufflenet": Case(partial(vision, "shufflenet_v2_x0_5")),
    "resnet_vulkan": Case(resnet, backend="vulkan"),
    "vit_vulkan": Case(vit, backend="vulkan"),
    "cached": Case(cached),
    "cached_in_place": Case(cached, backend=None, late={"run_reinplace_pass": True}),
}
