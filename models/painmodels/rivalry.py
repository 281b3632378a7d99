"""Decides between the face that is being scored and another one in view.

Coming first proves little: a photo on the wall is there before the patient, and a visitor after.
So it goes by signs of life, by borders, and by which face the camera seems to be aimed at.
"""

import math
from enum import Enum, auto

from painmodels.person import Person

_MUCH_LARGER = 1.6
_LARGER = 1.2
_MIRRORED_LIKENESS = 0.88

# A rival's prominence is its size in sizes of the scored head, and more if it is more central.
_FOR_THE_CENTRE = 1.5
_LESS_PROMINENT = 0.7
_MORE_PROMINENT = 1.3
_FAR_MORE_PROMINENT = 2.2
_OVERWHELMING = 3.0
_CLEARLY_MORE_CENTRAL = 0.1

_ARRIVAL_SECONDS = 5.0
_ESTABLISHED_SECONDS = 10.0
_STAYS_SECONDS = 30.0


class Verdict(Enum):
    """What a rival means for the scored face."""

    KEEP = auto()
    DOUBT = auto()
    """Neither is scored while both are in view."""
    SUSPECT = auto()
    """The same, and if the rival stays, the scored face is not trusted afterwards either."""
    YIELD = auto()
    """The scored face is a picture or a screen."""
    MIRRORED = auto()
    """The scored face is the rival's reflection."""


def judge(scored: Person, rival: Person, at: float) -> Verdict:
    """Returns what is to become of the scored face. Where the signs disagree, that is doubt."""
    if not rival.has_moved:
        return _against_still_rival(scored, rival, at)
    if not scored.has_moved:
        return _still_against_living(scored, rival)
    return _both_living(scored, rival, at)


def _prominence(scored: Person, rival: Person) -> float:
    nearer_centre = scored.off_centre - rival.off_centre
    return rival.place.side / scored.place.side * math.exp(_FOR_THE_CENTRE * nearer_centre)


def _only_border(one: Person, other: Person) -> bool:
    return one.has_border and not other.has_border


def _against_still_rival(scored: Person, rival: Person, at: float) -> Verdict:
    """A rival that has not moved is a picture, unless it has just come or lies sedated."""
    prominence = _prominence(scored, rival)
    came_later = rival.first_seen_at > scored.first_seen_at
    has_just_come = came_later and at - rival.first_seen_at < _ARRIVAL_SECONDS
    # Until it has had time to move, it counts as living for everything but taking over.
    if has_just_come and _both_living(scored, rival, at) is not Verdict.KEEP:
        return Verdict.DOUBT
    if has_just_come and not scored.has_moved and prominence >= _MORE_PROMINENT:
        return Verdict.DOUBT
    if _only_border(scored, rival) and prominence >= _MORE_PROMINENT:
        return Verdict.SUSPECT
    if not scored.has_moved and prominence >= _FAR_MORE_PROMINENT:
        return Verdict.DOUBT
    return Verdict.KEEP


def _still_against_living(scored: Person, rival: Person) -> Verdict:
    """The scored face is a picture's, or that of a patient whose breathing does not show."""
    prominence = _prominence(scored, rival)
    needed = _OVERWHELMING
    if scored.has_border:
        needed = _FAR_MORE_PROMINENT if rival.has_border else _MORE_PROMINENT
    if prominence >= needed:
        return Verdict.YIELD
    if prominence >= _MORE_PROMINENT or _only_border(scored, rival):
        return Verdict.SUSPECT
    return Verdict.DOUBT


def _both_living(scored: Person, rival: Person, at: float) -> Verdict:
    """The rival is a visitor, or else the scored face is on a screen or in a mirror."""
    if scored.looks.latest.likeness(rival.looks.latest) >= _MIRRORED_LIKENESS:
        if rival.place.side >= _LARGER * scored.place.side:
            return Verdict.MIRRORED
        return Verdict.KEEP
    prominence = _prominence(scored, rival)
    if _only_border(scored, rival) and prominence >= _LESS_PROMINENT:
        if prominence >= _FAR_MORE_PROMINENT:
            return Verdict.YIELD
        return Verdict.SUSPECT if prominence >= _MORE_PROMINENT else Verdict.DOUBT
    if prominence >= _FAR_MORE_PROMINENT and scored.has_border:
        return Verdict.SUSPECT
    if prominence < _MUCH_LARGER:
        return Verdict.KEEP

    # A nurse who leans towards the camera is larger than the patient too, but not for long.
    is_established = rival.first_seen_at - scored.first_seen_at >= _ESTABLISHED_SECONDS
    is_passing = at - rival.settled_at < _STAYS_SECONDS
    if is_established and is_passing and prominence < _OVERWHELMING:
        return Verdict.KEEP
    return Verdict.DOUBT


def first_patient(people: list[Person]) -> Person | None:
    """Returns the one face that can be the patient's, or the much larger one."""
    if any(person.has_moved for person in people):
        people = [person for person in people if not person.is_picture]
    people = sorted(people, key=lambda person: -person.place.side)
    if len(people) > 1 and people[0].place.side < _MUCH_LARGER * people[1].place.side:
        return None
    return people[0] if people else None


def may_have_been_patient(gone: Person, instead_of: Person) -> bool:
    """Whether a face that has vanished had the better claim, before any patient was chosen.

    Somebody who walks out is last seen at the picture's edge, and a patient who is covered is not.
    """
    if not gone.has_moved:
        return False
    return instead_of.is_picture or gone.off_centre < instead_of.off_centre - _CLEARLY_MORE_CENTRAL
