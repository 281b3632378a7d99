"""Folds of the skin, which the rig's shapes are too smooth to show.

They are drawn on a flat map of the neutral rig, once for each person, and mixed with real ones
borrowed from lined faces. The same folds also show at rest, as age, so that they prove nothing.
"""

import cv2
import numpy as np
from numpy.random import Generator

from painmodels.arrays import Array, Image
from painmodels.labels import UNIT

MAP_SIZE = 256
MAP_CM = 20.0

Point = tuple[float, float]


class _Sheet:
    """Grooves on the map; x is centimetres from the midline and y down from the nose's tip."""

    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        self.depth = np.zeros((MAP_SIZE, MAP_SIZE), np.float32)

    def groove(self, start: Point, bend: Point, end: Point, depth: float = 1.0) -> None:
        """A curve on each side of the face, much alike, deepest in its middle."""
        rng = self._rng
        t = np.linspace(0, 1, 9)[:, None]
        for side in (-1, 1):
            a, b, c = np.array([start, bend, end]) + rng.normal(0, 0.08, (3, 2))
            curve = (1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c + rng.normal(0, 0.02, (9, 2))
            pixels = (16 * MAP_SIZE * (curve * (side, 1) / MAP_CM + 0.5)).astype(int).tolist()
            deep = depth * rng.uniform(0.6, 1.2)
            for i in range(8):
                taper = deep * float(np.sin(np.pi * (i + 0.8) / 8.6))
                cv2.line(self.depth, pixels[i], pixels[i + 1], (taper,), 1, cv2.LINE_8, 4)

    def shading(self, width: float, light: Array) -> Array:
        """Log brightness: a dark crease, in a soft valley whose slopes catch the light."""
        crease = cv2.GaussianBlur(self.depth, (0, 0), 0.8 * width) * 2.0 * width
        valley = cv2.GaussianBlur(self.depth, (0, 0), 2.0 * width) * 5.0 * width
        down, across = np.gradient(valley)
        slope = (across * float(light[0]) + down * float(light[1])) * 1.5 * width
        mound = cv2.blur(valley, (15, 15))
        shade: Array = slope - 0.5 * crease - 0.3 * valley + 0.45 * mound
        return shade


def _between_brows(sheet: _Sheet, rng: Generator) -> None:
    u = rng.uniform
    x = rng.choice([0.03, u(0.3, 0.7), u(0.3, 0.7)])
    sheet.groove((x + u(-0.1, 0.3), -4.1), (x - u(0, 0.3), -5.5), (x + u(-0.1, 0.5), u(-8, -6.5)))
    for _ in range(rng.integers(3)):
        x = u(0.7, 1.5)
        sheet.groove((x, -5), (x - 0.2, -6.3), (x + u(0.1, 1.4), u(-8, -7)), u(0.2, 0.6))
    if rng.random() < 0.6:
        sheet.groove((-0.5, -4.2), (0.3, u(-4.5, -4)), (1.2, u(-4.3, -3.8)), u(0.3, 0.8))


def _nose(sheet: _Sheet, rng: Generator) -> None:
    u = rng.uniform
    for y in u(-4.4, -3.2, rng.integers(1, 3)):
        sheet.groove((-0.5, y), (0.4, y - u(0, 0.2)), (1.2, y + u(-0.1, 0.4)), u(0.4, 0.9))
    for y in np.arange(-3.5, u(-3, -1.8), u(0.4, 0.6)):
        sheet.groove((1.7, y - u(0, 0.3)), (1, y), (u(0.3, 0.7), y + u(0.3, 1.1)), u(0.4, 0.9))


def _around_eyes(sheet: _Sheet, rng: Generator) -> None:
    u = rng.uniform
    for turn in np.arange(u(-0.7, -0.3), 1.1, u(0.3, 0.55)):
        reach = u(1.2, 2.4)
        end = (4.6 + reach * np.cos(turn), -3.4 + reach * np.sin(turn) * 1.2)
        sheet.groove((4.5, -3.4 + 0.3 * turn), (5.4, -3.4 + 0.5 * turn), end, u(0.4, 0.9))
    for y in np.arange(u(-2.6, -2.2), u(-2.1, -0.9), u(0.45, 0.8)):
        sheet.groove((1.5, -3.1 + 0.3 * (y + 2.5)), (3, y + 0.5), (5.2, y - u(0, 0.7)), u(0.4, 0.9))


def _lids(sheet: _Sheet, rng: Generator) -> None:
    u = rng.uniform
    sheet.groove((1.3, -3.6), (2.6, u(-5, -4.3)), (5.2, u(-4.2, -3.5)), u(0.5, 1))
    sheet.groove((2, -3.3), (1.4, -3.5), (0.7, u(-4.3, -3.3)), u(0.3, 1))
    sheet.groove((1.7, -3.1), (3.2, u(-2.7, -2.3)), (4.9, -3.1), u(0.3, 0.8))


def _nose_to_mouth(sheet: _Sheet, rng: Generator) -> None:
    u = rng.uniform
    sheet.groove((1.4, u(-0.9, -0.2)), (u(3, 3.9), u(0.8, 1.6)), (u(3.1, 3.8), u(3.3, 5.2)), 1.2)


def _cheeks(sheet: _Sheet, rng: Generator) -> None:
    u = rng.uniform
    sheet.groove((2.7, 1.7), (u(3.6, 4.2), 3.5), (u(2.4, 3.4), u(5.2, 6.6)))
    if rng.random() < 0.5:
        sheet.groove((4.2, 1.8), (u(4.6, 5), 3.6), (u(3.6, 4.2), 5.8), u(0.3, 0.7))


def _chin(sheet: _Sheet, rng: Generator) -> None:
    u = rng.uniform
    sheet.groove((-0.5, 5.1), (1, u(4.8, 5.1)), (2, u(5.4, 6.1)), u(0.6, 1))
    sheet.groove((2.5, 3.5), (3.1, 4.2), (u(2.8, 3.4), u(5, 6.2)), u(0.3, 1))
    for x, y in u((0, 5.7), (1.5, 7), (4, 2)):
        sheet.groove((x, y), (x + 0.1, y + 0.1), (x + 0.1, y + 0.3), 0.35)


def _forehead(sheet: _Sheet, rng: Generator) -> None:
    u = rng.uniform
    reach = u(2.5, 5)
    for y in np.arange(u(-7.5, -7), -10, -u(0.6, 1)):
        sheet.groove((-0.6, y), (reach / 2, y - u(-0.3, 0.5)), (reach, y + u(0, 0.6)), u(0.3, 0.7))


# How each zone is drawn, how wide its folds are, and the action units that deepen them.
_ZONES = (
    (_between_brows, 1.25, {"AU4": 1.0, "AU9": 0.2}),
    (_nose, 0.9, {"AU9": 1.0}),
    (_around_eyes, 0.9, {"AU6": 0.9, "AU7": 0.2}),
    (_lids, 1.0, {"AU7": 0.7, "AU6": 0.2}),
    (_nose_to_mouth, 1.7, {"AU10": 0.6, "AU9": 0.45, "AU12": 0.6, "AU6": 0.2}),
    (_cheeks, 1.3, {"AU12": 0.6, "AU20": 0.6, "AU14": 0.7}),
    (_chin, 1.3, {"AU17": 0.7, "AU15": 0.5}),
    (_forehead, 1.1, {"AU1": 0.6, "AU2": 0.5}),
)


def real_folds(flat_faces: list[Image]) -> list[Array]:
    """For each zone, its log brightness in the most lined of these faces, as laid on the map."""
    logs = [np.log(cv2.cvtColor(face, cv2.COLOR_BGR2GRAY) + np.float32(12)) for face in flat_faces]
    details = np.stack([log - cv2.GaussianBlur(log, (0, 0), 5) for log in logs]).clip(-0.6, 0.3)
    # What most faces have is brows, eyes and lips, not folds.
    common = np.median(details, 0)
    bare = (1 - cv2.GaussianBlur(common.clip(max=0), (0, 0), 2) / -0.09).clip(0, 1)
    rng, zones = np.random.default_rng(0), []
    for draw, _, _ in _ZONES:
        sheet = _Sheet(rng)
        for _ in range(6):
            draw(sheet, rng)
        reach = cv2.GaussianBlur((sheet.depth > 0).astype(np.float32), (0, 0), 3)
        folds = (details - common) * (reach / 0.3).clip(0, 1) * bare
        # Folds come in pairs; hair, glare and hard shadows seldom do.
        soft = np.stack([cv2.GaussianBlur(fold, (0, 0), 1.5) for fold in folds])
        paired = (soft * soft[..., ::-1]).sum((1, 2))
        zones.append(folds[np.argsort(-paired)[: len(folds) // 5 + 1]])
    return zones


class Wrinkles:
    def __init__(self, rng: Generator, light: Array, aged: bool, real: list[Array]) -> None:
        layers = []
        self._gains = np.zeros((len(UNIT), len(_ZONES)), np.float32)
        creasing, borrowed = rng.uniform(0.3, 1.45), rng.uniform(0, 1) if real else 0
        for zone, (draw, width, units) in enumerate(_ZONES):
            sheet = _Sheet(rng)
            draw(sheet, rng)
            layer = sheet.shading(width * rng.uniform(0.75, 1.5), light) * (1 - 0.6 * borrowed)
            if real:
                layer += 1.3 * borrowed * rng.choice(real[zone])[:, :: rng.choice([-1, 1])]
            layers.append(layer)
            for unit, gain in units.items():
                self._gains[UNIT[unit], zone] = gain * creasing * rng.uniform(0.6, 1.3)
        self._layers = np.stack(layers).astype(np.float32)
        self._age = rng.uniform(0, 0.55, len(_ZONES)).astype(np.float32) * aged

    def shade(self, units: Array) -> Array:
        """What each place on the map multiplies the skin's brightness by."""
        depth = (self._age + units @ self._gains).clip(0, 1.5).astype(np.float32)
        factor: Array = np.exp(np.tensordot(depth, self._layers, 1).clip(-1.2, 0.3))
        return factor
