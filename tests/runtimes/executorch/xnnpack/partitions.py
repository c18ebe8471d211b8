"""Builds XNNPACK payloads, with records and traces to match, for cases that no capture shows."""

from collections import Counter

from executorch_files import delegate_event, etdump, etrecord, event, execute, node, pte
from flatbuffer import Scalar, build, i32, u8, u32
from harness import Case

BACKEND = "XnnpackBackend"
NO_VALUE = 0xFFFFFFFF
DATATYPES = {"f32": 1, "f16": 2, "q8": 3, "qd8": 9, "bf16": 14}

ONE, TWO = ([0], [1]), ([0, 1], [2])
CONV, POOL = ([15, 16, 17], [18]), ([10], [11])

# In the order of the schema's union: the fields of the operands and results, an event's name, and
# a source op.
TYPES = {
    "Add": (*TWO, "Add (ND)", "add"),
    "FullyConnected": ([0, 1, 2], [3], "Fully Connected (NC, F32) GEMM", "linear"),
    "Softmax": (*ONE, "Softmax (NC, F32)", "_softmax"),
    "Sigmoid": (*ONE, "Sigmoid (NC)", "sigmoid"),
    "StaticTranspose": ([2], [3], "Transpose (ND, X32)", "permute_copy"),
    "Clamp": (*ONE, "Clamp (NC)", "clamp"),
    "Conv2d": (*CONV, "Convolution (NHWC, F32) IGEMM", "convolution"),
    "Div": (*TWO, "Divide (ND)", "div"),
    "StaticResizeBilinear2D": ([2], [3], "Resize Bilinear (NHWC)", "upsample_bilinear2d"),
    "StaticConstantPad": ([3], [4], "Constant Pad (ND, X32)", "constant_pad_nd"),
    "AvgPooling2d": (*POOL, "Average Pooling (NHWC, F32) Average Pooling", "avg_pool2d"),
    "Minimum": (*TWO, "Minimum (ND)", "minimum"),
    "DepthwiseConv2d": (*CONV, "Convolution (NHWC, F32) DWConv", "convolution"),
    "MaxPooling2d": (*POOL, "Max Pooling (NHWC, F32)", "max_pool2d_with_indices"),
    "Multiply": (*TWO, "Multiply (ND)", "mul"),
    "Subtract": (*TWO, "Subtract (ND)", "sub"),
    "Floor": (*ONE, "Floor (NC)", "floor"),
    "Convert": (*ONE, "Convert (NC)", "quantize_per_tensor"),
    "GlobalAvgPooling2d": (*ONE, "Mean (ND) Reduce2", "mean"),
    "StaticReshape": ([2], [3], "Static Reshape (NC)", "view_copy"),
    "ArgMaxPooling2d": ([6], [7, 8], "ArgMax Pooling (NHWC, F32)", "max"),
    "SquareRoot": (*ONE, "Square Root (NC)", "sqrt"),
    "Ceiling": (*ONE, "Ceiling (NC)", "ceil"),
    "Hardswish": (*ONE, "HardSwish (NC)", "hardswish"),
    "LeakyReLU": ([1], [2], "LeakyReLU (NC)", "leaky_relu"),
    "Maximum": (*TWO, "Maximum (ND)", "maximum"),
    "Negate": (*ONE, "Negate (NC)", "neg"),
    "Square": (*ONE, "Square (NC)", "pow"),
    "ELU": ([1], [2], "ELU (NC)", "elu"),
    "Abs": (*ONE, "Abs (NC)", "abs"),
    "PReLU": (*TWO, "PReLU (ND)", "prelu"),
    "Concatenate2": ([1, 2], [5], "Copy (NC, X32)", "cat"),
    "Concatenate3": ([1, 2, 3], [5], "Copy (NC, X32)", "cat"),
    "Concatenate4": ([1, 2, 3, 4], [5], "Copy (NC, X32)", "cat"),
    "StaticSlice": ([3], [4], "Slice (ND, X32)", "slice_copy"),
    "ScaledDotProductAttention": (
        *([0, 1, 2, 3, 4], [5]),
        *("Scaled Dot-Product Attention (NHTC, F32)", "scaled_dot_product_attention"),
    ),
    "BatchMatrixMultiply": (*TWO, "Batch Matrix Multiply (NC, F32) GEMM", "bmm"),
    "Concatenate5": ([1, 2, 3, 4, 7], [5], "Copy (NC, X32)", "cat"),
    "ConvTranspose2d": (*CONV, "Deconvolution (NHWC, F32) Subconv2D", "convolution"),
    "ReciprocalSquareRoot": (*ONE, "Reciprocal Square Root (NC)", "rsqrt"),
    "Log": (*ONE, "Log (NC)", "log"),
    "Gelu": (*ONE, "GELU (NC)", "gelu"),
    "Tanh": (*ONE, "TanH (NC)", "tanh"),
    "Exp": (*ONE, "Exp (NC)", "exp"),
    "Sin": (*ONE, "Sine (NC)", "sin"),
    "Copy": (*ONE, "Copy (NC, X32)", "clone"),
    "Cos": (*ONE, "Cosine (NC)", "cos"),
    "ApproxGelu": (*ONE, "ApproxGELU (NC)", "gelu"),
}
NUMBERS = {kind: number for number, kind in enumerate(TYPES, 1)}


