"""Follows the patient's face from frame to frame, and searches for it when it is lost.

`people.py` decides whose face is whose. When that is unclear, no face is scored.
"""

import math
from dataclasses import dataclass

from painmodels.arrays import Image
from painmodels.batching import Job
from painmodels.crop import Box
from painmodels.faces import SURE, Face, find_faces, read_face, still_a_head
from painmodels.observation import Status
from painmodels.people import People, Person
from painmodels.region import Region
from painmodels.scene import Scene

_SURVEY_INTERVAL_SECONDS = 1.5
_MAX_UNCONFIRMED_SURVEYS = 4

_STILL_SEARCH_INTERVAL_SECONDS = 1.0
_STIRRING_SEARCH_INTERVAL_SECONDS = 0.18
_LONG_LOST_SECONDS = 3.0
_MOVEMENT_GREY_LEVELS = 10
_MAX_STIRRING_SHARE = 0.1

_NEW_VIEW_GAP_SECONDS = 10.0
_NEW_VIEW_GREY_LEVELS = 20
_NEW_VIEW_SHARE = 0.5

_ALL_QUARTER_TURNS = (0, 1, 2, 3)
_UPRIGHT_ONLY = (0,)


@dataclass(slots=True)
class _Frame:
    at: float
    scene: Scene


@dataclass(frozen=True, slots=True)
class _FailedSearch:
    at: float
    scene: Scene
    status: Status


class Tracker:
    """Finds one bed's patient in each picture, within `region`, as a crop of `size` pixels."""

    def __init__(self, size: int, region: Region | None) -> None:
        self._crop_size = size
        self._region = region or Region()
        self._people = People()
        self._previous: _Frame | None = None
        self._failed_search: _FailedSearch | None = None
        self._lost_at = -math.inf
        self._surveyed_at = -math.inf
        self._unconfirmed_surveys = 0

    def follow(self, picture: Image, scene: Scene, at: float) -> Job[Face | Status]:
        """Returns the patient's face at `at` seconds, or the reason that there is none to score.

        It looks first where the face last was, since searching the whole picture costs far more.
        """
        previous = self._previous
        self._previous = _Frame(at, scene)
        if previous and scene.width != previous.scene.width:
            self._people.zoom(scene.width / previous.scene.width)

        covered = False
        patient = self._people.patient
        if patient and self._unconfirmed_surveys < _MAX_UNCONFIRMED_SURVEYS:
            face = yield from read_face(picture, patient.box, self._crop_size)
            seen_in_previous = previous is not None and previous.at == patient.seen_at
            if self._continue_track(face, picture, at, seen_in_previous):
                if at - self._surveyed_at >= _SURVEY_INTERVAL_SECONDS:
                    yield from self._survey(picture, face.box, at)
                return face
            covered = face.shows and face.hidden

        if previous and _is_new_view(previous, scene, at):
            # Where people were in another view says nothing about this one.
            self._people.forget()
            covered = False

        if self._failed_search is None:
            self._lost_at = at
        elif self._search_can_wait(self._failed_search, scene, at):
            return self._failed_search.status
        return (yield from self._search(picture, scene, at, covered))

    def _continue_track(
        self, face: Face, picture: Image, at: float, seen_in_previous: bool
    ) -> bool:
        """Takes the face at the patient's last place as theirs if it can be, and says whether."""
        if not face.shows or face.hidden:
            return False
        # After a break in the track, the face net must be as sure as for a new face.
        if not (seen_in_previous or face.present >= SURE):
            return False
        if not self._region.holds(face.box, picture):
            return False
        person = Person.of(face, at)
        if self._people.is_visitor(person):
            return False
        self._people.note_patient(person)
        self._failed_search = None
        return True

    def _survey(self, picture: Image, patient_box: Box, at: float) -> Job[None]:
        """Confirms the tracked face with the detector, and notes anybody else as a visitor."""
        self._surveyed_at = at
        # Without this, a pillow that once passed for a face could read "no pain" for ever.
        confirmed = yield from still_a_head(picture, patient_box)
        if confirmed:
            self._unconfirmed_surveys = 0
        else:
            self._unconfirmed_surveys += 1
        # Visitors stand or sit, so the picture need not be turned to find them.
        others = yield from self._faces_in_region(picture, _UPRIGHT_ONLY, besides=patient_box)
        visitors = [Person.of(face, at) for face in others if not face.hidden]
        self._people.note_visitors(visitors, at)

    def _search_can_wait(self, failed: _FailedSearch, scene: Scene, at: float) -> bool:
        """Whether so little has changed since a failed search that its result still holds."""
        if scene.shape != failed.scene.shape:
            return False
        waited_seconds = at - failed.at
        moved_share = scene.changed_share(failed.scene, _MOVEMENT_GREY_LEVELS)
        if moved_share == 0:
            return waited_seconds < _STILL_SEARCH_INTERVAL_SECONDS
        # A search costs as much as six scored frames, and a blanket can stir all night.
        long_lost = at - self._lost_at > _LONG_LOST_SECONDS
        if long_lost and moved_share < _MAX_STIRRING_SHARE:
            return waited_seconds < _STIRRING_SEARCH_INTERVAL_SECONDS
        return False

    def _search(self, picture: Image, scene: Scene, at: float, covered: bool) -> Job[Face | Status]:
        """Searches the whole picture. `covered` says that the tracked face was just seen hidden."""
        found = yield from self._faces_in_region(picture, _ALL_QUARTER_TURNS)
        visible = [face for face in found if not face.hidden]
        chosen = self._people.choose_patient(visible, at)
        if chosen:
            self._failed_search = None
            self._surveyed_at = at
            self._unconfirmed_surveys = 0
            return chosen

        if covered or (found and not visible):
            status = Status.COVERED
        elif found:
            status = Status.UNCLEAR
        else:
            status = Status.NO_FACE
        self._failed_search = _FailedSearch(at, scene, status)
        return status

    def _faces_in_region(
        self, picture: Image, turns: tuple[int, ...], besides: Box | None = None
    ) -> Job[list[Face]]:
        faces = yield from find_faces(picture, self._crop_size, turns, besides)
        return [face for face in faces if self._region.holds(face.box, picture)]


def _is_new_view(previous: _Frame, scene: Scene, at: float) -> bool:
    """Whether the camera may show something else now: after a long gap, or a great change."""
    if at - previous.at > _NEW_VIEW_GAP_SECONDS:
        return True
    return scene.changed_share(previous.scene, _NEW_VIEW_GREY_LEVELS) > _NEW_VIEW_SHARE
