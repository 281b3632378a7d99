"""Image networks that the face net and SAFEPA are built on."""

from pathlib import Path

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

COMPACT = "mobilenetv3_small_100.lamb_in1k"
PAPER = "inception_v3.tv_in1k"


_TINY_MAP_PIXELS = 16


class _Depthwise(nn.Conv2d):
    """Trains on a tiny map as a matrix for each channel, whose gradient a CPU finds far sooner."""

    def forward(self, input: Tensor) -> Tensor:
        count, channels, rows, columns = input.shape
        if not self.training or input.is_cuda or rows * columns > _TINY_MAP_PIXELS:
            return super().forward(input)
        impulses = torch.eye(rows * columns).reshape(-1, 1, rows, columns)
        taps = functional.unfold(impulses, self.kernel_size, padding=self.kernel_size[0] // 2)
        matrices = torch.einsum("ck,iko->cio", self.weight.flatten(1), taps)
        output = torch.bmm(input.flatten(2).transpose(0, 1).contiguous(), matrices).transpose(0, 1)
        maps = output.reshape(count, channels, rows, columns)
        return maps.contiguous(memory_format=torch.channels_last)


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
        for layer in self.net.modules() if name == COMPACT else ():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1 and layer.stride == (1, 1):
                layer.__class__ = _Depthwise

    def freeze(self, stages: int) -> None:
        """Stops the compact backbone's stem and first stages learning: they cost the most time."""
        frozen = ("conv_stem.", "bn1.", *(f"blocks.{stage}." for stage in range(stages)))
        for name, weight in self.net.named_parameters():
            weight.requires_grad_(not name.startswith(frozen))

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
