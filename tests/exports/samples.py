"""Inputs that the tests of every export share."""

from executorch_files import delegate_event, etdump, etrecord, event, execute, kernel, node
from harness import CAPTURES, Case, capture

# Each is a trap for a page, a spreadsheet or a terminal.
AWKWARD_NAMES = [
    "</script><img src=x onerror=document.title='ran'>",
    "<!--<script>",
    "=1+1",
    "+EthosUBackend::execute()",
    "-2+3",
    "@SUM(A1)",
    " =1+1",
    "\uff1d1+1",
    'a,"b";c',
    "\x1b[2Jclear\x07\x9b",
    "two\nlines\r\t",
    "\u202edesrever",
    "__proto__",
]


def every_capture():
    return [
        capture(path.name, program=True) for path in sorted(CAPTURES.iterdir()) if path.is_dir()
    ]


def controls_in(text):
    """The characters that could act on a terminal."""
    marks = "\u2028\u2029\u202e"
    return {c for c in text if (c < " " and c != "\n") or "\x7f" <= c < "\xa0" or c in marks}


class ExportCase(Case):
    def call(self, events, start=1000, end=2000):
        """A trace of one delegate call that holds these (identifier, start, end)."""
        inner = [delegate_event(name, 0, began, ended) for name, began, ended in events]
        block = execute([*inner, event("DELEGATE_CALL", 0, start, end)], start - 10, end + 10)
        return self.write("call.etdump", etdump([block]))

    def awkward(self):
        """A trace and a map with AWKWARD_NAMES for events, ops, modules and files."""
        nodes = [
            {"name": f"n{i}", "op": name, "module": name, "source": [{"file": name, "line": 1}]}
            for i, name in enumerate(AWKWARD_NAMES)
        ]
        entries = [{"id": name, "nodes": [f"n{i}"]} for i, name in enumerate(AWKWARD_NAMES)]
        call = {"index": 0, "backend": AWKWARD_NAMES[0], "entries": entries}
        method = {"name": AWKWARD_NAMES[9], "nodes": nodes, "instructions": [call]}
        spans = [(name, 1000 + 50 * i, 1050 + 50 * i) for i, name in enumerate(AWKWARD_NAMES)]
        return [self.call(spans), "--map", self.write("awkward.json", {"methods": [method]})]

    def two_units(self):
        """QNN's operators count cycles inside a call that takes nanoseconds."""
        return self.call(
            [
                ("conv:OpId_1 (cycles)", 0, 7000),
                ("relu:OpId_2 (cycles)", 0, 3000),
                ("Accelerator (execute) time (cycles)", 0, 10000),
                ("Number of HVX threads used (count)", 0, 4),
            ]
        )

    def many_ops(self, count):
        """One run of kernels in a hundred modules, of which the last is the slowest."""
        nodes = [
            node(f"n{i}", "aten.sin.default", i + 1, module=f"b{i % 10}.c{i % 100}", line=i + 1)
            for i in range(count)
        ]
        handles = {str(i): i + 1 for i in range(count)}
        events = []
        for i in range(count):
            events += kernel("sin.out", i, 100 * i + 10, 100 * i + (90 if i == count - 1 else 50))
        trace = self.write("many.etdump", etdump([execute(events, 0, 100 * count)]))
        record = etrecord({"forward": nodes}, {"forward": handles})
        return [trace, "--map", self.write("many.etrecord", record)]
