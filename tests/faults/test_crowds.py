"""Old work and greedy clients, beside a live alarm."""

import socket
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import numpy as np
import psutil
import pytest
from websockets.exceptions import WebSocketException

from bad_day import Timed, bad_day
from launch import PAINWATCH
from painwatch.camera.video import Video
from painwatch.core import actions
from painwatch.core.alarm import Cause
from painwatch.core.findings import Fault, FaultOver
from painwatch.core.seconds import Second
from painwatch.delivery.listeners import MOST_STREAMS_A_CREDENTIAL
from painwatch.demo import CLIPS
from painwatch.settings import Settings
from painwatch.store import beds, care, events, readings
from painwatch.store.credentials import ADMIN
from painwatch.store.database import Database
from painwatch.times import now
from receivers import Hl7
from support import SCRIPTED, Client, eventually, jpeg, served

pytestmark = [pytest.mark.slow, pytest.mark.own_database]


@contextmanager
def writing(folder):
    with closing(Database(Settings(data_dir=folder))) as database, database.write() as connection:
        yield connection


def add_old_events(connection, count):
    """A bed whose camera has come and gone. Returns the id of the last event."""
    bed = care.configure(connection, ADMIN, "old", now(), {})
    bed = beds.apply(connection, bed, actions.OpenFirstStay(now())).bed
    for number in range(count // 2):
        bed = beds.apply(connection, bed, Fault(now(), Cause.FROZEN, f"{number:032}", "")).bed
        bed = beds.apply(connection, bed, FaultOver(now(), Cause.FROZEN)).bed
    beds.apply(connection, bed, actions.Discharge(now()))
    return events.last_id(connection)


@contextmanager
def over_and_over(count, work):
    over = threading.Event()
    threads = [threading.Thread(target=work, args=(n, over)) for n in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        over.set()
        for thread in threads:
            thread.join()


def open_streams(stack, url, token, count, more=""):
    """Asks for event streams that it never reads. Counts the statuses."""
    request = f"GET /v1/events HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {token}\r\n{more}\r\n"
    statuses = Counter()
    for _ in range(count):
        stream = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port)))
        stream.sendall(request.encode())
        status = int(stream.recv(12).split()[1])
        statuses[status] += 1
        if status != 200:
            stream.close()
    return statuses


def test_eight_long_history_queries_at_once(tmp_path):
    admitted = now() - timedelta(days=7)
    with writing(tmp_path) as connection:
        care.configure(connection, ADMIN, "old", admitted, {})
        stay = care.act(connection, ADMIN, "old", None, actions.Admit(admitted, "P"), {}).stay_id
        first = int(admitted.timestamp())
        readings.add(
            connection, [Second(stay, first + n, "ok", 9, 9, 0, 0) for n in range(400_000)]
        )
    paths = ("readings?step=3600", "readings?limit=10000", "timeline.csv", "readings?step=60")
    statuses = Counter()

    def ask(number, over):
        with Client(admin.url, token) as reader:
            while not over.is_set():
                statuses[
                    reader.get(f"/v1/beds/old/{paths[number % 4]}", timeout=120).status_code
                ] += 1

    with served(tmp_path) as (_, admin), bad_day(admin) as day:
        token = admin.token("dashboard")
        with over_and_over(8, ask):
            time.sleep(1)
            for bed in "abc":
                day.nurse.make(f"/v1/alarms/{day.alarm(bed)['uid']}/acknowledge")
        day.close_books("History", camera=day.first_answer_seconds)
    assert set(statuses) == {200}


