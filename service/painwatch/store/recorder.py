"""Records what the core decides, in order, and keeps it for as long as the database is down.

Each decision is put through the core again on the stored record, under the write lock, because a
nurse may have acted on another server meanwhile. The alarm, its event and its deliveries are then
committed together. Decisions of a server that no longer owns the bed are refused.
"""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from sqlalchemy import Connection, select

from painwatch.core.actions import Answer, Claim
from painwatch.core.alarm import Alarm
from painwatch.core.bed import Bed, Checkpoint
from painwatch.core.changes import CALLS, AlarmEvent
from painwatch.core.findings import EscalationDue
from painwatch.core.seconds import Second
from painwatch.core.state import Decision
from painwatch.core.step import Event
from painwatch.store import (
    alarms,
    beds,
    care,
    checkpoints,
    events,
    late_pain,
    ownership,
    readings,
    stays,
)
from painwatch.store.database import Database
from painwatch.store.rows import upsert
from painwatch.store.tables import recorders

log = logging.getLogger(__name__)
T = TypeVar("T")

SLOW_COMMIT_SECONDS = 0.7
"""An alarm that has not come through the database by then is passed on without it."""
MOST_DECISIONS = 10_000
MOST_SECONDS = 200_000
_DECISIONS_A_COMMIT = 50
_SECONDS_A_COMMIT = 2000


@dataclass(slots=True)
class Entry:
    """A decision that waits to be stored."""

    server: str
    number: int
    """With `server`, it tells an entry that is stored already."""
    decision: Decision
    picture: bytes | None
    queued_at: float
    announced: bool = False
    """Whether listeners were told of it before it was stored."""


@dataclass(frozen=True)
class Commit:
    """Entries that are dealt with, and how things stand after them."""

    entries: list[Entry]
    beds: list[Bed]
    stored_alarms: set[str]
    """The uids of those of the entries' alarms that the database has."""


@dataclass(frozen=True)
class StoredCall:
    """A stored event that calls for a nurse, and was not announced before."""

    id: int
    event: AlarmEvent
    decided_at: float


