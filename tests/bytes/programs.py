"""Builds programs with constants and planned memory, and weights files."""

import struct

from flatbuffer import build, i32, u8, u32, u64

FLOAT32, INT8 = 6, 1
ALIGNMENT = 16


def tensor(*sizes, dtype=FLOAT32, data=0, at=None, arena=1, key=None, dynamic=False):
    """`data` numbers a constant from 1, `at` plans it, and `key` is in a weights file."""
    body = {0: u8(dtype), 2: [i32(size) for size in sizes], 5: u32(data), 8: u8(dynamic)}
    body[6] = None if at is None else {0: u32(arena), 1: u32(at)}
    body[9] = key and {1: key, 2: u8(1)}
    return {0: u8(5), 1: body}


def _ids(values):
    return [i32(value) for value in values]


def method(values, calls, inputs=(), outputs=(), arenas=(), name="forward"):
    """A call is ("aten::add.out", VALUE...), (BACKEND, VALUE...) with perhaps a dict of further
    fields last, or ("jump", CONDITION, TARGET). Delegates have the program's first payload."""
    operators, delegates, instructions = {}, [], []
    for target, *arguments in calls:
        more = arguments.pop() if isinstance(arguments[-1], dict) else {}
        if target == "jump":
            instructions.append({0: u8(4), 1: dict(enumerate(_ids(arguments)))})
        elif "::" in target:
            position = operators.setdefault(target, len(operators))
            instructions.append({0: u8(1), 1: {0: i32(position), 1: _ids(arguments)}})
        else:
            instructions.append({0: u8(2), 1: {0: i32(len(delegates)), 1: _ids(arguments), **more}})
            delegates.append({0: target, 1: {0: u8(1), 1: u32(1)}})
    return {
        0: name,
        2: values,
        3: _ids(inputs),
        4: _ids(outputs),
        5: [{2: instructions}],
        6: [dict(enumerate(op.split("."))) for op in operators],
        7: delegates,
        8: [u64(size) for size in (0, *arenas)],
    }


def _padded(content):
    return content + bytes(-len(content) % ALIGNMENT)


def _starts(lengths):
    starts = [0]
    for length in lengths:
        starts.append(starts[-1] + length + -length % ALIGNMENT)
    return starts


def head(methods, lengths, payload_size=0, offsets=None, segments=None, named=None):
    """All that comes before the constants of these lengths and the payload. The last three replace
    what is right."""
    *starts, end = _starts(lengths)
    root = {
        1: methods,
        4: [{0: u64(at), 1: u64(size)} for at, size in segments or [(0, end), (end, payload_size)]],
        5: {0: u32(0), 1: [u64(at) for at in [0, *(offsets or starts)]]},
        7: [{0: key, 1: u32(segment)} for key, segment in (named or {}).items()],
    }
    body = build(root, b"ET12", bytes(24))
    header = b"eh00" + struct.pack("<IQQ", 24, len(body), len(_padded(body)))
    return _padded(body[:8] + header + body[32:])


def program(methods, constants=(), payload=b"", **wrong):
    start = head(methods, [len(each) for each in constants], len(payload), **wrong)
    return start + b"".join(map(_padded, constants)) + payload


def weights_file(entries):
    """Float vectors by key."""
    starts = _starts(map(len, entries.values()))
    layouts = [{0: u8(FLOAT32), 1: [i32(len(each) // 4)]} for each in entries.values()]
    root = {
        1: [{0: u64(at), 1: u64(len(each))} for at, each in zip(starts, entries.values())],
        2: [{0: key, 1: u32(i), 2: layouts[i]} for i, key in enumerate(entries)],
    }
    body = build(root, b"FT01", bytes(40))
    header = b"FH01" + struct.pack("<IQQQQ", 40, 48, len(body) - 48, len(_padded(body)), starts[-1])
    return _padded(body[:8] + header + body[48:]) + b"".join(map(_padded, entries.values()))


def chain(shapes, op="aten::mul.out"):
    """A method whose kernels each read the last result and one constant. A shape is the arguments
    of `tensor`, as a dict with its `sizes`."""
    count = len(shapes)
    values = [
        tensor(*shape["sizes"], dtype=shape.get("dtype", FLOAT32), data=i + 1)
        for i, shape in enumerate(shapes)
    ]
    values += [tensor(4, at=16 * (i % 2)) for i in range(count + 1)]
    calls = [(op, count + i, i, count + i + 1, count + i + 1) for i in range(count)]
    return method(values, calls, [count], [2 * count], [32])
