"""Follows the patient's face from frame to frame, and searches for it when it is lost.

`people.py` decides whose face is whose. When that is unclear, no face is scored.
"""

from dataclasses import dataclass

import cv2

from painmodels.arrays import Image
from painmodels.batching import Job
from painmodels.crop import Box
from painmodels.detector import ALL_TURNS, USUAL, Reach
from painmodels.faces import SURE, Face, find_faces, read_face, still_a_head
from painmodels.observation import Status
from painmodels.people import People
from painmodels.person import Sighting
from painmodels.picture import Picture
from painmodels.region import Region
from painmodels.scene import MOVEMENT_GREY_LEVELS, Scene
from painmodels.search import SearchSchedule
from painmodels.survey import SurveySchedule, reach_beside

_MAX_UNCONFIRMED_SURVEYS = 4

_LOOK_INTERVAL_SECONDS = 1.0
_LOOK_AGAIN_GREY_LEVELS = 10
_THUMBNAIL_SIZE_PIXELS = (8, 8)
_UNBROKEN_SECONDS = 1.0

_APART_HEADS = 1.0

_NEW_VIEW_GAP_SECONDS = 10.0
_NEW_VIEW_GREY_LEVELS = 20
_NEW_VIEW_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class _Frame:
    at: float
    scene: Scene


@dataclass(frozen=True, slots=True)
class _LastLook:
    at: float
    thumbnail: Image


class Tracker:
    """Finds one bed's patient in each picture, within `region`, as a crop of `size` pixels."""

    def __init__(
        self, size: int, region: Region | None, people: People, thorough: bool = False
    ) -> None:
        """A `thorough` one searches each picture that has changed, whatever that costs."""
        self._crop_size = size
        self._region = region or Region()
        self._people = people
        self._previous: _Frame | None = None
        self._scene_with_patient: Scene | None = None
        self._surveys = SurveySchedule(people)
        self._unconfirmed_surveys = 0
        self._last_look: _LastLook | None = None
        self._schedule = SearchSchedule(thorough)
        self._why_lost: Status | None = None
        """What the last search came to, until the patient is found again."""

    def follow(self, picture: Picture, scene: Scene, at: float) -> Job[Face | Status]:
        """Returns the patient's face at `at` seconds, or the reason that there is none to score."""
        previous = self._previous
        self._previous = _Frame(at, scene)
        if previous and _is_new_view(previous, scene, at):
            self._people.forget_poses()
        face = yield from self._find(picture, scene, at)
        if not isinstance(face, Face):
            return face
        self._why_lost = None
        self._schedule.note_followed(at)
        self._scene_with_patient = scene
        return Status.UNCLEAR if self._people.is_in_doubt else face

    def _find(self, picture: Picture, scene: Scene, at: float) -> Job[Face | Status]:
        """Looks first where the face last was, since searching the picture costs far more."""
        if self._why_lost and self._schedule.can_skip(scene, at):
            return self._why_lost
        covered = False
        patient = self._people.patient
        if patient and self._unconfirmed_surveys < _MAX_UNCONFIRMED_SURVEYS:
            box = patient.place.zoomed(scene.width)
            face = yield from read_face(picture, box, self._crop_size)
            if (yield from self._continue_track(face, picture, at)):
                return (yield from self._survey_if_due(picture, scene, face, at))
            covered = face.shows and face.hidden

        turns = self._schedule.turns_due(scene, at)
        if self._why_lost and not turns:
            return self._why_lost
        return (yield from self._search(picture, scene, at, turns, covered))

    def _continue_track(self, face: Face, picture: Picture, at: float) -> Job[bool]:
        """Takes the face at the patient's last place as theirs if it can be, and says whether."""
        patient = self._people.patient
        assert patient is not None
        if not face.shows or face.hidden or not self._region.holds(face.box, picture):
            return False
        was_lost = self._why_lost is not None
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

    def _survey_if_due(self, picture: Picture, scene: Scene, face: Face, at: float) -> Job[Face]:
        """Looks for other faces now and then, and returns the one that is the patient's then."""
        turns = self._surveys.turns_due(scene, face.box, at)
        if not turns:
            return face
        self._surveys.note_survey(turns, scene, at)
        # Without this, a pillow that once passed for a face could read "no pain" for ever.
        if (yield from still_a_head(picture, face.box)):
            self._unconfirmed_surveys = 0
        else:
            self._unconfirmed_surveys += 1
        reach = reach_beside(face.box, scene)
        others = yield from self._faces_in_region(picture, turns, face.box, reach)
        sightings = yield from _sightings(others, picture, at)
        successor = self._people.note_beside_patient(sightings, at)
        return successor.face if successor else face

    def _search(
        self, picture: Picture, scene: Scene, at: float, turns: tuple[int, ...], covered: bool
    ) -> Job[Face | Status]:
        """Searches at these turns, and at all of them if that shows any face.

        `covered` says that the tracked face was just seen hidden.
        """
        reach = self._schedule.reach_for(turns)
        found = yield from self._faces_in_region(picture, turns, reach=reach)
        if found and turns != ALL_TURNS:
            turns = ALL_TURNS
            found = (yield from self._faces_in_region(picture, turns)) or found
        sightings = yield from _sightings(found, picture, at)
        overlooked = [each for each in sightings if self._was_there_all_along(each, scene)]
        self._people.note_as_not_patient(overlooked)
        chosen = self._people.find_patient(sightings)
        if chosen:
            self._surveys.note_survey(ALL_TURNS, scene, at)
            self._unconfirmed_surveys = 0
            return chosen.face

        self._schedule.note_search(turns, scene, at, saw_faces=bool(found))
        if covered or (found and not sightings):
            self._why_lost = Status.COVERED
        elif found:
            self._why_lost = Status.UNCLEAR
        else:
            self._why_lost = Status.NO_FACE
        return self._why_lost

    def _was_there_all_along(self, sighting: Sighting, scene: Scene) -> bool:
        """Whether a face was beside the patient unnoticed, as a small photo of them can be."""
        patient = self._people.patient
        if patient is None or self._scene_with_patient is None:
            return False
        if patient.place.distance(sighting.place) < _APART_HEADS:
            return False
        head = sighting.face.box
        return scene.is_unchanged_at(head, self._scene_with_patient, MOVEMENT_GREY_LEVELS)

    def _faces_in_region(
        self,
        picture: Picture,
        turns: tuple[int, ...],
        besides: Box | None = None,
        reach: Reach = USUAL,
    ) -> Job[list[Face]]:
        faces = yield from find_faces(picture, self._crop_size, turns, besides, reach)
        return [face for face in faces if self._region.holds(face.box, picture)]


def _sightings(faces: list[Face], picture: Picture, at: float) -> Job[list[Sighting]]:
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
