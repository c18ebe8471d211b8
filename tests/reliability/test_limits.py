"""Within 1 GiB of memory, input past a limit is refused by name, and input just inside is read."""

import base64
import gzip
import json
import os
import resource
import struct
import subprocess
import unittest
import zipfile

from executorch_files import archive, etrecord, node
from harness import Case, main


def cap_memory(most=1 << 30):
    # A sanitizer reserves terabytes of addresses before the program starts.
    if not os.environ.get("DHMAP_SANITIZED"):
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def shared_etdump(count, metadata=b""):
    """A dump whose `count` blocks are one block, whose `count` events are one event."""

    def shared_list(gap):
        return struct.pack(f"<{count + 1}I", count, *(4 * (count - i) + gap for i in range(count)))

    root = struct.pack("<4HiI", 8, 8, 0, 4, 8, 4)
    block = struct.pack("<6HiI", 12, 8, 0, 0, 0, 4, 12, 4)
    event = struct.pack("<4HiI", 6, 8, 4, 0, 8, 20)
    profile = struct.pack("<8HiII", 16, 8, 0, 0, 0, 0, 0, 4, 16, 4, len(metadata)) + metadata
    lists = shared_list(12) + block + shared_list(8)
    return struct.pack("<I4s", 16, b"ED00") + root + lists + event + profile


def stage(entries):
    return {"methods": [{"name": "forward", "instructions": [{"entries": entries}]}]}


def nested_graphs(depth):
    graph = {"nodes": [{"name": "innermost"}]}
    for _ in range(depth):
        graph = {"nodes": [{"name": "branch", "subgraphs": [graph]}]}
    return {"methods": [{"name": "forward", **graph}]}


def one_tensor(shape):
    header = json.dumps({"x": {"dtype": "F32", "shape": shape, "data_offsets": [0, 4]}}).encode()
    return struct.pack("<Q", len(header)) + header + struct.pack("<f", 2.5)


def dense_map(values, opening='{"methods": [{"name": "f", "nodes": [{"name": "a"}]}], "other": ['):
    closing = "]}" if opening[0] == "{" else "]"
    return gzip.compress((opening + '"",' * values + '""' + closing).encode())


def stream_of_clocks(count):
    """A recorder's stream with one span, which is called "kept"."""
    clocks = b"".join(b"\1" + bytes([65 + i]) + b"\0\x40\0" for i in range(count))
    header = b"\x89DHMREC\n\1" + bytes(4) + bytes([count]) + clocks + b"\0"
    return header + b"\x12\0\4kept\0" + b"\3\0\0\5" + b"\4\0"


def table_of_calls(calls):
    return f"name,total_us,calls\nkept,5,{calls}\n"


class PastLimits(Case):
    def meets(self, limit, command, *contents):
        paths = [self.write(f"bomb{i}", content) for i, content in enumerate(contents)]
        done = self.dhmap(command, *paths, status=2, preexec_fn=cap_memory)
        self.assertIn(paths[-1].name, done.stderr)
        self.assertIn(f"limit of {limit}", done.stderr)

    def test_nesting(self):
        for opening in ("methods: ", '{"methods": '):
            self.meets("256 levels", "show", opening + "[" * 1_000_000)

    def test_nested_subgraphs(self):
        self.meets("32 levels", "show", nested_graphs(33))

    def test_aliases_for_many_values(self):
        laughs = [f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]" for i in range(12)]
        self.meets("1000000 values", "show", "\n".join(["a0: &a0 [x]", *laughs]))

    def test_aliases_for_long_text(self):
        source = f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 100_000}]"
        self.meets("1000000 values or 64 MiB", "show", source)

    def test_gzip(self):
        self.meets("256 MiB", "report", gzip.compress(bytes(1 << 24)) * 200)

    def test_values_of_a_compressed_map(self):
        self.meets("4000000 keys and values", "show", dense_map(4_000_000))
        in_utf16 = gzip.decompress(dense_map(4_000_000)).decode().encode("utf-16")
        self.meets("4000000 keys and values", "show", gzip.compress(in_utf16))
        self.refused("ops", "merge", self.write("x", dense_map(4_000_000, "[")), saying="4000000")

    def test_clocks(self):
        self.refused("report", self.write("x", stream_of_clocks(17)), saying="16")

    def test_calls(self):
        self.refused("report", self.write("x", table_of_calls(1 << 32)), saying="32 bits")

    def test_a_member_of_a_record(self):
        record = bytearray(archive({"ETRECORD_V0": "", "delegate_map": "{}"}, zipfile.ZIP_DEFLATED))
        struct.pack_into("<I", record, record.rindex(b"PK\x01\x02") + 24, 1 << 31)
        self.meets("256 MiB", "show", bytes(record))

    def test_shared_tables(self):
        self.meets("64 times", "report", shared_etdump(60_000))

    def test_shared_metadata(self):
        self.meets("64 times", "report", shared_etdump(1000, bytes(1 << 20)))

    def test_compressed_padding_buys_no_more_sharing(self):
        padding = gzip.compress(bytes(1 << 24)) * 8
        for dump in (shared_etdump(20_000), shared_etdump(1000, bytes(1 << 20))):
            self.meets("64 times", "report", gzip.compress(dump) + padding)

    def test_nor_does_it_in_a_console_log(self):
        dump = shared_etdump(20_000) + bytes(1 << 27)
        log = b'echo "' + base64.b64encode(struct.pack("<I", len(dump)) + dump) + b'"\n'
        self.meets("64 times", "report", gzip.compress(log, 1))

    def test_links_that_each_copy_a_large_entry(self):
        later = stage([{"from": [0]}] * 20_000)
        for entry in ({"handles": list(range(20_000))}, {"from": list(range(20_000))}):
            self.meets("20000000 handles", "compose", json.dumps(stage([entry])), later)

    def test_axes(self):
        self.refused("accuracy", self.write("x", one_tensor([1] * 17)), saying="at most 16")

    def test_elements(self):
        self.refused(
            "accuracy", self.write("x", one_tensor([1 << 28, 1 << 29])), saying="too large"
        )


