"""What each kind of receiver is sent."""

import re

import pytest

from painwatch.delivery import phones
from receivers import Hl7, Mail, Webhooks
from support import eventually, free_port, served

AWKWARD = "Zoë|^~\\&<b>"


def test_a_webhook_follows_an_alarm_signed_and_in_order(client):
    with Webhooks() as hook:
        hook.subscribe(client)
        alarm = client.raise_alarm("a")
        client.make(f"/v1/alarms/{alarm['id']}/acknowledge")
        client.make("/v1/beds/a/discharge")
        eventually(lambda: hook.got and hook.got[-1]["type"] == "alarm.resolved")
    kinds = [each["type"] for each in hook.got if each["type"] != "alarm.updated"]
    assert kinds == ["alarm.raised", "alarm.acknowledged", "alarm.resolved"]
    assert len({each["id"] for each in hook.got}) == len(hook.got)
    assert hook.got[0]["data"]["uid"] == alarm["uid"]
    path = f"/v1/alarms/{alarm['id']}/deliveries"
    eventually(lambda: all(each["delivered_at"] for each in client.items(path)))
    assert len(client.items(path)) == len(hook.got)


def test_hl7_keeps_delimiters_and_accents_and_waits_for_an_ack_that_accepts(client):
    def plain(field):
        codes = dict(zip("FSRET", "|^~\\&", strict=True))
        return re.sub(r"\\([FSRET])\\", lambda found: codes[found[1]], field.to_er7())

    with Hl7() as hl7:
        hl7.subscribe(client).mood = "refuse"
        client.put(f"/v1/beds/{AWKWARD}", json={"ward": "Süd|2"})
        client.make(f"/v1/beds/{AWKWARD}/admit", patient="É^1&2")
        path = f"/v1/alarms/{client.raise_alarm(AWKWARD)['id']}/deliveries"
        assert "AE" in eventually(lambda: client.items(path)[0]["error"])
        assert client.items(path)[0]["delivered_at"] is None
        hl7.mood = "accept"
        eventually(lambda: client.items(path)[0]["delivered_at"])
    message = hl7.parsed(0)
    place = message.pv1.pv1_3
    assert message.msh.msh_9.to_er7() == "ORU^R40^ORU_R40"
    assert (plain(place.pl_1), plain(place.pl_3)) == ("Süd|2", AWKWARD)
    assert plain(message.pid.pid_3.cx_1) == "É^1&2"
    facets = [obx.obx_5.to_er7() for obx in message.obx]
    assert facets[5:] == ["start", "active", "enabled", "PM", "SP"]


def test_mail_has_neither_picture_nor_patient_and_keeps_markup_as_text(client):
    with Mail() as mail:
        mail.subscribe(client)
        client.put(f"/v1/beds/{AWKWARD}", json={})
        client.make(f"/v1/beds/{AWKWARD}/admit", patient="MRN-123")
        client.raise_alarm(AWKWARD)
        (letter,) = eventually(lambda: mail.got)
    parts = [part for part in letter.walk() if not part.is_multipart()]
    assert AWKWARD in letter["subject"]
    assert {part.get_content_maintype() for part in parts} == {"text"}
    assert not any("MRN" in text for text in (str(letter), *(p.get_content() for p in parts)))
    assert not any("<b>" in p.get_content() for p in parts if p.get_content_subtype() == "html")


def test_destinations_choose_place_kind_and_step(client):
    with Webhooks() as east, Webhooks() as bed, Webhooks() as faults, Webhooks() as charge:
        east.subscribe(client, wards=["east"])
        bed.subscribe(client, beds=["b"])
        faults.subscribe(client, kinds=["technical"])
        charge.subscribe(client, step=1)
        client.raise_alarm("a", ward="east")
        client.raise_alarm("b", ward="west", escalate_seconds=1)
        eventually(lambda: charge.got and east.got and bed.got)
    heard = [{each["data"]["bed"] for each in hook.got} for hook in (east, bed, faults, charge)]
    assert heard == [{"a"}, {"b"}, set(), {"b"}]
    assert charge.got[0]["type"] == "alarm.escalated"


