"""Faster copies of a large SAFEPA: int8 for the CPU, and fp16 for CUDA."""

import copy
import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import onnxruntime
from onnxruntime import quantization
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

from painlab.training.export import Graphs
from painlab.training.rewrites import pool_after_mixing
from painmodels.arrays import Array
from painmodels.bundle import Network, Processor

# Standardising squares values up to 255 and sums them, which overflows fp16.
_KEPT_WIDE = [
    "Cast",
    "GlobalAveragePool",
    "Mul",
    "Reciprocal",
    "ReduceMean",
    "Sqrt",
    "Softmax",
    "Resize",
]


class _Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Array) -> None:
        self._batches = ({"input": picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._batches, None)


def _first_layers(model: onnx.ModelProto) -> list[str]:
    """With three channels to read, int8 is no faster, and it would coarsen the picture itself."""
    thin = {each.name for each in model.graph.initializer if each.dims[1:2] == [3]}
    return [n.name for n in model.graph.node if n.op_type == "Conv" and n.input[1] in thin]


def _folded(graph: bytes, path: Path) -> onnx.ModelProto:
    """Widens the weights and folds batch norm, with no operator that is particular to a machine."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    options.log_severity_level = 3
    onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    return onnx.load(path)


def _in_int8(model: onnx.ModelProto, pictures: Array, path: Path) -> bytes:
    pool_after_mixing(model)
    logging.disable(logging.WARNING)
    try:
        quantization.quantize_static(
            model,
            path,
            _Calibration(pictures),
            op_types_to_quantize=["Conv", "Relu", "Concat", "MaxPool", "AveragePool"],
            nodes_to_exclude=_first_layers(model),
            # The mean of each picture's extremes: the very widest wastes most of the 256 steps.
            extra_options={"CalibMovingAverage": True},
            per_channel=True,
            # Without VNNI, sums of 8-bit products saturate; 7-bit weights are safe anywhere.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
        )
    finally:
        logging.disable(logging.NOTSET)
    return path.read_bytes()


def _in_fp16(model: onnx.ModelProto) -> bytes:
    half = convert_float_to_float16(model, keep_io_types=True, op_block_list=_KEPT_WIDE)
    OnnxModel(half).topological_sort()
    content: bytes = half.SerializeToString()
    return content


def tuned_copies(graph: bytes, pictures: Array) -> dict[Processor, Graphs]:
    """`pictures` are inputs like those that it will meet, which set the ranges of int8."""
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Each weight that is too small for fp16 gets a warning.
        model = _folded(graph, Path(folder, "plain.onnx"))
        narrow = _in_int8(copy.deepcopy(model), pictures, Path(folder, "int8.onnx"))
        return {"cpu": {Network.SAFEPA: narrow}, "cuda": {Network.SAFEPA: _in_fp16(model)}}
