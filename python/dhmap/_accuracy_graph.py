"""What the accuracy helpers ask of an exported graph, and the taps that they add to one."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterable
from typing import Any

from ._accuracy_files import need_torch

# A backend folds each of these into the op before it, unless that op's value is needed too.
_FUSED_INTO_PRODUCER = {"batch_norm", "relu", "relu6", "hardtanh", "clamp"}
_FUSED_INTO_READER = {"pad", "constant_pad_nd"}
_COPIES = {"clone", "dropout", "feature_dropout", "_unsafe_view", "lift_fresh_copy", "type_as"}


def op_name(node: Any) -> str | None:
    """`relu` for aten.relu_.default, and None for a node that is no op of PyTorch's."""
    schema = getattr(node.target, "_schema", None) if node.op == "call_function" else None
    if schema is None:
        return None
    name: str = schema.name.rpartition("::")[2]
    return name if name.endswith("__") else name.removesuffix("_")


def is_quantization(node: Any) -> bool:
    return (op_name(node) or "").startswith(
        (
            "quantize_per_",
            "dequantize_per_",
            "quantize_affine",
            "dequantize_affine",
            "choose_qparams",
        )
    )


def writes_in_place(node: Any) -> bool:
    return bool(op_name(node) and node.target._schema.is_mutable)


def _is_view(node: Any) -> bool:
    if node.target is operator.getitem:
        return _is_view(node.args[0])
    return bool(op_name(node) and node.target.is_view)


def is_written_later(node: Any) -> bool:
    """Whether a later op changes the node's value in place, directly or through a view."""
    return any(
        user.args[:1] == (node,)
        and (writes_in_place(user) or (_is_view(user) and is_written_later(user)))
        for user in node.users
    )


def _is_static_quantize(node: Any) -> bool:
    return op_name(node) == "quantize_per_tensor" and len(node.all_input_nodes) == 1


def _is_worth_a_tap(node: Any) -> bool:
    """Whether it computes a float, and asking for that leaves the backend's fusions as they are."""
    name = op_name(node.args[0] if node.target is operator.getitem else node)
    value = node.meta.get("val")
    if not name or not getattr(getattr(value, "dtype", None), "is_floating_point", False):
        return False
    if name == "to":
        return bool(value.dtype != node.args[0].meta["val"].dtype)
    readers = [user for user in node.users if not (op_name(user) or "").startswith("_assert")]
    return not (
        _is_view(node)
        or name in _COPIES | _FUSED_INTO_READER
        or is_quantization(node)
        or is_written_later(node)
        or any(_is_static_quantize(reader) for reader in readers)
        or (len(readers) == 1 and op_name(readers[0]) in _FUSED_INTO_PRODUCER)
    )


def _choose_taps(exported: Any) -> list[Any]:
    """Only what depends on an input is tapped: a backend needs its weights to stay constants."""
    arguments = set(exported.graph_signature.user_inputs)
    varying: set[Any] = set()
    taps = []
    for node in exported.graph.nodes:
        if node.op == "placeholder" and node.name in arguments:
            varying.add(node)
        elif node.op == "call_function" and varying.intersection(node.all_input_nodes):
            varying.add(node)
            is_returned = any(user.op == "output" for user in node.users)
            if _is_static_quantize(node):
                if node.args[0].op != "placeholder":
                    taps.append(node)
            elif node.users and not is_returned and _is_worth_a_tap(node):
                taps.append(node)
    return taps


def copy_of(model: Any, shared: Iterable[Any] = ()) -> Any:
    """A deep copy of a module or an ExportedProgram, but for what is `shared`."""
    made = copy.deepcopy(model, {id(each): each for each in shared})
    if isinstance(model, need_torch().export.ExportedProgram):
        # Copying renames a node such as `input`, which the signature knows by its name.
        for original, node in zip(model.graph.nodes, made.graph.nodes):
            node.name = original.name
        made.graph_module.recompile()
    return made


def tap(exported: Any) -> Any:
    """A copy of the ExportedProgram `exported` that also returns its intermediate values.

    A stock runtime then shows the inside of a delegate. A quantized value is taken after its
    quantize node, and no value is taken from inside a fusion. The copy returns one flat tuple, in
    which the model's own outputs come first.
    """
    torch = need_torch()
    from torch.export.graph_signature import OutputKind, OutputSpec, TensorArgument

    tapped = copy_of(exported, shared=[*exported.state_dict.values(), *exported.constants.values()])
    taps = _choose_taps(tapped)
    output = tapped.graph.output_node()
    output.args = ((*output.args[0], *taps),)
    output.meta.pop("val", None)
    signature = tapped.graph_signature
    signature.output_specs += [
        OutputSpec(OutputKind.USER_OUTPUT, TensorArgument(node.name), None) for node in taps
    ]
    flat = torch.utils._pytree.tree_structure((0,) * len(signature.user_outputs))
    tapped.module_call_graph[0].signature.out_spec = flat
    tapped.graph_module.recompile()
    return tapped
