"""Runs OpenVINO's benchmark_app on models, and holds dhmap's rows against the ONNX graph.

usage: check_openvino.py DHMAP [FOLDER]

dhmap goes by the layers' names, so the truth here does not: a layer's nodes must yield a
result of the layer's size, and use the weights that the layer reads.
FOLDER keeps the runs, and those that it holds already are used again.
"""

import contextlib
import io
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import onnx
import torch
from torch import nn

COUNTERS = "benchmark_average_counters_report.csv"
# OpenVINO reports its use unless this package is absent.
BENCHMARK = """import sys
sys.modules["openvino_telemetry"] = None
from openvino.tools.benchmark.main import main
main()"""


def resnet():
    from torchvision.models.resnet import BasicBlock, ResNet

    return ResNet(BasicBlock, [1, 1, 1, 1], num_classes=7), torch.randn(1, 3, 64, 64)


def mobilenet():
    from torchvision.models import mobilenet_v3_small

    return mobilenet_v3_small(width_mult=0.5, num_classes=7), torch.randn(1, 3, 64, 64)


class Text(nn.Module):
    def __init__(self, family):
        import transformers

        super().__init__()
        sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 2}
        config = transformers.AutoConfig.for_model(
            family, vocab_size=300, num_hidden_layers=2, use_cache=False, **sizes
        )
        self.body = transformers.AutoModel.from_config(config)

    def forward(self, tokens):
        return self.body(tokens).last_hidden_state


def stack(depth):
    layers = [layer for _ in range(depth) for layer in (nn.Conv2d(4, 4, 3, padding=1), nn.ReLU())]
    return nn.Sequential(*layers), torch.randn(1, 4, 32, 32)


def text(family):
    return Text(family), torch.zeros(1, 12, dtype=torch.long)


# By name: what makes the model and its input, and whether the exporter is the one on torch.export.
MODELS = {
    "stack": (lambda: stack(3), True),
    "deeper": (lambda: stack(4), True),
    "resnet": (resnet, True),
    "mobilenet": (mobilenet, False),
    "bert": (lambda: text("bert"), True),
    "llama": (lambda: text("llama"), True),
}


def record(make, dynamo, folder):
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    model, example = make()
    for parameter in model.parameters():  # the exporter merges weights that are equal
        parameter.data += 0.01 * torch.randn_like(parameter)
    with contextlib.redirect_stdout(io.StringIO()):
        torch.onnx.export(
            model.eval(), (example,), folder / "model.onnx", dynamo=dynamo, external_data=False
        )
    options = "-m model.onnx -d CPU -hint none -nthreads 1 -api sync -niter 5 -pc"
    options += " -report_type average_counters -exec_graph_path exec_graph.xml"
    command = [sys.executable, "-c", BENCHMARK, *options.split()]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def report(dhmap, trace, model):
    command = [dhmap, "report", trace, "--map", model, "--by", "event", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 2), done.stderr
    return json.loads(done.stdout) if done.returncode == 0 else {"refused": done.stderr}


def read_layers(path):
    """By name: the sizes of each layer's results, and the names of the constants that it reads."""
    net = ElementTree.parse(path).getroot()
    by_id = {layer.get("id"): layer for layer in net.find("layers")}
    layers = {}
    for layer in by_id.values():
        ports = layer.iterfind("output/port")
        sizes = {math.prod(int(dim.text) for dim in port.iter("dim")) for port in ports}
        layers[layer.get("name")] = {"sizes": sizes, "constants": set(), "type": layer.get("type")}
    for edge in net.find("edges"):
        source = by_id[edge.get("from-layer")]
        if source.get("type") == "Const":
            layers[by_id[edge.get("to-layer")].get("name")]["constants"].add(source.get("name"))
    return layers


def check_row(row, layer, graph):
    nodes = [node for node in graph.node if node.name in row["nodes"]]
    read = {name for node in nodes for name in node.input}
    written = {name for node in nodes for name in node.output}
    weights = {tensor.name for tensor in graph.initializer if len(tensor.dims) > 1}
    if layer["type"] in ("Convolution", "FullyConnected"):
        # A product and the addition of its bias go by the addition's name.
        products = [node for node in graph.node if node.op_type in ("Conv", "Gemm", "MatMul")]
        named = [node for node in products if node in nodes]
        heavy = named or [node for node in products if node.output[0] in read]
        assert len(heavy) == 1, (row["name"], row["nodes"])
        assert layer["constants"] & weights <= read | set(heavy[0].input), row["name"]
    sizes = {
        math.prod(dim.dim_value for dim in value.type.tensor_type.shape.dim)
        for value in [*graph.value_info, *graph.output]
        if value.name in written
    }
    assert sizes & layer["sizes"], (row["name"], row["nodes"], sizes, layer["sizes"])


def check(dhmap, folder):
    graph = onnx.shape_inference.infer_shapes(onnx.load(folder / "model.onnx")).graph
    layers = read_layers(folder / "exec_graph.xml")
    for name in ("exec_graph.xml", COUNTERS):
        result = report(dhmap, folder / name, folder / "model.onnx")
        assert result.get("warnings") == [], result.get("refused") or result["warnings"]
        claims = [row for row in result["rows"] if row["match"] in ("exact", "inferred")]
        for row in claims:
            check_row(row, layers[row["name"]], graph)
        work = [row for row in result["rows"] if row["match"] != "overhead"]
        print(f"{folder.name}/{name}: {len(claims)} of {len(work)} layers are placed")
        assert len(claims) >= 0.8 * len(work)
    total = (folder / COUNTERS).read_text().split()[-1].split(";")[4]
    assert abs(result["total"] - 1e6 * float(total)) <= 1000 * len(result["rows"])


def check_stale(dhmap, run, model):
    """The exporter numbers its nodes, so another model has the same names for other layers."""
    for name in ("exec_graph.xml", COUNTERS):
        result = report(dhmap, run / name, model / "model.onnx")
        placed = [row["op"] for row in result.get("rows", ()) if row["nodes"]]
        assert not any("Conv" in op for op in placed), (run.name, model.name, name, placed)


def main(dhmap, kept=None):
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(kept or scratch)
        for name, (make, dynamo) in MODELS.items():
            if not (root / name / COUNTERS).exists():
                record(make, dynamo, root / name)
            check(dhmap, root / name)
        for run, model in (("stack", "deeper"), ("deeper", "stack"), ("resnet", "deeper")):
            check_stale(dhmap, root / run, root / model)


if __name__ == "__main__":
    main(*sys.argv[1:])
