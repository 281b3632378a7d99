"""Each shipped ONNX file against the torch network that is loaded back from it."""

import numpy as np
import pytest
import torch

from footage import calm, grimace
from painlab.training.export import networks
from painlab.training.graphs import load_weights
from painmodels.bundle import Bundle, Network
from painmodels.crop import Box, crop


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
