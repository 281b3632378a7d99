"""Follows the patient's face from frame to frame, and searches for it when it is lost.

`people.py` decides whose face is whose. When that is unclear, no face is scored.
"""

import math
from dataclasses import dataclass
from itertools import cycle

import cv2

from painmodels.arrays import Image
from painmodels.batching import Job
from painmodels.crop import Box
from painmodels.faces import SURE, Face, find_faces, read_face, still_a_head
from painmodels.observation import Status
from painmodels.people import People
from painmodels.person import Sighting
from painmodels.region import Region
from painmodels.scene import Scene

_SURVEY_INTERVAL_SECONDS = 1.5
_DOUBTFUL_SURVEY_INTERVAL_SECONDS = 0.7
_EAGER_SURVEY_INTERVAL_SECONDS = 0.3
_FULL_SURVEY_INTERVAL_SECONDS = 4.0
_ARRIVAL_SHARE = 0.01
_MAX_UNCONFIRMED_SURVEYS = 4

_LOOK_INTERVAL_SECONDS = 1.0
_LOOK_AGAIN_GREY_LEVELS = 10
_THUMBNAIL_SIZE_PIXELS = (8, 8)
_UNBROKEN_SECONDS = 1.0

_STILL_SEARCH_INTERVAL_SECONDS = 1.0
_STIRRING_SEARCH_INTERVAL_SECONDS = 0.18
_LONG_LOST_SECONDS = 3.0
_MOVEMENT_GREY_LEVELS = 10
_MAX_STIRRING_SHARE = 0.1
_APART_HEADS = 1.0

_NEW_VIEW_GAP_SECONDS = 10.0
_NEW_VIEW_GREY_LEVELS = 20
_NEW_VIEW_SHARE = 0.5

_ALL_QUARTER_TURNS = (0, 1, 2, 3)
# Visitors stand or sit, so every other survey is upright.
_SURVEY_TURNS = (0, 1, 0, 3, 0, 2)


@dataclass(frozen=True, slots=True)
class _Frame:
    at: float
    scene: Scene


@dataclass(frozen=True, slots=True)
class _FailedSearch:
    at: float
    scene: Scene
    status: Status


@dataclass(frozen=True, slots=True)
class _LastLook:
    at: float
    thumbnail: Image


