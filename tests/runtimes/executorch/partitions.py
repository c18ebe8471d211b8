"""A model of one delegate call, whose events the tests write as each backend's source does."""

from executorch_files import etdump, etrecord, event, execute, node
from harness import Case

NODES = [
    node("aten_convolution_default", "aten.convolution.default", 1, module="stem.conv"),
    node("aten_relu_default", "aten.relu.default", 2, module="stem.act"),
    node("aten_relu_default_1", "aten.relu.default", 3, module="head"),
    node("aten_add_tensor", "aten.add.Tensor", 4, module="head"),
]


class PartitionCase(Case):
    """Each run takes 10,000 ticks, and its delegate call those from 100 to 9,900."""

    def trace(self, events, runs=1):
        block = execute([*events, event("DELEGATE_CALL", 0, 100, 9_900)], 0, 10_000)
        return self.write("run.etdump", etdump([block] * runs))

    def inputs(self, backend, events, entries=None, handles=(1, 2, 3, 4), runs=1):
        delegates = {"forward": {0: {"name": backend, "delegate_map": entries}}}
        record = etrecord({"forward": NODES}, {"forward": {0: handles}}, delegates)
        return [self.trace(events, runs), "--map", self.write("model.etrecord", record)]

    def facts(self, report, name, *keys):
        row = self.row(report, name)
        return tuple(row[key] for key in keys)
