"""Makes the benchmarks' large inputs."""

import json
import os
import random
import struct
from pathlib import Path

from executorch_files import delegate_event, etdump, etrecord, event, execute, kernel, node, pte


def _blocks(dump: bytes) -> list[int]:
    """Where each block of a size-prefixed ETDump starts."""

    def follow(at: int) -> int:
        return at + int.from_bytes(dump[at : at + 4], "little")

    root = follow(4)
    vtable = root - int.from_bytes(dump[root : root + 4], "little", signed=True)
    listing = follow(root + int.from_bytes(dump[vtable + 6 : vtable + 8], "little"))
    return [follow(listing + 4 + 4 * i) for i in range(follow(listing) - listing)]


def repeat_etdump(dump: bytes, copies: int, path: Path) -> None:
    """Each copy has bytes of its own, so the file is as large as a real one of that many runs."""
    blocks = _blocks(dump)
    dump += bytes(-len(dump) % 8)
    count = len(blocks) * copies
    listing = 28  # after the size, the root's offset, the mark, its vtable and the root
    body = (listing + 4 + 4 * count + 7) // 8 * 8
    starts = [body + copy * len(dump) + block for copy in range(copies) for block in blocks]
    head = struct.pack("<II4s", body + copies * len(dump) - 4, 16, b"ED00")
    head += struct.pack("<4HiII", 8, 8, 0, 4, 8, 4, count)
    head += struct.pack(f"<{count}I", *(at - (listing + 4 + 4 * i) for i, at in enumerate(starts)))
    path.write_bytes(head.ljust(body, b"\0") + dump * copies)


def chrome_trace(size: int, path: Path) -> None:
    """Runs of 500 operators, each with a kernel inside it, in the shape that Kineto writes."""
    rng = random.Random(1)
    now = 1_700_000_000_000_000
    with path.open("w") as out:
        out.write('{"schemaVersion": 1, "traceEvents": [\n')
        while out.tell() < size:
            for op in range(500):
                length = rng.randrange(20, 400)
                for name, start, duration in (("op", now, length), ("kernel", now + 2, length - 4)):
                    arguments = {"External id": op, "Input Dims": [[1, 64, 56, 56], [64]]}
                    span = {
                        "ph": "X",
                        "cat": "cpu_op",
                        "name": f"aten::{name}_{op}",
                        "pid": 7,
                        "tid": 7,
                    }
                    out.write(
                        json.dumps(
                            {**span, "ts": start + 0.25, "dur": duration + 0.5, "args": arguments}
                        )
                        + ",\n"
                    )
                now += length + 3
        out.write('{"ph": "M", "name": "process_name", "pid": 7, "args": {"name": "model"}}]}\n')


def padded_program(program: bytes, size: int, path: Path) -> None:
    """A real program, followed by made-up weights."""
    weights = os.urandom(1 << 24)
    with path.open("wb") as out:
        out.write(program)
        while out.tell() < size:
            out.write(weights[: size - out.tell()])


def tensor_sides(folder: Path, count: int) -> list[Path]:
    """Two like safetensors files, each with the results of a chain of `count` small layers."""
    names = [f"layers.{i}:linear:0:0" for i in range(count)]
    header = {
        name: {"dtype": "F32", "shape": [64], "data_offsets": [256 * i, 256 * (i + 1)]}
        for i, name in enumerate(names)
    }
    text = json.dumps(header).encode()
    folder.mkdir()
    paths = [folder / "reference.safetensors", folder / "test.safetensors"]
    for path in paths:
        path.write_bytes(
            struct.pack("<Q", len(text)) + text + struct.pack("<64f", *range(64)) * count
        )
    return paths


def model(folder: Path, methods: int = 1, kernels: int = 0, partitions: int = 0) -> list[str]:
    """Writes a record, a program and a run of each method; returns `report`'s arguments."""
    graphs, handles, delegates, programs, blocks = {}, {}, {}, {}, []
    for number in range(methods):
        name, op = f"method{number}", f"op{number}"
        count = kernels + partitions
        graphs[name] = [
            node(f"n{i}", f"aten.{op}.default", i + 1, [f"n{i - 1}"], f"m{i // 10}.l{i}", i)
            for i in range(count)
        ]
        handles[name] = {i: i + 1 if i < kernels else [i + 1] for i in range(count)}
        delegates[name] = {
            i: {"name": "Toy", "delegate_map": {0: [i + 1]}} for i in range(kernels, count)
        }
        programs[name] = [("kernel", f"aten::{op}.out")] * kernels + [
            ("delegate", "Toy")
        ] * partitions
        events = [
            each for i in range(kernels) for each in kernel(f"{op}.out", i, 10 * i + 2, 10 * i + 6)
        ]
        for i in range(kernels, count):
            events += [
                delegate_event(0, i, 10 * i + 2, 10 * i + 6),
                event("DELEGATE_CALL", i, 10 * i + 1, 10 * i + 7),
            ]
        blocks.append(execute(events, 0, 10 * count))
    folder.mkdir()
    (folder / "record").write_bytes(etrecord(graphs, handles, delegates))
    (folder / "program").write_bytes(pte(programs))
    (folder / "run").write_bytes(etdump(blocks))
    return [
        str(folder / "run"),
        "--map",
        str(folder / "record"),
        "--program",
        str(folder / "program"),
    ]
