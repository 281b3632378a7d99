"""Brings stays in line with the hospital's feed. No nurse has looked, so it ends no one's call.

A named patient is never put out of a bed for another. That other is expected there instead, and
comes when the feed has moved the first one on, whichever order its messages have.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from painwatch.core import actions
from painwatch.core.bed import Bed, Stay
from painwatch.store import audit, beds, stays
from painwatch.store.errors import NoSuchBedError
from painwatch.store.rows import upsert
from painwatch.store.tables import adt_messages, expected_patients
from painwatch.times import now

_REPEATS_KNOWN_FOR = timedelta(days=30)
_EXPECTED_FOR = timedelta(hours=12)


@dataclass(frozen=True)
class LiesIn:
    """A patient is in a bed: admitted to it, or moved there."""

    patient: str
    bed: str
    goes_on: bool = False
    """Whether a stay of theirs that has just ended in this bed should not have."""


@dataclass(frozen=True)
class Leaves:
    """A patient is discharged, or moved to a place that is not monitored."""

    patient: str


@dataclass(frozen=True)
class NeverCame:
    """A patient's admission was a mistake."""

    patient: str


@dataclass(frozen=True)
class Renamed:
    """A patient has another identifier from now on."""

    patient: str
    to: str


News = LiesIn | Leaves | NeverCame | Renamed


@dataclass(frozen=True)
class Outcome:
    """The records that changed, and what stands in the way of the rest."""

    beds: list[Bed]
    conflict: str | None = None


def apply(connection: Connection, who: str, digest: str, news: Sequence[News]) -> Outcome:
    """Carries out one message, unless it has been carried out before."""
    if connection.scalar(select(adt_messages.c.time).where(adt_messages.c.digest == digest)):
        return Outcome([])
    census = _Census(connection, who, now())
    for each in news:
        census.take(each)
    conflict = census.conflict(news)
    row = {"digest": digest, "time": census.time, "named_stay": census.named_stay}
    if conflict is None:
        connection.execute(adt_messages.insert(), row)
    return Outcome(beds.load_many(connection, census.changed), conflict)


def expire(connection: Connection, time: datetime) -> None:
    """Forgets old messages, and patients who were expected and did not come."""
    connection.execute(adt_messages.delete().where(adt_messages.c.time < time - _REPEATS_KNOWN_FOR))
    overdue = expected_patients.c.since < time - _EXPECTED_FOR
    connection.execute(expected_patients.delete().where(overdue))


class _Census:
    """One message's changes to who lies where."""

    def __init__(self, connection: Connection, who: str, time: datetime) -> None:
        self._connection = connection
        self._who = who
        self.time = time
        self.changed: set[str] = set()
        self.named_stay: int | None = None
        """An anonymous stay that this message has given its patient."""

    def take(self, news: News) -> None:
        """Makes one piece of news come true, as far as it can."""
        if isinstance(news, Renamed):
            self._rename(news)
            return
        self._stop_expecting(news.patient)
        stay = self._stay_of(news.patient)
        if isinstance(news, LiesIn):
            self._place(news, stay)
        elif stay and isinstance(news, NeverCame) and self._was_only_named(stay):
            # Somebody lay there before the mistake, and still does.
            self._do(stay.bed, actions.NamePatient(self.time, None), "name_patient")
        elif stay:
            self._discharge(stay.bed)
        if stay:
            self._bring_expected(stay.bed)

    def conflict(self, news: Sequence[News]) -> str | None:
        """Says which of a message's news could not come true."""
        for each in news:
            if isinstance(each, LiesIn) and self._expected_in(each.bed) == each.patient:
                return f"another patient is still in bed {each.bed!r}; this one is expected there"
            if (
                isinstance(each, Renamed)
                and each.patient != each.to
                and self._stay_of(each.patient)
            ):
                return "both identifiers are of patients in beds"
        return None

    def _place(self, news: LiesIn, stay: Stay | None) -> None:
        target = self._load(news.bed)
        occupant = target.stay.patient if target.stay and target.occupied else None
        if occupant == news.patient:
            return
        if occupant is None:
            self._enter(news, stay, target)
        elif stay and self._expected_in(stay.bed) == occupant:
            self._stop_expecting(occupant)
            self._move((self._load(stay.bed), target.name), (target, stay.bed))
        else:
            row = {"bed": target.name, "patient": news.patient, "since": self.time}
            upsert(self._connection, expected_patients, [row])

    def _enter(self, news: LiesIn, stay: Stay | None, target: Bed) -> None:
        """Puts a patient in a bed that is empty, or has an anonymous stay."""
        if stay:
            self._discharge(target.name)
            self._move((self._load(stay.bed), target.name))
        elif news.goes_on and target.stay and target.stay.patient == news.patient:
            self._do(target.name, actions.CancelDischarge(self.time), "cancel_discharge")
        else:
            self.named_stay = target.stay_id if target.occupied else None
            self._do(target.name, actions.Admit(self.time, news.patient), "admit")

    def _move(self, *moves: tuple[Bed, str]) -> None:
        """Empties every source before it fills any target, so that two patients can swap."""
        for source, _ in moves:
            self._apply(source.name, actions.Vacate(self.time))
        for source, name in moves:
            target = self._apply(name, actions.MoveIn(self.time, source, False))
            detail = {"stay": source.stay_id, "from": source.name, "to": name}
            for bed in (source, target):
                audit.add(self._connection, self._who, "move_stay", bed.name, bed.ward, **detail)

    def _discharge(self, name: str) -> None:
        if self._load(name).occupied:
            self._do(name, actions.Discharge(self.time, leaves_unanswered=True), "discharge")

    def _rename(self, news: Renamed) -> None:
        theirs = expected_patients.update().where(expected_patients.c.patient == news.patient)
        self._connection.execute(theirs, {"patient": news.to})
        stay = self._stay_of(news.patient)
        if stay and not self._stay_of(news.to):
            self._do(stay.bed, actions.NamePatient(self.time, news.to), "name_patient")

    def _bring_expected(self, name: str) -> None:
        patient = self._expected_in(name)
        stay = self._load(name).stay
        if patient and not (stay and stay.patient and stay.discharged_at is None):
            self.take(LiesIn(patient, name))

    def _expected_in(self, name: str) -> str | None:
        column = expected_patients.c
        is_recent = column.since >= self.time - _EXPECTED_FOR
        query = select(column.patient).where(column.bed == name, is_recent)
        patient: str | None = self._connection.scalar(query)
        return patient

    def _stop_expecting(self, patient: str) -> None:
        theirs = expected_patients.c.patient == patient
        self._connection.execute(expected_patients.delete().where(theirs))

    def _was_only_named(self, stay: Stay) -> bool:
        query = select(adt_messages.c.time).where(adt_messages.c.named_stay == stay.id)
        return self._connection.scalar(query.limit(1)) is not None

    def _stay_of(self, patient: str) -> Stay | None:
        return next(iter(stays.open_stays_of(self._connection, patient)), None)

    def _load(self, name: str) -> Bed:
        bed = beds.load(self._connection, name, every_alarm=True)
        if bed is None:
            raise NoSuchBedError(name)
        return bed

    def _apply(self, name: str, action: actions.Action) -> Bed:
        self.changed.add(name)
        return beds.apply(self._connection, self._load(name), action).bed

    def _do(self, name: str, action: actions.Action, what: str) -> None:
        bed = self._apply(name, action)
        audit.add(self._connection, self._who, what, bed.name, bed.ward, stay=bed.stay_id)
