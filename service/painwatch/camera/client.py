"""Streams a feed to a server, and comes back when the connection is lost."""

import json
import logging
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlsplit

import cv2
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from painmodels.images import shrunk
from painwatch.camera.feed import Feed, Shot
from painwatch.times import iso

log = logging.getLogger(__name__)

LONGEST_SIDE = 1920
_UNANSWERED = 2
_PATIENCE = 5.0
_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}


class RefusedError(Exception):
    """Trying again would not help."""


def stream_url(server: str, bed: str) -> str:
    parts = urlsplit(server)
    if parts.scheme not in _SCHEMES or not parts.hostname:
        raise RefusedError(f"{server!r} is not a server's URL, such as http://127.0.0.1:8000")
    path = f"{parts.path.rstrip('/')}/v1/beds/{quote(bed, safe='')}/stream"
    return f"{_SCHEMES[parts.scheme]}://{parts.netloc}{path}"


def _jpeg(shot: Shot) -> bytes:
    picture = shrunk(shot.picture, LONGEST_SIDE)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


class Camera:
    def __init__(self, feed: Feed, url: str, token: str, heard: Callable[[Any], object]) -> None:
        self._feed, self._url, self._heard = feed, url, heard
        self._headers = {"Authorization": f"Bearer {token}"}
        self._stop = threading.Event()

    def run(self) -> None:
        """Until the feed ends or `stop` is called."""
        reported = ""
        try:
            while not self._stop.is_set():
                try:
                    # No proxy from the environment: patients' faces go only where they were sent.
                    with connect(
                        self._url,
                        additional_headers=self._headers,
                        compression=None,
                        proxy=None,
                        open_timeout=_PATIENCE,
                        ping_interval=2,
                        ping_timeout=_PATIENCE,
                        close_timeout=0.5,
                    ) as socket:
                        reported = ""
                        return self._stream(socket)
                except (OSError, WebSocketException) as failure:
                    if (why := _worth_retrying(failure)) != reported:
                        text = "Bed %s: no connection to the server (%s); trying again"
                        log.warning(text, self._feed.bed, reported := why)
                    self._stop.wait(0.5)
        finally:
            self._feed.close()

    def stop(self) -> None:
        self._stop.set()
        self._feed.close()

    def _stream(self, socket: ClientConnection) -> None:
        """At most two frames are unanswered, so a slow link drops frames and builds no lag."""
        unanswered = 0
        while shot := self._feed.take():
            socket.send(json.dumps({"frame": shot.number, "time": iso(shot.time)}))
            socket.send(_jpeg(shot))
            if (unanswered := unanswered + 1) == _UNANSWERED:
                self._heard(json.loads(socket.recv(_PATIENCE)))
                unanswered -= 1
        for _ in range(unanswered):
            self._heard(json.loads(socket.recv(_PATIENCE)))


def _worth_retrying(failure: Exception) -> str:
    if not isinstance(failure, InvalidStatus):
        return str(failure) or type(failure).__name__
    status, body = failure.response.status_code, failure.response.body.decode(errors="replace")
    if status in (401, 403, 404):
        raise RefusedError(f"The server refused the stream with {status}: {body[:300]}")
    return f"{status} {body[:300]}"
