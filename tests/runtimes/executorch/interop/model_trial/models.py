"""Each case exports a model in the way that its users do, and gives the inputs of its runs."""

import contextlib
import json
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import torch

from .truth import mark

TEXT = {"vocab_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
WIDTHS = {"hidden_size": 32, "intermediate_size": 64}
LLAMA = {"dim": 32, "n_heads": 2, "n_kv_heads": 1, "vocab_size": 32, "multiple_of": 32}


def lower(model, inputs, delegated=True, passes=None, **late):
    from executorch import exir
    from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner

    exported = mark(torch.export.export(model.eval().requires_grad_(False), inputs))
    edge = exir.to_edge_transform_and_lower(
        exported,
        passes,
        partitioner=[XnnpackPartitioner()] if delegated else None,
        compile_config=exir.EdgeCompileConfig(_check_ir_validity=False),
        generate_etrecord=True,
    )
    return edge.to_executorch(exir.ExecutorchBackendConfig(**late)), [inputs] * 2


def marking(owner, name):
    export = getattr(owner, name)
    return mock.patch.object(owner, name, lambda *given, **named: mark(export(*given, **named)))


def export_llama(flags, layers=2):
    from executorch.examples.models.llama import export_llama_lib as lib
    from executorch.examples.models.llama.llama_transformer import construct_transformer
    from executorch.examples.models.llama.model_args import ModelArgs
    from executorch.extension.llm.export import builder
    from executorch.extension.llm.export.config.llm_config import LlmConfig

    params = {**LLAMA, "n_layers": layers}
    words = f"{flags} -d fp32 --max_seq_length 16 --max_context_length 16 --generate_etrecord"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("params.json").write_text(json.dumps(params))
        torch.save(construct_transformer(ModelArgs(**params)).state_dict(), "random.pth")
        arguments = lib.build_args_parser().parse_args(
            [*words.split(), "-c", "random.pth", "-p", "params.json"]
        )
        with marking(builder, "export"), marking(builder.LLMEdgeManager, "_export"):
            manager = lib._export_llama(LlmConfig.from_args(arguments)).export_program
    runs = [(torch.randint(32, (1, 4)), torch.tensor([0]))]
    runs += [(torch.randint(32, (1, 1)), torch.tensor([4]))]
    return manager, runs if "-kv" in flags else [run[:1] for run in runs]


class FirstOutput(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, first):
        return self.model(first)[0]


def hugging_face(kind, inputs, delegated=True, **sizes):
    import transformers

    config = transformers.AutoConfig.for_model(kind, use_cache=False, **sizes)
    return lower(FirstOutput(transformers.AutoModel.from_config(config)), (inputs(),), delegated)


def tokens():
    return torch.randint(64, (1, 12))


def image():
    return torch.randn(1, 3, 32, 32)


class Cached(torch.nn.Module):
    """Two caches that only their edges tell apart, and ops that can run in place."""

    def __init__(self):
        super().__init__()
        self.key, self.value = torch.nn.Linear(8, 8), torch.nn.Linear(8, 8)
        self.register_buffer("keys", torch.zeros(1, 16, 8))
        self.register_buffer("values", torch.zeros(1, 16, 8))

    def forward(self, x, positions):
        self.keys[:, positions] = self.key(x)
        self.values[:, positions] = self.value(x).relu()
        scores = torch.softmax((self.keys * x).sum(-1), -1)
        return (scores @ self.values).view(2, 4).sin().view(8)


def cached(**options):
    return lower(Cached(), (torch.randn(1, 1, 8), torch.tensor([3])), **options)


def rebuilt_linears():
    from executorch.backends.xnnpack._passes.convert_to_linear import ConvertToLinearPass

    layers = [torch.nn.Linear(8, 8) for _ in range(3)]
    model = torch.nn.Sequential(layers[0], torch.nn.Tanh(), *layers[1:])
    return lower(model, (torch.randn(2, 8),), False, [ConvertToLinearPass()])


XNNPACK = "-X --xnnpack-extended-ops"
CASES = {
    "llama_sdpa_q4": partial(
        export_llama, f"-kv --use_sdpa_with_kv_cache {XNNPACK} -qmode 8da4w -G 32 -E 4,32"
    ),
    "llama_plain": partial(export_llama, f"-kv {XNNPACK}"),
    "llama_portable": partial(export_llama, "-kv --use_sdpa_with_kv_cache -E 8,0"),
    "llama_q8_cache": partial(
        export_llama, f"-kv --use_sdpa_with_kv_cache --quantize_kv_cache {XNNPACK}", 1
    ),
    "gpt2": partial(hugging_face, "gpt2", tokens, n_embd=32, n_positions=16, **TEXT),
    "qwen3": partial(
        hugging_face, "qwen3", tokens, num_key_value_heads=1, head_dim=16, **TEXT, **WIDTHS
    ),
    "distilbert_portable": partial(
        hugging_face, "distilbert", tokens, False, dim=32, hidden_dim=64, **TEXT
    ),
    "convnext": partial(
        hugging_face, "convnext", image, num_stages=2, hidden_sizes=[8, 16], depths=[1, 2]
    ),
    "swin": partial(
        hugging_face,
        "swin",
        image,
        image_size=32,
        embed_dim=8,
        depths=[2],
        num_heads=[2],
        window_size=4,
    ),
    "in_place": partial(cached, run_reinplace_pass=True),
    "in_place_portable": partial(cached, delegated=False, run_reinplace_pass=True),
    "rebuilt_linears": rebuilt_linears,
}
