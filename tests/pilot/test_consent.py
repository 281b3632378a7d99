"""A ward can require an admission, and can store no pictures."""

from scripted import calm, grimace
from support import ask, eventually, jpeg, streaming


def test_no_frame_is_analysed_or_shown_until_an_admission(client):
    client.put("/v1/beds/earlier", json={"ward": "east"})
    client.put("/v1/wards/east", json={"require_admission": True})
    client.put("/v1/beds/a", json={"ward": "east"})
    for bed in ("earlier", "a"):
        with client.socket(bed) as stream:
            assert ask(stream, jpeg(grimace()))["status"] == "discharged"
            assert "until its patient is admitted" in client.get(f"/v1/beds/{bed}/snapshot").text
    for path, body in (("pause", {}), ("assessments", {"scale": "NRS", "score": 1})):
        assert client.post(f"/v1/beds/a/{path}", json=body).status_code == 409
    assert client.items("/v1/stays") == []
    with client.socket("a") as stream:
        client.make("/v1/beds/a/admit")
        assert ask(stream, jpeg(calm()))["status"] == "ok"


def test_a_stay_that_a_camera_opened_does_not_slip_under_the_rule(client):
    client.put("/v1/wards/strict", json={"require_admission": True})
    client.put("/v1/beds/b", json={"ward": "strict"})
    stay = client.raise_alarm("a", ward="east")["stay"]
    for refused in (
        client.put("/v1/wards/east", json={"require_admission": True}),
        client.put("/v1/beds/a", json={"ward": "strict"}),
        client.patch(f"/v1/stays/{stay}", json={"bed": "b"}),
    ):
        assert (refused.status_code, "bed 'a' has an anonymous stay" in refused.text) == (409, True)
    assert client.get("/v1/wards/east").json()["require_admission"] is False
    client.make("/v1/beds/a/admit", patient="P-1")
    client.put("/v1/wards/east", json={"require_admission": True}).raise_for_status()


def test_a_ward_without_pictures_keeps_none_not_even_during_an_outage(
    client, service, outage, tmp_path
):
    def pictures():
        found = {alarm["bed"]: f"/v1/alarms/{alarm['id']}/frame" for alarm in client.alarms()}
        return {bed for bed, path in found.items() if client.get(path).is_success}

    client.raise_alarm("before", ward="east")
    client.raise_alarm("other", ward="west")
    client.put("/v1/wards/east", json={"store_pictures": False})
    client.raise_alarm("after", ward="east")
    client.put("/v1/beds/outage", json={"ward": "east"})
    client.make("/v1/beds/outage/admit")
    with outage(), streaming("outage", grimace, client.url):
        eventually(lambda: client.alarms(state="raised", bed="outage"))
        assert {entry.picture for entry in service._recorder.entries()} == {None}
    eventually(lambda: client.alarms(bed="outage"))
    assert pictures() == {"other"}
