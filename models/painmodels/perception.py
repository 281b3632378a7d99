"""Turns each picture of one camera into an `Observation`.

It knows nothing of beds or alarms, and takes time from its frames. Its methods are jobs that yield
whenever they need a network, so that `painmodels.batching` can join the calls of many cameras.
"""

import math
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from painmodels.arrays import Array, Image
from painmodels.batching import Ask, Job
from painmodels.bundle import FRAME_SIZE, Manifest, Network
from painmodels.crop import Box, squeezed
from painmodels.faces import Face
from painmodels.freeze import Freeze
from painmodels.observation import Observation, Status
from painmodels.people import Mark, People, Preference, Role
from painmodels.picture import Decoder, Picture
from painmodels.pose import yaw_of
from painmodels.region import Region
from painmodels.scene import Scene
from painmodels.tracker import Tracker
from painmodels.vas import RollingVas

# An overview has as many pixels across the head as a stored portrait shows, and this long side.
_AMPLE_HEAD_PIXELS = 200
_AMPLE_SIDE = 640
# That of a small picture has only what the networks see, since a portrait can decode it in no time.
_SMALL_PICTURE_SIDE = 1280
_LEAST_SIDE = 320
# The detector looks at about a third of a picture's side.
_SEARCHED_SHARE = 0.36
_SMALL_DROP = 0.85


class Perception:
    """Remembers one camera's scene, the faces in it and PainNet's window."""

    def __init__(
        self,
        manifest: Manifest,
        region: Region | None = None,
        may_choose: bool = True,
        preference: Preference | None = None,
        thorough: bool = False,
    ) -> None:
        """Unless `may_choose`, nobody is scored until `confirm_patient` is called.

        A `preference` says which of several faces is the patient's. While the face is lost, a
        `thorough` one searches each picture that has changed, which is too dear for a ward.
        """
        self._manifest = manifest
        self._people = People(may_choose, preference)
        self._thorough = thorough
        self._tracker = Tracker(manifest.crop_size, region, self._people, thorough)
        # A job may be running on another thread, so these wait for the start of the next one.
        self._orders: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._seconds = 0.0
        self._vas = RollingVas(manifest.window)
        self._freeze = Freeze()
        self._decoder = Decoder()
        self._overview_side = 0
        """The long side that the next picture's overview needs; 0 for all of it."""
        self.decode_seconds = 0.0
        """How long the latest picture took to decode."""

    def aim(self, region: Region | None) -> None:
        """Decides afresh who the patient is, among the faces in `region`."""
        self._orders.put(partial(self._aim, region))

    def confirm_patient(self) -> None:
        """Takes a nurse's word that the face in question is the patient's."""
        self._orders.put(self._confirm_patient)

    def patient(self) -> Mark | None:
        """Returns the face that is followed, as it was last seen."""
        patient = self._people.patient
        return Mark.of(patient, Role.PATIENT) if patient else None

    def marks(self) -> list[Mark]:
        """Returns the faces in the latest pictures, and what each is taken for."""
        return self._people.marks(self._seconds)

    def restart_vas(self) -> None:
        """Empties PainNet's window, as is needed when the resting face is replaced."""
        self._vas = RollingVas(self._manifest.window)

    def observe(self, frame: bytes | Image, seconds: float, resting: Array) -> Job[Observation]:
        """Finds and scores the patient's face in an encoded image or a video's picture.

        `resting` holds the action units on which PainNet is centred.
        """
        self._seconds = seconds
        changes_before = self._people.changes
        while not self._orders.empty():
            self._orders.get()()
        picture = self._read(frame)
        face = yield from self._find_face(picture, seconds)
        if self._people.changes != changes_before:
            self.restart_vas()
        if isinstance(face, Status):
            return Observation(face, sees_stranger=self._sees_stranger(face))

        shown = face.crop
        if self._manifest.input == "whole_frame":
            shown = squeezed(picture.at_least(2 * FRAME_SIZE), FRAME_SIZE)
        (probabilities,) = yield Ask(Network.SAFEPA, shown[None])
        vas = yield from self._vas.add(seconds, face.units - resting)
        return Observation(
            Status.OK,
            probabilities=probabilities[0].tolist(),
            units=face.units,
            vas=vas,
            embedding=self._vas.embedding,
            yaw=yaw_of(face.landmarks),
            picture=picture,
            box=face.box,
            landmarks=face.landmarks,
            head=face.crop,
            person=self._people.changes,
            is_a_guess=bool(self._people.patient and self._people.patient.is_a_guess),
        )

    def _aim(self, region: Region | None) -> None:
        self._people.choose_anew()
        self._tracker = Tracker(self._manifest.crop_size, region, self._people, self._thorough)

    def _confirm_patient(self) -> None:
        person = self._people.in_question(self._seconds)
        if person:
            self._people.confirm(person)

    def _sees_stranger(self, status: Status) -> bool:
        return status is Status.UNCLEAR and self._people.in_question(self._seconds) is not None

    def _read(self, frame: bytes | Image) -> Picture:
        if not isinstance(frame, bytes):
            return Picture.of(frame, self._overview_side)
        started = time.perf_counter()
        picture = self._decoder.read(frame, self._overview_side)
        self.decode_seconds = time.perf_counter() - started
        return picture

    def _find_face(self, picture: Picture, seconds: float) -> Job[Face | Status]:
        """Returns the patient's face, or the reason that there is none to score."""
        scene = Scene.of(picture)
        is_repeated = self._freeze.repeats_exactly(scene, seconds)
        if scene.black:
            return Status.DARK
        if is_repeated:
            return Status.FROZEN
        face = yield from self._tracker.follow(picture, scene, seconds)
        if isinstance(face, Face):
            is_lifeless = self._freeze.is_lifeless(picture, scene, face, seconds)
            self._want_side(self._side_for(face.box, picture))
            return Status.FROZEN if is_lifeless else face
        self._want_side(max(max(picture.shape) * _SEARCHED_SHARE, _LEAST_SIDE))
        if scene.dim and face is not Status.UNCLEAR:
            return Status.DARK
        return face

    def _side_for(self, head: Box, picture: Picture) -> float:
        """Returns the long side that an overview needs, for this head to be sharp in it."""
        side = max(picture.shape)
        patient = self._people.patient
        seeks_life = self._freeze.is_wary or not (patient and patient.has_moved)
        if side > _SMALL_PICTURE_SIDE or seeks_life:
            return max(side * _AMPLE_HEAD_PIXELS / head.side, _AMPLE_SIDE)
        return max(side * self._manifest.crop_size / head.side, _LEAST_SIDE)

    def _want_side(self, side: float) -> None:
        """Ignores a small drop, or a frozen picture could flicker between two sizes."""
        if not _SMALL_DROP * self._overview_side < side <= self._overview_side:
            self._overview_side = math.ceil(side)
