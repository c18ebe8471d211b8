# mypy: ignore-errors
"""Bad input raises, and neither crashes nor leaks."""

import contextlib
import ctypes
import gc
import inspect
import sys
import warnings
from types import SimpleNamespace

import dhmap
from harness import CAPTURES, Case, main

SINCOS = CAPTURES / "sincos"
TRACE, RECORD, PROGRAM = (SINCOS / name for name in ("run.etdump", "model.etrecord", "model.pte"))

WRONG_TYPES = [object(), 1j, {1}, [[1]], bytearray(b"x"), int]
HUGE_INTEGERS = [2**53, 2**63, 2**64 + 1, -(2**53), -(2**64), 10**5000]
BAD_TEXTS = ["a\0b", "\0", "\ud800", "a\udfffb"]
BAD = [*WRONG_TYPES, *HUGE_INTEGERS, *BAD_TEXTS]
BAD_HANDLES = [*BAD, -1, 2**32 - 1, 2**32, 1.0, "1", b"1"]


def refusals(folder):
    """Calls that must each raise a dhmap.Error: (function, keyword arguments)."""
    insert = dhmap.DelegateMappingBuilder().insert_delegate_mapping_entry
    for bad in BAD_HANDLES:
        node = SimpleNamespace(meta={"debug_handle": bad})
        for source in (bad, [*range(40), bad], (1, bad)):
            yield insert, {"handles": source, "identifier": "a"}
        for source in (bad, [bad], node, [node], SimpleNamespace(meta=bad)):
            yield insert, {"nodes": source, "identifier": "a"}
    for bad in [*BAD, 1.0, b"a"]:
        yield insert, {"handles": 1, "identifier": bad}

    flags = {"samples", "metadata", "force"}  # these go by truth
    for bad in BAD:
        for name in inspect.signature(dhmap.report).parameters.keys() - flags:
            if name != "clock_hz" or bad not in HUGE_INTEGERS[:3]:
                yield dhmap.report, {"traces": TRACE, name: bad}
        yield dhmap.report, {"traces": [TRACE, bad]}
        yield dhmap.report, {"traces": TRACE, "tick_unit": {"A": bad}}
        for name in ("program", "source", "output"):
            good = {"program": PROGRAM, "source": RECORD, "output": folder / "out"}
            yield dhmap.pack, {**good, name: bad}
    for traces in (None, [], [None], b"", b"\xff" * 99, [b"a", b"b"], folder / "absent"):
        yield dhmap.report, {"traces": traces}
    for hz in (0, -1, float("nan"), float("inf"), {1: 5}):
        yield dhmap.report, {"traces": TRACE, "clock_hz": hz}
    for option in ({"by": "colour"}, {"skip": -1}, {"separator": "ab"}, {"separator": ""}):
        yield dhmap.report, {"traces": TRACE, **option}
    yield dhmap.pack, {"program": None, "source": RECORD}
    yield dhmap.pack, {"program": PROGRAM.read_bytes(), "source": RECORD}


def successes(folder):
    builder = dhmap.DelegateMappingBuilder(generated_identifiers=True)
    builder.insert_delegate_mapping_entry([SimpleNamespace(meta={"debug_handle": 1000})] * 50)
    builder.get_delegate_mapping()
    dhmap.report(TRACE, RECORD, samples=True, metadata=True, tick_unit="us")
    dhmap.pack(PROGRAM, RECORD, folder / "sidecar")


def c_heap():
    """The bytes that malloc has handed out, where the C library says."""

    class Usage(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]

    mallinfo = getattr(ctypes.CDLL(None), "mallinfo2", None)
    if not mallinfo:
        return 0
    mallinfo.restype = Usage
    return mallinfo().counts[7]  # uordblks


def least_growth(sizes):
    return min(after - before for before, after in zip(sizes, sizes[1:]))


class BadInput(Case):
    def test_each_raises_an_error_of_ours(self):
        for number, (function, arguments) in enumerate(refusals(self.folder)):
            with self.subTest(number, names=list(arguments)), self.assertRaises(dhmap.Error):
                function(**arguments)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_errors_are_pythons_kinds_too(self):
        insert = dhmap.DelegateMappingBuilder(True).insert_delegate_mapping_entry
        self.assertRaisesRegex(TypeError, "must be an integer, not str", insert, handles="1")
        self.assertRaisesRegex(ValueError, "from 0 to 4294967294", insert, handles=2**32 - 1)
        self.assertRaisesRegex(ValueError, "map holds a NUL", dhmap.report, TRACE, "a\0")
        self.assertRaises(TypeError, insert, None, 1, None, None)
        self.assertRaises(TypeError, insert, None, nodes=None)
        self.assertRaises(TypeError, insert, handle=1)

    def test_a_callers_exception_passes_through(self):
        class Broken:
            def fail(self):
                raise ZeroDivisionError

            meta = property(fail)
            __index__ = __bool__ = __fspath__ = __float__ = fail

        insert = dhmap.DelegateMappingBuilder().insert_delegate_mapping_entry
        for name in ("nodes", "handles", "identifier"):
            self.assertRaises(ZeroDivisionError, insert, **{name: Broken()})
        for name in ("map", "skip", "force", "clock_hz"):
            self.assertRaises(ZeroDivisionError, dhmap.report, TRACE, **{name: Broken()})
        self.assertRaises(ZeroDivisionError, dhmap.DelegateMappingBuilder, Broken())

    def test_a_value_may_change_its_list_and_its_builder(self):
        builder = dhmap.DelegateMappingBuilder(True)

        class Meddler:
            def __init__(self, action):
                self.action = action

            def __index__(self):
                self.action()
                return 5

        insert = builder.insert_delegate_mapping_entry
        handles = [Meddler(lambda: handles.clear()), *range(1000, 1100)]
        self.assertRaises(IndexError, insert, handles=handles)
        insert(handles=[1, Meddler(lambda: builder.__init__(True))])
        insert(handles=[2, Meddler(lambda: insert(handles=9))])
        self.assertEqual(builder.get_delegate_mapping(), {0: (1, 5), 1: (9,), 2: (2, 5)})

    def test_nothing_leaks(self):
        calls = list(refusals(self.folder))

        def footprint():
            for function, arguments in calls:
                with contextlib.suppress(dhmap.Error):
                    function(**arguments)
            for _ in range(30):
                successes(self.folder)
            heap = c_heap()
            gc.collect()
            sys._clear_type_cache()
            return [sys.getrefcount(bad) for bad in BAD], sys.getallocatedblocks(), heap

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            footprint()  # fills the interpreter's caches
            references, blocks, heap = zip(*(footprint() for _ in range(4)))
        # A leak grows in every round; a cache grows now and then.
        self.assertEqual(references[0], references[-1])
        self.assertLess(least_growth(blocks), 10)
        self.assertLess(least_growth(heap), 2000)


if __name__ == "__main__":
    main()
