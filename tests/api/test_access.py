from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from painwatch.api import events, stream
from painwatch.settings import Settings
from scripted import calm
from support import ask, bearer, jpeg, run, served

EVERYONE = {"admin", "nurse", "dashboard", "camera", "nobody"}
READERS, NURSES, ADMINS = {"admin", "nurse", "dashboard"}, {"admin", "nurse"}, {"admin"}
ALLOWED = {
    "GET /healthz": EVERYONE,
    "GET /readyz": EVERYONE,
    "GET /metrics": READERS,
    "GET /v1/bundle": READERS,
    "GET /v1/events": READERS,
    "GET /v1/beds": READERS,
    "GET /v1/beds/{bed}": READERS,
    "PUT /v1/beds/{bed}": ADMINS,
    "GET /v1/beds/{bed}/readings": READERS,
    "POST /v1/beds/{bed}/resting-face": NURSES,
    "DELETE /v1/beds/{bed}/resting-face": NURSES,
    "POST /v1/beds/{bed}/same-patient": NURSES,
    "DELETE /v1/beds/{bed}/same-patient": NURSES,
    "GET /v1/beds/{bed}/snapshot": NURSES,
    "GET /v1/alarms": READERS,
    "GET /v1/alarms/{id}": READERS,
    "GET /v1/alarms/{id}/frame": NURSES,
    "POST /v1/alarms/{id}/acknowledge": NURSES,
    "POST /v1/alarms/{id}/silence": NURSES,
    "GET /v1/alarms/{id}/deliveries": READERS,
    "GET /v1/beds/{bed}/timeline.csv": READERS,
    "POST /v1/beds/{bed}/pause": NURSES,
    "DELETE /v1/beds/{bed}/pause": NURSES,
    "PUT /v1/beds/{bed}/limits": NURSES,
    "DELETE /v1/beds/{bed}/limits": NURSES,
    "GET /v1/beds/{bed}/gaps": READERS,
    "GET /v1/beds/{bed}/assessments": READERS,
    "POST /v1/beds/{bed}/assessments": NURSES,
    "GET /v1/beds/{bed}/interventions": READERS,
    "POST /v1/beds/{bed}/interventions": NURSES,
    "DELETE /v1/beds/{bed}/assessments/{id}": NURSES,
    "DELETE /v1/beds/{bed}/interventions/{id}": NURSES,
    "GET /v1/wards": READERS,
    "GET /v1/wards/{ward}": READERS,
    "PUT /v1/wards/{ward}": ADMINS,
    "GET /v1/handover": READERS,
    "GET /v1/report": READERS,
    "GET /v1/report.html": READERS,
    "GET /v1/report.csv": READERS,
    "GET /v1/wards/{ward}/tunings": ADMINS,
    "POST /v1/wards/{ward}/tunings": ADMINS,
    "GET /v1/wards/{ward}/tunings/{id}": ADMINS,
    "GET /v1/wards/{ward}/adjustments": ADMINS,
    "POST /v1/wards/{ward}/adjustments": ADMINS,
    "DELETE /v1/wards/{ward}/adjustments/{id}": ADMINS,
    "GET /v1/alarms/{id}/episodes": READERS,
    "GET /v1/alarms/{id}/assessments": READERS,
    "PATCH /v1/stays/{id}": NURSES,
    "POST /v1/beds/{bed}/admit": NURSES,
    "POST /v1/beds/{bed}/discharge": NURSES,
    "GET /fhir/metadata": EVERYONE,
    "POST /fhir/Observation/_search": READERS,
    "POST /fhir/Flag/_search": READERS,
    "GET /fhir/CodeSystem/painwatch": READERS,
    "GET /fhir/Observation": READERS,
    "GET /fhir/Observation/{id}": READERS,
    "GET /fhir/Flag": READERS,
    "GET /fhir/Flag/{id}": READERS,
    "GET /v1/stays": READERS,
    "GET /v1/stays/{id}": READERS,
    "DELETE /v1/stays/{id}": ADMINS,
    "DELETE /v1/beds/{bed}": ADMINS,
    "GET /v1/me": EVERYONE - {"nobody"},
    "GET /v1/station": READERS,
    "GET /v1/session": EVERYONE - {"nobody"},
    "POST /v1/session": EVERYONE - {"nobody"},
    "DELETE /v1/session": EVERYONE - {"nobody"},
    "GET /v1/audit": ADMINS,
    "GET /v1/destinations": ADMINS,
    "POST /v1/destinations": ADMINS,
    "POST /v1/webhooks": ADMINS,
    "POST /v1/destinations/{id}/test": ADMINS,
    "PATCH /v1/destinations/{id}": ADMINS,
    "DELETE /v1/destinations/{id}": ADMINS,
    "GET /v1/tokens": ADMINS,
    "POST /v1/tokens": ADMINS,
    "DELETE /v1/tokens/{name}": ADMINS,
}


def status(client, route, token):
    # Another nurse's entry would be refused for being hers, and not for the role.
    id = 99 if route.startswith("DELETE /v1/beds") else 1
    id = "1-60" if "Observation" in route else id
    method, path = route.format(bed="a", id=id, name="x", ward="w").split()
    bodies = {"assessments": {"scale": "NRS", "score": 1}, "same-patient": {"same": True}}
    bodies |= {"interventions": {"what": "Turned"}, "adjustments": {"tuning": 1, "point": 1}}
    body = bodies.get(path.rpartition("/")[2], {})
    with client.stream(method, path, json=body, headers=bearer(token)) as response:
        return response.status_code


