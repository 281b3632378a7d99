"""Plays the bundled clips to a server through its real WebSocket, and tells of each alarm."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from painwatch.camera.client import Camera, stream_url
from painwatch.camera.feed import Feed
from painwatch.core.alarm import Alarm
from painwatch.service import Service
from painwatch.store import beds, credentials, events
from painwatch.store.credentials import Credential, Role

CLIPS = Path(__file__).parent / "clips"


class DemoWard:
    def __init__(self, service: Service, url: str, say: Callable[[str], None]) -> None:
        self._service, self._say = service, say
        self._cameras = []
        self._stop = threading.Event()
        with service.database.write() as connection:
            self.token = credentials.create(connection, Credential(name="demo", role=Role.ADMIN))
            for clip in sorted(CLIPS.glob("*.mp4")):
                bed = clip.stem
                beds.save(connection, beds.Bed(name=bed, ward="demo"))
                token = credentials.create(
                    connection, Credential(name=bed, role=Role.CAMERA, bed=bed)
                )
                feed = Feed(str(clip), bed, loop=True)
                self._cameras.append(Camera(feed, stream_url(url, bed), token, lambda _: None))

    @contextmanager
    def playing(self) -> Iterator[None]:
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
            with self._service.database.read() as connection:
                found = events.after(connection, last)
            for event in found:
                last, alarm = event.id or last, Alarm.model_validate_json(event.data)
                if event.type == "alarm.raised":
                    what = f"{alarm.level}, frame {alarm.frame}" if alarm.level else alarm.cause
                    self._say(f"{alarm.time:%X} UTC  {alarm.kind} alarm in bed {alarm.bed}: {what}")
