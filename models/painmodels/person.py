"""What is remembered of one face in view: where it was, how it looks, and whether it lives."""

import math
from dataclasses import dataclass

from painmodels.batching import Job
from painmodels.borders import has_border
from painmodels.crop import Box
from painmodels.faces import Face
from painmodels.looks import Look, Looks, look_of
from painmodels.motion import Pose
from painmodels.picture import Picture

_SAME_PERSON = 0.76
"""The least fit at which a face is taken for somebody who is known."""
_FOR_SAME_PLACE = 0.06
_FOR_UNBROKEN_TRACK = 0.16

_SURE_LIKENESS = 0.76
_PROBATION_SECONDS = 60.0

_SAME_PLACE_HEADS = 0.6
_NEARBY_HEADS = 2.0
_SAME_SIZE_RATIO = 1.4
_BORDER_INTERVAL_SECONDS = 20.0


@dataclass(frozen=True, slots=True)
class Sighting:
    """A face in one picture, with its look."""

    face: Face
    picture: Picture
    at: float
    look: Look
    place: Box
    """Its box in widths of the picture, which stays the same when the picture is resized."""

    @classmethod
    def of(cls, face: Face, picture: Picture, at: float) -> Job["Sighting"]:
        """Asks the look net about a face."""
        look = yield from look_of(face)
        place = face.box.zoomed(1 / picture.shape[1])
        return cls(face, picture, at, look, place)


class Person:
    """A face that has been seen. It may yet turn out to be a picture of one."""

    def __init__(self, sighting: Sighting) -> None:
        self.looks = Looks(sighting.look)
        self.place = sighting.place
        self._centre_y = sighting.picture.shape[0] / sighting.picture.shape[1] / 2
        self.first_seen_at = sighting.at
        self.seen_at = sighting.at
        self.settled_at = sighting.at
        """Since when it has stayed in one place."""
        self.has_moved = False
        self.has_border = has_border(sighting.picture, sighting.face.box)
        self.seen_beside_patient = False
        self._guessed_since: float | None = None
        self._was_lost = False
        """Whether the track has broken since the face was last recognised for sure."""
        self._settled_place = sighting.place
        self._pose: Pose | None = Pose.of(sighting.face, sighting.picture)
        self._border_sought_at = sighting.at

    @property
    def is_picture(self) -> bool:
        """Whether all speaks for a photo or a poster."""
        return self.has_border and not self.has_moved

    @property
    def off_centre(self) -> float:
        """How far it is from the picture's centre, in widths of the picture."""
        return math.hypot(self.place.x - 0.5, self.place.y - self._centre_y)

    @property
    def is_a_guess(self) -> bool:
        """Whether a face was taken for this person after a break, and is not sure to be them."""
        return self._guessed_since is not None and self._was_lost

    def is_at(self, place: Box, within_heads: float = _SAME_PLACE_HEADS) -> bool:
        """Whether it was last seen about there, and about as large."""
        sides = (self.place.side, place.side)
        is_as_large = max(sides) < _SAME_SIZE_RATIO * min(sides)
        return is_as_large and self.place.distance(place) < within_heads

    def fit(self, sighting: Sighting, unbroken: bool = False) -> float:
        """Returns how well a sighting fits. `unbroken` says that it was followed from the last."""
        fit = self.looks.likeness(sighting.look)
        if self.is_at(sighting.place):
            fit += _FOR_SAME_PLACE
        if unbroken and not self._was_lost:
            fit += _FOR_UNBROKEN_TRACK
        return fit

    def could_be(self, sighting: Sighting, unbroken: bool = False) -> bool:
        """Whether a sighting fits well enough, for its angle and expression."""
        allowed = self.looks.allowance(sighting.look)
        if not self.is_at(sighting.place, _NEARBY_HEADS):
            allowed /= 2
        return self.fit(sighting, unbroken) + allowed >= _SAME_PERSON

    def is_surely(self, sighting: Sighting) -> bool:
        """Whether the look alone leaves no doubt."""
        return self.looks.likeness(sighting.look) >= _SURE_LIKENESS

    def note_on_probation(self, sighting: Sighting, unbroken: bool) -> None:
        """Takes in a sighting, but keeps its look only if that is sure or has held for long.

        So a stranger who passed in profile is found out as soon as they show their face.
        """
        self._was_lost |= not unbroken
        # The time counts while the face is followed, and starts again after a break.
        if self._guessed_since is None or not unbroken:
            self._guessed_since = sighting.at
        if self.is_surely(sighting) or sighting.at - self._guessed_since >= _PROBATION_SECONDS:
            self.note(sighting)
        else:
            self._note_all_but_look(sighting)

    def note(self, sighting: Sighting) -> None:
        """Takes in a sighting of this person."""
        self.looks.add(sighting.look)
        self._guessed_since = None
        self._was_lost = False
        self._note_all_but_look(sighting)

    def _note_all_but_look(self, sighting: Sighting) -> None:
        self.note_place(sighting.place, sighting.at)
        if not self.has_moved:
            self._watch_for_movement(sighting)
        if sighting.at - self._border_sought_at >= _BORDER_INTERVAL_SECONDS:
            self._border_sought_at = sighting.at
            self._seek_border(sighting)

    def note_place(self, place: Box, at: float) -> None:
        """Follows the person from one picture to the next."""
        self.place = place
        self.seen_at = at
        if not self.is_at(self._settled_place):
            self._settled_place = place
            self.settled_at = at

    def forget_pose(self) -> None:
        """The camera or the light has changed, which must not count as the face's own movement."""
        self._pose = None

    def _watch_for_movement(self, sighting: Sighting) -> None:
        if self._pose is None or self._pose.layout != sighting.picture.layout:
            self._pose = Pose.of(sighting.face, sighting.picture)
        elif self._pose.has_moved(sighting.face, sighting.picture):
            self.has_moved = True
            self._pose = None

    def _seek_border(self, sighting: Sighting) -> None:
        """A picture keeps its border when somebody hides it, but a living head can leave one."""
        if self.has_moved == self.has_border:
            self.has_border = has_border(sighting.picture, sighting.face.box)
