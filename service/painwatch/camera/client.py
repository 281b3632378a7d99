"""Streams a feed to a server, and reconnects when the connection is lost."""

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

_MAX_SIDE_PIXELS = 1920
_JPEG_QUALITY = 85
_MAX_UNANSWERED_FRAMES = 2
_TIMEOUT_SECONDS = 5.0
_PING_INTERVAL_SECONDS = 2
_CLOSE_TIMEOUT_SECONDS = 0.5
_RECONNECT_SECONDS = 0.5
_MAX_QUOTED_CHARACTERS = 300
_REFUSING_STATUSES = (401, 403, 404)
_WEBSOCKET_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}


class RefusedError(Exception):
    """The URL, the token or the bed is wrong, so reconnecting would not help."""


def stream_url(server: str, bed: str) -> str:
    """Returns the WebSocket URL that takes a bed's frames, given the server's base URL."""
    parts = urlsplit(server)
    if parts.scheme not in _WEBSOCKET_SCHEMES or not parts.hostname:
        raise RefusedError(f"{server!r} is not a server's URL, such as http://127.0.0.1:8000")
    path = f"{parts.path.rstrip('/')}/v1/beds/{quote(bed, safe='')}/stream"
    return f"{_WEBSOCKET_SCHEMES[parts.scheme]}://{parts.netloc}{path}"


class Camera:
    """Sends one feed's frames to `url`, and calls `heard` with each of the server's answers."""

    def __init__(self, feed: Feed, url: str, token: str, heard: Callable[[Any], object]) -> None:
        self._feed = feed
        self._url = url
        self._on_answer = heard
        self._headers = {"Authorization": f"Bearer {token}"}
        self._stop = threading.Event()
        self._logged_failure = ""

    def run(self) -> None:
        """Streams until the feed ends or `stop` is called. Raises RefusedError if turned away."""
        try:
            while not self._stop.is_set():
                try:
                    self._connect_and_stream()
                    return
                except (OSError, WebSocketException) as failure:
                    _raise_if_refused(failure)
                    self._log_once(_describe(failure))
                    self._stop.wait(_RECONNECT_SECONDS)
        finally:
            self._feed.close()

    def stop(self) -> None:
        """Makes `run` return. It may be called from any thread."""
        self._stop.set()
        self._feed.close()

    def _connect_and_stream(self) -> None:
        with connect(
            self._url,
            additional_headers=self._headers,
            compression=None,
            # No proxy from the environment: patients' faces go only where they were sent.
            proxy=None,
            open_timeout=_TIMEOUT_SECONDS,
            ping_interval=_PING_INTERVAL_SECONDS,
            ping_timeout=_TIMEOUT_SECONDS,
            close_timeout=_CLOSE_TIMEOUT_SECONDS,
        ) as socket:
            self._logged_failure = ""
            self._stream(socket)

    def _stream(self, socket: ClientConnection) -> None:
        """Sends frames with at most two unanswered, so a slow link drops frames and never lags."""
        unanswered = 0
        for shot in iter(self._feed.take, None):
            socket.send(json.dumps({"frame": shot.number, "time": iso(shot.time)}))
            socket.send(_jpeg(shot))
            unanswered += 1
            if unanswered == _MAX_UNANSWERED_FRAMES:
                self._receive_answer(socket)
                unanswered -= 1
        for _ in range(unanswered):
            self._receive_answer(socket)

    def _receive_answer(self, socket: ClientConnection) -> None:
        answer = json.loads(socket.recv(_TIMEOUT_SECONDS))
        self._on_answer(answer)

    def _log_once(self, failure: str) -> None:
        """Logs a failure unless it repeats the last, so that an outage does not fill the log."""
        if failure == self._logged_failure:
            return
        self._logged_failure = failure
        log.warning(
            "Bed %s: no connection to the server (%s); trying again", self._feed.bed, failure
        )


def _jpeg(shot: Shot) -> bytes:
    picture = shrunk(shot.picture(), _MAX_SIDE_PIXELS)
    _, encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
    return encoded.tobytes()


def _raise_if_refused(failure: Exception) -> None:
    if not isinstance(failure, InvalidStatus):
        return
    status = failure.response.status_code
    if status in _REFUSING_STATUSES:
        raise RefusedError(f"The server refused the stream with {status}: {_body(failure)}")


def _describe(failure: Exception) -> str:
    if isinstance(failure, InvalidStatus):
        return f"{failure.response.status_code} {_body(failure)}"
    return str(failure) or type(failure).__name__


def _body(failure: InvalidStatus) -> str:
    return failure.response.body.decode(errors="replace")[:_MAX_QUOTED_CHARACTERS]
