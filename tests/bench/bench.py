"""Measures dhmap beside its peers in one run, whole process, and prints a Markdown table.

usage: bench.py BUILD_DIR [NAME...]    NAME is a method of Bench that MEASURES lists
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Callable, NamedTuple, Optional, Union

import inputs
from bytes_inputs import layered_program
from harness import CAPTURES

Command = list[Union[str, Path]]

MODEL = CAPTURES / "transformer_xnnpack"
MODEL_EVENTS = 1902
MEASURES = (
    "etdump",
    "small",
    "llama",
    "events",
    "chrome",
    "builder",
    "pack",
    "size",
    "accuracy",
    "scaling",
)
INSPECT = """
import sys
from executorch.devtools import Inspector
Inspector(etdump_path=sys.argv[1], etrecord=sys.argv[2]).to_dataframe()
"""
BUILD_MAPPING = """
import sys, time
from executorch.exir.backend.utils import DelegateMappingBuilder
strings = sys.argv[1] == "strings"
began = time.perf_counter()
builder = DelegateMappingBuilder(generated_identifiers=not strings)
for i in range(1_000_000):
    handles = [4 * i + 3, 4 * i + 1, 4 * i + 4, 4 * i + 2]
    identifier = f"op_{i}" if strings else None
    builder.insert_delegate_mapping_entry(handles=handles, identifier=identifier)
