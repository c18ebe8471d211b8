"""Makes the programs of the benchmarks of sizes and memory."""

import os
import sys
from pathlib import Path

from executorch_files import etrecord, node
from harness import TESTS

sys.path.append(str(TESTS / "bytes"))
from programs import chain, head


def layered_program(folder: Path, count: int, size: int, copies: int = 0) -> Path:
    """A program and its record. Each of `count` kernels reads a constant of `size` bytes, so that
    every one is a candidate for a duplicate. The last `copies` of them repeat the first ones."""
    nodes = [
        node(f"n{i}", "aten.mul.Tensor", i + 1, [f"n{i - 1}"], f"layers.{i // 10}.l{i % 10}", i)
        for i in range(count)
    ]
    handles = {i: i + 1 for i in range(count)}
    folder.mkdir()
    (folder / "model.etrecord").write_bytes(etrecord({"forward": nodes}, {"forward": handles}))
    noise = memoryview(os.urandom(size + count))
    with (folder / "model.pte").open("wb") as out:
        out.write(head([chain([{"sizes": [size // 4]}] * count)], [size] * count))
        for i in [*range(count - copies), *range(copies)]:
            out.write(noise[i : i + size])
    return folder
