"""Shadow alarms are stored and reach nobody, and a change of mode leaves nobody in silence."""

import time

import pytest

from bedside import Bedside
from painwatch.core import actions
from painwatch.core.ward import WardRules
from receivers import Webhooks, listening
from scripted import calm, grimace
from support import eventually, play, streaming


def set_mode(bed, mode):
    bed.do(actions.Configure, "east", WardRules(), {"mode": mode})


def test_each_episode_is_one_shadow_alarm_that_never_escalates_or_waits():
    bed = Bedside(rested=3, mode="shadow", escalate_seconds=1, remind_seconds=2)
    for _ in range(2):
        bed.show("low", 5)
        bed.do(actions.Acknowledge, "Ana", bed.alarms[-1].uid)
        bed.show("severe", 5)
        bed.show("none", 16)
    bed.show("severe", 5)
    bed.wait(20)
    facts = [(a.cause, a.shadow, a.state, a.escalation, a.escalates_at) for a in bed.alarms]
    assert facts == [("pain", True, "resolved", 0, None)] * 3 + [
        ("camera_lost", True, "raised", 0, None)
    ]


@pytest.mark.parametrize("stored_in_time", [True, False])
def test_going_live_calls_at_once_for_pain_and_faults_that_go_on(stored_in_time):
    for shown, cause in (("severe", "pain"), ("no_face", "face_out_of_sight")):
        bed = Bedside(rested=3, mode="shadow", out_of_sight_seconds=10)
        bed.show(shown, 12)
        ahead = bed.bed
        set_mode(bed, "live") if stored_in_time else keep_own_alarms(bed, ahead)
        bed.show(shown, 0.6)
        assert [(a.cause, a.shadow, a.end_reason) for a in bed.alarms] == [
            (cause, True, "mode_changed"),
            (cause, False, None),
        ]


def keep_own_alarms(bed, ahead):
    """As a server does while its decisions wait for the database."""
    live = ahead.options.model_copy(update={"mode": "live"})
    fields = {name: getattr(ahead, name) for name in ahead.__dataclass_fields__}
    bed.state.bed = type(ahead)(**fields | {"options": live})


def test_an_unanswered_alarm_still_needs_its_nurse_after_the_bed_goes_into_shadow():
    bed = Bedside(rested=3, escalate_seconds=10)
    bed.show("severe", 2)
    set_mode(bed, "shadow")
    bed.show("severe", 10)
    live, shadow = bed.alarms
    assert (live.state, live.escalation, live.repeats, shadow.shadow) == ("raised", 1, 0, True)


def test_a_shadow_verdict_teaches_the_baseline_nothing():
    bed = Bedside(rested=3, mode="shadow")
    bed.show("moderate", 2)
    bed.judge(bed.alarms[0], "false_alarm")
    assert bed.bed.vouched_faces == []


def test_nothing_of_a_shadow_alarm_is_told_listed_or_exported(client, outage):
    client.put("/v1/beds/a", json={"mode": "shadow", "escalate_seconds": 1, "quiet_seconds": 1})
    with Webhooks() as hook, listening(client.url) as heard:
        hook.subscribe(client)
        with streaming("a", grimace, client.url):
            (alarm,) = eventually(lambda: client.alarms(shadow=True))
            time.sleep(1.5)
            assert client.get("/v1/station").json()["alarms"] == []
            assert client.get("/v1/beds/a").json()["listening"] is False
            assert client.get("/fhir/Flag").json()["total"] == 0
        eventually(lambda: client.alarms(shadow=True, state="resolved"))
        with outage(), streaming("a", grimace, client.url):
            eventually(lambda: client.alarms(shadow=True, state="raised"))
            time.sleep(0.5)
            assert client.alarms(state="raised") == []
            assert client.get("/v1/station").json()["alarms"] == []
        eventually(lambda: len(client.alarms(shadow=True)) == 2)
        assert client.alarms() == client.alarms(bed="a") == []
        assert '"alarm"' not in client.get("/v1/beds/a/timeline.csv").text
        assert client.get("/v1/handover").json()["patients"][0]["pain_alarms"] == 0

        live = client.raise_alarm("b")
        eventually(lambda: hook.got and heard)
        assert {told["uid"] for *_, told in heard} == {live["uid"]}
        assert client.items(f"/v1/alarms/{alarm['id']}/deliveries") == []

    assert client.get(f"/v1/alarms/{alarm['id']}/frame").content[:2] == b"\xff\xd8"
    client.make(f"/v1/alarms/{alarm['id']}/acknowledge", verdict="true_alarm")
    assert [each["id"] for each in client.alarms(shadow=True, judged=True)] == [alarm["id"]]
    assert len(client.alarms(shadow=True, judged=False)) == 1
    report = client.get("/v1/report").json()
    assert (report["alarms"], report["shadow_alarms"], report["true_share"]) == (3, 2, 1)
    assert report["time_to_answer"]["answered"] == 0


def test_a_wards_mode_goes_to_its_beds_and_does_not_follow_one_that_leaves(client):
    def modes():
        return "".join(bed["mode"][0] for bed in client.items("/v1/beds"))

    for bed, ward in (("a", "east"), ("b", "east"), ("c", "west")):
        client.put(f"/v1/beds/{bed}", json={"ward": ward})
    client.put("/v1/wards/east", json={"mode": "shadow"})
    client.put("/v1/beds/d", json={"ward": "east"})
    assert modes() == "ssls"
    client.put("/v1/beds/a", json={"mode": "live"})
    client.put("/v1/beds/b", json={"ward": "west"})
    ward = client.put("/v1/wards/east", json={"time_zone": "asia/tokyo"}).json()
    assert (modes(), ward["beds_in_shadow"], ward["time_zone"]) == ("llls", ["d"], "Asia/Tokyo")
    client.put("/v1/wards/east", json={"mode": "live"})
    assert modes() == "llll"


def test_pain_that_is_moved_from_a_shadow_bed_to_a_live_one_calls(client):
    client.put("/v1/beds/a", json={"mode": "shadow"})
    client.put("/v1/beds/b", json={})
    with client.socket("a") as stream:
        play(stream, calm, 1)
        play(stream, grimace, 1)
    (shadow,) = eventually(lambda: client.alarms(shadow=True))
    client.patch(f"/v1/stays/{shadow['stay']}", json={"bed": "b"}).raise_for_status()
    assert client.raise_alarm("b")["stay"] == shadow["stay"]
    assert client.alarms(shadow=True)[0]["end_reason"] == "mode_changed"
