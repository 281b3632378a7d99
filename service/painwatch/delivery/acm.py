"""Writes an alarm as IHE Alert Communication Management (PCD-04): HL7 2.6 ORU^R40.

It follows the ACM gateway of IHE's SDPi profile, whose requirements are cited by their numbers.
"""

import uuid
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from painwatch.core.alarm import Alarm, Cause, State
from painwatch.delivery.message import Message
from painwatch.hl7v2 import escape, segment, timestamp

_Fields = Mapping[int, object]

_PROFILE = "IHE_PCD_ACM_001^IHE PCD^1.3.6.1.4.1.19376.1.6.1.4.1^ISO"
_EQUIPMENT_NAMESPACE = uuid.UUID("5b0f6f0e-6f1c-4a55-9a53-7d1c8f0b2a41")
_ALARM = "196616^MDC_EVT_ALARM^MDC"
_SOURCE = "68480^MDC_ATTR_ALERT_SOURCE^MDC"
_PHASE = "68481^MDC_ATTR_EVENT_PHASE^MDC"
_STATE = "68482^MDC_ATTR_ALARM_STATE^MDC"
_INACTIVATION = "68483^MDC_ATTR_ALARM_INACTIVATION_STATE^MDC"
_PRIORITY = "68484^MDC_ATTR_ALARM_PRIORITY^MDC"
_TYPE = "68485^MDC_ATTR_ALERT_TYPE^MDC"


def _own_code(code: str) -> str:
    """Returns a code of Painwatch's own, for something that the MDC nomenclature lacks."""
    return f"{code}^{code.upper().replace('-', '_')}^99PAINWATCH"


_SYSTEM = _own_code("pain-monitor")
_MODULE = _own_code("face-analysis")
_CHANNEL = _own_code("camera")


class _Standing(NamedTuple):
    """How an alert stands, in the profile's terms."""

    state: str
    inactivation: str
    priority: str

    @classmethod
    def of(cls, alarm: Alarm, time: datetime) -> "_Standing":
        state = "active"
        if alarm.state is State.RESOLVED:
            state = "inactive"
        elif alarm.ended_at:
            state = "latched"
        inactivation = "enabled"
        if alarm.acknowledged_at:
            inactivation = "alert-acknowledged"
        elif state == "active" and alarm.silenced_until and alarm.silenced_until > time:
            inactivation = "audio-paused"
        return cls(state, inactivation, "PM" if alarm.medium else "PL")


_OF_A_TEST = _Standing("inactive", "enabled", "PN")


def oru_r40(url: str, message: Message) -> str:
    """Writes a message as HL7. The URL's query may give `sender`, `application` and `facility`."""
    names = {key: values[0] for key, values in parse_qs(urlsplit(url).query).items()}
    sender = names.get("sender", "")
    alarm = message.alarm
    segments = [_header(names, message)]
    if alarm and alarm.stay is not None:
        segments.append(_patient(alarm))
    if alarm:
        inpatient = "I"
        place = f"{escape(alarm.ward)}^^{escape(alarm.bed)}"
        segments.append(segment("PV1", {2: inpatient, 3: place}))
    segments.append(_request(message, sender))
    observations = [*_devices(alarm, sender), *_facets(message, sender)]
    for number, fields in enumerate(observations, 1):
        segments.append(segment("OBX", {1: number, **fields}))
    return "".join(segments)


def _header(names: Mapping[str, str], message: Message) -> str:
    fields = {
        3: "PAINWATCH",
        4: escape(names.get("sender")),
        5: escape(names.get("application")),
        6: escape(names.get("facility")),
        7: timestamp(message.time),
        9: "ORU^R40^ORU_R40",
        10: message.id,
        11: "P",  # Production.
        12: "2.6",
        15: "AL",  # Always acknowledge receipt.
        16: "NE",  # Never send an application's acknowledgement.
        18: "UNICODE UTF-8",
        21: _PROFILE,
    }
    return segment("MSH", fields)


def _patient(alarm: Alarm) -> str:
    """Identifies the patient by their reference, or else by the stay as a visit number."""
    identifier = f"{alarm.stay}^^^PAINWATCH^VN"
    if alarm.patient:
        identifier = f"{escape(alarm.patient)}^^^^PI"
    unspecified_name = "^^^^^^U"
    is_unknown = "N" if alarm.patient else "Y"
    return segment("PID", {3: identifier, 5: unspecified_name, 31: is_unknown})


def _equipment(*names: str) -> uuid.UUID:
    return uuid.uuid5(_EQUIPMENT_NAMESPACE, "/".join(names))


