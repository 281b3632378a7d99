"""Things on and in front of a patient's face, drawn on an upright head crop."""

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data.clutter import any_colour, cloth, waves
from painmodels.arrays import Array, Image

UPPER_FACE = [*range(18, 26), 27, *range(36, 48)]
MOUTH = list(range(48, 60))


def _pixel(point: Array) -> tuple[int, int]:
    return round(float(point[0])), round(float(point[1]))


def glasses(picture: Image, points: Array, rng: Generator) -> None:
    size, colour = len(picture), [channel * rng.uniform(0.1, 0.9) for channel in any_colour(rng)]
    left, right = points[36:42].mean(0), points[42:48].mean(0)
    axes = np.array([0.42 * abs(right[0] - left[0]) + 1, size * rng.uniform(0.07, 0.13)])
    thick, half = int(rng.integers(1, 3)), np.array([axes[0], 0])
    for eye in (left, right):
        centre = _pixel(eye + np.array([0, size * 0.02]))
        cv2.ellipse(picture, centre, _pixel(axes), 0, 0, 360, colour, thick, cv2.LINE_AA)
    for ends in ((left + half, right - half), (left - half, points[0]), (right + half, points[16])):
        cv2.line(picture, _pixel(ends[0]), _pixel(ends[1]), colour, thick, cv2.LINE_AA)


def cannula(picture: Image, points: Array, rng: Generator) -> None:
    sag = np.array([0, len(picture) * 0.02])
    cheeks = [(points[jaw] + points[nose]) / 2 + sag for jaw, nose in ((2, 31), (14, 35))]
    tube = np.array([points[0], cheeks[0], points[33] + sag, cheeks[1], points[16]], np.int32)
    colour = (rng.uniform(150, 240) * np.array([1, 1, rng.uniform(0.7, 1)])).tolist()
    cv2.polylines(picture, [tube], False, colour, int(rng.integers(1, 4)), cv2.LINE_AA)


def with_mouth(picture: Image, other: Image, points: Array, rng: Generator) -> Image:
    """The same face from the cheeks up, and `other` below, in the same skin colour."""
    size = len(picture)
    seam = points[29, 1] + size * rng.uniform(-0.04, 0.1)
    cheeks = np.s_[int(0.4 * size) : int(0.6 * size), size // 4 : -size // 4]
    tint = (picture[cheeks].mean((0, 1)) + 1) / (other[cheeks].mean((0, 1)) + 1)
    below = (0.5 + (np.arange(size) - seam) / (0.14 * size)).clip(0, 1)[:, None, None]
    mixed: Image = (picture * (1 - below) + other * tint * below).clip(0, 255).astype(np.uint8)
    return mixed


def printed(picture: Image, rng: Generator) -> Image:
    """The face in two flat inks, as on a T-shirt or a poster. That is nobody to score."""
    grey = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), (0, 0), rng.uniform(0.6, 2))
    around = cv2.blur(grey, (51, 51)) * rng.uniform(0.85, 1)
    inks = np.array([np.array(any_colour(rng)) * 0.25, 140 + np.array(any_colour(rng)) * 0.4])
    two_tone: Image = inks.astype(np.uint8)[(grey > around).astype(int)]
    return two_tone


def _mask(cover: Image, points: Array, rng: Generator) -> None:
    outline = np.vstack([points[2:15], points[rng.choice([28, 29])]]).astype(np.int32)
    cv2.fillPoly(cover, [cv2.convexHull(outline)], (255,))


def _blanket(cover: Image, rng: Generator) -> None:
    size = len(cover)
    edge = size * (rng.uniform(-0.1, 0.85) + np.linspace(-1, 1, 5) * rng.normal(0, 0.15))
    hem = np.column_stack([np.linspace(0, size, 5), edge + rng.normal(0, 2, 5)])
    far = size if rng.random() < 0.75 else 0
    cv2.fillPoly(cover, [np.vstack([hem, [size, far], [0, far]]).astype(np.int32)], (255,))


def _hand(cover: Image, rng: Generator) -> None:
    size, turn = len(cover), rng.normal(-np.pi / 2, 1.1)
    along, across = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    finger = size * rng.uniform(0.11, 0.17)
    for _ in range(1 + (rng.random() < 0.3)):
        knuckles = size * rng.uniform((0.15, 0.15), (0.85, 0.95))
        wrist = knuckles - along * 2 * finger
        cv2.line(cover, _pixel(wrist), _pixel(wrist - along * size), (255,), int(3.2 * finger))
        cv2.circle(cover, _pixel(wrist), int(2.2 * finger), (255,), -1)
        for place in (-1.5, -0.5, 0.5, 1.5):
            root = knuckles + across * place * finger - along * finger
            reach = along * rng.uniform(3.6, 4.8) + across * place * rng.uniform(0, 0.3)
            cv2.line(cover, _pixel(root), _pixel(root + reach * finger), (255,), int(finger * 0.85))


def cover(picture: Image, points: Array, rng: Generator) -> tuple[Image, Array]:
    """Puts a hand, mask or blanket over the face; also says which landmarks it hides."""
    size = len(picture)
    column, row = points.clip(0, size - 1).astype(int).T
    shape = np.zeros((size, size), np.uint8)
    if (chance := rng.random()) < 0.5:
        _hand(shape, rng)
        skin = np.median(picture[row[27:36], column[27:36]], 0) * rng.uniform(0.75, 1.2)
        sheet = cloth(rng, size, skin.clip(0, 255).tolist())
    else:
        _mask(shape, points, rng) if chance < 0.7 else _blanket(shape, rng)
        sheet = cloth(rng, size)
    covered, shadow = _laid_over(picture, sheet, shape, rng)
    return covered, shadow[row, column] > 0.5


def masked(picture: Image, points: Array, rng: Generator) -> Image:
    """Puts a mask over the nose and mouth."""
    shape = np.zeros(picture.shape[:2], np.uint8)
    _mask(shape, points, rng)
    covered, _ = _laid_over(picture, cloth(rng, len(picture)), shape, rng)
    return covered


def bearded(picture: Image, points: Array, rng: Generator) -> Image:
    """Grows anything from stubble to a full beard, between black and white."""
    size = len(picture)
    shape = np.zeros((size, size), np.float32)
    outline = np.vstack([points[1:16], points[[54, 35, 33, 31, 48]]])
    cv2.fillPoly(shape, [outline.astype(np.int32)], (rng.uniform(0.5, 1),))
    cv2.fillPoly(shape, [points[MOUTH].astype(np.int32)], (0,))
    cover = cv2.GaussianBlur(shape, (0, 0), size / 50)
    colour = rng.choice([25, 50, 90, 170]) * np.array([rng.uniform(0.7, 1), 0.95, 1])
    strands = 1 + 0.25 * waves(rng, size, size // 2, size // 5)
    hair = (colour * strands[..., None]).clip(0, 255).astype(np.uint8)
    return cv2.blendLinear(hair, picture, cover, 1 - cover)


def _laid_over(picture: Image, sheet: Image, shape: Image, rng: Generator) -> tuple[Image, Array]:
    """Returns the picture under that shape of `sheet`, and the shadow that it casts."""
    alpha = cv2.blur(shape, (3, 3)).astype(np.float32) / 255
    shadow = cv2.blur(alpha, (7, 7))
    rounded = alpha * (1 - rng.uniform(0.3, 1) * (1 - shadow))
    covered = picture * ((1 - alpha) * (1 - 0.7 * shadow))[..., None] + sheet * rounded[..., None]
    return covered.astype(np.uint8), shadow