class Tracker:
    """Finds one bed's patient in each picture, within `region`, as a crop of `size` pixels."""

    def __init__(self, size: int, region: Region | None, people: People) -> None:
        self._crop_size = size
        self._region = region or Region()
        self._people = people
        self._previous: _Frame | None = None
        self._scene_with_patient: Scene | None = None
        self._surveyed_at = -math.inf
        self._fully_surveyed: _Frame | None = None
        self._survey_turns = cycle(_SURVEY_TURNS)
        self._unconfirmed_surveys = 0
        self._last_look: _LastLook | None = None
        self._failed_search: _FailedSearch | None = None
        self._lost_at = -math.inf

    def follow(self, picture: Image, scene: Scene, at: float) -> Job[Face | Status]:
        """Returns the patient's face at `at` seconds, or the reason that there is none to score."""
        previous = self._previous
        self._previous = _Frame(at, scene)
        if previous and _is_new_view(previous, scene, at):
            self._people.forget_poses()
        face = yield from self._find(picture, scene, at)
        if not isinstance(face, Face):
            return face
        self._scene_with_patient = scene
        return Status.UNCLEAR if self._people.is_in_doubt else face

    def _find(self, picture: Image, scene: Scene, at: float) -> Job[Face | Status]:
        """Looks first where the face last was, since searching the picture costs far more."""
        covered = False
        patient = self._people.patient
        if patient and self._unconfirmed_surveys < _MAX_UNCONFIRMED_SURVEYS:
            box = patient.place.zoomed(scene.width)
            face = yield from read_face(picture, box, self._crop_size)
            if (yield from self._continue_track(face, picture, at)):
                self._failed_search = None
                return (yield from self._survey_if_due(picture, scene, face, at))
            covered = face.shows and face.hidden

        if self._failed_search is None:
            self._lost_at = at
        elif self._search_can_wait(self._failed_search, scene, at):
            return self._failed_search.status
        return (yield from self._search(picture, scene, at, covered))

    def _continue_track(self, face: Face, picture: Image, at: float) -> Job[bool]:
        """Takes the face at the patient's last place as theirs if it can be, and says whether."""
        patient = self._people.patient
        assert patient is not None
        if not face.shows or face.hidden or not self._region.holds(face.box, picture):
            return False
        was_lost = self._failed_search is not None
        # After a break in the track, the face net must be as sure as for a new face.
        if was_lost and face.present < SURE:
            return False
        unbroken = not was_lost and at - patient.seen_at <= _UNBROKEN_SECONDS
        thumbnail = cv2.resize(face.crop, _THUMBNAIL_SIZE_PIXELS, interpolation=cv2.INTER_AREA)
        if unbroken and self._looks_unchanged(thumbnail, at):
            patient.note_place(face.box.zoomed(1 / picture.shape[1]), at)
            return True
        self._last_look = _LastLook(at, thumbnail)
        sighting = yield from Sighting.of(face, picture, at)
        return self._people.follow_patient(sighting, unbroken)

    def _looks_unchanged(self, thumbnail: Image, at: float) -> bool:
        """Whether the face is so much as it just was that the look net need not be asked."""
        last = self._last_look
        if last is None or at - last.at >= _LOOK_INTERVAL_SECONDS:
            return False
        difference = cv2.norm(thumbnail, last.thumbnail, cv2.NORM_L1) / thumbnail.size
        return difference < _LOOK_AGAIN_GREY_LEVELS

    def _survey_if_due(self, picture: Image, scene: Scene, face: Face, at: float) -> Job[Face]:
        """Looks for other faces now and then, and returns the one that is the patient's then."""
        turns = self._turns_to_survey(scene, face.box, at)
        if not turns:
            return face
        self._surveyed_at = at
        if turns == _ALL_QUARTER_TURNS:
            self._fully_surveyed = _Frame(at, scene)
        # Without this, a pillow that once passed for a face could read "no pain" for ever.
        if (yield from still_a_head(picture, face.box)):
            self._unconfirmed_surveys = 0
        else:
            self._unconfirmed_surveys += 1
        others = yield from self._faces_in_region(picture, turns, besides=face.box)
        sightings = yield from _sightings(others, picture, at)
        successor = self._people.note_beside_patient(sightings, at)
        return successor.face if successor else face

    def _turns_to_survey(self, scene: Scene, head: Box, at: float) -> tuple[int, ...]:
        """Returns the quarter turns at which the picture should be searched now, if any."""
        if self._somebody_may_have_come(scene, head, at):
            return _ALL_QUARTER_TURNS
        interval_seconds = _SURVEY_INTERVAL_SECONDS
        if self._people.is_in_doubt:
            interval_seconds = _DOUBTFUL_SURVEY_INTERVAL_SECONDS
        if at - self._surveyed_at < interval_seconds:
            return ()
        return tuple({next(self._survey_turns), *self._people.turns_of_others(at)})

    def _somebody_may_have_come(self, scene: Scene, head: Box, at: float) -> bool:
        """A newcomer matters at once if the followed face may be a picture."""
        last = self._fully_surveyed
        if last is None:
            return True
        interval_seconds = _FULL_SURVEY_INTERVAL_SECONDS
        if self._people.may_be_picture and not self._people.is_in_doubt:
            interval_seconds = _EAGER_SURVEY_INTERVAL_SECONDS
        if at - last.at < interval_seconds:
            return False
        changed_share = scene.changed_share(last.scene, _MOVEMENT_GREY_LEVELS, away_from=head)
        return changed_share >= _ARRIVAL_SHARE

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
        sightings = yield from _sightings(found, picture, at)
        overlooked = [each for each in sightings if self._was_there_all_along(each, scene)]
        self._people.note_as_not_patient(overlooked)
        chosen = self._people.find_patient(sightings)
        if chosen:
            self._failed_search = None
            self._surveyed_at = at
            self._fully_surveyed = _Frame(at, scene)
            self._unconfirmed_surveys = 0
            return chosen.face

        if covered or (found and not sightings):
            status = Status.COVERED
        elif found:
            status = Status.UNCLEAR
        else:
            status = Status.NO_FACE
        self._failed_search = _FailedSearch(at, scene, status)
        return status

    def _was_there_all_along(self, sighting: Sighting, scene: Scene) -> bool:
        """Whether a face was beside the patient unnoticed, as a small photo of them can be."""
        patient = self._people.patient
        if patient is None or self._scene_with_patient is None:
            return False
        if patient.place.distance(sighting.place) < _APART_HEADS:
            return False
        head = sighting.face.box
        return scene.is_unchanged_at(head, self._scene_with_patient, _MOVEMENT_GREY_LEVELS)

    def _faces_in_region(
        self, picture: Image, turns: tuple[int, ...], besides: Box | None = None
    ) -> Job[list[Face]]:
        faces = yield from find_faces(picture, self._crop_size, turns, besides)
        return [face for face in faces if self._region.holds(face.box, picture)]


def _sightings(faces: list[Face], picture: Image, at: float) -> Job[list[Sighting]]:
    """Returns the faces whose eyes show, with their looks."""
    sightings = []
    for face in faces:
        if not face.hidden:
            sightings.append((yield from Sighting.of(face, picture, at)))
    return sightings


def _is_new_view(previous: _Frame, scene: Scene, at: float) -> bool:
    """Whether the camera may show something else now: after a long gap, or a great change."""
    if at - previous.at > _NEW_VIEW_GAP_SECONDS:
        return True
    return scene.changed_share(previous.scene, _NEW_VIEW_GREY_LEVELS) > _NEW_VIEW_SHARE