@pytest.mark.parametrize("kind", [Webhooks, Hl7, Mail])
def test_a_test_message_says_how_it_went(client, kind):
    with kind() as receiver:
        path = f"/v1/destinations/{receiver.subscribe(client).id}/test"
        assert client.make(path) == {"delivered": True, "error": None}
        assert len(receiver.got) == 1
    assert client.make(path)["error"]
    assert client.alarms() == []


@pytest.mark.parametrize("url", ["nonsense", "http://", "mllp://127.0.0.1", "nosuch://127.0.0.1"])
def test_an_unusable_url_is_refused(client, url):
    assert client.post("/v1/destinations", json={"url": url}).status_code == 422


def test_a_destinations_secrets_are_not_shown_again(client):
    made = client.make("/v1/webhooks", url=f"http://me:hunter2@127.0.0.1:{free_port()}/hunter2")
    shown = client.get("/v1/destinations").text + client.get("/v1/audit").text
    assert "hunter2" not in shown and made["secret"] not in shown


@pytest.mark.slow
def test_a_server_sends_its_heartbeat_and_warns_when_nobody_listens(tmp_path):
    with (
        Webhooks() as hook,
        served(tmp_path, heartbeat_url=f"http://127.0.0.1:{hook.port}/beat") as (_, client),
    ):
        assert client.put("/v1/beds/a", json={}).json()["listening"] is False
        with client.socket("a") as socket:
            log = tmp_path / "server.log"
            eventually(lambda: socket.send(b"x") or "Nobody is listening" in log.read_text())
        hook.subscribe(client)
        eventually(lambda: client.get("/v1/beds/a").json()["listening"])
        eventually(lambda: "/beat" in hook.got)


def test_a_deleted_destination_leaves_the_record_of_its_deliveries_and_no_secret(client, service):
    with Webhooks() as hook:
        hook.subscribe(client, name="pager")
        path = f"/v1/alarms/{client.raise_alarm('a')['id']}"
        eventually(lambda: client.items(f"{path}/deliveries")[0]["delivered_at"])
        hook.mood = "refuse"
        client.make(f"{path}/acknowledge")
        eventually(lambda: any(each["error"] for each in client.items(f"{path}/deliveries")))
        client.delete(f"/v1/destinations/{hook.id}").raise_for_status()
    record = {each["event"]: each for each in client.items(f"{path}/deliveries")}
    first, last = record["alarm.raised"], record["alarm.acknowledged"]
    assert (first["name"], bool(first["delivered_at"])) == ("pager", True)
    assert (last["delivered_at"], last["error"]) == (None, "the destination was deleted")
    assert client.items("/v1/destinations") == []
    assert client.delete(f"/v1/destinations/{hook.id}").status_code == 404
    with service.database.read() as connection:
        assert connection.exec_driver_sql("SELECT url, secret FROM destinations").all() == [
            ("", "")
        ]


def test_an_edited_destination_keeps_its_secret_and_gets_what_waited(client):
    with Webhooks() as old, Webhooks() as new:
        old.subscribe(client, name="pager", wards=["east"]).mood = "refuse"
        new.secret = old.secret
        alarm = client.raise_alarm("a", ward="east")
        path = f"/v1/destinations/{old.id}"
        assert client.patch(path, json={"url": "mllp://127.0.0.1:1"}).status_code == 422
        change = {"url": f"http://127.0.0.1:{new.port}/hunter2", "wards": None}
        shown = client.patch(path, json=change).json()
        assert (shown["name"], shown["wards"]) == ("pager", None)
        assert eventually(new.raised)[0]["uid"] == alarm["uid"]
    assert client.items("/v1/audit")[0]["action"] == "change_destination"
    assert "hunter2" not in client.get("/v1/audit").text + str(shown)


def test_an_apprise_url_keeps_its_own_timeouts():
    (own,) = phones._notifier("json://127.0.0.1?cto=12&rto=30")
    (plain,) = phones._notifier("mailto://127.0.0.1?from=a@ward.example&to=b@ward.example")
    assert (own.request_timeout, plain.request_timeout) == ((12, 30), (5, 5))
