"""Finds the frames of a video that its one pain level speaks of."""

import numpy as np

from painmodels.arrays import Array
from painmodels.labels import UNIT

_SHARE_OF_PEAK = 0.75


def at_peak(units: Array) -> Array:
    """Returns which frames are near the video's strongest grimace.

    `units` has a row for each frame, which is NaN without a face. With no face at all, nothing
    tells the frames apart, and all count.
    """
    eyes = np.maximum(units[:, UNIT["AU6"]], units[:, UNIT["AU7"]])
    nose = np.maximum(units[:, UNIT["AU9"]], units[:, UNIT["AU10"]])
    # A laugh narrows the eyes and raises the lip too, so a smile counts against them.
    grimace = units[:, UNIT["AU4"]] + eyes + nose - units[:, UNIT["AU12"]]
    if np.isnan(grimace).all():
        return np.ones(len(units), bool)
    rise = grimace - np.nanmin(grimace)
    near: Array = rise >= _SHARE_OF_PEAK * np.nanmax(rise)
    return near
