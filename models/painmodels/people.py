"""Tells the patient from visitors, by where each was last seen and roughly how they look.

Distances are in head sizes. Looks differ by the mean grey levels between two tiny pictures.
"""

from dataclasses import dataclass, replace

import cv2

from painmodels.arrays import Image
from painmodels.crop import Box
from painmodels.faces import Face

_LOOK_SIZE_PIXELS = (8, 8)
_SAME_LOOK_GREY_LEVELS = 11.0
_SIMILAR_LOOK_GREY_LEVELS = 2 * _SAME_LOOK_GREY_LEVELS
_SAME_SPOT_HEADS = 0.5
_NEARBY_HEADS = 1
_FOREGROUND_SIZE_RATIO = 1.6
_MAX_VISITORS = 8
_REMEMBER_VISITOR_SECONDS = 60.0
_ADOPT_STRANGER_SECONDS = 30.0


@dataclass(frozen=True, slots=True)
class Person:
    """Where and when somebody's face was seen, and how it looked."""

    box: Box
    look: Image
    """A few dozen pixels: enough to tell two people in one room apart, and nothing more."""
    seen_at: float

    @classmethod
    def of(cls, face: Face, at: float) -> "Person":
        """Describes a face seen at `at` seconds by its middle, leaving out the background."""
        margin = len(face.crop) // 7
        middle = face.crop[margin:-margin, margin:-margin]
        look = cv2.resize(middle, _LOOK_SIZE_PIXELS, interpolation=cv2.INTER_AREA)
        return cls(face.box, look, at)

    def zoomed(self, factor: float) -> "Person":
        """Returns the same person in a picture that is `factor` times as large."""
        box = Box(self.box.x * factor, self.box.y * factor, self.box.side * factor, self.box.angle)
        return replace(self, box=box)

    def distance(self, other: "Person") -> float:
        """Returns how far apart the two were seen, in head sizes."""
        return self.box.distance(other.box)

    def look_difference(self, other: "Person") -> float:
        """Returns how different the two look, in grey levels."""
        return cv2.norm(self.look, other.look, cv2.NORM_L1) / self.look.size


class People:
    """Remembers one bed's patient and visitors, and decides which face is the patient's."""

    def __init__(self) -> None:
        self.patient: Person | None = None
        self._visitors: list[Person] = []
        self._patient_was_guessed = False
        self._stranger_since: float | None = None

    def zoom(self, factor: float) -> None:
        """Moves everybody to where they are in a picture that is `factor` times as large."""
        if self.patient:
            self.patient = self.patient.zoomed(factor)
        self._visitors = [visitor.zoomed(factor) for visitor in self._visitors]

    def forget(self) -> None:
        """Forgets the patient and the visitors."""
        self.patient = None
        self._visitors = []

    def note_patient(self, patient: Person) -> None:
        """Records the latest sighting of the patient."""
        self.patient = patient
        self._stranger_since = None

    def note_visitors(self, visitors: list[Person], at: float) -> None:
        """Records the visitors seen at `at` seconds, and keeps those lately seen elsewhere."""
        elsewhere = []
        for known in self._visitors:
            recent = at - known.seen_at < _REMEMBER_VISITOR_SECONDS
            if recent and all(known.distance(new) > _NEARBY_HEADS for new in visitors):
                elsewhere.append(known)
        self._visitors = (visitors + elsewhere)[:_MAX_VISITORS]

    def is_visitor(self, person: Person) -> bool:
        """Whether somebody fits a known visitor better than the patient, by place or by look."""
        if not self._visitors or self.patient is None:
            return False
        patient_difference = person.look_difference(self.patient)
        patient_distance = person.distance(self.patient)
        if patient_difference < _SAME_LOOK_GREY_LEVELS and patient_distance < _SAME_SPOT_HEADS:
            return False

        max_distance = min(patient_distance, _NEARBY_HEADS)
        max_difference = patient_difference
        if patient_distance <= _SAME_SPOT_HEADS:
            # The patient's own look changes too, so in their spot a visitor must match closely.
            max_difference = min(patient_difference, _SIMILAR_LOOK_GREY_LEVELS)
        for visitor in self._visitors:
            if person.distance(visitor) < max_distance:
                return True
            if person.look_difference(visitor) < max_difference:
                return True
        return False

    def choose_patient(self, faces: list[Face], at: float) -> Face | None:
        """Returns the patient's face and notes the rest as visitors, or None if it is unclear."""
        people = [Person.of(face, at) for face in faces]
        if self.patient is None:
            index = _foremost(people)
            self._patient_was_guessed = len(people) > 1
        else:
            index = self._find_again(self.patient, people, at)
        if index is None:
            return None
        self.note_patient(people.pop(index))
        self.note_visitors(people, at)
        return faces[index]

    def _find_again(self, patient: Person, people: list[Person], at: float) -> int | None:
        """Returns the index of the patient who was lost from sight, if that is clear."""
        visitors = []
        likely_indexes = []
        for index, person in enumerate(people):
            if self.is_visitor(person):
                visitors.append(person)
            elif _could_be_same(person, patient):
                likely_indexes.append(index)
        self.note_visitors(visitors, at)
        if len(likely_indexes) == 1:
            return likely_indexes[0]

        # If the patient was only a guess, a supposed visitor may be the real one.
        lone_stranger = len(people) == 1 and (not visitors or self._patient_was_guessed)
        if not lone_stranger:
            self._stranger_since = None
        elif self._stranger_since is None:
            self._stranger_since = at
        elif at - self._stranger_since >= _ADOPT_STRANGER_SECONDS:
            # Somebody who stays alone in view for this long is taken to be the patient.
            self._visitors = []
            self._patient_was_guessed = True
            return 0
        return None


def _could_be_same(person: Person, other: Person) -> bool:
    if person.distance(other) < _NEARBY_HEADS:
        return True
    return person.look_difference(other) < _SAME_LOOK_GREY_LEVELS


def _foremost(people: list[Person]) -> int | None:
    """Returns the index of the only face, or of one much nearer to the camera than any other."""
    if not people:
        return None
    if len(people) == 1:
        return 0
    sides = [person.box.side for person in people]
    largest, second_largest = sorted(sides, reverse=True)[:2]
    if largest < _FOREGROUND_SIZE_RATIO * second_largest:
        return None
    return sides.index(largest)
