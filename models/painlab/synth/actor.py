"""One person in one light, ready to be rendered in any expression and pose."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from painlab.synth.canvas import Canvas
from painlab.synth.head import Head
from painlab.synth.muscles import Muscles
from painlab.synth.rig import Part, Rig
from painlab.synth.skin import Skin, ramp
from painlab.synth.wrinkles import MAP_CM, MAP_SIZE, Wrinkles
from painmodels.arrays import Array, Image
from painmodels.crop import Box, crop

_PIVOT = np.array([0, 1, -4], np.float32)


@dataclass(frozen=True)
class Face:
    """An actor's expression, before it is seen from anywhere."""

    vertices: Array
    normals: Array
    light: Array
    folds: Array
    lids_lowered: float


class Actor:
    """Takes over the canvas: only the newest actor on it can be rendered."""

    def __init__(
        self, rig: Rig, canvas: Canvas, head: Head, rng: Generator, folds: list[Array]
    ) -> None:
        self.head, self._rig, self._canvas = head, rig, canvas
        self.muscles = Muscles(rig, head, rng)
        self._skin = Skin(rig, head, self.muscles.shows_teeth, rng)
        lamp = np.array([rng.normal(0, 0.45), -rng.uniform(0.3, 1), -1], np.float32)
        self._lamp = lamp / np.linalg.norm(lamp)
        self._ambient = rng.uniform(0.25, 0.8)
        self._wrinkles = Wrinkles(rng, -self._lamp, aged=rng.random() < 0.3, real=folds)
        above_jaw = rig.neutral[:, 1] + 0.45 * (rig.neutral[:, 2] + 10)
        self._turns = ramp(above_jaw, 16, 10)[:, None]
        self._is_skin = rig.part == Part.SKIN
        canvas.wear(head.photo)

    def _lit(self, normals: Array) -> Array:
        brightness: Array = self._ambient + np.maximum(normals @ self._lamp, 0)
        return brightness

    def express(self, units: Array) -> Face:
        vertices, lids_lowered = self.muscles.move(units)
        normals, areas = self._rig.surface(vertices)
        light = (self._lit(normals) / self._lit(self._skin.normals)).clip(0.55, 1.25)
        light *= (areas / self._skin.areas).clip(0.3, 1.1) ** 0.18
        light = np.where(self._is_skin, light, 1)
        return Face(vertices, normals, light, self._wrinkles.shade(units), lids_lowered)

    def render(
        self, face: Face, angles: Array, size: int, margin: float, behind: Image | None = None
    ) -> tuple[Image, Array]:
        """A picture of `margin` head boxes a side, and its landmarks.

        `angles` are yaw, pitch and roll in degrees. The photo itself is the background unless
        another is given, which a head that has turned far needs.
        """
        head = self.head
        rotation = Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
        turn = head.rotation.T @ rotation
        turned = float(np.degrees(np.arccos(np.clip((np.trace(turn) - 1) / 2, -1, 1))))
        swing = (face.vertices - _PIVOT) @ (turn.T - np.eye(3)).astype(np.float32)
        posed = face.vertices + self._turns * swing
        at = head.in_photo(posed)
        box = Box.around(at[self._rig.landmarks]).scaled(margin)
        flat = box.relative(at)

        fill = self._skin.fill(turned, face.lids_lowered)
        relit = self._lit(face.normals @ rotation.T) / (self._ambient + 0.8)
        share = np.maximum(min(turned / 90, 0.6), fill[:, 3] * min(turned / 30, 1))
        light = face.light * (1 + share * self._is_skin * (relit - 1))
        vertices = np.column_stack(
            [2 * flat, posed @ head.rotation[2] / 40, self._skin.uv, fill, light]
        )
        if behind is None:
            behind = crop(head.photo, box, size)
        picture = self._canvas.draw(vertices, face.folds, cv2.resize(behind, (size, size)))
        return picture, flat[self._rig.landmarks] * size + (size - 1) / 2

    def flat(self) -> Image:
        """The photo, laid out on the map that wrinkles are drawn on."""
        place = self._rig.neutral / (MAP_CM / 2, MAP_CM / 2, 40)
        plain = np.tile((0, 0, 0, 0, 1), (len(place), 1))
        grey = np.full((MAP_SIZE, MAP_SIZE, 3), 128, np.uint8)
        vertices = np.column_stack([place, self._skin.uv, plain])
        return self._canvas.draw(vertices, np.ones((MAP_SIZE, MAP_SIZE)), grey)
