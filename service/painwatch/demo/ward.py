"""Plays the bundled clips to a server through its real WebSocket, and tells of each alarm."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from painwatch.camera.client import Camera, stream_url
from painwatch.camera.feed import Feed
from painwatch.core.alarm import Alarm
from painwatch.demo import CLIPS
from painwatch.store import care, credentials, events
from painwatch.store.credentials import Credential, Role
from painwatch.store.database import Database
from painwatch.times import now


class DemoWard:
    """A bed, a token and a camera for each clip, and an admin's `token` to watch them with."""

    def __init__(self, database: Database, url: str, say: Callable[[str], None]) -> None:
        self._database = database
        self._say = say
        self._cameras = []
        self._stop = threading.Event()
        admin = Credential(name="demo", role=Role.ADMIN)
        with database.write() as connection:
            self.token = credentials.create(connection, admin)
            for clip in sorted(CLIPS.glob("*.mp4")):
                bed = clip.stem
                care.configure(connection, admin, bed, now(), {"ward": "demo"})
                camera = Credential(name=bed, role=Role.CAMERA, bed=bed)
                token = credentials.create(connection, camera)
                feed = Feed(str(clip), bed, loop=True)
                self._cameras.append(Camera(feed, stream_url(url, bed), token, lambda _: None))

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
        last = 0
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
