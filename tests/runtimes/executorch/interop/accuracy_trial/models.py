"""Real architectures with random weights, as narrow as they can be made. Each gives its input."""

import torch
from torch import nn


def mobilenet(blocks=((1, 8, 1, 1), (3, 8, 2, 2), (3, 16, 1, 2))):
    """With no `blocks`, all seventeen. Unsettled batch norms would let the values die away."""
    from torchvision.models import MobileNetV2

    setting = blocks and [list(block) for block in blocks]
    model = MobileNetV2(10, width_mult=1 if blocks else 0.25, inverted_residual_setting=setting)
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = None
    with torch.no_grad():
        model.train()(torch.randn(16, 3, 32, 32))
    return model.eval(), (torch.randn(2, 3, 32, 32),)


class Hidden(nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, tokens):
        return self.model(tokens, use_cache=False).last_hidden_state


TEXT = {"vocab_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXT |= {"hidden_size": 32, "intermediate_size": 64, "initializer_range": 0.15}


def bert():
    from transformers import BertConfig, BertModel

    model = BertModel(BertConfig(**TEXT, max_position_embeddings=16), add_pooling_layer=False)
    return Hidden(model).eval(), (torch.randint(64, (1, 12)),)


def llama():
    from transformers import LlamaConfig, LlamaModel

    model = LlamaModel(LlamaConfig(**TEXT, num_key_value_heads=1))
    return Hidden(model).eval(), (torch.randint(64, (1, 12)),)


def calibration(inputs):
    """The input among 31 like it. Given a few dozen values alone, an observer clips the largest."""
    (first,) = inputs

    def another():
        return (
            torch.randn_like(first) if first.is_floating_point() else torch.randint_like(first, 64)
        )

    return [inputs, *((another(),) for _ in range(31))]
