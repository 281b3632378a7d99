"""The picture that a camera is aimed with."""

import base64
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import cv2
import numpy as np
import pytest
from sqlalchemy import select

import scripted
from footage import calm, empty_bed, live
from painlab.data.camera import noisy
from painmodels.images import decode
from painmodels.region import Region
from painwatch.monitor.aiming import examine
from painwatch.settings import Settings
from painwatch.store import tables
from painwatch.store.database import Database
from support import bearer, eventually, jpeg, served, shared, streaming

SNAPSHOT = "/v1/beds/a/snapshot"


def in_room(side, *lefts):
    room = np.full((480, 640, 3), 150, np.uint8)
    for left in lefts:
        room[100 : 100 + side, left : left + side] = cv2.resize(calm(), (side, side))
    return live(room)


@pytest.mark.parametrize(
    ("picture", "region", "problems"),
    [
        (calm, None, []),
        (empty_bed, None, ["no_face"]),
        (lambda: empty_bed() // 12, None, ["too_dark"]),
        (lambda: noisy(calm(), np.random.default_rng(0), 2, gain=0.2), None, ["too_dark"]),
        (lambda: in_room(110, 200), None, ["too_small"]),
        (lambda: calm()[:, 75:], None, ["at_the_edge"]),
        (lambda: in_room(288, 10, 340), None, ["unclear"]),
        (lambda: in_room(288, 10, 340), Region(right=0.5), []),
        (lambda: in_room(288, 10), Region(left=0.5), ["outside_region"]),
    ],
)
def test_the_advice_names_what_is_wrong(sessions, picture, region, problems):
    advice = examine(sessions, jpeg(picture()), None, region).advice
    assert [each.problem for each in advice] == problems


def test_faces_that_are_well_lit_and_frontal_get_no_advice_about_light_or_angle(sessions):
    for path in shared("faces").glob("no_pain/*rest*"):
        advice = examine(sessions, path.read_bytes(), None, None).advice
        assert not {each.problem for each in advice} & {"too_dark", "from_the_side"}, path


def test_a_profile_is_too_far_to_the_side(sessions, monkeypatch):
    monkeypatch.setattr("painwatch.monitor.aiming.yaw_of", lambda _: -70)
    snapshot = examine(sessions, jpeg(calm()), None, None)
    assert [each.problem for each in snapshot.advice] == ["from_the_side"]


def test_a_nurse_sees_who_the_patient_is_and_that_is_audited(client, real_models):
    client.put("/v1/beds/a", json={"ward": "east", "region": {"right": 0.5}})
    nurse = bearer(client.token("nurse", "Ana", wards=["east"]))
    with streaming("a", lambda: in_room(288, 10, 340), client.url):
        eventually(lambda: client.get("/v1/beds/a").json()["level"])
        marked = client.get(SNAPSHOT, headers=nurse)
        described = client.get(SNAPSHOT, params={"format": "json"}, headers=nurse).json()
        elsewhere = bearer(client.token("nurse", "Ben", wards=["west"]))
        assert client.get(SNAPSHOT, headers=elsewhere).status_code == 404
    assert marked.headers["content-type"] == "image/jpeg"
    assert marked.headers["cache-control"] == "no-store"
    plain = decode(base64.urlsafe_b64decode(described["picture"]))
    assert plain.shape == decode(marked.content).shape == (480, 640, 3)
    roles = {head["role"]: head["left"] < 0.5 for head in described["heads"]}
    assert roles == {"patient": True, "other": False}
    views = [entry["who"] for entry in client.items("/v1/audit") if "snapshot" in entry["action"]]
    assert views == ["Ana", "Ana"]


def test_an_empty_bed_can_be_aimed_at_and_a_paused_one_is_not_shown(client):
    client.put("/v1/beds/a", json={})
    assert "no camera" in client.get(SNAPSHOT).json()["detail"]
    with streaming("a", scripted.calm, client.url):
        eventually(lambda: client.get("/v1/beds/a").json()["level"])
        client.make("/v1/beds/a/pause", reason="washing")
        refused = client.get(SNAPSHOT)
        assert (refused.status_code, "paused" in refused.text) == (409, True)
        client.make("/v1/beds/a/discharge")
        with ThreadPoolExecutor() as people:
            assert {each.status_code for each in people.map(client.get, [SNAPSHOT] * 5)} == {200}


@pytest.mark.slow
def test_any_server_gives_it_and_the_database_never_holds_a_readable_picture(
    any_database, tmp_path
):
    def rows():
        with database.read() as connection:
            return connection.execute(select(tables.snapshots)).all()

    same = {"data_dir": Settings().data_dir}
    with (
        served(tmp_path / "1", **same) as (owner, first),
        served(tmp_path / "2", **same) as (_, second),
        closing(Database(any_database)) as database,
        ThreadPoolExecutor() as nurse,
    ):
        first.put("/v1/beds/a", json={})
        with streaming("a", scripted.calm, first.url):
            eventually(lambda: second.get("/v1/beds/a").json().get("level"))
            passing = set()
            while not passing:
                asked = nurse.submit(second.get, SNAPSHOT)
                while not asked.done():
                    passing |= {row.sealed for row in rows() if row.sealed}
                assert decode(asked.result().content).shape == (128, 128, 3)
            assert not any(b"JFIF" in sealed or b"picture" in sealed for sealed in passing)
            owner.kill()
            assert second.get(SNAPSHOT).status_code == 409
        assert rows() == []