builder.get_delegate_mapping()
print(time.perf_counter() - began)
"""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        spent = f"{self.seconds:.3g} s" if self.seconds >= 1 else f"{self.seconds * 1000:.3g} ms"
        return f"{spent}, {self.mebibytes:.0f} MiB"


def run_once(command: Command, times_itself: bool) -> Cost:
    """GNU time gives the peak, since a direct child's figure would start from this process's."""
    with tempfile.NamedTemporaryFile("r") as peak:
        began = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", peak.name, *command],
            text=True,
            stderr=subprocess.PIPE,
            stdout=subprocess.PIPE if times_itself else subprocess.DEVNULL,
        )
        seconds = time.perf_counter() - began
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stderr}")
        return Cost(float(done.stdout) if times_itself else seconds, int(peak.read()) / 1024)


def summarise(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), max(c.mebibytes for c in costs))


def measure(command: Command, runs: int = 9, times_itself: bool = False) -> Cost:
    return summarise([run_once(command, times_itself) for _ in range(runs)])


def measure_in_turn(first: Command, second: Command, runs: int = 9) -> tuple[Cost, Cost]:
    """A shared machine's speed drifts by more than a narrow target's margin, so they alternate."""
    pairs = [(run_once(first, False), run_once(second, False)) for _ in range(runs)]
    return summarise([pair[0] for pair in pairs]), summarise([pair[1] for pair in pairs])


def executorch_python() -> Optional[Path]:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    python = (
        Path(os.environ.get("DHMAP_INTEROP_ENV", f"{cache}/dhmap/interop") + "-executorch")
        / "bin/python"
    )
    return python if python.exists() else None


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compare(
    work: str,
    ours: Cost,
    peer: str,
    theirs: Optional[Cost],
    speed_up: float = 0,
    mebibytes: float = 0,
) -> None:
    targets = [f"{round(speed_up, 3):,}×"] * bool(speed_up) + [f"under {mebibytes:.0f} MiB"] * bool(
        mebibytes
    )
    if not theirs:
        print_row(
            work, ours, f"{peer}: skipped, since `make interop` has not run", "", ", ".join(targets)
        )
        return
    ratio = theirs.seconds / ours.seconds
    met = ratio >= speed_up and (not mebibytes or ours.mebibytes < mebibytes)
    verdict = f"{', '.join(targets)}: {'met' if met else 'MISSED'}" if targets else ""
    print_row(work, ours, f"{peer}: {theirs}", f"{ratio:.{0 if ratio > 20 else 2}f}×", verdict)


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build, self.scratch = build, scratch
        self.dhmap = build / "tools" / "dhmap" / "dhmap"
        self.python = executorch_python()

    def on_dump(self, command: str, dump: Path) -> Command:
        maps: Command = ["--map", MODEL / "model.etrecord", "--program", MODEL / "model.pte"]
        return [self.dhmap, command, dump, *maps]

    def report(self, dump: Path) -> Command:
        return [*self.on_dump("report", dump), "--by", "event", "--format", "json"]

    def inspect(self, dump: Path, runs: int, model: Path = MODEL) -> Optional[Cost]:
        if not self.python:
            return None
        return measure([self.python, "-c", INSPECT, dump, model / "model.etrecord"], runs)

    def repeated(self, events: int) -> Path:
        path = self.scratch / f"{events}.etdump"
        inputs.repeat_etdump((MODEL / "run.etdump").read_bytes(), -(-events // MODEL_EVENTS), path)
        return path

    def etdump(self) -> None:
        dump = self.repeated(1_000_000)
        compare(
            "Report on 1,000,000 ETDump events",
            measure(self.report(dump)),
            "Inspector",
            self.inspect(dump, 1),
            1200,
            64,
        )

    def small(self) -> None:
        dump = MODEL / "run.etdump"
        compare(
            "Report on `transformer_xnnpack`",
            measure(self.report(dump)),
            "Inspector",
            self.inspect(dump, 3),
            300,
        )

    def llama(self) -> None:
        if not self.python:
            print_row("A 32-layer Llama", "", "skipped, since `make interop` has not run", "", "")
            return
        folder = self.scratch / "llama"
        export: Command = [self.python, Path(__file__).with_name("llama_inputs.py"), folder]
        subprocess.run(export, check=True, capture_output=True)
        self.on_llama(folder)

    def on_llama(self, folder: Path) -> None:
        """The Inspector takes minutes, so our runs are spread over both sides of its one."""
        jobs = "report --fold", "explain", "report --format html"
        commands: list[Command] = [[self.dhmap, *job.split(), folder] for job in jobs]
        rounds = [[run_once(each, False) for each in commands] for _ in range(9)]
        theirs = self.inspect(folder / "run.etdump", 1, folder)
        rounds += [[run_once(each, False) for each in commands] for _ in range(9)]
        for job, costs in zip(jobs, zip(*rounds)):
            compare(f"`{job}` on a 32-layer Llama", summarise(costs), "Inspector", theirs, 500)

    def events(self) -> None:
        table = self.on_dump("events", self.repeated(1_000_000))
        ours, theirs = measure_in_turn(table, [*table, "--format", "csv"], 5)
        compare("`events` as a table, 1,000,000 of them", ours, "The same as CSV", theirs, 0.5)

    def chrome(self) -> None:
        trace, peer = self.scratch / "trace.json", self.scratch / "simdjson"
        inputs.chrome_trace(100_000_000, trace)
        source = Path(__file__).with_name("simdjson_peer.cpp")
        subprocess.run(["c++", "-O2", "-std=c++17", source, "-lsimdjson", "-o", peer], check=True)
        work, ours = "Report on a 100 MB Chrome trace", measure([self.dhmap, "report", trace])
        load = measure(
            [sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", trace], 3
        )
        compare(work, ours, "`json.load`", load, 5, trace.stat().st_size / 2**20 + 100)
        compare(work, ours, "`jq length`", measure(["jq", "length", trace], 1))
        compare(work, ours, "simdjson, parsing only", measure([peer, trace], 5))

    def builder(self) -> None:
        for kind, speed_up, mebibytes in (("generated", 30, 64), ("strings", 8, 0)):
            ours = measure([self.build / "tests" / "bench" / "bench-builder", kind])
            theirs = (
                measure([self.python, "-c", BUILD_MAPPING, kind], 3, True) if self.python else None
            )
            compare(
                f"1,000,000 inserts, {kind}",
                ours,
                "ExecuTorch's builder",
                theirs,
                speed_up,
                mebibytes,
            )

    def pack(self) -> None:
        program = self.scratch / "large.pte"
        inputs.padded_program((MODEL / "model.pte").read_bytes(), 2_000_000_000, program)
        os.sync()  # or writing the program back would be timed with the sidecar's fsync
        ours, theirs = measure_in_turn(
            [self.dhmap, "pack", program, "--from", MODEL / "model.etrecord"],
            ["xxhsum", "-H2", program],
        )
        compare("`pack` of a 2 GB program", ours, "`xxhsum -H2`", theirs, 1 / 1.5)
        program.unlink()

    def size(self) -> None:
        large = layered_program(self.scratch / "large", 1000, 2_000_000, copies=50)
        os.sync()
        for how, given in ("with its record", large), ("alone", large / "model.pte"):
            ours, theirs = measure_in_turn(
                [self.dhmap, "size", given], ["xxhsum", "-H2", large / "model.pte"]
            )
            compare(f"`size` of a 2 GB program, {how}", ours, "`xxhsum -H2`", theirs, 1 / 1.5, 100)
        shutil.rmtree(large)
        folders = {n: layered_program(self.scratch / f"{n}", n, 1024) for n in (5000, 50_000)}
        tenfold("tensors in `size`", 5000, lambda n: [self.dhmap, "size", folders[n]])
        tenfold("tensors in `memory`", 5000, lambda n: [self.dhmap, "memory", folders[n]])

    def accuracy(self) -> None:
        work = "`accuracy` of 1 GB on each side"
        if not self.python:
            print_row(work, "", "NumPy: skipped, since `make interop` has not run", "", "")
            return
        peer: Command = [self.python, Path(__file__).with_name("accuracy_peer.py")]
        sides = [self.scratch / f"{name}.safetensors" for name in ("reference", "test")]
        subprocess.run([*peer, "write", *sides], check=True)
        os.sync()
        ours, theirs = measure_in_turn(
            [self.dhmap, "accuracy", *sides, "--format", "json"], [*peer, "compare", *sides], 3
        )
        compare(work, ours, "NumPy", theirs, 3, 200)
        for side in sides:
            side.unlink()

    def scaling(self) -> None:
        def modelled(name: str, command: str = "report", **sizes: int) -> Command:
            return [self.dhmap, command, *inputs.model(self.scratch / name, **sizes)]

        tenfold("events", 1_000_000, lambda n: self.report(self.repeated(n)))
        tenfold("events in `explain`", 100_000, lambda n: self.on_dump("explain", self.repeated(n)))
        tenfold(
            "tensors in `accuracy`",
            5000,
            lambda n: [self.dhmap, "accuracy", *inputs.tensor_sides(self.scratch / f"t{n}", n)],
        )
        tenfold(
            "partitions in `explain`",
            5000,
            lambda n: modelled(f"explained{n}", "explain", partitions=n),
        )
        tenfold("nodes", 5000, lambda n: modelled(f"nodes{n}", kernels=n))
        tenfold("partitions", 5000, lambda n: modelled(f"partitions{n}", partitions=n))
        tenfold("methods", 300, lambda n: modelled(f"methods{n}", methods=n, kernels=10))
        tenfold(
            "methods, with a record alone",
            300,
            lambda n: modelled(f"recorded{n}", methods=n, kernels=10)[:-2],
        )


def tenfold(what: str, size: int, command_for: Callable[[int], Command]) -> None:
    small, large = measure_in_turn(command_for(size), command_for(10 * size))
    slower, larger = large.seconds / small.seconds, large.mebibytes / small.mebibytes
    verdict = "met" if slower <= 12 and larger <= 10 else "MISSED"
    print_row(
        f"{10 * size:,} {what}",
        large,
        f"{size:,} {what}: {small}",
        f"{slower:.1f}× the time, {larger:.1f}× the memory",
        f"at most 12× and 10×: {verdict}",
    )


def main(build: str, *names: str) -> None:
    print_row("Work", "dhmap", "Peer", "Ratio", "Target")
    print_row(*["---"] * 5)
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        bench = Bench(Path(build).resolve(), Path(scratch).resolve())
        for name in names or MEASURES:
            getattr(bench, name)()


if __name__ == "__main__":
    main(*sys.argv[1:])
