"""Plays the bundled clips to a server through its real WebSocket, and tells of each alarm."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from painmodels.labels import Level
from painmodels.observation import Status
from painwatch.camera.client import Camera, stream_url
from painwatch.camera.feed import Feed
from painwatch.core.alarm import Alarm
from painwatch.core.reading import Unwatched
from painwatch.demo import CLIPS, night
from painwatch.demo.night import Spell
from painwatch.store import care, credentials, events
from painwatch.store.credentials import Credential, Role
from painwatch.store.database import Database
from painwatch.times import now

_WARD = "Made-up ward"
_EMPTY_BED = "8"
_CAMERA_LOST = Unwatched.NO_CAMERA
# Each bed's clip, and its night.
_BEDS = {
    "1": ("asleep", [Spell(305, 6, Status.NO_FACE)]),
    "2": (
        "in-pain",
        [
            Spell(410, 7, Level.MODERATE, "Turned and repositioned."),
            Spell(300, 15, Unwatched.PAUSED),
            Spell(215, 11, Level.SEVERE, "Wound pain. Analgesia given as charted."),
            Spell(120, 8, _CAMERA_LOST),
            Spell(42, 5, Level.LOW),
        ],
    ),
    "3": ("resting", [Spell(350, 4, Level.LOW, "Settled by herself."), Spell(35, 9, _CAMERA_LOST)]),
    "4": ("smiling", [Spell(190, 20, Unwatched.PAUSED)]),
    "5": (
        None,
        [Spell(260, 6, Level.MODERATE, "Cramp in the leg."), Spell(9, 480, Unwatched.PAUSED)],
    ),
    "6": ("asleep", [Spell(150, 12, Status.COVERED), Spell(26, 6, Level.MODERATE, "Coughing.")]),
    "7": ("resting", []),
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
            for bed, (clip, spells) in _BEDS.items():
                care.configure(connection, admin, bed, now(), {"ward": _WARD})
                night.write(connection, bed, f"MADE-UP-{bed}", spells, now())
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


def _in_words(alarm: Alarm) -> str:
    what = str(alarm.cause)
    if alarm.level:
        what = f"{alarm.level}, frame {alarm.frame}"
    return f"{alarm.time:%X} UTC  {alarm.kind} alarm in bed {alarm.bed}: {what}"