class Recorder:
    """One server's queues. `flush` runs on the writer's thread, and all else on the event loop."""

    def __init__(self, server: str, on_decision: Callable[[], object] = lambda: None) -> None:
        self._server = server
        self._on_decision = on_decision
        self._entries: deque[Entry] = deque()
        self._entries_made = 0
        self._turned_away: deque[Entry] = deque(maxlen=1000)
        self._commits: deque[Commit] = deque()
        self._calls: deque[StoredCall] = deque(maxlen=1000)
        self._waiting: Counter[str] = Counter()
        self._claiming: Counter[str] = Counter()
        self._seconds: deque[Second] = deque()
        self._checkpoints: dict[int, Checkpoint] = {}

    def record(
        self,
        happened: Sequence[Event],
        monotonic: float,
        portrait: Callable[[], bytes | None] = lambda: None,
    ) -> None:
        """Queues the core's events. `portrait` gives the frame's head, if an alarm may need it."""
        for event in happened:
            if isinstance(event, Decision):
                keeps_picture = event.shows_pain and event.after.rules.store_pictures
                picture = portrait() if keeps_picture else None
                self._entries_made += 1
                self._queue(Entry(self._server, self._entries_made, event, picture, monotonic))
            elif isinstance(event, Second) and len(self._seconds) < MOST_SECONDS:
                self._seconds.append(event)
            elif isinstance(event, Checkpoint):
                self._checkpoints[event.stay] = event

    def resume(self, entries: Iterable[Entry]) -> None:
        """Queues what an earlier server could not store."""
        for entry in entries:
            self._append(entry)

    def _queue(self, entry: Entry) -> None:
        decision = entry.decision
        is_new = any(event.type == "alarm.raised" for event in decision.alarm_events)
        # What merely goes on is found again later, and leaves its room to new alarms.
        room = MOST_DECISIONS if is_new or decision.new_pain() else MOST_DECISIONS // 2
        if len(self._entries) >= room and not isinstance(decision.finding, Claim | Answer):
            log.error("Bed %s: too much waits for the database to keep a change", decision.bed)
            self._turned_away.append(entry)
        else:
            self._append(entry)

    def _append(self, entry: Entry) -> None:
        decision = entry.decision
        self._waiting[decision.bed] += 1
        self._claiming[decision.bed] += isinstance(decision.finding, Claim)
        self._entries.append(entry)
        self._on_decision()

    @property
    def waiting(self) -> int:
        """How many decisions are not stored yet."""
        return len(self._entries)

    @property
    def has_room(self) -> bool:
        """Whether a nurse's answer can still be queued. They have room of their own."""
        return len(self._entries) < 2 * MOST_DECISIONS

    @property
    def has_unannounced(self) -> bool:
        """Whether anything waits that listeners have not been told of."""
        return any(not entry.announced for entry in self._entries.copy())

    def entries(self) -> list[Entry]:
        """Returns what is not stored yet, oldest first."""
        return list(self._entries.copy())

    def is_ahead(self, bed: str) -> bool:
        """Whether this server has decided things for a bed that its stored record may lack."""
        return self._waiting[bed] > 0

    def is_claiming(self, bed: str) -> bool:
        """Whether this server has taken a bed, and the database does not know yet."""
        return self._claiming[bed] > 0

    def announce(self, queued_by: float) -> list[Entry]:
        """Returns, once each, the entries that have waited since `queued_by`."""
        entries = [e for e in self._entries.copy() if not e.announced and e.queued_at <= queued_by]
        entries += self._turned_away
        self._turned_away.clear()
        for entry in entries:
            entry.announced = True
        return entries

    def take_calls(self) -> list[StoredCall]:
        """Returns the calls for a nurse that were stored since the last time."""
        return [self._calls.popleft() for _ in range(len(self._calls))]

    def take_commits(self) -> list[Commit]:
        """Returns the commits that were made since the last call."""
        commits = []
        while self._commits:
            commit = self._commits.popleft()
            for entry in commit.entries:
                self._waiting[entry.decision.bed] -= 1
                self._claiming[entry.decision.bed] -= isinstance(entry.decision.finding, Claim)
            commits.append(commit)
        return commits

    def flush(self, database: Database, on_commit: Callable[[], object] = lambda: None) -> None:
        """Writes what waits, alarms first. Nothing leaves a queue before it is committed."""
        more = True
        while more:
            while self._entries:
                self._flush_decisions(database)
                on_commit()
            more = self._flush_history(database)

    def _flush_decisions(self, database: Database) -> None:
        entries = _front(self._entries, _DECISIONS_A_COMMIT)
        with database.write() as connection:
            last_event = events.last_id(connection)
            commit = _commit(connection, entries, last_event)
            calls = _calls(connection, entries, last_event)
        self._calls.extend(calls)
        self._commits.append(commit)
        for _ in entries:
            self._entries.popleft()

    def _flush_history(self, database: Database) -> bool:
        """Writes seconds and checkpoints, and says whether more wait.

        They are written without the lock, as their order does not matter.
        """
        seconds = _front(self._seconds, _SECONDS_A_COMMIT)
        saved = self._checkpoints.copy()
        if not seconds and not saved:
            return False
        with database.write(locked=False) as connection:
            # A stay may have been erased meanwhile.
            kept = stays.by_id(connection, {second.stay for second in seconds} | set(saved))
            readings.add(connection, [second for second in seconds if second.stay in kept])
            checkpoints.save(connection, [saved[stay] for stay in saved if stay in kept])
        for _ in seconds:
            self._seconds.popleft()
        for stay, checkpoint in saved.items():
            latest = self._checkpoints.pop(stay)
            if latest is not checkpoint:
                self._checkpoints.setdefault(stay, latest)
        return len(seconds) == _SECONDS_A_COMMIT


