"""Each shipped ONNX file against the torch network that is loaded back from it."""

import numpy as np
import onnx
import pytest
import torch

from footage import calm, grimace
from painlab.training.export import networks
from painlab.training.graphs import load_weights, to_onnx
from painlab.training.rewrites import pool_after_mixing
from painmodels.bundle import Bundle, Network
from painmodels.crop import Box, crop
from painmodels.runtime import Session


def inputs(network, count, rng):
    if network is Network.SEGMENT:
        return rng.uniform(-0.2, 1, (count, 16, 20)).astype(np.float32)
    if network is Network.RELATION:
        return rng.normal(0, 1, (count, {1: 3, 3: 8, 16: 16}[count], 16)).astype(np.float32)
    size = 112 if network is not Network.DETECTOR else {1: 80, 3: 176, 16: 128}[count]
    boxes = (Box(144, 150, side) for side in rng.uniform(130, 170, count))
    pictures = np.stack(
        [crop(grimace() if n % 2 else calm(), box, size) for n, box in enumerate(boxes)]
    )
    return pictures[:, 16:].copy() if network is Network.DETECTOR else pictures


@pytest.mark.parametrize("network", Network)
def test_onnx_agrees_with_torch_at_several_batch_sizes(sessions, network):
    net, rng = networks()[network].eval(), np.random.default_rng(0)
    load_weights(net, Bundle.open().graph(network))
    for count in (1, 3, 16):
        rows = inputs(network, count, rng)
        with torch.no_grad():
            expected = net(torch.from_numpy(rows))
        expected = expected if isinstance(expected, tuple) else (expected,)
        for ours, theirs in zip(sessions.run(network, rows), expected, strict=True):
            np.testing.assert_allclose(ours, theirs.numpy(), atol=2e-3, rtol=1e-3)


def test_pooling_after_mixing_gives_the_same_result_with_no_average_pool():
    torch.manual_seed(0)
    net = torch.nn.Sequential(torch.nn.AvgPool2d(3, 1, 1), torch.nn.Conv2d(12, 2, 1))
    maps = torch.randn(2, 12, 5, 5)
    model = onnx.load_from_string(to_onnx(net, maps, {}, half=False))
    pool_after_mixing(model)
    (output,) = Session(model.SerializeToString()).run(maps.numpy())
    assert [node.op_type for node in model.graph.node] == ["Conv", "Conv"]
    np.testing.assert_allclose(output, net(maps).detach(), atol=1e-6)
