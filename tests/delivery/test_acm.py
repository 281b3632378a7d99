"""HL7 alarms against the ACM gateway of IHE's SDPi profile, whose requirements have numbers."""

from datetime import timedelta

import pytest
from hl7apy.parser import parse_message

from painwatch.core.alarm import Alarm
from painwatch.delivery.acm import oru_r40
from painwatch.delivery.message import Message
from painwatch.hl7v2 import timestamp
from painwatch.times import now
from receivers import Hl7
from scripted import calm
from support import eventually, play

ONSET = now()
LATER = ONSET + timedelta(seconds=30)
PAIN = {"kind": "pain", "cause": "pain", "level": "low", "time": ONSET}
ENDED = {"ended_at": LATER}
ANSWERED = {"state": "acknowledged", "acknowledged_at": LATER}
SILENCED = {"silenced_until": LATER + timedelta(seconds=60)}


def alarm(**fields):
    return Alarm(uid="u1", bed="a", ward="east", stay=1, patient="P", bundle="", **PAIN | fields)


def written(present, before=None):
    message = Message("m2", "alarm.updated", LATER, present, before)
    return parse_message(oru_r40("mllp://h:1", message), find_groups=False)


def standing(message):
    """Phase, state, inactivation and priority."""
    return " ".join(obx.obx_5.to_er7() for obx in list(message.obx)[5:9])


@pytest.mark.parametrize(
    ("before", "present", "expected"),
    [
        (None, {}, "start active enabled PL"),
        (None, {"escalation": 1}, "start active enabled PM"),
        ({}, {"level": "moderate"}, "escalate active enabled PM"),
        ({}, {"escalation": 1}, "escalate active enabled PM"),
        ({"level": "severe"}, {"level": "severe", "escalation": 1}, "update active enabled PM"),
        (SILENCED, {"escalation": 1}, "update active enabled PM"),
        ({}, SILENCED, "update active audio-paused PL"),
        ({}, ANSWERED, "update active alert-acknowledged PL"),
        ({}, ENDED, "update latched enabled PL"),
        (ENDED, {}, "update active enabled PL"),
        (ENDED, ENDED | {"state": "resolved"}, "reset inactive enabled PL"),
        (ANSWERED, ANSWERED | ENDED | {"state": "resolved"}, "end inactive alert-acknowledged PL"),
    ],
)
def test_the_phase_is_the_change_that_this_receiver_sees(before, present, expected):
    before = None if before is None else alarm(**before)
    assert standing(written(alarm(**present), before)) == expected


def test_the_request_names_the_reporter_the_alert_and_its_parent():
    first = written(alarm())
    later = written(alarm(**ENDED), alarm())
    equipment = first.obx[0].obx_18
    assert equipment.ei_1.value == equipment.ei_3.value and equipment.ei_4.value == "UUID"
    assert first.obr.obr_2.ei_1.value == "PAINWATCH"  # R8050
    assert first.obr.obr_3.to_er7() == f"u1^^{equipment.ei_3.value}^UUID"  # R8052
    assert later.obr.obr_3.ei_1.value == "m2"  # R8053
    assert later.obr.obr_7.value == timestamp(LATER)  # R8055
    assert not first.obr.obr_29  # R8056
    assert later.obr.obr_29.to_er7() == "^" + first.obr.obr_3.to_er7().replace("^", "&")
    assert [m.obx[3].obx_14.value for m in (first, later)] == [timestamp(ONSET), timestamp(LATER)]


def test_device_segments_come_first_and_technical_alarms_are_coded():
    pain = written(alarm())
    tree = [(obx.obx_4.value, obx.obx_11.value) for obx in pain.obx]
    assert tree[:4] == [("1.0.0.0", "X"), ("1.1.0.0", "X"), ("1.1.1.0", "X"), ("1.1.1.1.1", "R")]
    assert (pain.obx[4].obx_3.cwe_1.value, pain.obx[4].obx_5.value) == ("estimated-level", "low")

    fault = written(alarm(kind="technical", cause="delivery_failing", detail="a^b", level=None))
    event, source = fault.obx[3], fault.obx[4]
    assert (event.obx_2.value, source.obx_2.value, fault.obx[9].obx_5.value) == ("CWE", "CWE", "ST")
    code = event.obx_5.to_er7().split("^")
    assert (code[0], code[8]) == ("delivery_failing", "Alarms are not being delivered: a\\S\\b")
    assert event.obx_18.to_er7() == fault.obx[0].obx_18.to_er7()


def test_each_receiver_gets_one_start_and_one_ending(client):
    def phases(receiver):
        """Drops repeats by MSH-10, as a receiver is told to."""
        messages = (receiver.parsed(n) for n in range(len(receiver.got)))
        return {each.msh.msh_10.value: standing(each).split()[0] for each in messages}.values()

    with Hl7() as nurse, Hl7() as charge_nurse, Hl7() as latecomer:
        nurse.subscribe(client, kinds=["pain"])
        charge_nurse.subscribe(client, kinds=["pain"], step=1)
        raised = client.raise_alarm("a", escalate_seconds=1, quiet_seconds=1)
        path = f"/v1/alarms/{raised['id']}"
        with client.socket("a") as camera:
            play(camera, calm, 4)
        eventually(lambda: charge_nurse.got and client.get(path).json()["ended_at"])
        eventually(lambda: client.get(path).json()["escalation"] == 3)
        latecomer.subscribe(client)
        client.make(f"{path}/acknowledge")
        client.make(f"{path}/acknowledge", note="afterwards")
        eventually(lambda: not any(each["waiting"] for each in client.items("/v1/destinations")))
    for receiver in (nurse, charge_nurse):
        first, *between, last = phases(receiver)
        assert (first, set(between), last) == ("start", {"update"}, "reset")
        assert receiver.parsed(0).obr.obr_3.ei_1.value == raised["uid"]
        assert receiver.parsed(-1).obr.obr_29.to_er7().startswith(f"^{raised['uid']}&")
    assert latecomer.got == []
