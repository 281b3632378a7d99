"""Keeps to the patient's face, and abstains when it is unclear whose that is."""

import math
from dataclasses import dataclass, replace

import cv2

from painmodels.arrays import Image
from painmodels.batching import Job
from painmodels.crop import Box
from painmodels.faces import SURE, Face, find_faces, read_face, still_a_head
from painmodels.region import Region
from painmodels.scene import Scene
from painwatch.core.reading import Status

_SURVEY_EVERY = 1.5
_STILL_SCENE_SEARCH_EVERY = 1.0
_STIRRING_SEARCH_EVERY = 0.18
_LONG_LOST = 3.0
_FORGET_AFTER_GAP = 10.0
_VISITOR_REMEMBERED = 60.0
_STRANGER_ADOPTED_AFTER = 30.0
_MOST_DOUBTS = 4
_FOREGROUND = 1.6
_SAME_LOOK = 11.0


@dataclass(frozen=True, slots=True)
class _Person:
    box: Box
    look: Image
    """A few dozen pixels: enough to tell two people in one room apart, and nothing more."""
    seen: float

    @classmethod
    def of(cls, face: Face, at: float) -> "_Person":
        edge = len(face.crop) // 7
        middle = face.crop[edge:-edge, edge:-edge]
        return cls(face.box, cv2.resize(middle, (8, 8), interpolation=cv2.INTER_AREA), at)

    def zoomed(self, by: float) -> "_Person":
        box = self.box
        return replace(self, box=Box(box.x * by, box.y * by, box.side * by, box.angle))

    def unlike(self, other: "_Person") -> float:
        return cv2.norm(self.look, other.look, cv2.NORM_L1) / self.look.size


class Tracker:
    def __init__(self, size: int, region: Region | None) -> None:
        self._size, self._region = size, region or Region()
        self._patient: _Person | None = None
        self._guessed = False
        self._visitors: list[_Person] = []
        self._stranger_since: float | None = None
        self._last: tuple[float, Scene] | None = None
        self._searched: tuple[float, Scene, Status] | None = None
        self._surveyed = self._lost = -math.inf
        self._doubts = 0

    def follow(self, picture: Image, scene: Scene, at: float) -> Job[Face | Status]:
        """The patient's face, or the reason that there is none to score."""
        last, self._last = self._last, (at, scene)
        covered = False
        if last and (zoom := scene.shape[1] / last[1].shape[1]) != 1:
            self._patient = self._patient and self._patient.zoomed(zoom)
            self._visitors = [visitor.zoomed(zoom) for visitor in self._visitors]
        if (patient := self._patient) and self._doubts < _MOST_DOUBTS:
            face = yield from read_face(picture, patient.box, self._size)
            unbroken = last is not None and last[0] == patient.seen
            covered = face.shows and face.hidden
            if face.shows and not covered and (unbroken or face.present >= SURE):
                person = _Person.of(face, at)
                if self._region.holds(face.box, picture) and not self._is_visitor(person, patient):
                    self._keep(person)
                    yield from self._survey(picture, person)
                    return face
        if last and (at - last[0] > _FORGET_AFTER_GAP or scene.changed(last[1], by=20) > 0.5):
            # Another view altogether: where people were says nothing any more.
            self._patient, self._visitors, covered = None, [], False

        if self._searched:
            when, then, status = self._searched
            moved = scene.changed(then, by=10) if scene.shape == then.shape else 1
            if at - when < _STILL_SCENE_SEARCH_EVERY and not moved:
                return status
            # A search costs as much as six scored frames, and a blanket can stir all night.
            if at - self._lost > _LONG_LOST and at - when < _STIRRING_SEARCH_EVERY and moved < 0.1:
                return status
        else:
            self._lost = at
        found = yield from self._faces(picture)
        chosen = self._choose([face for face in found if not face.hidden], at)
        if chosen:
            self._surveyed, self._doubts = at, 0
            return chosen
        if covered or (found and all(face.hidden for face in found)):
            status = Status.COVERED
        else:
            status = Status.UNCLEAR if found else Status.NO_FACE
        self._searched = (at, scene, status)
        return status

    def _faces(
        self, picture: Image, turns: tuple[int, ...] = (0, 1, 2, 3), besides: Box | None = None
    ) -> Job[list[Face]]:
        faces = yield from find_faces(picture, self._size, turns, besides)
        return [face for face in faces if self._region.holds(face.box, picture)]

    def _keep(self, patient: _Person) -> None:
        self._patient, self._searched, self._stranger_since = patient, None, None

    def _survey(self, picture: Image, patient: _Person) -> Job[None]:
        """Whoever is seen beside the patient is known not to be the patient. Visitors stand."""
        if patient.seen - self._surveyed >= _SURVEY_EVERY:
            self._surveyed = patient.seen
            # Without this, a pillow that once passed for a face could read "no pain" for ever.
            confirmed = yield from still_a_head(picture, patient.box)
            self._doubts = 0 if confirmed else self._doubts + 1
            others = yield from self._faces(picture, (0,), besides=patient.box)
            self._note([_Person.of(f, patient.seen) for f in others if not f.hidden], patient.seen)

    def _note(self, visitors: list[_Person], at: float) -> None:
        gone = [
            old
            for old in self._visitors
            if at - old.seen < _VISITOR_REMEMBERED
            and all(old.box.distance(new.box) > 1 for new in visitors)
        ]
        self._visitors = (visitors + gone)[:8]

    def _is_visitor(self, person: _Person, patient: _Person) -> bool:
        """Looks decide only when the face did not simply follow on from the patient's."""
        if not self._visitors:
            return False
        change, away = person.unlike(patient), person.box.distance(patient.box)
        if change < _SAME_LOOK and away < 0.5:
            return False
        return any(
            person.box.distance(visitor.box) < min(away, 1)
            or person.unlike(visitor) < (change if away > 0.5 else min(change, 2 * _SAME_LOOK))
            for visitor in self._visitors
        )

    def _choose(self, faces: list[Face], at: float) -> Face | None:
        people = [_Person.of(face, at) for face in faces]
        if self._patient is None:
            chosen = _foremost(people)
            self._guessed = len(people) > 1
        else:
            chosen = self._again(people, self._patient, at)
        if chosen is None:
            return None
        self._keep(people[chosen])
        self._note(people[:chosen] + people[chosen + 1 :], at)
        return faces[chosen]

    def _again(self, people: list[_Person], patient: _Person, at: float) -> int | None:
        """Which of them is the patient who was lost from sight."""
        visiting = [self._is_visitor(person, patient) for person in people]
        self._note([person for person, known in zip(people, visiting, strict=True) if known], at)
        likely = [
            index
            for index, person in enumerate(people)
            if not visiting[index]
            and (person.box.distance(patient.box) < 1 or person.unlike(patient) < _SAME_LOOK)
        ]
        if len(likely) == 1:
            return likely[0]
        if len(people) != 1 or (visiting[0] and not self._guessed):
            self._stranger_since = None
        elif self._stranger_since is None:
            self._stranger_since = at
        elif at - self._stranger_since >= _STRANGER_ADOPTED_AFTER:
            self._visitors, self._guessed = [], True
            return 0
        return None


def _foremost(people: list[_Person]) -> int | None:
    """With nothing else to go by: the only face, or one that is much nearer than the others."""
    order = sorted(range(len(people)), key=lambda index: -people[index].box.side)
    if len(order) > 1 and people[order[0]].box.side < _FOREGROUND * people[order[1]].box.side:
        return None
    return order[0] if order else None