def numbers(*items):
    return [u32(item) for item in items]


class Partition:
    """A payload and its source graph, built together. Handles count from 1."""

    def __init__(self):
        self.values, self.steps, self.nodes, self.names = [], [], [], {}

    def value(self, data="f32", shape=(2, 2), constant=False):
        number = len(self.values)
        datatype = Scalar("h", DATATYPES[data])
        self.values.append({0: datatype, 2: numbers(*shape), 3: u32(constant), 6: u32(number)})
        return number

    def source(self, op, *inputs, result=None):
        """Adds a source op, which from now on stands for `result`, or else for its first input."""
        handle = len(self.nodes) + 1
        names = [self.names.get(each, "outside") for each in inputs]
        self.nodes.append(node(f"n{handle}", f"aten.{op}.default", handle, names, f"m{handle}"))
        self.names[inputs[0] if result is None else result] = f"n{handle}"
        return handle

    def step(self, kind, *inputs, op=None, handle=None, clamps=False, fields=None, **result):
        """Adds a step and its source op. False for `op` or `handle` leaves that out."""
        reads, writes, _, usual_op = TYPES.get(kind, (*ONE, None, "novel"))
        output = self.value(**result)
        own = False if op is False else self.source(op or usual_op, *inputs, result=output)
        if op is False:
            self.names[output] = self.names.get(inputs[0], "outside")
        ids = [*inputs, *[NO_VALUE] * len(reads)]
        body = {**dict(zip(reads, map(u32, ids))), **dict.fromkeys(writes, u32(output))}
        self.steps.append(
            {
                0: u8(NUMBERS.get(kind, 200)),
                1: {**body, **(fields or {})},
                2: u32((own if handle is None else handle) or 65535),
                3: {0: Scalar("f", 0), 1: Scalar("f", 6)} if clamps or kind == "Clamp" else None,
            }
        )
        return output

    def chain(self, *kinds, data="f32"):
        value = self.value(data)
        for kind in kinds:
            value = self.step(kind, value, data=data)
        return self.output(value)

    def output(self, *values):
        for value in values:
            self.values[value][5] = u32(2)
        return self

    def graph(self, mark=b"XN01"):
        def wrapped(tensor):
            if tensor[0].value != DATATYPES["q8"]:
                return {0: u8(1), 1: tensor}
            return {0: u8(2), 1: {0: tensor, 1: u8(2), 2: {1: i32(3)}}}

        return build({1: self.steps, 2: [wrapped(each) for each in self.values]}, mark)

    def payload(self):
        graph = self.graph()
        sizes = (32).to_bytes(4, "little") + len(graph).to_bytes(4, "little")
        return (bytes(4) + b"XH00\x1e\0" + sizes).ljust(32, b"\0") + graph

    def record(self, calls=1):
        handles = [int(each["metadata"]["debug_handle"]) for each in self.nodes]
        delegates = {i: {"name": BACKEND, "delegate_map": {}} for i in range(calls)}
        by_call = dict.fromkeys(range(calls), handles)
        return etrecord({"forward": self.nodes}, {"forward": by_call}, {"forward": delegates})


def numbered(names):
    """The profiler's identifiers. A step type stands for its usual event."""
    seen = Counter()
    for name in (TYPES[each][2] if each in TYPES else each for each in names):
        seen[name] += 1
        yield f"{name} #{seen[name]}"


def run(*calls):
    events, now = [], 1
    for instruction, names in enumerate(calls):
        start = now
        for now, name in enumerate(numbered(names), start + 1):
            events.append(delegate_event(name, instruction, now - 1, now))
        events.append(event("DELEGATE_CALL", instruction, start, now))
    return execute(events, 0, now + 1)


def claim(row):
    """Inferred handles as a list, "?" for the partition, or "for" and what overhead serves."""
    if row["match"] == "overhead":
        return " ".join(["for", *map(str, row["serves"])])
    return {"inferred": row["handles"], "partition": "?"}[row["match"]]


class PartitionCase(Case):
    def profile(self, partition, runs, payload=None, record=None, calls=1):
        call = ("delegate", BACKEND, payload or partition.payload())
        self.write("model.pte", pte({"forward": [call] * calls}))
        self.write("model.etrecord", record or partition.record(calls))
        self.write("run.etdump", etdump(runs))
        return self.report("run.etdump", "--map", "model.etrecord", "--program", "model.pte")

    def claims(self, report, names, instruction=0):
        rows = {row["name"]: row for row in report["rows"] if row["instruction"] == instruction}
        return [claim(rows[name]) for name in numbered(names)]

    def expect(self, partition, *events, warning=(), **files):
        """Each event is a name and the claim that its row must make."""
        names = [name for name, _ in events]
        report = self.profile(partition, [run(names)], **files)
        self.assertEqual(self.claims(report, names), [wanted for _, wanted in events])
        wanted = [warning] if isinstance(warning, str) else warning or []
        self.assertEqual(len(report["warnings"]), len(wanted), report["warnings"])
        for phrase, text in zip(wanted, report["warnings"]):
            self.assertIn(phrase, text)
        return report
