"""The ICT-FaceKit face rig, in centimetres: x to the picture's right, y down, z away."""

import json
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np
from scipy import sparse

from painmodels.arrays import Array

IDENTITY_SHAPES = 40
_PAIRED = (
    "browDown", "browInnerUp", "browOuterUp", "cheekRaiser", "cheekSquint", "eyeBlink",
    "eyeSquint", "eyeWide", "mouthDimple", "mouthFrown", "mouthLowerDown", "mouthPress",
    "mouthSmile", "mouthStretch", "mouthUpperUp", "noseSneer",
)  # fmt: skip
_SINGLE = (
    "jawOpen", "mouthFunnel", "mouthPucker", "mouthRollLower", "mouthRollUpper",
    "mouthShrugLower", "mouthShrugUpper",
)  # fmt: skip
SHAPES = (*_PAIRED, *_SINGLE, "browKnit", "browOblique", "eyeSqueeze")
SHAPE = {name: index for index, name in enumerate(SHAPES)}


class Part(IntEnum):
    SKIN = 0
    MOUTH = 1
    EYE_SOCKET = 2
    GUMS = 3
    TEETH = 4
    EYE = 5
    UNUSED = 6


# The first vertex of each run, from the rig's topology table.
_RUNS = {
    0: Part.SKIN, 11248: Part.MOUTH, 13294: Part.EYE_SOCKET, 14062: Part.GUMS, 17039: Part.TEETH,
    21451: Part.EYE, 22221: Part.UNUSED, 23021: Part.EYE, 23791: Part.UNUSED,
}  # fmt: skip


@dataclass(frozen=True)
class Rig:
    neutral: Array
    identity: Array
    shapes: Array
    triangles: Array
    part: Array
    landmarks: Array
    corners: sparse.csr_array
    """Sums a value per triangle into its vertices."""

    @classmethod
    def load(cls, folder: Path) -> "Rig":
        """Reads ICT-FaceKit's `FaceXModel` folder, less what a camera never sees."""
        mesh = folder / "generic_neutral_mesh.obj"
        neutral, triangles = _vertices(mesh), _triangles(mesh)
        runs = np.searchsorted(list(_RUNS), np.arange(len(neutral)), "right") - 1
        part = np.array(list(_RUNS.values()))[runs]
        deepest = np.array([99, 99, -8.6, -8.8, -8.4, -8.6, -99])[part]
        triangles = triangles[(neutral[:, 2] < deepest)[triangles].all(1)]
        kept, triangles = np.unique(triangles, return_inverse=True)
        indices = json.loads((folder / "vertex_indices.json").read_text())
        landmarks = np.searchsorted(kept, indices["idx_to_landmark_verts"])

        def shape(name: str) -> Array:
            moved: Array = (_vertices(folder / f"{name}.obj") - neutral)[kept]
            return moved

        shapes = [shape(f"{name}_L") + shape(f"{name}_R") for name in _PAIRED]
        shapes += [shape(name) for name in _SINGLE]
        shapes += _grimace_shapes(neutral[kept], landmarks, part[kept])
        each = np.repeat(np.arange(len(triangles)), 3)
        return cls(
            neutral=neutral[kept],
            identity=np.stack([shape(f"identity{i:03}") for i in range(IDENTITY_SHAPES)]),
            shapes=np.stack(shapes).astype(np.float32),
            triangles=triangles.astype(np.int32),
            part=part[kept],
            landmarks=landmarks,
            corners=sparse.csr_array((np.ones(len(each), np.float32), (triangles.ravel(), each))),
        )

    def surface(self, vertices: Array) -> tuple[Array, Array]:
        """Each vertex's unit normal, and the area around it."""
        a, b, c = (vertices.take(self.triangles[:, i], axis=0) for i in range(3))
        summed = self.corners @ np.cross(b - a, c - a)
        area = np.sqrt(np.einsum("ij,ij->i", summed, summed)) + 1e-9
        return summed / area[:, None], area


def _vertices(path: Path) -> Array:
    with path.open() as lines:
        rows = [line[2:] for line in lines if line.startswith("v ")]
    return np.loadtxt(rows, np.float32) * np.array([1, -1, -1], np.float32)


def _triangles(path: Path) -> Array:
    with path.open() as lines:
        faces = [line.split()[1:] for line in lines if line.startswith("f ")]
    polygons = [[int(corner.split("/")[0]) - 1 for corner in face] for face in faces]
    return np.array([(p[0], p[i], p[i + 1]) for p in polygons for i in range(1, len(p) - 1)])


def _grimace_shapes(neutral: Array, landmarks: Array, part: Array) -> list[Array]:
    """Moves that the rig lacks: brows drawn together, brows slanted, and eyes screwed shut."""
    folded = np.column_stack([np.abs(neutral[:, 0]), neutral[:, 1:]])
    points = folded[landmarks]
    mirror = np.column_stack([np.tanh(neutral[:, 0] / 0.8), np.ones((len(neutral), 2))])

    def pull(at: Array, reach: float, move: tuple[float, float, float]) -> Array:
        weight = np.exp(-((folded - at) ** 2).sum(1) / (2 * reach**2)) * (part == Part.SKIN)
        pulled: Array = weight[:, None] * mirror * move
        return pulled

    eye = points[42:48].mean(0)
    return [
        pull(points[22], 1.5, (-0.5, 0.15, -0.2)),
        pull(points[22], 1.2, (-0.1, -0.45, 0)) + pull(points[25], 1.5, (-0.1, 0.35, 0)),
        pull(eye + np.array([0.5, -1.6, -0.3]), 1.1, (-0.15, 0.4, -0.15))
        + pull(eye + np.array([0.6, 1.9, 0]), 1.2, (-0.15, -0.4, -0.2)),
    ]
