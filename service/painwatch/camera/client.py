"""Streams a feed to a server, and reconnects when the connection is lost."""

import json
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from painwatch.camera.feed import Feed, Shot
from painwatch.camera.jpeg import FIRST_SETTING, prepare
from painwatch.times import iso

log = logging.getLogger(__name__)

_LEAST_WINDOW_FRAMES = 2
_MOST_WINDOW_FRAMES = 10
_WINDOW_FRAMES_A_SECOND = 7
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
            _Stream(socket, self._on_answer).send_all(self._feed)

    def _log_once(self, failure: str) -> None:
        """Logs a failure unless it repeats the last, so that an outage does not fill the log."""
        if failure == self._logged_failure:
            return
        self._logged_failure = failure
        log.warning(
            "Bed %s: no connection to the server (%s); trying again", self._feed.bed, failure
        )


class _Stream:
    """One connection. Few frames are unanswered, so a slow link drops frames and builds no lag."""

    def __init__(self, socket: ClientConnection, on_answer: Callable[[Any], object]) -> None:
        self._socket = socket
        self._on_answer = on_answer
        self._unanswered = 0
        self._setting = FIRST_SETTING
        self._next_setting: Any = None

    def send_all(self, feed: Feed) -> None:
        """Sends the feed's newest frame whenever the link has room, until the feed ends."""
        window = self._window()
        for shot in iter(feed.take, None):
            with suppress(TimeoutError):
                while self._unanswered:
                    self._receive(timeout=0)
            self._send(shot)
            if self._unanswered >= window:
                self._receive(_TIMEOUT_SECONDS)
        while self._unanswered:
            self._receive(_TIMEOUT_SECONDS)

    def _window(self) -> int:
        """Returns how many frames may be unanswered. A long link needs more to be kept full."""
        if not self._socket.ping().wait(_TIMEOUT_SECONDS):
            raise TimeoutError("it does not answer")
        on_their_way = round(self._socket.latency * _WINDOW_FRAMES_A_SECOND)
        return min(_LEAST_WINDOW_FRAMES + on_their_way, _MOST_WINDOW_FRAMES)

    def _send(self, shot: Shot) -> None:
        picture = shot.picture()
        jpeg = prepare(picture, self._next_setting or self._setting)
        self._next_setting = None
        height, width = picture.shape[:2]
        header = {"frame": shot.number, "time": iso(shot.time), "size": [width, height]}
        self._socket.send(json.dumps(header))
        self._socket.send(jpeg)
        self._unanswered += 1

    def _receive(self, timeout: float) -> None:
        answer = json.loads(self._socket.recv(timeout))
        self._unanswered -= 1
        self._setting = answer.get("send", self._setting)
        self._next_setting = answer.get("send_once", self._next_setting)
        self._on_answer(answer)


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
