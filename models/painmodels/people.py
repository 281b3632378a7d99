"""Remembers the faces that one camera has seen during a stay, and knows which is the patient's."""

import math
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

from painmodels.crop import Box
from painmodels.person import Person, Sighting
from painmodels.rivalry import Verdict, first_patient, judge, may_have_been_patient

_MOST_OTHERS = 12
_IN_VIEW_SECONDS = 4.0
_JUST_SEEN_SECONDS = 1.0
# When a rival has stayed for this long, a face that may be a picture is no longer trusted alone.
_DISTRUST_AFTER_SECONDS = {Verdict.DOUBT: 60.0, Verdict.SUSPECT: 5.0}
_TAKING_OVER = (Verdict.YIELD, Verdict.MIRRORED)
# How much better a face must fit the patient than anybody else, to be taken up after a break.
_CLEAR_LEAD = 0.03

Preference = Callable[[Box], float]
"""Gives the highest number to the place of the face that is wanted."""


class Role(StrEnum):
    """What a face is taken for."""

    PATIENT = "patient"
    IN_QUESTION = "in_question"
    PICTURE = "picture"
    OTHER = "other"


class Mark(NamedTuple):
    """A face in view, with its box in widths of the picture."""

    place: Box
    role: Role
    has_moved: bool = False
    has_border: bool = False

    @classmethod
    def of(cls, person: Person, role: Role) -> "Mark":
        """Describes a person as they were last seen."""
        return cls(person.place, role, person.has_moved, person.has_border)


