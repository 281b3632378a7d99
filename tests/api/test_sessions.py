"""A browser's login, which is a cookie."""

import sqlite3
from base64 import urlsafe_b64decode
from contextlib import closing
from datetime import datetime, timedelta

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from painwatch.api import keyring, sessions
from painwatch.store import sessions as stored
from painwatch.times import now
from support import ADMIN, bearer, eventually, served

SHIFT, MONTH = timedelta(hours=12), timedelta(days=30)


def send(client, headers, method="GET", path="/v1/session", **options):
    """With these headers alone: neither the client's token nor its cookies."""
    return client.send(httpx.Request(method, client.url + path, headers=headers, **options))


def cookie_of(response):
    return {"Cookie": response.raise_for_status().headers["set-cookie"].partition(";")[0]}


def log_in(client, token, **body):
    return cookie_of(send(client, bearer(token), "POST", json=body))


def holds(client, cookie):
    return {200: True, 401: False}[send(client, cookie).status_code]


def socket(client, path, headers, **options):
    url = client.url.replace("http", "ws", 1) + path
    return connect(url, additional_headers=headers, proxy=None, **options)


@pytest.fixture
def skip_ahead(monkeypatch):
    def to(later):
        for module in (keyring, sessions):
            monkeypatch.setattr(module, "now", lambda: now() + later)

    return to


def test_the_cookie_is_hidden_from_scripts_and_does_not_show_the_token(client):
    token = client.token("nurse", "Ana")
    response = send(client, bearer(token), "POST")
    pair, *attributes = response.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=strict", "Path=/"} <= set(attributes)
    assert token not in pair + response.text
    assert token.encode() not in urlsafe_b64decode(pair.partition("=")[2] + "==")
    assert send(client, cookie_of(response)).json() == response.json()
    assert send(client, cookie_of(response), path="/v1/me").json()["name"] == "Ana"
    assert send(client, cookie_of(response), path="/v1/tokens").status_code == 403
    assert client.get("/v1/session").json()["expires_at"] is None


def test_a_session_lasts_a_shift_unless_its_screen_is_unattended(client):
    tokens = {role: client.token(role, f"a {role}") for role in ("admin", "nurse", "dashboard")}
    tokens |= {"camera": client.token("camera", bed="a"), "setting": ADMIN}
    for who, unattended, life in (
        ("nurse", False, SHIFT),
        ("nurse", True, MONTH),
        ("dashboard", False, MONTH),
        ("camera", False, MONTH),
        ("admin", False, SHIFT),
        ("admin", True, SHIFT),
        ("setting", True, SHIFT),
    ):
        before = now() - timedelta(seconds=1)
        response = send(client, bearer(tokens[who]), "POST", json={"unattended": unattended})
        assert before <= datetime.fromisoformat(response.json()["expires_at"]) - life <= now(), who
        assert response.json()["unattended"] == (life == MONTH)
        assert f"Max-Age={life.total_seconds():.0f};" in response.headers["set-cookie"]


def test_a_session_expires_unless_it_is_renewed_and_keeps_its_kind(client, skip_ahead):
    token = client.token("nurse")
    first, screen = log_in(client, token), log_in(client, token, unattended=True)
    skip_ahead(timedelta(hours=11))
    renewed = cookie_of(send(client, first, "POST", json={"unattended": True}))
    assert send(client, screen, "POST").json()["unattended"]
    skip_ahead(timedelta(hours=13))
    assert [holds(client, each) for each in (first, renewed, screen)] == [False, True, True]
    assert send(client, first, "POST").status_code == 401
    skip_ahead(timedelta(hours=24))
    assert [holds(client, each) for each in (renewed, screen)] == [False, True]
    skip_ahead(MONTH)
    assert not holds(client, screen)


def test_logging_out_ends_every_copy_of_that_session_and_no_other(client):
    token = client.token("nurse")
    first, other = log_in(client, token), log_in(client, token)
    renewed = cookie_of(send(client, first, "POST"))
    with socket(client, "/v1/station", first) as station:
        station.recv(30)
        assert "Max-Age=0" in send(client, renewed, "DELETE").headers["set-cookie"]
        station.send("silent")
        with pytest.raises(ConnectionClosed, match="4401"):
            station.recv(30)
    assert [holds(client, each) for each in (first, renewed, other)] == [False, False, True]


def test_revoking_a_token_ends_its_sessions_even_if_the_name_is_used_again(client):
    cookie = log_in(client, client.token("nurse"))
    client.delete("/v1/tokens/nurse").raise_for_status()
    assert not holds(client, cookie)
    client.token("nurse")
    assert not holds(client, cookie)


def test_sessions_and_log_outs_survive_a_restart(tmp_path):
    with served(tmp_path) as (_, client):
        token = client.token("nurse")
        kept, ended = log_in(client, token), log_in(client, token)
        send(client, ended, "DELETE").raise_for_status()
    for file in tmp_path.glob("standby*"):
        file.unlink()
    with served(tmp_path) as (_, client):
        assert (holds(client, kept), holds(client, ended)) == (True, False)


def test_sessions_work_without_the_database_which_hears_of_log_outs_later(client, service, outage):
    def stored_log_outs():
        with service.database.read() as connection:
            return stored.ended(connection)

    token = client.token("nurse")
    earlier = log_in(client, token)
    with outage():
        during = log_in(client, token)
        renewed = cookie_of(send(client, earlier, "POST"))
        assert holds(client, during) and holds(client, renewed)
        assert send(client, during, "DELETE").status_code == 204
        assert not holds(client, during)
    eventually(stored_log_outs)
    assert (holds(client, earlier), holds(client, during)) == (True, False)


@pytest.mark.own_database
def test_a_log_out_that_the_database_missed_survives_a_crash(tmp_path):
    with served(tmp_path) as (server, client):
        cookie = log_in(client, client.token("nurse"))
        with closing(sqlite3.connect(tmp_path / "painwatch.db", timeout=30)) as blocking:
            blocking.execute("BEGIN IMMEDIATE")
            send(client, cookie, "DELETE").raise_for_status()
            server.kill()
            server.wait()
    with served(tmp_path) as (_, client):
        assert not holds(client, cookie)


def test_a_cookie_counts_only_from_our_own_page(client):
    cookie = log_in(client, ADMIN)
    client.put("/v1/beds/a", json={})
    for elsewhere in (
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        headers = cookie | elsewhere
        assert send(client, headers, "POST", "/v1/beds/a/admit", json={}).status_code == 401
        assert send(client, headers, "DELETE").status_code == 401
        for path in ("/v1/station", "/v1/trial", "/v1/beds/a/stream"):
            with (
                socket(client, path, headers, subprotocols=["painwatch"]) as refused,
                pytest.raises(ConnectionClosed, match="4401"),
            ):
                refused.recv(30)
    assert client.get("/v1/beds/a").json()["stay"] is None

    ours = cookie | {"Origin": client.url}
    assert send(client, ours, "POST", "/v1/beds/a/admit", json={}).is_success
    with socket(client, "/v1/station", ours) as station:
        assert station.recv(30)


def test_a_garbled_cookie_is_no_login(client):
    name, _, value = log_in(client, ADMIN)["Cookie"].partition("=")
    for garbled in ("", "a", "AAAA", "é", '"', "%00", value[:-4], value[::-1], ADMIN):
        assert not holds(client, {"Cookie": f"{name}={garbled}".encode()}), garbled
