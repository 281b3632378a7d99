"""IHE Alert Communication Management (PCD-04): HL7 2.6 ORU^R40 over MLLP."""

import asyncio
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

import hl7
from hl7.mllp import InvalidBlockError, open_hl7_connection

from painwatch.core.alarm import Alarm, State
from painwatch.delivery.message import PATIENCE, Message, NotDeliveredError
from painwatch.store.destinations import Destination

_PROFILE = "IHE_PCD_ACM_001^IHE PCD^1.3.6.1.4.1.19376.1.6.1.4.1^ISO"
_ALARM = "196616^MDC_EVT_ALARM^MDC"
_PHASES = {"raised": "start", "escalated": "escalate", "acknowledged": "inactivation"}
# The library's own escaping also turns accents into hex, which few receivers turn back.
_ESCAPES = str.maketrans(
    {char: f"\\{code}\\" for char, code in zip("|^~\\&", "FSRET", strict=True)}
    | {chr(code): f"\\X{code:02X}\\" for code in range(32)}
)


def check(url: str) -> None:
    parts = urlsplit(url)
    if not parts.hostname or not parts.port:
        raise ValueError("an HL7 receiver's URL is like mllp://host:2575")


def _text(value: str | None) -> str:
    # Two double quotes alone would mean "delete this value".
    return "\\X2222\\" if value == '""' else (value or "").translate(_ESCAPES)


def _time(time: datetime) -> str:
    return f"{time:%Y%m%d%H%M%S}.{time.microsecond // 1000:03}+0000"


def _segment(name: str, fields: dict[int, object]) -> str:
    return "|".join(
        [name, *(str(fields.get(n, "")) for n in range(1 + (name == "MSH"), max(fields) + 1))]
    )


def _facets(message: Message, alarm: Alarm | None) -> list[str]:
    """Text, source, phase, state, inactivation, priority and type."""
    if alarm is None:
        return ["Test message: no alarm", "Painwatch", "tpoint", "inactive", "enabled", "PN", "SA"]
    over, silenced = alarm.state is State.RESOLVED, alarm.silenced_until
    paused = "audio-paused" if silenced and silenced > message.time else "enabled"
    vas = "" if alarm.vas is None else f", estimated VAS {alarm.vas:g}"
    return [
        _text(f"{alarm.words}{vas}{f': {alarm.detail}' if alarm.detail else ''}"),
        "Painwatch",
        "end" if message.type == "alarm.resolved" else _PHASES.get(message.type[6:], "update"),
        "inactive" if over else "latched" if alarm.ended_at else "active",
        "alert-acknowledged" if alarm.acknowledged_at else paused,
        "PM" if alarm.medium else "PL",
        "SP" if alarm.kind == "pain" else "ST",
    ]


_FACET_CODES = (
    _ALARM,
    "68480^MDC_ATTR_ALERT_SOURCE^MDC",
    "68481^MDC_ATTR_EVENT_PHASE^MDC",
    "68482^MDC_ATTR_ALARM_STATE^MDC",
    "68483^MDC_ATTR_ALARM_INACTIVATION_STATE^MDC",
    "68484^MDC_ATTR_ALARM_PRIORITY^MDC",
    "68485^MDC_ATTR_ALERT_TYPE^MDC",
)


def oru_r40(url: str, message: Message) -> str:
    alarm, time = message.alarm, _time(message.time)
    named = {name: _text(values[0]) for name, values in parse_qs(urlsplit(url).query).items()}
    header = {2: "^~\\&", 3: "PAINWATCH", 4: named.get("sender", ""), 7: time, 10: message.id}
    header |= {5: named.get("application", ""), 6: named.get("facility", ""), 21: _PROFILE}
    header |= {9: "ORU^R40^ORU_R40", 11: "P", 12: "2.6", 15: "AL", 16: "NE", 18: "UNICODE UTF-8"}
    order = {
        1: "1",
        3: f"{message.id}^PAINWATCH",
        4: _ALARM,
        7: _time(alarm.time) if alarm else time,
    }
    segments = [_segment("MSH", {**header})]
    if alarm:
        order[29] = f"^{alarm.uid}&PAINWATCH"
        who = f"{_text(alarm.patient)}^^^^PI" if alarm.patient else f"{alarm.stay}^^^PAINWATCH^VN"
        segments.append(_segment("PID", {3: who, 5: "^^^^^^U"}))
        segments.append(_segment("PV1", {2: "I", 3: f"{_text(alarm.ward)}^^{_text(alarm.bed)}"}))
    segments.append(_segment("OBR", {**order}))
    for number, (code, value) in enumerate(
        zip(_FACET_CODES, _facets(message, alarm), strict=True), 1
    ):
        facet = {1: number, 2: "ST", 3: code, 4: f"1.0.0.1.{number}", 5: value, 11: "R", 14: time}
        segments.append(_segment("OBX", facet))
    return "\r".join(segments) + "\r"


async def _exchange(url: str, text: str) -> bytes:
    parts = urlsplit(url)
    async with asyncio.timeout(PATIENCE):
        secure = parts.scheme == "mllps" or None
        reader, writer = await open_hl7_connection(parts.hostname, parts.port, ssl=secure)
        try:
            writer.writeblock(text.encode())
            return bytes(await reader.readblock())
        finally:
            writer.close()


def send(destination: Destination, message: Message) -> None:
    try:
        answer = asyncio.run(_exchange(destination.url, oru_r40(destination.url, message)))
        ack = hl7.parse(answer.decode("latin-1"))
        code, about = ack["MSA.F1"], ack["MSA.F2"]
    except TimeoutError:
        raise NotDeliveredError(f"no ACK within {PATIENCE:g} s") from None
    except (OSError, EOFError) as error:
        raise NotDeliveredError(f"no ACK: {type(error).__name__}") from None
    except (InvalidBlockError, hl7.HL7Exception, LookupError, ValueError):
        raise NotDeliveredError("the answer is not an HL7 ACK") from None
    if about != message.id:
        raise NotDeliveredError("the ACK is for another message")
    if code not in ("AA", "CA"):
        raise NotDeliveredError(f"the ACK refuses it with {code[:2]}")
