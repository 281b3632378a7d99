import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus

from painmodels.images import MAX_BYTES
from painwatch.api import stream
from painwatch.api.server import CLOSE_ABOVE_BYTES
from painwatch.core import sight
from painwatch.monitor import live
from painwatch.times import now
from scripted import calm, empty_bed, grimace
from support import ask, eventually, jpeg, play


@pytest.fixture
def socket(client):
    client.put("/v1/beds/a", json={})
    with client.socket("a") as opened:
        yield opened


def closed(socket):
    with pytest.raises(ConnectionClosed) as closing:
        while True:
            socket.recv(30)
    return closing.value.rcvd


def test_frames_count_from_zero_unless_the_camera_numbers_and_times_them(socket):
    first = ask(socket, jpeg(calm()))
    assert list(first) == ["type", "frame", "time", "status", "level", "score", "vas"]
    assert (first["frame"], first["status"], first["level"]) == (0, "ok", "none")
    second = ask(socket, jpeg(calm()), frame=41, time="2027-01-01T09:30:00.125+01:00")
    assert (second["frame"], second["time"]) == (41, "2027-01-01T08:30:00.125Z")
    third = ask(socket, jpeg(empty_bed()))
    assert (third["frame"], third["status"], third["level"], third["score"]) == (
        42,
        "no_face",
        None,
        None,
    )


def test_a_bad_frame_is_answered_and_the_stream_goes_on(socket):
    bad = {
        b"": "empty",
        b"text": "not a JPEG",
        jpeg(calm())[:900]: "truncated",
        bytes(MAX_BYTES + 1): "limit",
    }
    for number, (data, cause) in enumerate(bad.items()):
        answer = ask(socket, data)
        assert (answer["type"], answer["frame"]) == ("error", number)
        assert cause in answer["message"]
    assert ask(socket, jpeg(calm()))["status"] == "ok"


def test_a_bad_header_is_answered_and_the_stream_goes_on(socket):
    for text in (
        "",
        "[]",
        '{"frame": -1}',
        '{"frame": 1e99}',
        '{"time": "noon"}',
        '{"time": "0001-01-01T00:00+09:00"}',
        " " * 2000,
    ):
        assert ask(socket, text)["code"] == "bad_header"
    assert ask(socket, jpeg(calm()))["frame"] == 0


def test_a_message_far_past_the_limit_closes_with_the_standard_code(socket):
    # Only the frame's header is sent: the refusal must not wait for the payload.
    socket.socket.sendall(b"\x82\xff" + (CLOSE_ABOVE_BYTES + 1).to_bytes(8) + bytes(4))
    assert closed(socket).code == 1009


def test_a_flood_gets_one_answer_a_frame_and_its_last_frame_is_scored(socket):
    frame = jpeg(calm())
    for _ in range(300):
        socket.send(frame)
    answers = {(answer := json.loads(socket.recv(30)))["frame"]: answer["type"] for _ in range(300)}
    assert sorted(answers) == list(range(300))
    assert set(answers.values()) == {"reading", "skipped"}
    assert answers[299] == "reading"


def test_a_camera_that_never_reads_is_cut_off_and_harms_nobody(client, monkeypatch):
    async def blocked(self):
        await self._ended

    client.put("/v1/beds/a", json={})
    with monkeypatch.context() as patch:
        patch.setattr(stream._Stream, "_send", blocked)
        with client.socket("a") as socket:
            for _ in range(stream.MOST_UNREAD_ANSWERS + 1):
                socket.send(b"")
            assert "unread" in closed(socket).reason
    assert client.raise_alarm("b")["bed"] == "b"


def test_a_second_camera_is_refused_unless_the_first_has_gone_quiet(client, socket, monkeypatch):
    ask(socket, jpeg(calm()))
    with pytest.raises(InvalidStatus, match="409"), client.socket("a"):
        pass
    monkeypatch.setattr(live, "FRESH_SECONDS", 0)
    with client.socket("a") as second:
        assert "took over" in closed(socket).reason
        assert ask(second, jpeg(calm()))["status"] == "ok"


def test_a_failing_network_is_an_error_and_not_a_reading(service, socket, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("painmodels.runtime.Session.run", lambda *_: 1 / 0)
        assert ask(socket, jpeg(calm()))["code"] == "not_scored"
    assert ask(socket, jpeg(calm()))["status"] == "ok"


def test_a_wrong_clock_leaves_the_alarms_time_right(client, socket):
    before = now()
    play(socket, grimace, 1, start=before.replace(year=2001))
    (alarm,) = eventually(client.alarms)
    assert abs((datetime.fromisoformat(alarm["time"]) - before).total_seconds()) < 60


def test_a_camera_that_closes_cleanly_raises_a_technical_alarm_until_it_is_back(
    client, monkeypatch
):
    monkeypatch.setattr(sight, "CAMERA_LOST_SECONDS", 1.0)
    monkeypatch.setattr(live, "FRESH_SECONDS", 1.0)
    client.put("/v1/beds/a", json={})
    with client.socket("a") as socket:
        ask(socket, jpeg(calm()))
    (alarm,) = eventually(client.alarms)
    assert (alarm["kind"], alarm["cause"], alarm["level"]) == ("technical", "camera_lost", None)
    state = client.get("/v1/beds/a").json()
    assert (state["status"], state["level"]) == ("no_camera", None)
    with client.socket("a") as again:
        eventually(lambda: ask(again, jpeg(calm())) and client.alarms(state="resolved"))


def test_any_message_gets_one_answer_and_leaves_the_stream_working(socket):
    picture = jpeg(calm())
    values = st.none() | st.integers() | st.floats() | st.text() | st.datetimes().map(str)
    headers = st.text() | st.dictionaries(st.sampled_from(["frame", "time", "x"]), values).map(
        json.dumps
    )
    damaged = st.builds(
        lambda at, junk: picture[:at] + junk + picture[at + len(junk) :],
        st.integers(0, 700),
        st.binary(max_size=8),
    )

    @given(st.lists(headers, max_size=2), st.binary() | damaged)
    def check(texts, data):
        for text in texts:
            socket.send(text)
        answer = ask(socket, data)
        while answer.get("code") == "bad_header":
            answer = json.loads(socket.recv(30))
        assert answer["type"] == "reading" or answer["code"] in ("bad_image", "too_large")

    check()
    assert ask(socket, picture, frame=7)["frame"] == 7
