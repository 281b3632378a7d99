"""Writes a network as ONNX with half-size weights, and reads those weights back into torch.

The file is the only copy of the weights. Its tensors keep their torch names and batch norm stays
unfolded, so that training can go on from it; ONNX Runtime widens and folds them as it loads.
"""

import logging
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxscript import optimizer, rewriter
from onnxscript.rewriter import pattern
from torch import Tensor, nn

_HALF = ".half"


def _mean(op: Any, x: Any, axes: Any) -> Any:
    return op.ReduceMean(x, axes, keepdims=1)


def _over_the_picture(_: Any, x: Any, axes: Any) -> bool:
    return axes.const_value is not None and axes.const_value.numpy().tolist() == [2, 3]


def _pooled(op: Any, x: Any, axes: Any) -> Any:
    """The same mean, but one that ONNX Runtime takes without leaving its blocked memory layout."""
    return op.GlobalAveragePool(x)


def to_onnx(
    net: nn.Module, example: Tensor, free: Mapping[int, object], half: bool = True
) -> bytes:
    """`free` says which axes of the input may have any size."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The exporter's notes on its own internals.
        program = torch.onnx.export(
            net.eval(),
            (example,),
            input_names=["input"],
            dynamic_shapes=(free,),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    weights = net.state_dict()
    optimizer.inline(program.model)
    optimizer.fold_constants(
        program.model,
        onnx_shape_inference=True,
        should_fold=lambda node: (
            False if any(v and v.name in weights for v in node.inputs) else None
        ),
    )
    rewriter.rewrite(program.model, [pattern.RewriteRule(_mean, _pooled, _over_the_picture)])
    optimizer.remove_unused_nodes(program.model)
    model = program.model_proto
    graph = model.graph
    # Stack traces and the like, which would also carry this machine's paths.
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
    del graph.value_info[:]
    for tensor in graph.initializer if half else ():
        if tensor.name in weights and len(tensor.dims) > 1 and np.prod(tensor.dims) > 4096:
            name = tensor.name
            narrow = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(narrow, name + _HALF))
            graph.node.insert(
                0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            )
    content: bytes = model.SerializeToString()
    return content


def stored_weights(graph: bytes) -> dict[str, onnx.TensorProto]:
    """Returns the graph's tensors by their torch names."""
    return {t.name.removesuffix(_HALF): t for t in onnx.load_from_string(graph).graph.initializer}


def load_weights(net: nn.Module, graph: bytes) -> None:
    stored = stored_weights(graph)
    net.load_state_dict(
        {
            name: torch.tensor(numpy_helper.to_array(stored[name]))
            if now.is_floating_point()
            else now
            for name, now in net.state_dict().items()
        }
    )
