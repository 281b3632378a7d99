"""Image networks that the face net and SAFEPA are built on."""

from pathlib import Path

import timm
import torch
from torch import Tensor, nn

COMPACT = "mobilenetv3_small_100.lamb_in1k"
PAPER = "inception_v3.tv_in1k"


class Backbone(nn.Module):
    """Any timm network, up to its last feature map."""

    def __init__(self, name: str, pretrained: bool | Path) -> None:
        """`pretrained` takes ImageNet's weights from the hub, or from a folder of its files."""
        super().__init__()
        source = None
        if isinstance(pretrained, Path):
            if not (file := pretrained / "model.safetensors").is_file():
                raise FileNotFoundError(f"{pretrained} must hold timm/{name}'s {file.name}")
            source = {"file": str(file)}
        try:
            self.net = timm.create_model(
                name, bool(pretrained), pretrained_cfg_overlay=source, num_classes=0
            )
        except RuntimeError as error:
            raise ValueError(f"The network {name} cannot be made: {error}") from None
        if hasattr(self.net, "conv_head"):
            self.net.conv_head = nn.Identity()  # comes after pooling, so is never reached
        stem = next(layer for layer in self.net.modules() if isinstance(layer, nn.Conv2d))
        stem.weight.data = stem.weight.data.flip(1)  # timm's weights expect RGB
        self.channels = int(self.net.num_features)  # type: ignore[arg-type]

    def forward(self, pictures: Tensor) -> Tensor:
        features: Tensor = self.net.forward_features(pictures)  # type: ignore[operator]
        return features


def planes(pictures: Tensor) -> Tensor:
    """From OpenCV's bytes, N x rows x columns x BGR, to N x BGR x rows x columns in 0-255."""
    return pictures.permute(0, 3, 1, 2).float()


def standardised(pictures: Tensor) -> Tensor:
    """Takes out each picture's own exposure and colour cast, so that a dim room changes little."""
    centred = pictures - pictures.mean((2, 3), keepdim=True)
    return centred * torch.rsqrt((centred * centred).mean((1, 2, 3), keepdim=True) + 4)
