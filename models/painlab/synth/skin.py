"""The colour of each vertex where the photo has none: mouth, shut lids, the sides of the head."""

import cv2
import numpy as np
from numpy.random import Generator

from painlab.synth.head import Head
from painlab.synth.rig import SHAPE, Part, Rig
from painmodels.arrays import Array


def ramp(value: Array, start: float, end: float) -> Array:
    share: Array = ((value - start) / (end - start)).clip(0, 1)
    return share


class Skin:
    def __init__(self, rig: Rig, head: Head, shows_teeth: bool, rng: Generator) -> None:
        rows, columns = head.photo.shape[:2]
        at = head.in_photo(head.vertices)
        self.uv = (at + 0.5) / (columns, rows)
        column, row = np.rint(at).clip(0, (columns - 1, rows - 1)).astype(int).T
        seen = cv2.blur(head.photo, (3, 3))[row, column].astype(np.float32) / 255
        self.normals, self.areas = rig.surface(head.vertices)
        facing = -(self.normals @ head.rotation.T)[:, 2]
        x, y, z = np.abs(rig.neutral[:, 0]), rig.neutral[:, 1], rig.neutral[:, 2]
        skin = rig.part == Part.SKIN

        def colour(where: Array) -> Array:
            weights = np.maximum(facing[where & skin], 0.01) ** 2
            mean: Array = np.average(seen[where & skin], 0, weights)
            return mean

        cheek = colour((x > 2) & (x < 5) & (abs(y + 0.5) < 1.5) & (z < -6))
        crown = colour((y < -12) & (z < -2))
        self._fill = np.tile(np.append(cheek, 0), (len(x), 1)).astype(np.float32)

        hairline = rng.uniform(-5.5, -3) - 6.5 * ramp(y, -4.5, -11) + 6.5 * ramp(y, -4, -1)
        hairy = ramp(z - hairline, -0.6, 0.6) * ramp(y, rng.uniform(3, 12), 2) * ramp(x, 8.6, 8)
        hair = np.where(rng.random() < 0.6, crown, rng.uniform(0.05, 0.8) * np.ones(3))
        mottle = 1 + rng.normal(0, 1, len(x)) * (0.03 + 0.15 * hairy)
        self._fill[:, :3] = (cheek + hairy[:, None] * (hair - cheek)) * mottle[:, None]
        outer = np.maximum(ramp(z, -8, -5.5), ramp(y, 6.5, 8.5))
        self._unseen = skin * np.maximum(ramp(facing, 0.55, 0.25) * outer, ramp(z, -4.5, -2.5))

        travel = rig.shapes[SHAPE["eyeBlink"]][:, 1]
        self._lid = skin * ramp(travel, 0.05, 0.3)
        above = colour((x > 2) & (x < 4.5) & (abs(y + 4.7) < 0.3) & (z < -6))
        upper_edge = rig.neutral[rig.landmarks[42:46]]
        from_edge = np.interp(x, upper_edge[:, 0], upper_edge[:, 1]) - y
        lashes = 1 - rng.uniform(0.45, 0.85) * ramp(from_edge, 0.17, 0.05)
        lid = self._lid > 0
        self._fill[lid, :3] = (0.45 * cheek + 0.5 * above) * lashes[lid, None]

        if not shows_teeth:
            bright = np.clip(cheek.max() + 0.15, 0.3, 0.95) * rng.uniform(0.75, 1.1)
            tint = 0.75 + 0.25 * cheek / (cheek.max() + 1e-3)
            inside = {
                Part.MOUTH: np.array([0.3, 0.3, 0.55]) * ramp(z, -9, -11)[:, None] + 0.05,
                Part.GUMS: np.array([0.4, 0.38, 0.7]) * ramp(z, -8, -11)[:, None] + 0.03,
                Part.TEETH: np.array([rng.uniform(0.8, 1), 0.97, 1])
                * ramp(z, -7.5, -10.4)[:, None],
            }
            for part, paint in inside.items():
                chosen = rig.part == part
                self._fill[chosen, :3] = paint[chosen] * bright * tint
                self._fill[chosen, :3] *= 0.55 + 0.45 * np.abs(self.normals[chosen, 2:])
                self._fill[chosen, 3] = 1

    def fill(self, turned: float, lids_lowered: float) -> Array:
        """BGR for each vertex, and how much of it replaces the photo."""
        fill = self._fill.copy()
        fill[:, 3] += self._unseen * np.clip((turned - 8) / 20, 0, 1)
        fill[:, 3] += self._lid * np.clip(1.4 * lids_lowered - 0.15, 0, 0.92)
        return fill
