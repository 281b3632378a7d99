"""Finds the four straight edges that a photo, a poster, a screen or a mirror has around a face."""

from typing import NamedTuple

import cv2
import numpy as np

from painmodels.arrays import Array
from painmodels.crop import Box
from painmodels.picture import Picture

_HEAD_PIXELS = 36
_REACH_PIXELS = 4 * _HEAD_PIXELS
_HALF_HEAD = _HEAD_PIXELS // 2
_SLOPES = np.linspace(-0.24, 0.24, 17)
_LINES_A_SIDE = 12
_LEAST_EDGE_GREY_LEVELS = 7
# The step across an edge must be this many times that along it, or a round head would do.
_LEAST_STEEPNESS = 1.5
_LEAST_EDGE_SHARE = 0.8
_CORNER_PIXELS = 5
_LEAST_AT_CORNERS = 5

_ALONG = np.arange(-_REACH_PIXELS, _REACH_PIXELS + 1)
_DISTANCES = np.arange(_HALF_HEAD, _REACH_PIXELS)


class _Lines(NamedTuple):
    """The likeliest straight edges on one side of the head, turned so that it is the lower side."""

    distances: Array
    slopes: Array
    edge_counts: Array
    """For each line, how many of its points are on an edge, counted from its left end."""


def has_border(picture: Picture, head: Box) -> bool:
    """Whether four straight edges meet around the head, upright but in any usual perspective."""
    size = len(_ALONG)
    view = picture.crop(Box(head.x, head.y, head.side * size / _HEAD_PIXELS), size)
    across = _strongest(cv2.Sobel(view, cv2.CV_16S, 1, 0, ksize=1))
    down = _strongest(cv2.Sobel(view, cv2.CV_16S, 0, 1, ksize=1))
    level_edges = (down >= _LEAST_EDGE_GREY_LEVELS) & (down > _LEAST_STEEPNESS * across)
    upright_edges = (across >= _LEAST_EDGE_GREY_LEVELS) & (across > _LEAST_STEEPNESS * down)
    edges = (level_edges, upright_edges, level_edges, upright_edges)
    sides = [_lines_below(np.rot90(each, turns)) for turns, each in enumerate(edges)]
    # Each quarter turn brings the side that was on the left to the bottom.
    whole = [_is_whole(sides[n], sides[(n + 1) % 4], sides[n - 1]) for n in range(4)]
    return bool(np.einsum("abd,bca,cdb,dac->", *whole))


def _strongest(gradients: Array) -> Array:
    blue, green, red = cv2.split(cv2.convertScaleAbs(gradients))
    return cv2.max(cv2.max(blue, green), red)


def _on_edge(edges: Array, distances: Array, slopes: Array, along: Array) -> Array:
    rows = np.rint(distances[..., None] + slopes[..., None] * along).astype(int) + _REACH_PIXELS
    found: Array = edges[rows.clip(0, len(edges) - 1), along + _REACH_PIXELS]
    return found


def _lines_below(edges: Array) -> _Lines:
    """Takes the best slope at each distance, and then the best lines that lie apart."""
    edges = cv2.dilate(edges.astype(np.uint8), np.ones((2, 1), np.uint8))
    # The longer a line holds, the surer its slope is.
    along = _ALONG[np.abs(_ALONG) <= 3 * _HALF_HEAD][::3]
    scores = _on_edge(edges, _DISTANCES[:, None], _SLOPES, along) @ np.exp(-((along / 30) ** 2))
    scores = scores - 0.01 * np.abs(_SLOPES)
    best = scores.max(1)
    chosen = []
    for _ in range(_LINES_A_SIDE):
        chosen.append(int(best.argmax()))
        best[max(chosen[-1] - 1, 0) : chosen[-1] + 2] = -1
    distances = _DISTANCES[chosen]
    slopes = _SLOPES[scores[chosen].argmax(1)]
    return _Lines(distances, slopes, _on_edge(edges, distances, slopes, _ALONG).cumsum(1))


def _is_whole(side: _Lines, left: _Lines, right: _Lines) -> Array:
    """Says whether each line of a side runs unbroken between each two of its neighbours'."""
    distance = side.distances[:, None]
    start = (-left.distances - left.slopes * distance).round().astype(int) + _REACH_PIXELS
    end = (right.distances - right.slopes * distance).round().astype(int) + _REACH_PIXELS
    start = start.clip(0, _REACH_PIXELS - 1)
    end = end.clip(_REACH_PIXELS + 1, 2 * _REACH_PIXELS)

    def count_to(points: Array) -> Array:
        return np.take_along_axis(side.edge_counts, points, 1)

    # A pillow's corners are round, and so is a head.
    at_start = count_to(start + _CORNER_PIXELS) - count_to(start)
    at_end = count_to(end) - count_to(end - _CORNER_PIXELS)
    reaches_corners = at_start[:, :, None] + at_end[:, None, :] >= _LEAST_AT_CORNERS
    on_edge = count_to(end)[:, None, :] - count_to(start)[:, :, None]
    length = end[:, None, :] - start[:, :, None]
    whole: Array = reaches_corners & (on_edge >= _LEAST_EDGE_SHARE * length)
    return whole