def test_every_route_against_every_role(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == set(ALLOWED)
    client.raise_alarm("a")
    tokens = {role: client.token(role) for role in READERS}
    tokens |= {"camera": client.token("camera", bed="a"), "nobody": "wrong"}
    for route, roles in ALLOWED.items():
        statuses = {role: status(client, route, token) for role, token in tokens.items()}
        assert {role for role, code in statuses.items() if code not in (401, 403)} == roles, route
        assert max(statuses.values()) < 500


def test_only_a_beds_own_camera_or_an_admin_streams(client):
    client.put("/v1/beds/a", json={})
    own, other = client.token("camera", bed="a"), client.token("camera", "other", bed="b")
    refused = [
        ("a", "wrong", 401),
        ("a", other, 403),
        ("a", client.token("nurse"), 403),
        ("b", other, 404),
    ]
    for bed, token, code in refused:
        with pytest.raises(InvalidStatus, match=str(code)), client.socket(bed, token):
            pass
    with client.socket("a", own) as socket:
        assert ask(socket, jpeg(calm()))["status"] == "ok"


def test_a_token_for_one_ward_sees_nothing_of_another(client):
    client.raise_alarm("a", ward="west")
    client.raise_alarm("b", ward="east")
    token = client.token("admin", wards=["east"])
    for path in ("/v1/beds", "/v1/alarms", "/v1/stays", "/v1/audit"):
        assert [
            item["bed"] for item in client.get(path, headers=bearer(token)).json()["items"]
        ] == ["b"]
    for route in ALLOWED:
        if any(part in route for part in ("{", "tokens", "destinations", "webhooks")):
            assert status(client, route, token) in (403, 404), route
    with client.stream(
        "GET", "/v1/events", headers=bearer(token) | {"Last-Event-ID": "0"}
    ) as response:
        assert '"bed":"b"' in next(
            line for line in response.iter_lines() if line.startswith("data")
        )


def test_revoking_a_token_ends_its_streams(client, monkeypatch):
    for module in (stream, events):
        monkeypatch.setattr(module, "RECHECK_SECONDS", 0.05)
    client.put("/v1/beds/a", json={})
    camera, nurse = client.token("camera", bed="a"), client.token("nurse")
    with (
        client.socket("a", camera) as socket,
        client.stream("GET", "/v1/events", headers=bearer(nurse)) as told,
    ):
        for name in ("camera", "nurse"):
            client.delete(f"/v1/tokens/{name}").raise_for_status()
        with pytest.raises(ConnectionClosed, match="revoked"):
            socket.recv(30)
        assert b"event:" not in told.read()


def test_tokens_are_not_stored(client, sqlite):
    token = client.token("nurse")
    assert not any(token.encode() in file.read_bytes() for file in Settings().data_dir.iterdir())


def test_a_sign_on_proxy_counts_only_with_its_secret_and_from_our_own_page(tmp_path):
    secret = "known-to-the-proxy-alone"
    with served(tmp_path, proxy_secret=secret) as (_, client):
        client.token("nurse", "Zoë", wards=["east"])
        del client.headers["Authorization"]

        def me(user="Zoë", **headers):
            sent = {"x-forwarded-user": user.encode(), "x-painwatch-proxy": secret}
            return client.get("/v1/me", headers=sent | headers).json().get("name")

        assert me() == me(origin=client.url) == "Zoë"
        assert me("a stranger") is me(origin="https://elsewhere.example") is None
        assert me(**{"x-painwatch-proxy": "a guess"}) is None
        assert me(**{"sec-fetch-site": "cross-site"}) is None


def test_without_a_proxy_its_header_means_nothing(client):
    client.token("nurse", "Ana")
    del client.headers["Authorization"]
    headers = {"X-Forwarded-User": "Ana", "X-Painwatch-Proxy": ""}
    assert client.get("/v1/me", headers=headers).status_code == 401


def test_the_last_admin_of_all_wards_cannot_be_revoked_by_accident(client):
    ana, ben = (bearer(client.token("admin", name)) for name in ("Ana", "Ben"))
    client.token("admin", "Eve", wards=["east"])
    with ThreadPoolExecutor(2) as pool:
        pairs = (("Ana", ana), ("Ben", ben))
        answers = pool.map(lambda p: client.delete(f"/v1/tokens/{p[0]}", headers=p[1]), pairs)
        assert sorted(answer.status_code for answer in answers) == [204, 409]
    (last,) = (each["name"] for each in client.items("/v1/tokens") if not each["wards"])
    assert client.delete(f"/v1/tokens/{last}").status_code == 204


def test_a_token_that_another_process_makes_or_revokes_counts_at_once(client):
    token = bearer(run("token", "create", "Ana", "--role", "nurse").stdout.strip())
    assert client.get("/v1/me", headers=token).status_code == 200
    run("token", "revoke", "Ana")
    assert client.get("/v1/me", headers=token).status_code == 401
