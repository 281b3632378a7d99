"""Plays the bundled clips to a server through its real WebSocket, and tells of each alarm."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from painmodels.labels import Level
from painmodels.observation import Status
from painwatch.camera import jpeg
from painwatch.camera.client import Camera, stream_url
from painwatch.camera.feed import Feed
from painwatch.camera.video import Video
from painwatch.core.alarm import Alarm
from painwatch.core.assessment import Scale
from painwatch.core.reading import Unwatched
from painwatch.demo import CLIPS, night
from painwatch.demo.night import Done, Happening, Score, Spell
from painwatch.store import care, credentials, events
from painwatch.store.credentials import Credential, Role
from painwatch.store.database import Database
from painwatch.times import now

_WARD = "Made-up ward"
_EMPTY_BED = "8"
_CAMERA_LOST = Unwatched.NO_CAMERA
_SHADOW_BED = "7"


def _rounds(scale: Scale, scores: dict[int, int]) -> list[Score]:
    """Returns a patient's scores, which are given by how many minutes ago they were found."""
    return [Score(minutes_ago, scale, score) for minutes_ago, score in scores.items()]


# Each bed's clip, and its night.
_BEDS: dict[str, tuple[str | None, list[Happening]]] = {
    "1": (
        "asleep",
        [
            Spell(305, 6, Status.NO_FACE),
            Done(306, "Turned", None),
            *_rounds(Scale.CPOT, {455: 0, 335: 1, 210: 0, 95: 0}),
        ],
    ),
    "2": (
        "in-pain",
        [
            Spell(410, 7, Level.MODERATE, "Turned and repositioned."),
            Done(405, "Turned"),
            Spell(300, 15, Unwatched.PAUSED),
            Spell(215, 11, Level.SEVERE, "Wound pain. Analgesia given as charted."),
            Done(209, "Analgesic given"),
            Spell(120, 8, _CAMERA_LOST),
            Spell(42, 5, Level.LOW),
            *_rounds(Scale.NRS, {452: 2, 377: 2, 180: 3, 92: 2}),
        ],
    ),
    "3": (
        "resting",
        [
            Spell(350, 4, Level.LOW, "Settled by herself."),
            Spell(35, 9, _CAMERA_LOST),
            # Pain that her face did not show. Its reassessment is the overdue one.
            Done(47, "Analgesic given"),
            *_rounds(Scale.NRS, {449: 0, 325: 1, 204: 1, 49: 5}),
        ],
    ),
    "4": (
        "smiling",
        [Spell(190, 20, Unwatched.PAUSED), *_rounds(Scale.NRS, {446: 0, 322: 0, 201: 1, 86: 0})],
    ),
    "5": (
        None,
        [
            Spell(260, 6, Level.MODERATE, "Cramp in the leg."),
            Done(256, "Comfort measure: leg stretched", 15),
            Spell(9, 480, Unwatched.PAUSED),
            *_rounds(Scale.NRS, {443: 1, 319: 0, 240: 2, 83: 1}),
        ],
    ),
    "6": (
        "asleep",
        [
            Spell(150, 12, Status.COVERED),
            Spell(26, 6, Level.MODERATE, "Coughing."),
            Done(21, "Comfort measure: sat up", 60),
            *_rounds(Scale.NRS, {440: 0, 316: 1, 195: 0, 80: 2}),
        ],
    ),
    _SHADOW_BED: (
        "resting",
        [
            Spell(390, 3, Level.LOW),
            Spell(275, 8, Level.MODERATE),
            Spell(165, 2, Level.LOW),
            Spell(64, 5, Level.MODERATE),
            *_rounds(Scale.PAINAD, {437: 0, 269: 4, 192: 1, 77: 0}),
        ],
    ),
}


class DemoWard:
    """Eight beds with their nights and cameras, and an admin's `token` to watch them with."""

    def __init__(self, database: Database, url: str, say: Callable[[str], None]) -> None:
        self._database = database
        self._say = say
        self._cameras = []
        self._stop = threading.Event()
        admin = Credential(name="demo", role=Role.ADMIN)
        with database.write() as connection:
            self.token = credentials.create(connection, admin)
            care.configure(connection, admin, _EMPTY_BED, now(), {"ward": _WARD})
            for bed, (clip, happenings) in _BEDS.items():
                mode = "shadow" if bed == _SHADOW_BED else "live"
                care.configure(connection, admin, bed, now(), {"ward": _WARD, "mode": mode})
                # Alarms are reviewed by their pictures.
                picture = _still(clip) if clip and mode == "shadow" else None
                night.write(connection, bed, f"MADE-UP-{bed}", happenings, now(), picture)
                if clip:
                    camera = Credential(name=f"Camera {bed}", role=Role.CAMERA, bed=bed)
                    token = credentials.create(connection, camera)
                    feed = Feed(str(CLIPS / f"{clip}.mp4"), bed, loop=True)
                    self._cameras.append(Camera(feed, stream_url(url, bed), token, lambda _: None))
            self._last_made_up = events.last_id(connection)

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Runs the cameras, and says each alarm as it is raised."""
        # uvicorn raises the signal again once it has stopped; this way the clean-up still runs.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # Its cameras lose the server only when the demo ends.
        logging.getLogger(Camera.__module__).setLevel(logging.ERROR)
        for work in (self._report, *(camera.run for camera in self._cameras)):
            threading.Thread(target=work, daemon=True).start()
        try:
            yield
        finally:
            self._stop.set()
            for camera in self._cameras:
                camera.stop()

    def _report(self) -> None:
        last = self._last_made_up
        while not self._stop.wait(0.2):
            with self._database.read() as connection:
                found = events.after(connection, last)
            for event in found:
                last = event.id or last
                if event.type == "alarm.raised":
                    self._say(_in_words(Alarm.model_validate_json(event.data)))


def _still(clip: str) -> bytes:
    """Returns a clip's first frame, which shows no more than a head."""
    _, picture = next(iter(Video(str(CLIPS / f"{clip}.mp4"))))
    return jpeg.prepare(picture, jpeg.FIRST_SETTING)


def _in_words(alarm: Alarm) -> str:
    what = str(alarm.cause)
    if alarm.level:
        what = f"{alarm.level}, frame {alarm.frame}"
    return f"{alarm.time:%X} UTC  {alarm.kind} alarm in bed {alarm.bed}: {what}"