def _identifier(entity: object, equipment: uuid.UUID) -> str:
    return f"{entity}^^{equipment}^UUID"


def _equipment_identifier(*names: str) -> str:
    return _identifier(_equipment(*names), _equipment(*names))


def _request(message: Message, sender: str) -> str:
    """A receiver's first message bears the alarm's uid, and later ones name that as the parent."""
    system = _equipment(sender)
    fields = {
        1: "1",
        2: _identifier("PAINWATCH", system),
        3: _identifier(message.id, system),
        4: _ALARM,
        7: timestamp(message.time),
    }
    if message.alarm and _phase(message) == "start":
        fields[3] = _identifier(message.alarm.uid, system)
    elif message.alarm:
        fields[29] = "^" + _identifier(message.alarm.uid, system).replace("^", "&")
    return segment("OBR", fields)


def _devices(alarm: Alarm | None, sender: str) -> list[_Fields]:
    """Places the alert in the containment tree: the system, the bed's module, its channel."""
    module = _equipment_identifier(sender, alarm.bed if alarm else "")
    no_result = "X"
    return [
        {3: _SYSTEM, 4: "1.0.0.0", 11: no_result, 18: _equipment_identifier(sender)},
        {3: _MODULE, 4: "1.1.0.0", 11: no_result, 18: module},
        {3: _CHANNEL, 4: "1.1.1.0", 11: no_result},
    ]


def _facets(message: Message, sender: str) -> list[_Fields]:
    """Returns the seven observations that make up an alert, in the profile's order."""
    alarm = message.alarm
    phase = _phase(message)
    standing = _Standing.of(alarm, message.time) if alarm else _OF_A_TEST
    if alarm is None:
        kind = "SA"
        event, source = _technical("test", "Test message: no alarm", _SYSTEM)
    elif alarm.kind == "pain":
        kind = "SP"
        event, source = _physiological(alarm)
    else:
        kind = "ST"
        at_fault = _CHANNEL if alarm.is_about_sight else _SYSTEM
        event, source = _technical(alarm.cause, _text(alarm), at_fault)

    facets: list[_Fields] = [
        {**event, 14: timestamp(_changed_at(message, phase)), 18: _equipment_identifier(sender)},
        source,
        {2: "ST", 3: _PHASE, 5: phase},
        {2: "ST", 3: _STATE, 5: standing.state},
        {2: "ST", 3: _INACTIVATION, 5: standing.inactivation},
        {2: "ST", 3: _PRIORITY, 5: standing.priority},
        {2: "ST", 3: _TYPE, 5: kind},
    ]
    return [{**each, 4: f"1.1.1.1.{number}", 11: "R"} for number, each in enumerate(facets, 1)]


def _physiological(alarm: Alarm) -> tuple[_Fields, _Fields]:
    """Returns the event, and as its source the estimate that led to it."""
    event = {2: "ST", 3: _ALARM, 5: escape(_text(alarm))}
    if alarm.cause is Cause.HIGH_VAS and alarm.vas is not None:
        return event, {2: "NM", 3: _own_code("estimated-vas"), 5: alarm.vas, 6: "{score}^^UCUM"}
    return event, {2: "ST", 3: _own_code("estimated-level"), 5: alarm.level}


def _technical(code: str, text: str, source: str) -> tuple[_Fields, _Fields]:
    event = {2: "CWE", 3: _ALARM, 5: f"{_own_code(code)}^^^^^^{escape(text)}"}
    return event, {2: "CWE", 3: _SOURCE, 5: source}


def _phase(message: Message) -> str:
    """Names the change since this receiver's last message about the alarm."""
    if message.alarm is None:
        return "tpoint"
    standing = _Standing.of(message.alarm, message.time)
    before = message.before and _Standing.of(message.before, message.time)
    if standing.state == "inactive":
        return "reset" if before and before.state == "latched" else "end"
    if before is None:
        return "start"
    # R8078: it is an update as soon as anything but the priority has changed.
    if standing.priority == "PM" and before == standing._replace(priority="PL"):
        return "escalate"
    return "update"


def _changed_at(message: Message, phase: str) -> datetime:
    if message.alarm and phase == "start":
        return message.alarm.time
    if message.alarm and message.alarm.ended_at and phase == "end":
        return message.alarm.ended_at
    return message.time


def _text(alarm: Alarm) -> str:
    text = alarm.words
    if alarm.vas is not None:
        text += f", estimated VAS {alarm.vas:g}"
    if alarm.escalation and alarm.state is State.RAISED:
        text += f", unanswered at step {alarm.escalation}"
    if alarm.detail:
        text += f": {alarm.detail}"
    return text
