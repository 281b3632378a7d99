"""Turns each picture of one camera into an `Observation`.

It knows nothing of beds or alarms, and takes time from its frames. Its methods are jobs that yield
whenever they need a network, so that `painmodels.batching` can join the calls of many cameras.
"""

import time

from painmodels.arrays import Array, Image
from painmodels.batching import Ask, Job
from painmodels.bundle import FRAME_SIZE, Manifest, Network
from painmodels.crop import squeezed
from painmodels.faces import Face
from painmodels.images import Header, decode, read_header, reduced
from painmodels.observation import Observation, Status
from painmodels.pose import yaw_of
from painmodels.region import Region
from painmodels.scene import FROZEN_AFTER, Scene
from painmodels.tracker import Tracker
from painmodels.vas import RollingVas

# As many as a stored portrait shows, and nearly twice what the networks see.
_HEAD_PIXELS = 200
_SMALLEST_REDUCED_SIDE = 640


class Perception:
    """Remembers one camera's scene, its tracked face and PainNet's window."""

    def __init__(self, manifest: Manifest, region: Region | None = None) -> None:
        self._manifest = manifest
        self._tracker = Tracker(manifest.crop_size, region)
        self._vas = RollingVas(manifest.window)
        self._scene: Scene | None = None
        self._header: Header | None = None
        # The long side that the next picture needs for its head to be sharp; 0 for all of it.
        self._needed_side = 0
        self.decode_seconds = 0.0
        """How long the latest picture took to decode."""

    def aim(self, region: Region | None) -> None:
        """Decides afresh who the patient is, among the faces in `region`."""
        self._tracker = Tracker(self._manifest.crop_size, region)

    def restart_vas(self) -> None:
        """Empties PainNet's window, as is needed when the resting face is replaced."""
        self._vas = RollingVas(self._manifest.window)

    def observe(self, frame: bytes | Image, seconds: float, resting: Array) -> Job[Observation]:
        """Finds and scores the patient's face in an encoded image or a video's picture.

        `resting` holds the action units on which PainNet is centred.
        """
        asked_side = self._needed_side
        picture = self._read(frame, asked_side)
        face = yield from self._find_face(picture, seconds)
        if self._was_reduced_too_far(picture, asked_side):
            picture = self._read(frame, 0)
            face = yield from self._find_face(picture, seconds)
        if isinstance(face, Status):
            return Observation(face)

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
        )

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
        scene = Scene.of(picture, seconds, self._scene)
        self._scene = scene
        if scene.black:
            return Status.DARK
        if seconds - scene.since >= FROZEN_AFTER:
            return Status.FROZEN
        face = yield from self._tracker.follow(picture, scene, seconds)
        if isinstance(face, Face):
            self._note_head_size(picture, face)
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
