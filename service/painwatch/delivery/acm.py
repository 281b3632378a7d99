"""Sends alarms as IHE Alert Communication Management (PCD-04): HL7 2.6 ORU^R40 over MLLP."""

import asyncio
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import hl7
from hl7.mllp import InvalidBlockError, open_hl7_connection

from painwatch.core.alarm import Alarm, State
from painwatch.delivery.message import TIMEOUT_SECONDS, Message, NotDeliveredError
from painwatch.store.destinations import Destination

_PROFILE = "IHE_PCD_ACM_001^IHE PCD^1.3.6.1.4.1.19376.1.6.1.4.1^ISO"
_ALARM_CODE = "196616^MDC_EVT_ALARM^MDC"
_ACCEPTING_ACK_CODES = ("AA", "CA")
_PHASES = {
    "alarm.raised": "start",
    "alarm.escalated": "escalate",
    "alarm.acknowledged": "inactivation",
    "alarm.resolved": "end",
}

# The library's own escaping also turns accents into hex, which few receivers turn back.
_DELIMITER_ESCAPES = {"|": "\\F\\", "^": "\\S\\", "~": "\\R\\", "\\": "\\E\\", "&": "\\T\\"}
_CONTROL_ESCAPES = {chr(code): f"\\X{code:02X}\\" for code in range(32)}
_ESCAPES = str.maketrans(_DELIMITER_ESCAPES | _CONTROL_ESCAPES)


class _Facets(NamedTuple):
    """What PCD-04 says about an alert, in one OBX segment each."""

    text: str
    source: str
    phase: str
    state: str
    inactivation: str
    priority: str
    type: str


_FACET_CODES = _Facets(
    text=_ALARM_CODE,
    source="68480^MDC_ATTR_ALERT_SOURCE^MDC",
    phase="68481^MDC_ATTR_EVENT_PHASE^MDC",
    state="68482^MDC_ATTR_ALARM_STATE^MDC",
    inactivation="68483^MDC_ATTR_ALARM_INACTIVATION_STATE^MDC",
    priority="68484^MDC_ATTR_ALARM_PRIORITY^MDC",
    type="68485^MDC_ATTR_ALERT_TYPE^MDC",
)
_TEST_FACETS = _Facets(
    text="Test message: no alarm",
    source="Painwatch",
    phase="tpoint",
    state="inactive",
    inactivation="enabled",
    priority="PN",  # None.
    type="SA",  # Advisory.
)


def check(url: str) -> None:
    """Raises ValueError unless the URL names a host and a port."""
    parts = urlsplit(url)
    if not parts.hostname or not parts.port:
        raise ValueError("an HL7 receiver's URL is like mllp://host:2575")


def send(destination: Destination, message: Message) -> None:
    """Sends a message once. Raises NotDeliveredError unless the receiver's ACK accepts it."""
    try:
        text = oru_r40(destination.url, message)
        answer = asyncio.run(_exchange(destination.url, text))
        ack = hl7.parse(answer.decode("latin-1"))
        code = ack["MSA.F1"]
        acknowledged_id = ack["MSA.F2"]
    except TimeoutError:
        raise NotDeliveredError(f"no ACK within {TIMEOUT_SECONDS:g} s") from None
    except (OSError, EOFError) as error:
        raise NotDeliveredError(f"no ACK: {type(error).__name__}") from None
    except (InvalidBlockError, hl7.HL7Exception, LookupError, ValueError):
        raise NotDeliveredError("the answer is not an HL7 ACK") from None
    if acknowledged_id != message.id:
        raise NotDeliveredError("the ACK is for another message")
    if code not in _ACCEPTING_ACK_CODES:
        raise NotDeliveredError(f"the ACK refuses it with {code[:2]}")


async def _exchange(url: str, text: str) -> bytes:
    """Sends one MLLP block on a new connection, and returns the block that answers it."""
    parts = urlsplit(url)
    tls = True if parts.scheme == "mllps" else None
    async with asyncio.timeout(TIMEOUT_SECONDS):
        reader, writer = await open_hl7_connection(parts.hostname, parts.port, ssl=tls)
        try:
            writer.writeblock(text.encode())
            return bytes(await reader.readblock())
        finally:
            writer.close()


