"""Reorders InceptionV3's layers, after batch norm is folded, so that int8 runs them sooner."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from painmodels.arrays import Array


def pool_after_mixing(model: onnx.ModelProto) -> None:
    """Swaps each average pool with the 1x1 convolution after it, which gives the same result.

    The pool then has a sixth of the channels or fewer. It becomes a depthwise convolution, for
    which int8 has a quick kernel.
    """
    weights = _weights(model)
    pools = {node.output[0]: node for node in model.graph.node if _is_smoothing(node)}
    nodes = []
    for node in model.graph.node:
        pool = pools.get(node.input[0]) if node.op_type == "Conv" else None
        if pool is None or weights[node.input[1]].shape[2:] != (1, 1):
            nodes.append(node)
            continue
        _, mixing, *bias = node.input
        (output,) = node.output
        channels = len(weights[mixing])
        mean = _add(model, f"{output}.mean", np.full((channels, 1, 3, 3), 1 / 9, np.float32))
        mixed = f"{output}.mixed"
        nodes.append(helper.make_node("Conv", [pool.input[0], mixing], [mixed], mixed))
        nodes.append(
            helper.make_node(
                "Conv", [mixed, mean, *bias], [output], node.name, group=channels, pads=[1] * 4
            )
        )
    _replace_nodes(model, nodes)


def _is_smoothing(node: onnx.NodeProto) -> bool:
    """Whether it is a mean over 3x3 that keeps the size, and counts the padding as zeros."""
    wanted = {"kernel_shape": [3, 3], "strides": [1, 1], "pads": [1] * 4, "count_include_pad": 1}
    return node.op_type == "AveragePool" and wanted.items() <= _attributes(node).items()


def _attributes(node: onnx.NodeProto) -> dict[str, object]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def _weights(model: onnx.ModelProto) -> dict[str, Array]:
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def _add(model: onnx.ModelProto, name: str, values: Array) -> str:
    model.graph.initializer.append(numpy_helper.from_array(values, name))
    return name


def _replace_nodes(model: onnx.ModelProto, nodes: list[onnx.NodeProto]) -> None:
    """Keeps those of these nodes, and of the weights, that the outputs need."""
    graph = model.graph
    needed = {output.name for output in graph.output}
    kept = []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    tensors = [tensor for tensor in graph.initializer if tensor.name in needed]
    graph.CopyFrom(helper.make_graph(kept[::-1], graph.name, graph.input, graph.output, tensors))
