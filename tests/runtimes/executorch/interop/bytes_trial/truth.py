"""What dhmap should find, taken from the eager model and the exporter's own graph, not the file."""

import contextlib
import operator
from unittest import mock

import torch

LAYERS = (torch.nn.Linear, torch.nn.Embedding, torch.nn.LayerNorm, torch.nn.Conv1d, torch.nn.Conv2d)
LEAST_COPY = 256  # shorter runs of bytes may repeat by chance


def layer_weights(model, used, quantized=()):
    """The sizes that each layer's constants may come to. A convolution gains a bias from a batch
    norm, and a quantized layer has a byte for each weight and a scale for each channel."""
    sizes = {}
    for name, layer in model.named_modules():
        if isinstance(layer, LAYERS) and name in used and layer.weight is not None:
            size = sum(each.nbytes for each in layer.parameters(recurse=False))
            channels = 4 * len(layer.weight)
            if isinstance(layer, quantized):
                size += layer.weight.numel() + channels - layer.weight.nbytes
            may_gain_bias = isinstance(layer, torch.nn.Conv2d) and layer.bias is None
            sizes[name] = [size, size + channels * may_gain_bias]
    return sizes


def used_modules(exported):
    needed = set()
    for node in reversed(exported.graph.nodes):
        if node.op == "output" or needed.intersection(node.users):
            needed.add(node)
    stacks = [node.meta.get("nn_module_stack") or {} for node in needed]
    return {path for stack in stacks for path, _ in stack.values()}


def copied_bytes(model, files):
    contents = {each.detach().numpy().tobytes() for each in model.parameters()}
    counts = {each: sum(file.count(each) for file in files) for each in contents}
    return sum(len(each) * (n - 1) for each, n in counts.items() if n and len(each) >= LEAST_COPY)


@contextlib.contextmanager
def watch_emitter():
    """Yields a table that fills with the instruction that each node became."""
    from executorch.exir.emit._emitter import _Emitter

    emitted, run_node = {}, _Emitter.run_node

    def watched(self, node):
        index = len(self.chain.instructions)
        result = run_node(self, node)
        if len(self.chain.instructions) > index:
            emitted[node] = index
        return result

    with mock.patch.object(_Emitter, "run_node", watched):
        yield emitted


def specs_of(node):
    """The planner's records of the tensors that the node's value is, or is a view of."""
    from executorch.exir import memory
    from executorch.exir.tensor import TensorSpec

    schema = getattr(node.target, "_schema", None)
    if node.target is memory.view or (schema and schema.name.endswith("_")):
        return specs_of(node.args[0])
    if node.target is operator.getitem:
        return [torch.utils._pytree.tree_leaves(node.args[0].meta["spec"])[node.args[1]]]
    specs = torch.utils._pytree.tree_leaves(node.meta.get("spec"))
    return [each for each in specs if isinstance(each, TensorSpec)]


def planned_memory(program, emitted):
    """The state, and the live bytes at each instruction."""
    nodes = list(program.graph.nodes)
    count = 1 + max(emitted[node] for node in nodes if node in emitted)
    signature = program.graph_signature
    mutated = set(signature.buffers_to_mutate.values())
    lives, state = {}, 0

    def touch(node, *moments):
        for spec in specs_of(node):
            if spec.mem_offset is not None and not spec.const:
                lives.setdefault(id(spec), (spec.nbytes(), []))[1].extend(moments)

    for node in nodes:
        if signature.inputs_to_buffers.get(node.name) in mutated:
            touch(node, 0, count - 1)
            state += node.meta["spec"].nbytes()
        elif node.op == "placeholder":
            touch(node, 0)
        elif node.op == "output" or node in emitted:
            for each in node.all_input_nodes + [node] * (node.op != "output"):
                touch(each, emitted.get(node, count - 1))
    spans = [(size, min(moments), max(moments)) for size, moments in lives.values()]
    live = [sum(size for size, first, last in spans if first <= i <= last) for i in range(count)]
    planned = sum(program.graph_module.meta["non_const_buffer_sizes"][1:])
    return {"planned": planned, "state": state, "live": live}
