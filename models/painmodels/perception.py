"""Turns each picture of one camera into an `Observation`.

It knows nothing of beds or alarms, and takes time from its frames. Its methods are jobs that yield
whenever they need a network, so that `painmodels.batching` can join the calls of many cameras.
"""

import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from painmodels.arrays import Array, Image
from painmodels.batching import Ask, Job
from painmodels.bundle import FRAME_SIZE, Manifest, Network
from painmodels.crop import squeezed
from painmodels.faces import Face
from painmodels.freeze import Freeze
from painmodels.images import Header, decode, read_header, reduced
from painmodels.observation import Observation, Status
from painmodels.people import Mark, People, Preference, Role
from painmodels.pose import yaw_of
from painmodels.region import Region
from painmodels.scene import Scene
from painmodels.tracker import Tracker
from painmodels.vas import RollingVas

# As many as a stored portrait shows, and nearly twice what the networks see.
_HEAD_PIXELS = 200
_SMALLEST_REDUCED_SIDE = 640


class Perception:
    """Remembers one camera's scene, the faces in it and PainNet's window."""

    def __init__(
        self,
        manifest: Manifest,
        region: Region | None = None,
        may_choose: bool = True,
        preference: Preference | None = None,
    ) -> None:
        """Unless `may_choose`, nobody is scored until `confirm_patient` is called.

        A `preference` says which of several faces is the patient's.
        """
        self._manifest = manifest
        self._people = People(may_choose, preference)
        self._tracker = Tracker(manifest.crop_size, region, self._people)
        # A job may be running on another thread, so these wait for the start of the next one.
        self._orders: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._seconds = 0.0
        self._vas = RollingVas(manifest.window)
        self._freeze = Freeze()
        self._header: Header | None = None
        # The long side that the next picture needs for its head to be sharp; 0 for all of it.
        self._needed_side = 0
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
        asked_side = self._needed_side
        picture = self._read(frame, asked_side)
        face = yield from self._find_face(picture, seconds)
        if self._was_reduced_too_far(picture, asked_side):
            picture = self._read(frame, 0)
            face = yield from self._find_face(picture, seconds)
        if self._people.changes != changes_before:
            self.restart_vas()
        if isinstance(face, Status):
            return Observation(face, sees_stranger=self._sees_stranger(face))

        shown = face.crop
        if self._manifest.input == "whole_frame":
            shown = squeezed(picture, FRAME_SIZE)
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
        self._tracker = Tracker(self._manifest.crop_size, region, self._people)

    def _confirm_patient(self) -> None:
        person = self._people.in_question(self._seconds)
        if person:
            self._people.confirm(person)

    def _sees_stranger(self, status: Status) -> bool:
        return status is Status.UNCLEAR and self._people.in_question(self._seconds) is not None

    def _read(self, frame: bytes | Image, needed_side: int) -> Image:
        """Returns the picture, at a half or a quarter of its size if that is enough."""
        if not isinstance(frame, bytes):
            return reduced(frame, needed_side)
        started = time.perf_counter()
        if self._header is None or not self._header.fits(frame):
            self._header = read_header(frame)
        picture = decode(frame, self._header, needed_side)
        self.decode_seconds = time.perf_counter() - started
        return picture

    def _find_face(self, picture: Image, seconds: float) -> Job[Face | Status]:
        """Returns the patient's face, or the reason that there is none to score."""
        scene = Scene.of(picture, self._header and self._header.quantisation)
        is_repeated = self._freeze.repeats_exactly(scene, seconds)
        if scene.black:
            return Status.DARK
        if is_repeated:
            return Status.FROZEN
        face = yield from self._tracker.follow(picture, scene, seconds)
        if isinstance(face, Face):
            self._note_head_size(picture, face)
            if self._freeze.is_lifeless(picture, scene, face, seconds):
                return Status.FROZEN
            return face
        self._needed_side = 0
        if scene.dim and face is not Status.UNCLEAR:
            return Status.DARK
        return face

    def _note_head_size(self, picture: Image, face: Face) -> None:
        needed = max(picture.shape) * _HEAD_PIXELS / face.box.side
        # Small changes are ignored, or a frozen picture could flicker between two sizes.
        if abs(needed - self._needed_side) > 0.15 * needed:
            self._needed_side = round(max(needed, _SMALLEST_REDUCED_SIDE))

    def _was_reduced_too_far(self, picture: Image, asked_side: int) -> bool:
        """Whether the large head has gone, so that a small one may not show at this size."""
        side = max(picture.shape)
        may_be_reduced = 0 < asked_side <= side
        if not may_be_reduced:
            return False
        return self._needed_side == 0 or self._needed_side > 1.5 * side
