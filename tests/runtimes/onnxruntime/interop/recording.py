"""Exports, quantizes and profiles a model. A file that is already there is kept."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

warnings.simplefilter("ignore")
logging.disable(logging.WARNING)
onnxruntime.set_default_logger_severity(3)

LEVELS = {
    "extended": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
    "all": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL,
}


def export(make, exporter, path):
    if not path.exists():
        import models
        import torch

        torch.set_num_threads(1)
        model, example = models.build(make)
        options = {"dynamo": True, "external_data": False, "verbose": False}
        options = options if exporter == "dynamo" else {"dynamo": False, "opset_version": 17}
        torch.onnx.export(model, (example,), path, input_names=["x"], **options)
    return path


def inputs_of(path):
    inputs = {}
    for value in onnx.load(path).graph.input:
        tensor = value.type.tensor_type
        shape = [size.dim_value or 2 for size in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        inputs[value.name] = np.random.default_rng(0).normal(size=shape).clip(-0.9).astype(dtype)
    return inputs


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, path):
        self.batches = iter([inputs_of(path)])

    def get_next(self):
        return next(self.batches, None)


def quantize(source, scheme):
    path = source.with_suffix(f".{scheme}.onnx")
    if scheme == "float" or path.exists():
        return source if scheme == "float" else path
    model = onnx.load(source)
    if scheme == "int4":
        quantizer = MatMulNBitsQuantizer(model, block_size=32, is_symmetric=True)
        quantizer.process()
        onnx.save(quantizer.model.model, path)
        return path
    unsigned = quantization.QuantType.QUInt8
    if scheme == "int8":
        quantization.quantize_dynamic(model, path, weight_type=unsigned)
    else:
        form = quantization.QuantFormat["QDQ" if scheme == "qdq" else "QOperator"]
        quantization.quantize_static(
            model, path, Calibration(source), form, activation_type=unsigned
        )
    return path


def profile(path, level):
    """Returns the trace, and the graph that ran."""
    trace, saved = (path.with_suffix(f".{level}.{kind}") for kind in ("json", "saved"))
    if not trace.exists():
        options = onnxruntime.SessionOptions()
        options.enable_profiling = True
        options.intra_op_num_threads = 1
        options.graph_optimization_level = LEVELS[level]
        options.profile_file_prefix = str(trace)
        options.optimized_model_filepath = str(saved)
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        inputs = inputs_of(path)
        for _ in range(2):
            session.run(None, inputs)
        Path(session.end_profiling()).rename(trace)
    return trace, saved