class People:
    """Once there is a patient, nobody else becomes one without a nurse, unless it was a picture."""

    def __init__(self, may_choose: bool = True, preference: Preference | None = None) -> None:
        """Unless `may_choose`, even the first patient must be confirmed.

        A `preference` takes a nurse's place, when several faces are first seen together.
        """
        self._preference = preference
        self.patient: Person | None = None
        self.changes = 0
        """How often the scored face has been given up for a different person's."""
        self._may_choose = may_choose
        self._others: list[Person] = []
        self._former: Person | None = None
        self._is_confirmed = False
        self._is_distrusted = False
        self._doubted_since: float | None = None

    @property
    def is_in_doubt(self) -> bool:
        """Whether the face that is followed may not be the patient's, and must not be scored."""
        return self._doubted_since is not None or (self._is_distrusted and self.may_be_picture)

    @property
    def may_be_picture(self) -> bool:
        """Whether the followed face has a border or has never moved, and is not confirmed."""
        if self.patient is None or self._is_confirmed:
            return False
        return self.patient.has_border or not self.patient.has_moved

    def choose_anew(self) -> None:
        """Forgets who is who. The next patient is chosen as the first was."""
        self._former = self.patient or self._former
        self.patient = None
        self._others = []
        self._may_choose = True

    def forget_poses(self) -> None:
        """Notes that the whole view has changed."""
        for person in self._everybody():
            person.forget_pose()

    def follow_patient(self, sighting: Sighting, unbroken: bool) -> bool:
        """Takes a face at the patient's last place as theirs if it fits, and says whether."""
        if self.patient is None or not self._is_patient(sighting, unbroken):
            return False
        self.patient.note_on_probation(sighting, unbroken)
        return True

    def find_patient(self, sightings: list[Sighting]) -> Sighting | None:
        """Takes all the faces in a picture, and returns the patient's if it is among them."""
        if self.patient is None:
            return self._choose_patient(sightings)
        likely = [sighting for sighting in sightings if self._is_patient(sighting)]
        if not likely:
            return self._recognise_late(sightings)
        found = max(likely, key=self.patient.fit)
        self.patient.note_on_probation(found, unbroken=False)
        others = [sighting for sighting in sightings if sighting is not found]
        return self.note_beside_patient(others, found.at) or found

    def note_beside_patient(self, sightings: list[Sighting], at: float) -> Sighting | None:
        """Takes the other faces in the patient's picture. Returns one if it takes their place."""
        assert self.patient is not None
        seen = self.note_as_not_patient(sightings)
        if self._preference and seen and not self._is_confirmed:
            return seen.get(self._confirm_preferred([self.patient, *seen]))
        rivals = [] if self._is_confirmed else self._others_in_view(at)
        verdicts = {rival: judge(self.patient, rival, at) for rival in rivals}
        challengers = {rival: v for rival, v in verdicts.items() if v is not Verdict.KEEP}
        winner = first_patient(list(challengers))
        if winner in seen and winner.has_moved and verdicts[winner] in _TAKING_OVER:
            self._appoint(winner, is_same_person=verdicts[winner] is Verdict.MIRRORED)
            return seen[winner]
        self._note_doubt(challengers, at)
        return None

    def note_as_not_patient(self, sightings: list[Sighting]) -> dict[Person, Sighting]:
        """Takes faces that were in view together with the patient, and returns their people."""
        seen = dict(zip(self._note_others(sightings), sightings, strict=True))
        for person in seen:
            person.seen_beside_patient = True
        return seen

    def in_question(self, at: float) -> Person | None:
        """Returns the face that a nurse should be asked about while the patient is not scored."""
        patient = self.patient
        if patient and at - patient.seen_at < _JUST_SEEN_SECONDS:
            is_alone = self._doubted_since is None
            return patient if is_alone and self.is_in_doubt else None
        people = [person for person in self._others_in_view(at) if not _is_wall_picture(person)]
        if patient:
            return min(
                people, key=lambda person: person.place.distance(patient.place), default=None
            )
        return first_patient(people)

    def confirm(self, person: Person) -> None:
        """Takes a nurse's word that this is the patient."""
        patient = self.patient
        if patient is None or person.seen_beside_patient:
            self._appoint(person, is_same_person=patient is None)
        elif person is not patient:
            self._merge(person)
        self._is_confirmed = True
        self._is_distrusted = False
        self._doubted_since = None

    def turns_of_others(self, at: float) -> set[int]:
        """Returns the quarter turns of the other heads in view, at which to find them again."""
        angles = [person.place.angle for person in self._others_in_view(at)]
        return {round(angle / (math.pi / 2)) % 4 for angle in angles}

    def marks(self, at: float) -> list[Mark]:
        """Returns the faces that were seen lately."""
        in_question = self.in_question(at)
        marks = []
        for person in self._everybody():
            role = Role.OTHER
            if person is in_question:
                role = Role.IN_QUESTION
            elif person is self.patient and not self.is_in_doubt:
                role = Role.PATIENT
            elif person.is_picture:
                role = Role.PICTURE
            if at - person.seen_at < _IN_VIEW_SECONDS:
                marks.append(Mark.of(person, role))
        return marks

    def _everybody(self) -> list[Person]:
        return [self.patient, *self._others] if self.patient else self._others

    def _others_in_view(self, at: float) -> list[Person]:
        return [person for person in self._others if at - person.seen_at < _IN_VIEW_SECONDS]

    def _is_patient(self, sighting: Sighting, unbroken: bool = False) -> bool:
        """Whether a face fits the patient well enough, and better than it fits anybody else."""
        assert self.patient is not None
        best_other = max((person.fit(sighting) for person in self._others), default=0)
        if self.patient.fit(sighting, unbroken) < best_other + _CLEAR_LEAD:
            return False
        return self.patient.could_be(sighting, unbroken)

    def _recognise_late(self, sightings: list[Sighting]) -> Sighting | None:
        """Finds the patient in a supposed stranger, who now shows a side that is known."""
        assert self.patient is not None
        for person, sighting in zip(self._note_others(sightings), sightings, strict=True):
            if self.patient.is_surely(sighting) and not person.seen_beside_patient:
                self._merge(person)
                return sighting
        return None

    def _choose_patient(self, sightings: list[Sighting]) -> Sighting | None:
        seen = dict(zip(self._note_others(sightings), sightings, strict=True))
        if self._preference and len(seen) > 1:
            return seen[self._confirm_preferred(list(seen))]
        chosen = first_patient(list(seen))
        if chosen is None or not self._may_choose:
            return None
        gone = [person for person in self._others if person not in seen]
        if any(may_have_been_patient(person, instead_of=chosen) for person in gone):
            return None
        sighting = seen.pop(chosen)
        is_same_person = self._former is None or self._former.could_be(sighting)
        self._appoint(chosen, is_same_person)
        for person in seen:
            person.seen_beside_patient = True
        return sighting

    def _confirm_preferred(self, together: list[Person]) -> Person:
        """Makes the preferred one of these people the patient for good, and returns them."""
        preference = self._preference
        assert preference is not None
        chosen = max(together, key=lambda person: preference(person.place))
        self.confirm(chosen)
        for person in together:
            person.seen_beside_patient = person is not chosen
        return chosen

    def _note_others(self, sightings: list[Sighting]) -> list[Person]:
        """Returns the person of each sighting, who is a new one if nobody fits."""
        seen: list[Person] = []
        unseen = list(self._others)
        for sighting in sightings:
            likely = [person for person in unseen if _may_show(person, sighting)]
            fits = {person: person.fit(sighting) for person in likely}
            if fits:
                person = max(fits, key=lambda person: fits[person])
                person.note(sighting)
                unseen.remove(person)
            else:
                person = Person(sighting)
            seen.append(person)
        unseen.sort(key=lambda person: (person.is_picture, person.seen_at), reverse=True)
        self._others = (seen + unseen)[:_MOST_OTHERS]
        return seen

    def _note_doubt(self, challengers: Mapping[Person, Verdict], at: float) -> None:
        if not challengers:
            self._doubted_since = None
            return
        if self._doubted_since is None:
            self._doubted_since = at
        for rival, verdict in challengers.items():
            stayed_seconds = rival.seen_at - max(self._doubted_since, rival.settled_at)
            if stayed_seconds >= _DISTRUST_AFTER_SECONDS.get(verdict, 0):
                self._is_distrusted = True

    def _appoint(self, person: Person, is_same_person: bool) -> None:
        """Makes one of the others the patient."""
        others = [other for other in self._others if other is not person]
        if self.patient:
            self.patient.seen_beside_patient = True
            others.append(self.patient)
        self.patient = person
        self._others = others
        self._former = None
        self._is_confirmed = False
        self._is_distrusted = False
        self._doubted_since = None
        if not is_same_person:
            self.changes += 1

    def _merge(self, person: Person) -> None:
        """Joins one of the others to the patient, as they are one person."""
        assert self.patient is not None
        self.patient.looks.join(person.looks)
        self.patient.note_place(person.place, person.seen_at)
        self._others = [other for other in self._others if other is not person]
        self._doubted_since = None


def _may_show(person: Person, sighting: Sighting) -> bool:
    """A picture stays in its place, so a like face elsewhere is the person whom it shows."""
    if person.is_picture and not person.is_at(sighting.place):
        return False
    return person.could_be(sighting)


def _is_wall_picture(person: Person) -> bool:
    return person.seen_beside_patient and not person.has_moved
