"""Labels photos with landmarks and action units, using MediaPipe's published face landmarker."""

import math
import zipfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from painmodels.arrays import Array, Image
from painmodels.crop import Box, crop

TASK_FILE = "face_landmarker.task"
DETECTOR_FILE = "face_detector.tflite"
_MESH_FILE = "face_landmarks_detector.tflite"
_BLENDSHAPE_FILE = "face_blendshapes.tflite"
_MESH_SIZE = 256
_MESH_MARGIN = 1.5

_MESH_TO_68 = [
    127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356,
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300, 168, 197, 5, 4, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87,
]  # fmt: skip
# The points of the mesh that the blendshape network reads.
_BLENDSHAPE_POINTS = [
    0, 1, 4, 5, 6, 7, 8, 10, 13, 14, 17, 21, 33, 37, 39, 40, 46, 52, 53, 54, 55, 58, 61, 63, 65,
    66, 67, 70, 78, 80, 81, 82, 84, 87, 88, 91, 93, 95, 103, 105, 107, 109, 127, 132, 133, 136,
    144, 145, 146, 148, 149, 150, 152, 153, 154, 155, 157, 158, 159, 160, 161, 162, 163, 168, 172,
    173, 176, 178, 181, 185, 191, 195, 197, 234, 246, 249, 251, 263, 267, 269, 270, 276, 282, 283,
    284, 285, 288, 291, 293, 295, 296, 297, 300, 308, 310, 311, 312, 314, 317, 318, 321, 323, 324,
    332, 334, 336, 338, 356, 361, 362, 365, 373, 374, 375, 377, 378, 379, 380, 381, 382, 384, 385,
    386, 387, 388, 389, 390, 397, 398, 400, 402, 405, 409, 415, 454, 466, *range(468, 478),
]  # fmt: skip
BLENDSHAPES = 52


class Lesson(NamedTuple):
    """What the teacher sees in a photo."""

    landmarks: Array
    """68 x 3 points in pixels. Depth grows away from the camera."""
    blendshapes: Array


def open_network(folder: Path, name: str) -> Interpreter:
    """Opens one of the networks in the landmarker's task file, which is a zip."""
    path = next(folder.rglob(TASK_FILE), None)
    if path is None:
        raise FileNotFoundError(f"{folder} holds no {TASK_FILE}; docs/models.md says where it is")
    try:
        with zipfile.ZipFile(path) as task:
            content = task.read(name)
    except (zipfile.BadZipFile, KeyError):
        raise ValueError(f"{path} is not MediaPipe's face landmarker: it holds no {name}") from None
    network = Interpreter(model_content=content, num_threads=1)
    network.allocate_tensors()
    return network


def _run(network: Interpreter, given: Array) -> list[Array]:
    network.set_tensor(network.get_input_details()[0]["index"], given[None].astype(np.float32))
    network.invoke()
    return [network.get_tensor(output["index"]) for output in network.get_output_details()]


def _anchors(cells: int, each: int) -> Array:
    rows, columns = np.divmod(np.arange(cells * cells), cells)
    return np.repeat((np.stack([columns, rows], 1) + 0.5) / cells - 0.5, each, axis=0)


def _mesh_box(centre: Array, side: float, left_eye: Array, right_eye: Array) -> Box:
    across, down = right_eye - left_eye
    return Box(centre[0], centre[1], _MESH_MARGIN * side, math.atan2(down, across))


class Teacher:
    """BlazeFace finds the face, Face Mesh V2 its points, and a third network their blendshapes."""

    def __init__(self, folder: Path) -> None:
        self._detector = open_network(folder, DETECTOR_FILE)
        self._mesh = open_network(folder, _MESH_FILE)
        self._blendshapes = open_network(folder, _BLENDSHAPE_FILE)
        self._anchors = np.concatenate([_anchors(16, 2), _anchors(8, 6)])

    def look(self, photo: Image) -> Lesson | None:
        """Returns what it sees of the photo's clearest face, or None if there is none."""
        box = self._detect(photo)
        if box is None:
            return None
        for _ in range(2):
            seen = crop(photo, box, _MESH_SIZE)
            mesh, presence, *_ = _run(self._mesh, seen[..., ::-1] / 255)
            mesh = mesh.reshape(-1, 3)
            points = box.place(mesh[:, :2] / _MESH_SIZE - 0.5)
            depths = mesh[:, 2] / _MESH_SIZE * box.side
            asked = box
            centre = (points.min(0) + points.max(0)) / 2
            box = _mesh_box(centre, np.ptp(points, axis=0).max(), points[33], points[263])
            if box.distance(asked) < 0.08 and abs(math.log(box.side / asked.side)) < 0.2:
                break
        if presence.item() < 0:
            return None
        (blendshapes,) = _run(self._blendshapes, mesh[_BLENDSHAPE_POINTS, :2])
        landmarks = np.column_stack([points, depths])[_MESH_TO_68]
        return Lesson(landmarks.astype(np.float32), blendshapes.ravel())

    def _detect(self, photo: Image) -> Box | None:
        rows, columns = photo.shape[:2]
        whole = Box(columns / 2, rows / 2, 1.3 * max(rows, columns))
        padded = crop(photo, whole, 128, cv2.BORDER_CONSTANT)
        offsets, scores = _run(self._detector, padded[..., ::-1] / 127.5 - 1)
        best = int(scores.argmax())
        if scores[0, best, 0] < 0:
            return None
        found = offsets[0, best].reshape(8, 2) / 128
        centre, _, left_eye, right_eye = whole.place(found[:4] + self._anchors[best])
        return _mesh_box(centre, found[1].max() * whole.side, left_eye, right_eye)
