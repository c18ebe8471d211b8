"""The right answer for each XNNPACK event, found without names, order or dhmap's rules.

The exporter is watched to learn which source ops each payload node stands for. The runtime is
read to learn which values each operator takes and gives. An operator does the work of the
payload nodes that lie between those values.
"""

import ctypes
import dataclasses
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

NO_VALUE = 0xFFFFFFFF
REPLACED = "dhmap_replaced"
MOVES = ("XNNStaticReshape", "XNNStaticTranspose", "XNNCopy", "XNNConvert")
FOLDED_OPS = ("batch_norm", "aten.relu", "aten.hardtanh")


class Operator(ctypes.Structure):
    """XNNPACK's xnn_operator_data."""

    _fields_ = (
        ("type", ctypes.c_uint32),
        ("id", ctypes.c_uint32),
        ("objects", ctypes.c_void_p * 5),
        ("functions_and_parameters", ctypes.c_uint64 * 14),
        ("input_count", ctypes.c_uint32),
        ("inputs", ctypes.c_uint32 * 5),
        ("output_count", ctypes.c_uint32),
        ("outputs", ctypes.c_uint32 * 4),
        ("rest", ctypes.c_uint64 * 4),
    )


class Runtime(ctypes.Structure):
    """The start of XNNPACK's xnn_runtime."""

    _fields_ = (
        ("counts", ctypes.c_uint32 * 2),
        ("operators", ctypes.POINTER(Operator)),
        ("operator_count", ctypes.c_size_t),
    )


Edges = tuple[list[int], list[int]]


