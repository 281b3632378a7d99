"""The rig, fitted to one photo."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from painlab.synth.rig import IDENTITY_SHAPES, SHAPE, SHAPES, Part, Rig
from painmodels.arrays import Array, Image
from painmodels.crop import Box

_PHOTO_SHAPES = [SHAPE[n] for n in ("mouthSmile", "jawOpen", "mouthUpperUp", "mouthLowerDown")]
_TEXTURE_SIDE = 200
_TRUST = np.tile([1.0, 1.0, 0.3], (68, 1))
_TRUST[:17] *= 0.5


@dataclass(frozen=True)
class Head:
    photo: Image
    vertices: Array
    """The face as the photo shows it, in the rig's own frame."""
    shown: Array
    """The weight of each shape that the photo already shows."""
    blink: Array
    """The move that shuts these very eyes."""
    rotation: Array
    scale: float
    shift: Array

    @classmethod
    def fit(cls, rig: Rig, photo: Image, landmarks: Array) -> "Head":
        if np.isnan(landmarks[0, 2]):
            landmarks = _with_depth(landmarks[:, :2], rig.neutral[rig.landmarks])
        if (shrink := _TEXTURE_SIDE / Box.around(landmarks[:, :2]).side) < 1:
            photo = cv2.resize(photo, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            landmarks = (landmarks + 0.5) * shrink - 0.5
        basis = np.concatenate([rig.identity, rig.shapes[_PHOTO_SHAPES]])
        design = (basis[:, rig.landmarks] * _TRUST).reshape(len(basis), -1).T
        ridge = np.diag([0.12] * IDENTITY_SHAPES + [0.1] * len(_PHOTO_SHAPES))
        solve = np.linalg.solve(design.T @ design + ridge, design.T)
        neutral = points = rig.neutral[rig.landmarks]
        for _ in range(3):
            rotation, scale, shift = _similarity(points, landmarks)
            target = (landmarks - shift) @ rotation / scale
            weights = solve @ ((target - neutral) * _TRUST).ravel()
            weights[IDENTITY_SHAPES:] = weights[IDENTITY_SHAPES:].clip(0, 1.1)
            points = neutral + np.tensordot(weights, basis[:, rig.landmarks], 1)
        vertices = rig.neutral + np.tensordot(weights.astype(np.float32), basis, 1)

        # What the shapes cannot reach is closed by a warp parallel to the photo. The shut lid goes
        # through the same warp, so it meets the lower lid however wide this person's eyes are.
        gap = ((target - points) @ rotation.T * (1, 1, 0)) @ rotation
        pulls = np.linalg.solve(_kernel(points, points) + 0.01 * np.eye(68), gap)
        warp = _kernel(vertices, points) @ pulls.astype(np.float32)
        blink = rig.shapes[SHAPE["eyeBlink"]].copy()
        lid = (np.abs(blink).max(1) > 0.02) & (rig.part != Part.EYE)
        blink[lid] += _kernel(vertices[lid] + blink[lid], points) @ pulls - warp[lid]
        shown = np.zeros(len(SHAPES), np.float32)
        shown[_PHOTO_SHAPES] = weights[IDENTITY_SHAPES:]
        vertices = (vertices + warp).astype(np.float32)
        return cls(photo, vertices, shown, blink, rotation, scale, shift)

    @property
    def angles(self) -> Array:
        """Yaw, pitch and roll of the head in the photo, in degrees."""
        found: Array = Rotation.from_matrix(self.rotation).as_euler("yxz", degrees=True)
        return found

    def in_photo(self, vertices: Array) -> Array:
        placed: Array = (self.scale * vertices @ self.rotation.T + self.shift)[:, :2]
        return placed


def eye_gap(points: Array) -> float:
    """How far the lids are apart, of 68 landmarks in the rig's frame."""
    return float(points[[40, 41, 46, 47], 1].mean() - points[[37, 38, 43, 44], 1].mean())


def lip_gap(points: Array) -> float:
    return float(points[65:68, 1].mean() - points[61:64, 1].mean())


def _with_depth(flat: Array, neutral: Array) -> Array:
    """Gives landmarks the depth that the rig has when it is turned to match them."""
    centred = neutral - neutral.mean(0)
    view = np.linalg.lstsq(centred, flat - flat.mean(0))[0]
    away = np.cross(view[:, 0], view[:, 1])
    return np.column_stack([flat, centred @ away / np.sqrt(np.linalg.norm(away))])


def _kernel(at: Array, centres: Array) -> Array:
    squared = cdist(at, centres, "sqeuclidean").astype(np.float32).clip(max=200)
    near_and_far: Array = 0.4 * np.exp(-(squared / 0.9).clip(max=30)) + np.exp(-squared / 12)
    return near_and_far


def _similarity(source: Array, target: Array) -> tuple[Array, float, Array]:
    centred = source - source.mean(0)
    rotation = Rotation.align_vectors(target - target.mean(0), centred)[0].as_matrix()
    turned = (centred @ rotation.T)[:, :2]
    scale = math.sqrt(target[:, :2].var(0).sum() / turned.var(0).sum())
    return rotation, scale, target.mean(0) - scale * rotation @ source.mean(0)