def test_a_new_alarm_passes_2000_old_hl7_messages(tmp_path):
    with Hl7() as hl7:
        hl7.got = Timed()
        with served(tmp_path) as (_, admin):
            hl7.subscribe(admin)
        with writing(tmp_path) as connection:
            add_old_events(connection, 2000)
        hl7.seconds_each = 0.075
        with served(tmp_path) as (_, admin), bad_day(admin) as day:
            delays = []
            for bed in "abc":
                uid = day.alarm(bed)["uid"]
                at = eventually(lambda u=uid: [at for at, m in hl7.got.with_times if u in m])[0]
                delays.append(at - next(t for t, e in day.heard.with_times if e[2]["uid"] == uid))
            assert admin.items("/v1/destinations")[0]["waiting"] > 1000
            day.close_books("HL7 backlog", hl7_after_listener=max(delays))


def test_one_token_asks_for_1000_listeners_of_a_server_with_few_descriptors(tmp_path):
    line = ["sh", "-c", 'ulimit -n 1024; exec "$@"', "sh", *SCRIPTED]
    with served(tmp_path, line=line) as (_, admin), bad_day(admin) as day:
        tokens = [admin.token("dashboard", f"screen {number}") for number in range(3)]
        with ExitStack() as stack:
            statuses = open_streams(stack, admin.url, tokens[0], 1000)
            assert statuses == {200: MOST_STREAMS_A_CREDENTIAL, 429: 800}
            day.alarm("a")
            assert open_streams(stack, admin.url, tokens[1], 200) == {200: 200}
            assert open_streams(stack, admin.url, tokens[2], 200) == {200: 111, 429: 89}
            day.alarm("b")
        with ExitStack() as stack:
            eventually(lambda: open_streams(stack, admin.url, tokens[0], 1) == {200: 1})
        day.close_books("1,000 listeners")


def test_100_listeners_replay_without_reading(tmp_path):
    with writing(tmp_path) as connection:
        last = add_old_events(connection, 6000)
    with (
        served(tmp_path) as (server, admin),
        bad_day(admin, last_event=str(last)) as day,
        ExitStack() as stack,
    ):
        before = psutil.Process(server.pid).memory_info().rss
        token = admin.token("dashboard")
        assert open_streams(stack, admin.url, token, 100, "Last-Event-ID: 0\r\n") == {200: 100}
        for bed in "abc":
            day.alarm(bed)
        grown = (psutil.Process(server.pid).memory_info().rss - before) / 1e6
        day.close_books("100 replays", megabytes=grown)


def test_16_cameras_send_25_megapixels_of_an_empty_room(tmp_path):
    rng = np.random.default_rng(0)
    rooms = [rng.integers(60, 200, (6, 8, 3), np.uint8) for _ in range(2)]
    large = [jpeg(cv2.resize(room, (5760, 4320))) for room in rooms]
    clip = [picture for _, picture in Video(str(CLIPS / "in-pain.mp4"))]
    scored = Counter()

    def flood(number, over):
        with suppress(WebSocketException), admin.socket(str(number), tokens[number]) as stream:
            while not over.wait(0.2):
                stream.send(large[scored.total() % 2])
                with suppress(TimeoutError):
                    while True:
                        scored[number] += '"reading"' in stream.recv(0)

    def patient():
        pictures = iter(clip * 100)
        return lambda: next(pictures)

    with (
        served(tmp_path, line=PAINWATCH, threads=2) as (server, admin),
        bad_day(admin, "ab") as day,
    ):
        tokens = [admin.token("camera", f"room {n}", bed=str(n)) for n in range(16)]
        for number in range(16):
            admin.put(f"/v1/beds/{number}", json={})
        with over_and_over(16, flood):
            time.sleep(3)
            answers = [day.show(bed, patient()) for bed in "ab"]
            for bed in "ab":
                day.wait_for(bed)
            eventually(lambda: all(scored[number] for number in range(16)), 60)
            rates = [(len(each) - 1) / (each[-1][0] - each[0][0]) for each in answers]
        status = Path(f"/proc/{server.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) / 1000
        assert {answer["type"] for each in answers for _, answer in each} == {"reading"}
        day.close_books("25 megapixels", frames_a_second=min(rates), peak_megabytes=peak)
