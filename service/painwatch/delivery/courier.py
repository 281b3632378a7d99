"""Empties the outbox. Each message goes on a thread of its own, so none waits for another's."""

import logging
import threading
import time
from collections import Counter, deque

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from painwatch import metrics
from painwatch.core.alarm import Alarm
from painwatch.core.changes import Cause, Raised
from painwatch.delivery import channels
from painwatch.delivery.message import Message
from painwatch.store import alarms, beds, destinations, episodes, outbox, servers
from painwatch.store.database import Database
from painwatch.store.destinations import Destination
from painwatch.store.outbox import Parcel
from painwatch.store.tables import alarms as alarms_table
from painwatch.times import now

log = logging.getLogger(__name__)

FAILING_AFTER = 30.0
_REST = 0.2


class Courier:
    def __init__(self, database: Database, server: str, bundle: str) -> None:
        self._database, self._server, self._bundle = database, server, bundle
        self.destinations: list[Destination] = []
        self._under_way: Counter[int] = Counter()
        self._resting: dict[int, float] = {}
        self._finished: deque[tuple[Parcel, str | None]] = deque()
        self._unstored: dict[int, deque[Message]] = {}
        self._unsure = False
        self._wake, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._work, name="deliver", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def send_unstored(self, alarm: Alarm) -> None:
        """Without the outbox, until it is accepted or the database is back."""
        message = Message.of(None, "alarm.raised", alarm.time, alarm)
        for destination in (each for each in self.destinations if each.wants(alarm)):
            if destination.id not in self._unstored:
                self._unstored[destination.id] = queue = deque[Message](maxlen=1000)
                threading.Thread(target=self._drain, args=(destination, queue), daemon=True).start()
            self._unstored[destination.id].append(message)

    def all_stored(self) -> None:
        self._unstored.clear()

    def _drain(self, destination: Destination, queue: deque[Message]) -> None:
        while self._unstored.get(destination.id) is queue and not self._closing:
            if not queue:
                time.sleep(0.05)
            elif channels.attempt(destination, message := queue.popleft()):
                queue.append(message)
                time.sleep(1)

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(0.5)

    def _work(self) -> None:
        while True:
            self._wake.clear()
            last = self._closing
            try:
                self._round(claim=not last)
            except SQLAlchemyError:
                time.sleep(_REST)  # The writer reports a database that is down.
            except Exception:
                log.exception("A round of deliveries failed")
                time.sleep(1)
            if last:
                return
            self._wake.wait(_REST)

    def _round(self, claim: bool) -> None:
        with self._database.read() as connection:
            self.destinations = destinations.everyone(connection)
            due = outbox.with_work(connection) if self.destinations and claim else set()
        finished = [self._finished[index] for index in range(len(self._finished))]
        under_way = self._under_way - Counter(parcel.destination for parcel, _ in finished)
        if (
            not finished
            and not self._unsure
            and not any(self._room(d, under_way) for d in self.destinations if d.id in due)
        ):
            return
        # If a commit's answer is lost, claims may stand that this server knows nothing of.
        unsure, self._unsure, claimed = self._unsure, True, []
        with self._database.write() as connection:
            if unsure and not under_way:
                outbox.release(connection, self._server)
            for destination in destinations.everyone(connection):
                own = [each for each in finished if each[0].destination == destination.id]
                self._settle(connection, destination, own)
                if (
                    claim
                    and (own or destination.id in due)
                    and (room := self._room(destination, under_way))
                ):
                    parcels = outbox.claim(connection, destination.id, self._server, room)
                    claimed += [(destination, parcel) for parcel in parcels]
        self._unsure = unsure and bool(under_way)
        for _ in finished:
            self._finished.popleft()
        self._under_way = under_way + Counter(parcel.destination for _, parcel in claimed)
        for each in claimed:
            threading.Thread(target=self._send, args=each, name="send", daemon=True).start()

    def _room(self, destination: Destination, under_way: Counter[int]) -> int:
        """One that refuses at once is not hammered, which would cost the frames their time."""
        resting = time.monotonic() < self._resting.get(destination.id, 0)
        return 0 if resting else channels.AT_ONCE[destination.channel] - under_way[destination.id]

    def _send(self, destination: Destination, parcel: Parcel) -> None:
        message = Message.of(parcel.event, parcel.type, parcel.time, parcel.alarm)
        if (error := channels.attempt(destination, message)) is None:
            metrics.DELIVERY_DELAY.observe((now() - parcel.time).total_seconds())
        self._finished.append((parcel, error))
        self._wake.set()

    def _settle(
        self, connection: Connection, destination: Destination, own: list[tuple[Parcel, str | None]]
    ) -> None:
        for parcel, error in own:
            outbox.settle(connection, parcel, error)
        since = destination.failing_since
        if any(error is None for _, error in own):
            if since is not None:
                destinations.mark(connection, destination.id, None)
                outbox.hurry(connection, destination.id)
                end_its_alarm(connection, destination)
        elif own:
            self._resting[destination.id] = time.monotonic() + _REST
            if since is None:
                log.warning("Alarms do not reach %s: %s", destination.label, own[0][1])
                destinations.mark(connection, destination.id, servers.clock(connection))
            elif servers.clock(connection) - since >= FAILING_AFTER and not _alarms(
                connection, destination
            ):
                bed = beds.named(connection, own[0][0].alarm.bed)
                assert bed
                change = Raised(Cause.UNDELIVERED, now(), detail=destination.label)
                episodes.begin(connection, bed, bed.stay, change, self._bundle)


def _alarms(connection: Connection, destination: Destination) -> list[Alarm]:
    c = alarms_table.c
    return alarms.find(connection, c.ended_at.is_(None), c.detail == destination.label)


def end_its_alarm(connection: Connection, destination: Destination) -> None:
    for alarm in _alarms(connection, destination):
        episodes.end(connection, alarm, now())
