"""Makes the two sides of the accuracy benchmark, and computes their figures with NumPy.

usage: accuracy_peer.py write|compare REFERENCE TEST
"""

import json
import struct
import sys

import numpy as np

TENSORS, ELEMENTS = 250, 1_000_000


def write(*paths):
    size = 4 * ELEMENTS
    entry = {"dtype": "F32", "shape": [ELEMENTS]}
    header = {
        f"layers.{at}:linear:0:0": {**entry, "data_offsets": [at * size, (at + 1) * size]}
        for at in range(TENSORS)
    }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    values, noise = np.random.default_rng(0).standard_normal((2, ELEMENTS), np.float32)
    for path, side in zip(paths, (values, values + 1e-6 * noise)):
        with open(path, "wb") as file:
            file.write(struct.pack("<Q", len(text)) + text)
            for at in range(TENSORS):
                file.write(np.roll(side, at))


def tensors_of(path):
    content = np.memmap(path, mode="r")
    start = 8 + struct.unpack_from("<Q", content)[0]
    for entry in json.loads(bytes(content[8:start])).values():
        first, end = entry["data_offsets"]
        yield np.asarray(content[start + first : start + end]).view(np.float32)


def compare(*paths):
    """As a careful user would: mapped, with dot products, and with no mask where none is needed."""
    for reference, test in zip(*map(tensors_of, paths)):
        nan, inf = np.count_nonzero(np.isnan(test)), np.count_nonzero(np.isinf(test))
        finite = np.isfinite(reference) & np.isfinite(test)
        if not finite.all():
            reference, test = reference[finite], test[finite]
        least, most = test.min(), test.max()
        reference, test = reference.astype(np.float64), test.astype(np.float64)
        error = test - reference
        signal, noise = reference @ reference, error @ error
        cosine = reference @ test / np.sqrt(signal * (test @ test))
        sqnr = 10 * np.log10(signal / noise)
        print(sqnr, cosine, np.abs(error).max(), noise / error.size, nan, inf, least, most)


if __name__ == "__main__":
    {"write": write, "compare": compare}[sys.argv[1]](*sys.argv[2:])
