"""Collects why ExecuTorch's partitioners leave nodes out, which none of its files records."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from ._errors import needing_executorch, wrong_type

# Each method that is told of a refusal, with the node and the reason as its arguments. The first
# serves XNNPACK, and the second Arm.
_REPORTERS = (
    ("executorch.exir.backend.utils", "WhyNoPartition", "__call__"),
    ("executorch.exir.backend.utils", "WhyNoPartitionReporter", "report_reject"),
    (
        "executorch.backends.vulkan.partitioner.vulkan_partitioner",
        "VulkanSupportedOperators",
        "log_skip",
    ),
)


class Refusal(NamedTuple):
    node: str
    handle: int
    reason: str
    method: str | None = None


class Reasons:
    """The refusals that were collected. Give it to `pack` or `report` as `reasons`."""

    def __init__(self) -> None:
        self._refusals: dict[tuple[str | None, str, int], Refusal] = {}
        self._of_this_partitioner: set[tuple[str | None, str, int]] = set()
        self._turns: list[tuple[str, object]] = []
        self._method: str | None = None

    def __iter__(self) -> Iterator[Refusal]:
        return iter(self._refusals.values())

    def __len__(self) -> int:
        return len(self._refusals)

    def _begin_methods(
        self, _spec: object, method_to_edge_program: object, method_to_partitioner: Any
    ) -> None:
        """A partitioner is not told its method, but the methods take their turns in this order."""
        self._turns = list(method_to_partitioner.items())

    def _begin_partitioner(self, partitioner: object, *_: object, **__: object) -> None:
        self._of_this_partitioner.clear()
        is_its_turn = self._turns and self._turns[0][1] is partitioner
        self._method = self._turns.pop(0)[0] if is_its_turn else None

    def _note(self, _reporter: object, node: Any, reason: object) -> None:
        """Keeps the first reason of the last partitioner, which had the last word."""
        handle = node.meta.get("debug_handle")
        key = self._method, node.name, handle
        if handle is not None and key not in self._of_this_partitioner:
            self._of_this_partitioner.add(key)
            text = " ".join(str(reason).split())
            self._refusals[key] = Refusal(node.name, handle, text, self._method)


def refusals(reasons: Iterable[Refusal]) -> tuple[Refusal, ...]:
    try:
        return tuple(Refusal(*each) for each in reasons)
    except TypeError:
        raise wrong_type("reasons", "what collect_reasons() gives", reasons) from None


@contextmanager
def _listening(owner: type, name: str, listener: Callable[..., None]) -> Iterator[None]:
    original = getattr(owner, name)

    def both(*arguments: Any, **keywords: Any) -> Any:
        listener(*arguments, **keywords)
        return original(*arguments, **keywords)

    setattr(owner, name, both)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextmanager
def collect_reasons() -> Iterator[Reasons]:
    """Listens to the XNNPACK, Vulkan and Arm partitioners while the block lowers a model.

    It changes nothing in the export. It listens to every thread, so lower one model at a time.
    """
    with needing_executorch("collect_reasons"):
        from executorch.exir.backend.backend_api import MethodProgramsPartitionerSpec as Turns
        from executorch.exir.backend.partitioner import Partitioner

    reasons = Reasons()
    with ExitStack() as listeners:
        listeners.enter_context(_listening(Turns, "__init__", reasons._begin_methods))
        listeners.enter_context(_listening(Partitioner, "__call__", reasons._begin_partitioner))
        for module, owner, method in _REPORTERS:
            reporter = getattr(importlib.import_module(module), owner)
            listeners.enter_context(_listening(reporter, method, reasons._note))
        yield reasons
