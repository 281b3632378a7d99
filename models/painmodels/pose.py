"""How far a head is turned, from its landmarks in the picture."""

import math

from painmodels.arrays import Array

# How far the bridge of the nose stands before the jaw's two ends, in widths of the jaw.
_NOSE_DEPTH = 0.6


def yaw_of(landmarks: Array) -> float:
    """Returns degrees from a frontal view, positive when the nose points to the picture's left."""
    left, right, nose, chin, brow = (complex(*p) for p in landmarks[[0, 16, 28, 8, 27]].tolist())
    # Dividing by this direction turns the head upright, so that `real` is across the face.
    sideways = (brow - chin) * 1j or 1
    width = ((right - left) / sideways).real
    ahead = (((left + right) / 2 - nose) / sideways).real
    return math.degrees(math.atan2(ahead / _NOSE_DEPTH, width))