class Probe:
    """Lists the inputs and outputs of each runtime's operators. Make it before ExecuTorch loads."""

    def __init__(self, folder: Path) -> None:
        library = folder / "probe.so"
        source = Path(__file__).with_name("probe.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
        self.runtimes: list[list[Edges] | None] = []
        self.callback = ctypes.CFUNCTYPE(None, ctypes.POINTER(Runtime))(self.read)
        loaded = ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
        hook = ctypes.c_void_p.in_dll(loaded, "probe_on_runtime")
        hook.value = ctypes.cast(self.callback, ctypes.c_void_p).value

    def read(self, runtime: Any) -> None:
        operators = runtime.contents.operators[: runtime.contents.operator_count]
        live = [(at, op) for at, op in enumerate(operators) if op.objects[0]]
        edges = [(op.inputs[: op.input_count], op.outputs[: op.output_count]) for _, op in live]
        layout_is_known = all(op.id == at and op.output_count > 0 for at, op in live)
        self.runtimes.append(edges if layout_is_known else None)


@dataclasses.dataclass
class PayloadNode:
    kind: str
    inputs: list[int]
    outputs: list[int]
    handle: int | None
    replaced: dict[int, str]  # the source ops whose users the exporter pointed at this node


def runtime_ids(graph: Any) -> dict[int, int]:
    """XNNPACK numbers internal values after the external ones, in order of definition."""
    ids, following = {}, graph.num_externs
    for value in graph.xvalues:
        tensor = getattr(value.xvalue_union, "tensor_value", value.xvalue_union)
        ids[tensor.id_out] = following if tensor.external_id == NO_VALUE else tensor.external_id
        following += tensor.external_id == NO_VALUE
    return ids


def payload_node(node: Any, meta: dict[str, Any], ids: dict[int, int]) -> PayloadNode:
    fields = dataclasses.asdict(node.xnode_union)
    values = {key: ids[v] for key, v in fields.items() if key.endswith("_id") and v in ids}
    return PayloadNode(
        kind=type(node.xnode_union).__name__,
        inputs=[value for key, value in values.items() if not key.startswith("output")],
        outputs=[value for key, value in values.items() if key.startswith("output")],
        handle=meta.get("debug_handle"),
        replaced=meta.get(REPLACED, {}),
    )


def noting_replacements(transform: Callable[..., Any]) -> Callable[..., Any]:
    from torch.fx import Node

    replace = Node.replace_all_uses_with

    def noting(old: Any, new: Any, *arguments: Any, **options: Any) -> Any:
        replaced = {**old.meta.get(REPLACED, {}), **new.meta.get(REPLACED, {})}
        if "debug_handle" in old.meta:
            op = old.args[0].target if "getitem" in str(old.target) else old.target
            # Quantize nodes share their producer's handle, and are replaced after it.
            replaced.setdefault(old.meta["debug_handle"], getattr(op, "__name__", str(op)))
        new.meta[REPLACED] = replaced
        return replace(old, new, *arguments, **options)

    def watched(*arguments: Any) -> Any:
        with mock.patch.object(Node, "replace_all_uses_with", noting):
            return transform(*arguments)

    return watched


@contextmanager
def watch_export() -> Iterator[dict[bytes, list[PayloadNode]]]:
    """Yields a table that fills with each payload's nodes. The payloads are not changed."""
    from executorch.backends.xnnpack import xnnpack_preprocess as backend

    payloads: dict[bytes, list[PayloadNode]] = {}
    metas: list[dict[str, Any]] = []
    get_visitors, serialize = backend.get_node_visitors, backend.serialize_xnnpack_binary

    def watched_visitor(visitor: Any) -> Any:
        def define_node(node: Any, graph: Any, *rest: Any) -> None:
            visitor.define_node(node, graph, *rest)
            metas.extend([node.meta] * (len(graph.xnodes) - len(metas)))

        return mock.Mock(define_node=define_node)

    def watched_visitors(*arguments: Any) -> dict[str, Any]:
        metas.clear()
        return {op: watched_visitor(visitor) for op, visitor in get_visitors(*arguments).items()}

    def watched_serialize(graph: Any, constants: bytearray) -> Any:
        payload, ids = serialize(graph, constants), runtime_ids(graph)
        pairs = zip(graph.xnodes, metas)
        payloads[bytes(payload)] = [payload_node(node, meta, ids) for node, meta in pairs]
        return payload

    passes = backend.XNNPACKPassManager
    with (
        mock.patch.object(backend, "get_node_visitors", watched_visitors),
        mock.patch.object(backend, "serialize_xnnpack_binary", watched_serialize),
        mock.patch.object(passes, "transform", noting_replacements(passes.transform)),
    ):
        yield payloads


def nodes_behind(nodes: list[PayloadNode], operators: list[Edges]) -> list[list[PayloadNode]]:
    """For each operator, the nodes from its output back to values that some operator gives."""
    producers = {value: node for node in nodes for value in node.outputs}
    given = {value for _, outputs in operators for value in outputs}
    readers = {value: outputs[0] for inputs, outputs in operators for value in inputs}

    def walk(value: int, inputs: list[int]) -> list[PayloadNode]:
        node = producers[value]
        open_values = [v for v in node.inputs if v in producers and v not in given | set(inputs)]
        return [node, *(behind for v in open_values for behind in walk(v, inputs))]

    def serve(inputs: list[int], output: int) -> list[PayloadNode]:
        # A value made at load lies inside one node, whose output a later operator writes.
        while output not in producers and output in readers:
            output = readers[output]
        return walk(output, inputs) if output in producers else []

    return [serve(inputs, outputs[0]) for inputs, outputs in operators]


def replaced_through_wrappers(node: PayloadNode, nodes: list[PayloadNode]) -> dict[int, str]:
    """An op rebuilt as several nodes, such as convolution and squeeze, is noted on the last."""
    replaced = dict(node.replaced)
    is_unexplained = node.handle is None and not replaced and node.kind not in MOVES
    for user in nodes:
        is_part = user.handle is None and (user.kind in MOVES or is_unexplained)
        if is_part and set(user.inputs) & set(node.outputs):
            replaced = replaced_through_wrappers(user, nodes) | replaced
    return replaced


def answer(behind: list[PayloadNode], nodes: list[PayloadNode]) -> dict[str, Any]:
    work = [node for node in behind if node.kind not in MOVES]
    replaced = {h: op for n in work for h, op in replaced_through_wrappers(n, nodes).items()}
    handles = {node.handle for node in behind if node.handle is not None}
    own = {node.handle for node in work if node.handle is not None} if work else handles
    folded = {h for h, op in replaced.items() if any(word in op for word in FOLDED_OPS)}
    return {
        "nodes": [node.kind for node in behind],
        "own": sorted(own or replaced),
        "folded": sorted(folded),
        "within": sorted(handles | {*replaced} | {h for n in behind for h in n.replaced}),
    }


def answers(nodes: list[PayloadNode], operators: list[Edges]) -> list[dict[str, Any]]:
    """In event order. A right row holds one of `own`, ideally `folded`, and only `within`."""
    return [answer(behind, nodes) for behind in nodes_behind(nodes, operators)]