def oru_r40(url: str, message: Message) -> str:
    """Writes a message as HL7. The URL's query may give `sender`, `application` and `facility`."""
    segments = [_header_segment(url, message)]
    if message.alarm and message.alarm.stay is not None:
        segments.append(_patient_segment(message.alarm))
    if message.alarm:
        segments.append(_visit_segment(message.alarm))
    segments.append(_request_segment(message))
    segments.extend(_observation_segments(message))
    return "\r".join(segments) + "\r"


def _header_segment(url: str, message: Message) -> str:
    query = parse_qs(urlsplit(url).query)
    names = {key: _escape(values[0]) for key, values in query.items()}
    fields = {
        2: "^~\\&",
        3: "PAINWATCH",
        4: names.get("sender", ""),
        5: names.get("application", ""),
        6: names.get("facility", ""),
        7: _timestamp(message.time),
        9: "ORU^R40^ORU_R40",
        10: message.id,
        11: "P",  # Production.
        12: "2.6",
        15: "AL",  # Always acknowledge receipt.
        16: "NE",  # Never send an application's acknowledgement.
        18: "UNICODE UTF-8",
        21: _PROFILE,
    }
    # MSH-1 is the separator itself.
    return _segment("MSH", fields, first_field=2)


def _patient_segment(alarm: Alarm) -> str:
    """Identifies the patient by their reference, or else by the stay as a visit number."""
    identifier = f"{alarm.stay}^^^PAINWATCH^VN"
    if alarm.patient:
        identifier = f"{_escape(alarm.patient)}^^^^PI"
    unspecified_name = "^^^^^^U"
    return _segment("PID", {3: identifier, 5: unspecified_name})


def _visit_segment(alarm: Alarm) -> str:
    inpatient = "I"
    location = f"{_escape(alarm.ward)}^^{_escape(alarm.bed)}"
    return _segment("PV1", {2: inpatient, 3: location})


def _request_segment(message: Message) -> str:
    fields = {1: "1", 3: f"{message.id}^PAINWATCH", 4: _ALARM_CODE, 7: _timestamp(message.time)}
    if message.alarm:
        fields[7] = _timestamp(message.alarm.time)
        # The parent, which ties together all the messages of one alarm.
        fields[29] = f"^{message.alarm.uid}&PAINWATCH"
    return _segment("OBR", fields)


def _observation_segments(message: Message) -> list[str]:
    time = _timestamp(message.time)
    facets = zip(_FACET_CODES, _facets(message), strict=True)
    segments = []
    for number, (code, value) in enumerate(facets, 1):
        fields = {1: number, 2: "ST", 3: code, 4: f"1.0.0.1.{number}", 5: value, 11: "R", 14: time}
        segments.append(_segment("OBX", fields))
    return segments


def _facets(message: Message) -> _Facets:
    alarm = message.alarm
    if alarm is None:
        return _TEST_FACETS
    return _Facets(
        text=_escape(_alert_text(alarm)),
        source="Painwatch",
        phase=_PHASES.get(message.type, "update"),
        state=_alert_state(alarm),
        inactivation=_inactivation(alarm, message.time),
        priority="PM" if alarm.medium else "PL",  # Medium or low.
        type="SP" if alarm.kind == "pain" else "ST",  # Physiological or technical.
    )


def _alert_text(alarm: Alarm) -> str:
    text = alarm.words
    if alarm.vas is not None:
        text += f", estimated VAS {alarm.vas:g}"
    if alarm.detail:
        text += f": {alarm.detail}"
    return text


def _alert_state(alarm: Alarm) -> str:
    if alarm.state is State.RESOLVED:
        return "inactive"
    if alarm.ended_at:
        return "latched"
    return "active"


def _inactivation(alarm: Alarm, time: datetime) -> str:
    if alarm.acknowledged_at:
        return "alert-acknowledged"
    if alarm.silenced_until and alarm.silenced_until > time:
        return "audio-paused"
    return "enabled"


def _segment(name: str, fields: Mapping[int, object], first_field: int = 1) -> str:
    """Joins fields, given by their numbers in the standard. Those between stay empty."""
    numbers = range(first_field, max(fields) + 1)
    values = [str(fields.get(number, "")) for number in numbers]
    return "|".join([name, *values])


def _escape(value: str | None) -> str:
    # Two double quotes alone would mean "delete this value".
    if value == '""':
        return "\\X2222\\"
    return (value or "").translate(_ESCAPES)


def _timestamp(time: datetime) -> str:
    return f"{time:%Y%m%d%H%M%S}.{time.microsecond // 1000:03}+0000"
