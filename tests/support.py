"""Clients, cameras and servers that many tests use."""

import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import cycle
from pathlib import Path

import cv2
import httpx
import pytest
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from launch import PAINWATCH, environment, server_process
from painwatch.camera.client import stream_url
from painwatch.times import iso, now
from scripted import grimace

ROOT = Path(__file__).parents[1]
SCRIPTED = [sys.executable, str(Path(__file__).with_name("scripted.py"))]
ADMIN = "admin-token-of-the-tests"
_TRUST = ssl.create_default_context()


def missing(what):
    """CI has every tool and all the data, so there a skip would hide something."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not here")


def shared(part):
    path = ROOT.parent / "shared" / "data" / part
    if not path.exists():
        missing(path)
    return path


def jpeg(picture):
    return cv2.imencode(".jpg", picture)[1].tobytes()


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.03)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def tool(name):
    return shutil.which(name) or missing(name)


def ffmpeg(*arguments, frames=None):
    subprocess.run([tool("ffmpeg"), "-v", "error", *map(str, arguments)], input=frames, check=True)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class Client(httpx.Client):
    """An admin of one server, unless it is given another token."""

    def __init__(self, url, token=ADMIN):
        super().__init__(
            base_url=url, headers=bearer(token), trust_env=False, timeout=30, verify=_TRUST
        )
        self.url = url

    def token(self, role, name=None, **limits):
        made = self.post("/v1/tokens", json={"name": name or role, "role": role, **limits})
        return made.raise_for_status().json()["token"]

    def socket(self, bed, token=ADMIN, **options):
        url = stream_url(self.url, bed)
        return connect(url, additional_headers=bearer(token), proxy=None, **options)

    def alarms(self, **query):
        return self.get("/v1/alarms", params=query).raise_for_status().json()["items"]

    def items(self, path, **query):
        """From every page."""
        page = self.get(httpx.URL(path).copy_merge_params(query)).raise_for_status().json()
        return page["items"] + (
            self.items(path, **query | {"cursor": page["next"]}) if page["next"] else []
        )

    def make(self, path, **body):
        return self.post(path, json=body).raise_for_status().json()

    def raise_alarm(self, bed, picture=grimace, **settings):
        """Streams a second of grimace, and waits until its alarm is stored."""
        self.put(f"/v1/beds/{bed}", json=settings).raise_for_status()
        with self.socket(bed) as stream:
            play(stream, picture, seconds=1)
        return eventually(lambda: self.alarms(bed=bed, kind="pain"))[0]


def ask(stream, data, wait=30, **header):
    if header:
        stream.send(json.dumps(header))
    stream.send(data)
    return json.loads(stream.recv(wait))


def play(stream, picture, seconds, start=None, rate=10):
    """Faster than real time: the server takes its pace from the times that are sent."""
    start = start or now()
    times = (start + timedelta(seconds=n / rate) for n in range(int(seconds * rate)))
    return [ask(stream, jpeg(picture()), time=iso(taken)) for taken in times]


@contextmanager
def streaming(bed, picture, *urls, token=ADMIN):
    """A camera at 10 frames/s that tries each server in turn. Collects (when, answer)."""
    answers, over = [], threading.Event()

    def send():
        for url in cycle(urls):
            with (
                suppress(OSError, WebSocketException),
                Client(url) as client,
                client.socket(bed, token) as stream,
            ):
                while not over.wait(0.1):
                    answer = ask(stream, jpeg(picture()), wait=2)
                    answers.append((time.monotonic(), answer))
            if over.wait(0.1):
                return

    (thread := threading.Thread(target=send)).start()
    try:
        yield answers
    finally:
        over.set()
        thread.join()


def command(*arguments):
    return [*PAINWATCH, *map(str, arguments)]


def run(*arguments, **settings):
    env = environment(**settings) | {"COLUMNS": "200"}
    return subprocess.run(command(*arguments), env=env, capture_output=True, text=True, timeout=300)


@contextmanager
def process(arguments, log, **options):
    with (
        log.open("w") as out,
        subprocess.Popen(arguments, stdout=out, stderr=out, **options) as child,
    ):
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def served(folder, port=0, line=SCRIPTED, ready=True, **settings):
    """`painwatch serve` in a process of its own, with scripted observations unless told."""
    folder.mkdir(exist_ok=True)
    log = folder / "server.log"
    settings = {"data_dir": folder, "admin_token": ADMIN} | settings
    with (
        server_process(log, settings, port=port, program=line, ready=ready) as (server, url),
        Client(url) as client,
    ):
        yield server, client
