"""What perception makes of one picture."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import cv2

from painmodels.arrays import Array, Image
from painmodels.crop import Box
from painmodels.picture import Picture

_PORTRAIT_PIXELS = 256
_PORTRAIT_MARGIN = 1.3


class Status(StrEnum):
    """Whether the face was scored, and if not, why."""

    OK = "ok"
    NO_FACE = "no_face"
    COVERED = "covered"
    UNCLEAR = "unclear"
    DARK = "dark"
    FROZEN = "frozen"


class Observation(NamedTuple):
    """Everything but the status and `sees_stranger` is empty unless the status is `ok`."""

    status: Status
    probabilities: Sequence[float] | None = None
    """SAFEPA's, one for each level."""
    units: Array | None = None
    """The 20 action units, each from 0 to 1."""
    vas: float | None = None
    """PainNet's estimate. None while its window holds too little of the face."""
    embedding: Array | None = None
    """PainNet's embedding of the newest segment."""
    yaw: float = 0.0
    """Degrees from a frontal view."""
    picture: Picture | None = None
    box: Box | None = None
    landmarks: Array | None = None
    """68 points. They and the box are in the pixels of `picture`."""
    head: Image | None = None
    """The upright crop that the networks saw."""
    person: int = 0
    """Grows when the face that was scored so far turns out to be a picture, or somebody else's."""
    is_a_guess: bool = False
    """Whether the face only probably is the patient's, so that nothing is learned from it."""
    sees_stranger: bool = False
    """Whether a face is in view that may be the patient's, and only a nurse can say."""

    def portrait(self) -> bytes | None:
        """Returns the head as a JPEG, which is the only part of a picture that is ever stored."""
        if self.picture is None or self.box is None:
            return None
        upright = self.picture.crop(self.box.scaled(_PORTRAIT_MARGIN), _PORTRAIT_PIXELS)
        _, jpeg = cv2.imencode(".jpg", upright, [cv2.IMWRITE_JPEG_QUALITY, 88])
        return jpeg.tobytes()