def _front(queue: deque[T], most: int) -> list[T]:
    """Returns the first items by index, since iterating fails when another thread appends."""
    return [queue[index] for index in range(min(len(queue), most))]


def _commit(connection: Connection, entries: list[Entry], last_event: int) -> Commit:
    """Stores entries. Those of a commit whose answer was lost are known by their numbers."""
    query = select(recorders).where(recorders.c.server.in_({entry.server for entry in entries}))
    committed: dict[str, int] = dict(connection.execute(query).all())
    names = {entry.decision.bed for entry in entries}
    records = {bed.name: bed for bed in beds.load_many(connection, names)}
    for entry in entries:
        if entry.number > committed.get(entry.server, 0):
            _store(connection, entry, records)
            committed[entry.server] = entry.number
    upsert(connection, recorders, [{"server": s, "committed": n} for s, n in committed.items()])

    uids = {event.alarm.uid for entry in entries for event in entry.decision.alarm_events}
    # One that was announced as live, and stored in shadow mode, is withdrawn like a refused one.
    stored = [alarm for alarm in alarms.with_uids(connection, uids) if not alarm.shadow]
    announced = {e.alarm.uid for x in entries if x.announced for e in x.decision.alarm_events}
    for alarm in stored:
        if alarm.uid in announced and not events.has_any(connection, alarm, after=last_event):
            # Listeners heard something that did not come true, and are told how it stands.
            events.add(connection, AlarmEvent("alarm.updated", alarm))
    return Commit(entries, list(records.values()), {alarm.uid for alarm in stored})


def _calls(connection: Connection, entries: list[Entry], last_event: int) -> list[StoredCall]:
    """Returns the calls among the events that storing these entries has made."""
    unannounced = {
        event.alarm.uid: (event, entry.queued_at)
        for entry in entries
        for event in entry.decision.alarm_events
        if event.type in CALLS and not entry.announced
    }
    calls = []
    for stored in events.after(connection, last_event) if unannounced else ():
        alarm = Alarm.model_validate_json(stored.data)
        event, decided_at = unannounced.get(alarm.uid, (None, 0.0))
        if stored.id and event and event.type == stored.type:
            calls.append(StoredCall(stored.id, replace(event, alarm=alarm), decided_at))
    return calls


def _store(connection: Connection, entry: Entry, records: dict[str, Bed]) -> None:
    """Applies one decision to its bed's stored record, or refuses it."""
    decision = entry.decision
    finding = decision.finding
    bed = records.get(decision.bed)
    if bed is None or decision.is_outdated_by(bed):
        return
    if isinstance(finding, Claim):
        if _still_counts(finding, bed):
            records[bed.name] = ownership.take(connection, bed, finding)
    elif isinstance(finding, Answer):
        care.store_late_answer(connection, finding, decision.after.stay)
        # Its alarm may be in any bed by now.
        records.update((each.name, each) for each in beds.load_many(connection, records))
    elif is_from_owner(decision, bed) and _is_about_the_present(decision, bed):
        records[bed.name] = beds.apply(connection, bed, finding, entry.picture).bed
    else:
        changed = late_pain.keep(connection, decision, bed, entry.picture, entry.announced)
        if changed:
            records[changed.name] = changed


def _still_counts(claim: Claim, bed: Bed) -> bool:
    if claim.replaces:
        return bed.claim == claim.replaces
    # Of servers that took the bed during one outage, the camera went to the last.
    return bed.owner is None or bed.owner.since <= claim.time


def is_from_owner(decision: Decision, bed: Bed) -> bool:
    """Whether a decision was made under the claim that still holds."""
    return decision.after.claim == bed.claim


def _is_about_the_present(decision: Decision, bed: Bed) -> bool:
    """Whether the stay is still in the bed, and is neither paused nor over."""
    if isinstance(decision.finding, EscalationDue):
        return True
    return decision.after.stay_id == bed.stay_id and bed.is_watched(decision.time)
