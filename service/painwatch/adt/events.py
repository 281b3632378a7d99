"""Says what each ADT event means for the monitored beds."""

import hashlib

from pydantic import TypeAdapter, ValidationError

from painwatch.adt.config import FeedConfig, Location, Sender
from painwatch.adt.message import Fault, Identifier, Message, RefusedError
from painwatch.core.fields import Patient
from painwatch.store.admissions import Leaves, LiesIn, NeverCame, News, Renamed

_ARRIVALS = ("A01", "A04", "A13")
_TRANSFERS = ("A02", "A06", "A07", "A12", "A17")
_CANCELLATIONS = ("A12", "A13")
_NEW_IDENTIFIERS = ("A18", "A34", "A40", "A47")
_DISCHARGE = "A03"
_CANCEL_ADMIT = "A11"
_SWAP = "A17"
_ASSIGNED_LOCATION = 3
_PRIOR_LOCATION = 6
_PATIENT = TypeAdapter[str](Patient)


def sender_of(message: Message, config: FeedConfig, address: str) -> Sender:
    """Returns who sent a message, if its header is one that the feed takes."""
    for sender in config.senders:
        if sender.is_at(address) and sender.is_named(
            message.text("MSH", 3), message.text("MSH", 4)
        ):
            break
    else:
        raise RefusedError(Fault.UNKNOWN_KEY, "MSH-3 and MSH-4 name no known sender", True)
    if message.text("MSH", 9) != "ADT" or not message.text("MSH", 9, 2):
        raise RefusedError(Fault.MESSAGE_TYPE, "MSH-9 must be ADT and its event", True)
    if message.text("MSH", 11) != config.processing_id:
        raise RefusedError(Fault.PROCESSING_ID, f"MSH-11 must be {config.processing_id}", True)
    if not message.text("MSH", 12).startswith("2."):
        raise RefusedError(Fault.VERSION, "MSH-12 must be a version 2", True)
    if not message.text("MSH", 10):
        raise RefusedError(Fault.MISSING_FIELD, "MSH-10 is empty", True)
    if message.count("MSH") > 1:
        raise RefusedError(Fault.SEGMENT, "one block holds several messages", True)
    return sender


def digest_of(message: Message, news: list[News]) -> str:
    """Tells a repeat. Some senders' control ids start again, so the content counts too."""
    header = [message.text("MSH", field) for field in (3, 4, 10)]
    return hashlib.sha256(repr([header, message.text("MSH", 9, 2), news]).encode()).hexdigest()


def news_of(message: Message, config: FeedConfig) -> list[News]:
    """Returns what a message says of monitored beds. Most of a hospital's say nothing."""
    event = message.text("MSH", 9, 2)
    if event in _NEW_IDENTIFIERS:
        pairs = range(1, max(message.count("MRG"), 1) + 1)
        return [
            Renamed(_patient(message, config, "MRG", 1, n), _patient(message, config, "PID", 3, n))
            for n in pairs
        ]
    if event not in (*_ARRIVALS, *_TRANSFERS, _DISCHARGE, _CANCEL_ADMIT):
        return []
    visits = (1, 2) if event == _SWAP else (1,)
    found = [_of_visit(message, config, event, nth) for nth in visits]
    return [news for news in found if news]


def _of_visit(message: Message, config: FeedConfig, event: str, nth: int) -> News | None:
    patient = _patient(message, config, "PID", 3, nth)
    if message.count("PV1") < nth:
        raise RefusedError(Fault.SEGMENT, "a PV1 segment is missing")
    place = message.location(_ASSIGNED_LOCATION, nth)
    prior = message.location(_PRIOR_LOCATION, nth)
    if event in (_DISCHARGE, _CANCEL_ADMIT):
        if not _may_be_ours(config, place if any(place[:3]) else prior):
            return None
        return Leaves(patient) if event == _DISCHARGE else NeverCame(patient)

    bed = config.bed_at(place)
    if bed:
        return LiesIn(patient, bed, goes_on=event in _CANCELLATIONS)
    if event in _ARRIVALS:
        return None
    if not any(place[:3]):
        raise RefusedError(Fault.MISSING_FIELD, "PV1-3 does not say where the patient is")
    return Leaves(patient) if _may_be_ours(config, prior) else None


def _may_be_ours(config: FeedConfig, location: Location) -> bool:
    """The end of a patient's visit to a clinic must not end their watch on the ward."""
    return not any(location[:3]) or config.has_unit(location)


def _patient(message: Message, config: FeedConfig, name: str, field: int, nth: int) -> str:
    """Returns the configured kind of identifier, or else the medical record number or the first."""
    listed = [each for each in message.identifiers(name, field, nth) if _is_wanted(each, config)]
    if not listed:
        raise RefusedError(Fault.MISSING_FIELD, f"{name}-{field} has no identifier to use")
    value = min(listed, key=lambda each: each.type != "MR").value
    try:
        if "\ufffd" not in value:
            return _PATIENT.validate_python(value)
    except ValidationError:
        pass
    why = "is over 128 characters, or is not text in the character set of MSH-18"
    raise RefusedError(Fault.DATA_TYPE, f"{name}-{field} {why}")


def _is_wanted(identifier: Identifier, config: FeedConfig) -> bool:
    is_of_type = config.identifier_type in (None, identifier.type)
    return is_of_type and config.assigning_authority in (None, identifier.authority)
