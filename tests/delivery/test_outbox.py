"""No alarm is lost on the way."""

import gc
import time

import pytest

from painwatch.store import failing as failing_destinations
from painwatch.store.database import OverdueError
from receivers import Hl7, Mail, Webhooks, listening
from scripted import grimace
from support import bearer, eventually, play, served


# aiosmtpd leaves its connections unclosed when it is stopped in the middle of them.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.slow
def test_1000_alarms_arrive_though_receivers_fail_and_the_server_is_killed(tmp_path):
    def raise_alarms(client, count):
        with client.socket("a") as socket:
            play(socket, grimace, count / 50, rate=50)
        raised.extend([None] * count)
        eventually(lambda: len(client.items("/v1/alarms", kind="pain", limit=1000)) == len(raised))

    raised = []
    with Webhooks() as hook, Hl7() as hl7, Mail() as mail:
        receivers = hook, hl7, mail
        with served(tmp_path) as (server, client):
            client.put("/v1/beds/a", json={"policy": "every_frame", "escalate_seconds": 3600})
            for receiver in receivers:
                receiver.subscribe(client, kinds=["pain"])
            for mood in ("accept", "refuse", "hang"):
                hook.mood = hl7.mood = mail.mood = mood
                raise_alarms(client, 200)
            for receiver in receivers:
                receiver.mood = "accept"
                receiver.stop()
            raise_alarms(client, 200)
            before = len(hook.got)
            for receiver in receivers:
                receiver.start()
            eventually(lambda: len(hook.got) > before + 20)
            server.kill()
        with served(tmp_path) as (_, client):
            raise_alarms(client, 200)
            eventually(lambda: not any(d["waiting"] for d in client.items("/v1/destinations")), 300)
            uids = {alarm["uid"] for alarm in client.items("/v1/alarms", kind="pain", limit=1000)}
    gc.collect()
    assert len(uids) == 1000 <= len(mail.got)
    assert {alarm["uid"] for alarm in hook.raised()} == uids
    assert uids <= {text.split("|")[9] for text in hl7.got}
    # On a slow machine the database falls behind. Some events are then sent unstored as well,
    # and their alarms are told again once they are stored.
    without_repeats = {each["id"]: each for each in hook.got}
    by_alarm = {}
    for each in without_repeats.values():
        by_alarm.setdefault(each["data"]["uid"], []).append(each["type"])
    assert by_alarm.keys() == uids
    orders = {(first, *set(later)) for first, *later in by_alarm.values()}
    assert orders == {("alarm.raised", "alarm.updated")}


def test_a_hanging_destination_holds_up_no_other(client):
    with Webhooks() as slow, Webhooks() as well:
        slow.subscribe(client).mood = "hang"
        well.subscribe(client)
        client.raise_alarm("a", policy="every_frame")
        eventually(lambda: len(well.raised()) == 10)
        attempts = client.items("/v1/alarms/1/deliveries")
        assert {each["attempts"] for each in attempts if each["destination"] == slow.id} == {0}


def test_one_that_keeps_failing_raises_an_alarm_that_clears_when_it_is_back(client, monkeypatch):
    monkeypatch.setattr(failing_destinations, "ALARM_AFTER_SECONDS", 1)
    with Webhooks() as failing, Webhooks() as well:
        failing.subscribe(client, name="nurse call").mood = "refuse"
        well.subscribe(client)
        client.raise_alarm("a")
        told = eventually(lambda: well.raised()[1:])[0]
        assert (told["cause"], told["detail"][:10]) == ("delivery_failing", "nurse call")
        failing.mood = "accept"
        eventually(lambda: client.get(f"/v1/alarms/{told['id']}").json()["state"] == "resolved")
        assert [alarm["cause"] for alarm in failing.raised()] == ["pain"]


@pytest.mark.slow
def test_of_two_servers_one_makes_each_escalation_and_delivery(shared_database, tmp_path):
    with served(tmp_path / "1") as (_, one), served(tmp_path / "2") as (_, two), Webhooks() as hook:
        hook.subscribe(one, kinds=["pain"])
        for bed, client in enumerate((one, two) * 3):
            client.raise_alarm(str(bed), escalate_seconds=1)
        eventually(lambda: sum(each["type"] == "alarm.escalated" for each in hook.got) >= 18)
    steps = [(e["data"]["bed"], e["data"]["escalation"]) for e in hook.got if "esc" in e["type"]]
    assert sorted(steps) == [(str(bed), step) for bed in range(6) for step in (1, 2, 3)]
    assert len({each["id"] for each in hook.got}) == len(hook.got)


