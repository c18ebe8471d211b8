"""Small files that stand for huge ones are refused by name, within 1 GiB of memory."""

import gzip
import json
import os
import resource
import struct
import zipfile

from executorch_files import archive
from harness import Case, main


def cap_memory():
    # A sanitizer reserves terabytes of addresses before the program starts.
    if not os.environ.get("DHMAP_SANITIZED"):
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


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


class Limits(Case):
    def meets(self, limit, command, *contents):
        paths = [self.write(f"bomb{i}", content) for i, content in enumerate(contents)]
        done = self.dhmap(command, *paths, status=2, preexec_fn=cap_memory)
        self.assertIn(paths[-1].name, done.stderr)
        self.assertIn(f"limit of {limit}", done.stderr)

    def test_nesting(self):
        for opening in ("methods: ", '{"methods": '):
            self.meets("256 levels", "show", opening + "[" * 1_000_000)

    def test_nested_subgraphs(self):
        graph = {"nodes": []}
        for _ in range(33):
            graph = {"nodes": [{"name": "branch", "subgraphs": [graph]}]}
        self.meets("32 levels", "show", {"methods": [{"name": "forward", **graph}]})

    def test_aliases_for_many_values(self):
        laughs = [f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]" for i in range(12)]
        self.meets("1000000 values", "show", "\n".join(["a0: &a0 [x]", *laughs]))

    def test_aliases_for_long_text(self):
        source = f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 100_000}]"
        self.meets("1000000 values or 64 MiB", "show", source)

    def test_gzip(self):
        self.meets("256 MiB", "report", gzip.compress(bytes(1 << 24)) * 200)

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

    def test_links_that_each_copy_a_large_entry(self):
        later = stage([{"from": [0]}] * 20_000)
        for entry in ({"handles": list(range(20_000))}, {"from": list(range(20_000))}):
            self.meets("20000000 handles", "compose", json.dumps(stage([entry])), later)


if __name__ == "__main__":
    main()
