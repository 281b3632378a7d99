"""How far a head is turned, from its landmarks in the picture."""

import math

from painmodels.arrays import Array

# How far the bridge of the nose stands before the jaw's two ends, in widths of the jaw.
_NOSE_DEPTH = 0.6
# The angle by which it stands above them in frontal studio portraits.
_LEVEL_DEGREES = -3.0


def yaw_of(landmarks: Array) -> float:
    """Returns degrees from a frontal view, positive when the nose points to the picture's left."""
    width, nose = _jaw_and_nose(landmarks)
    return math.degrees(math.atan2(nose.real / _NOSE_DEPTH, width))


def pitch_of(landmarks: Array) -> float:
    """Returns degrees from a level view, positive when the chin is raised."""
    width, nose = _jaw_and_nose(landmarks)
    depth = math.hypot(width * _NOSE_DEPTH, nose.real)
    return math.degrees(math.atan2(nose.imag, depth)) - _LEVEL_DEGREES


def _jaw_and_nose(landmarks: Array) -> tuple[float, complex]:
    """Returns the jaw's width, and how far left of and above the jaw's ends the nose is."""
    left, right, nose, chin, brow = (complex(*p) for p in landmarks[[0, 16, 28, 8, 27]].tolist())
    # Dividing by this direction turns the head upright, so that `real` is across the face.
    sideways = (brow - chin) * 1j or 1
    width = ((right - left) / sideways).real
    return width, ((left + right) / 2 - nose) / sideways