def test_every_ward_that_relies_on_a_failing_destination_is_told(client, monkeypatch):
    def told():
        return sorted(
            (a["ward"], a["bed"]) for a in client.alarms(kind="technical", state="raised")
        )

    monkeypatch.setattr(failing_destinations, "ALARM_AFTER_SECONDS", 0.5)
    for bed, ward in (("e1", "east"), ("w1", "west"), ("w2", "west"), ("n1", "north")):
        client.put(f"/v1/beds/{bed}", json={"ward": ward})
    west = bearer(client.token("nurse", wards=["west"]))
    with Webhooks() as failing, Hl7() as hl7:
        failing.subscribe(client, wards=["east", "west"]).mood = "refuse"
        hl7.subscribe(client, kinds=["technical"])
        client.raise_alarm("e2", ward="east")
        assert eventually(told) == [("east", "e2"), ("west", "w1")]
        (shown,) = client.get("/v1/alarms?bed=w1", headers=west).json()["items"]
        assert (shown["cause"], shown["stay"]) == ("delivery_failing", None)
        assert "None" not in eventually(lambda: hl7.got)[0]
        client.make("/v1/beds/e2/discharge")
        assert len(told()) == 2
        client.delete(f"/v1/destinations/{failing.id}").raise_for_status()
        assert told() == []
    client.delete("/v1/beds/w1").raise_for_status()


def test_a_destination_that_takes_other_messages_is_failing_while_a_call_waits(client, monkeypatch):
    def failing():
        return [a for a in client.alarms(state="raised") if a["cause"] == "delivery_failing"]

    class Choosy(Webhooks):
        refused = "a"

        def takes(self, message):
            return message["data"]["bed"] != self.refused and super().takes(message)

    monkeypatch.setattr(failing_destinations, "ALARM_AFTER_SECONDS", 0.5)
    monkeypatch.setattr(failing_destinations, "_LATE_CALL_SECONDS", 0.2)
    with Choosy() as hook:
        hook.subscribe(client)
        client.raise_alarm("a")
        (told,) = eventually(failing)
        other = client.raise_alarm("b")
        eventually(lambda: client.items(f"/v1/alarms/{other['id']}/deliveries")[0]["delivered_at"])
        assert [alarm["id"] for alarm in failing()] == [told["id"]]
        hook.refused = None
        eventually(lambda: not failing())


def test_an_alarm_that_is_stored_just_before_the_database_hangs_is_still_told(
    client, service, monkeypatch
):
    def hang(*_):
        raise OverdueError

    with Webhooks() as hook, listening(client.url) as heard:
        hook.subscribe(client)
        client.raise_alarm("before")
        eventually(lambda: heard and hook.got)
        monkeypatch.setattr("painwatch.store.events.news", hang)
        monkeypatch.setattr("painwatch.store.outbox.destinations_with_work", hang)
        monkeypatch.setattr("painwatch.store.outbox.claim", hang)
        alarm = client.raise_alarm("a")
        eventually(
            lambda: (None, "alarm.raised", alarm["id"]) in [(*e[:2], e[2]["id"]) for e in heard]
        )
        eventually(lambda: alarm["uid"] in [each["id"] for each in hook.got])


def test_a_phone_that_rang_during_an_outage_does_not_ring_again_afterwards(client, outage):
    with Mail() as mail:
        mail.subscribe(client)
        client.raise_alarm("before")
        client.put("/v1/beds/a", json={})
        client.make("/v1/beds/a/admit")
        eventually(lambda: mail.got and client.items("/v1/alarms/1/deliveries")[0]["delivered_at"])
        with outage(), client.socket("a") as socket:
            play(socket, grimace, 1)
            eventually(lambda: len(mail.got) == 2)
            time.sleep(0.5)
        eventually(lambda: client.items("/v1/alarms/2/deliveries")[0]["delivered_at"])
    assert len(mail.got) == 2
