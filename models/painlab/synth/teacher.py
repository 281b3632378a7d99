"""Finds landmarks on photos with MediaPipe's published networks, to label them for training."""

import math
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from painmodels.arrays import Array, Image
from painmodels.crop import Box, crop

DETECTOR_FILE = "face_detection_short_range.tflite"
MESH_FILE = "face_landmark.tflite"

_MESH_TO_68 = [
    127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356,
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300, 168, 197, 5, 4, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87,
]  # fmt: skip


def open_network(folder: Path, name: str) -> Interpreter:
    path = next(folder.rglob(name), None)
    if path is None:
        raise FileNotFoundError(
            f"{folder} holds no {name}; unzip the mediapipe 0.10.21 wheel there"
        )
    network = Interpreter(str(path), num_threads=1)
    network.allocate_tensors()
    return network


def _run(network: Interpreter, rgb: Array) -> list[Array]:
    network.set_tensor(network.get_input_details()[0]["index"], rgb[None].astype(np.float32))
    network.invoke()
    return [network.get_tensor(output["index"])[0] for output in network.get_output_details()]


def _anchors(cells: int, each: int) -> Array:
    rows, columns = np.divmod(np.arange(cells * cells), cells)
    return np.repeat((np.stack([columns, rows], 1) + 0.5) / cells - 0.5, each, axis=0)


class Teacher:
    def __init__(self, folder: Path) -> None:
        self._detector = open_network(folder, DETECTOR_FILE)
        self._mesh = open_network(folder, MESH_FILE)
        self._anchors = np.concatenate([_anchors(16, 2), _anchors(8, 6)])

    def landmarks(self, photo: Image) -> Array | None:
        """68 x 3 points in pixels (depth grows away from the camera), or None without a face."""
        rows, columns = photo.shape[:2]
        whole = Box(columns / 2, rows / 2, 1.3 * max(rows, columns))
        padded = crop(photo, whole, 128, cv2.BORDER_CONSTANT)
        offsets, scores = _run(self._detector, padded[..., ::-1] / 127.5 - 1)
        best = int(scores.argmax())
        if scores[best, 0] < 0:
            return None
        found = offsets[best].reshape(8, 2) / 128
        centre, _, left, right = whole.place(found[:4] + self._anchors[best])
        side = found[1].max() * whole.side
        for _ in range(2):
            box = Box(centre[0], centre[1], 1.5 * side, math.atan2(*(right - left)[::-1]))
            mesh, presence = _run(self._mesh, crop(photo, box, 192)[..., ::-1] / 255)
            mesh = mesh.reshape(-1, 3) / 192
            points = box.place(mesh[:, :2] - 0.5)
            centre, side = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).max()
            left, right = points[33], points[263]
        if presence.item() < 0:
            return None
        return np.column_stack([points, mesh[:, 2] * box.side])[_MESH_TO_68].astype(np.float32)