@unittest.skipIf(os.environ.get("DHMAP_SANITIZED"), "no cap on memory can be set")
class InsideLimits(Case):
    MAP = "methods: [{name: forward, nodes: [{name: kept}]}]\n"
    SPAN = b'{"ph": "X", "name": "kept", "ts": 1, "dur": 2}'

    def reads(self, expected, command, *contents):
        paths = [self.write(f"large{i}", content) for i, content in enumerate(contents)]
        self.assertIn(expected, self.dhmap(command, *paths, preexec_fn=cap_memory).stdout)

    def test_nesting(self):
        deep = "[" * 255 + "]" * 255
        self.reads("1 node", "show", f"{self.MAP}other: {deep}")
        self.reads("kept", "report", f'{{"traceEvents": [{self.SPAN.decode()}], "other": {deep}}}')

    def test_nested_subgraphs(self):
        self.reads("33 nodes", "show", nested_graphs(32))

    def test_aliases_for_many_values(self):
        self.reads("1 node", "show", f"{self.MAP}a: &a [{'x, ' * 998}]\nb: [{'*a, ' * 1000}]")

    def test_aliases_for_long_text(self):
        self.reads("1 node", "show", f"{self.MAP}a: &a {'x' * 100_000}\nb: [{'*a, ' * 670}]")

    def test_gzip(self):
        padding = gzip.compress(b" " * (1 << 20)) * 255
        self.reads(
            "kept", "report", gzip.compress(b"[" + self.SPAN) + padding + gzip.compress(b"]")
        )

    def test_values_of_a_compressed_map(self):
        self.reads("1 node", "show", dense_map(3_999_980))
        self.reads("1 node", "show", dense_map(3_999_980, f"{self.MAP}other: ["))

    def test_a_map_that_outgrows_the_memory_is_named(self):
        path = self.write("plain", gzip.decompress(dense_map(3_000_000)))
        done = self.dhmap("show", path, status=2, preexec_fn=lambda: cap_memory(1 << 27))
        self.assertIn("plain: out of memory", done.stderr)

    def test_clocks(self):
        self.reads("kept", "report", stream_of_clocks(16))

    def test_calls(self):
        self.reads("kept", "report", table_of_calls((1 << 32) - 1))

    def test_runs_of_a_capture(self):
        words = ["capture", "--device", "local", "--repeat", "1000000", "--", "echo", "begun"]
        with subprocess.Popen(
            [os.environ["DHMAP"], *words],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=cap_memory,
        ) as capture:
            lines = [capture.stdout.readline() for _ in range(2)]
            capture.terminate()
        self.assertEqual(lines, [b"begun\n"] * 2)

    def test_a_member_of_a_record(self):
        path = self.write(
            "small", etrecord({"forward": [node("kept", "aten.relu.default", 1)]}, {})
        )
        with zipfile.ZipFile(path) as record:
            members = {name: record.read(name) for name in record.namelist()}
        members["delegate_map"] = b"{}".ljust(255 << 20)
        self.reads("1 node", "show", archive(members, zipfile.ZIP_DEFLATED))

    def test_shared_tables(self):
        self.reads("load", "events", shared_etdump(360))

    def test_links_that_each_copy_a_large_entry(self):
        earlier = json.dumps(stage([{"handles": list(range(20_000))}]))
        self.reads("19998, 19999]", "compose", earlier, stage([{"from": [0]}] * 999))

    def test_axes(self):
        self.reads("2.5", "accuracy", one_tensor([1] * 16))


if __name__ == "__main__":
    main()
