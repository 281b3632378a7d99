"""Empties the outbox. Each message goes on a thread of its own, so none waits for another's."""

import logging
import threading
import time
from collections import Counter, deque

from painwatch import metrics
from painwatch.delivery import channels
from painwatch.delivery.message import Message
from painwatch.store import destinations, events, failing, outbox
from painwatch.store.database import UNAVAILABLE, Database
from painwatch.store.destinations import Destination
from painwatch.store.failing import Attempt
from painwatch.store.outbox import Parcel
from painwatch.times import now

log = logging.getLogger(__name__)

_ROUND_SECONDS = 0.2
# One in this many of a destination's places is kept for alarms that still need a nurse.
_KEPT_FOR_LIVE = 4
_MOST_REMEMBERED = 10_000


class Courier:
    """In each round it records the attempts that have finished, and claims and starts new ones."""

    def __init__(self, database: Database, server: str, bundle: str) -> None:
        self._database = database
        self._server = server
        self._bundle = bundle
        self.destinations: list[Destination] = []
        """As of the last round that reached the database."""
        self.sent_directly: deque[tuple[int, str]] = deque(maxlen=_MOST_REMEMBERED)
        """Each destination and message that was delivered without the outbox."""
        self.last_event = 0
        """The newest event when that round began."""
        self._under_way: Counter[int] = Counter()
        self._resting_until: dict[int, float] = {}
        self._finished: deque[Attempt] = deque()
        # If a commit's answer is lost, claims may stand that this server knows nothing of.
        self._may_hold_unknown_claims = False
        self._wake = threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._work, name="deliver", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        """Starts a round now. Any thread may call it."""
        self._wake.set()

    def read_destinations(self, database: Database) -> None:
        """Knows the destinations from now on, even if no round reaches the database."""
        with database.read() as connection:
            self.destinations = destinations.find_all(connection)

    def close(self) -> None:
        """Records what has finished. Other servers, or the next start, send the rest."""
        self._closing = True
        self._wake.set()
        self._thread.join(0.5)

    def _work(self) -> None:
        while True:
            self._wake.clear()
            is_last = self._closing
            try:
                self._round(may_claim=not is_last)
            except UNAVAILABLE:
                time.sleep(_ROUND_SECONDS)  # The writer reports a database that is down.
            except Exception:
                log.exception("A round of deliveries failed")
                time.sleep(1)
            if is_last:
                return
            self._wake.wait(_ROUND_SECONDS)

    def _round(self, may_claim: bool) -> None:
        with self._database.read() as connection:
            self.destinations = destinations.find_all(connection)
            last_event = events.last_id(connection)
            with_work: set[int] = set()
            if self.destinations and may_claim:
                with_work = outbox.destinations_with_work(connection)
        finished = list(self._finished.copy())
        under_way = self._under_way - Counter(parcel.destination for parcel, _ in finished)
        can_start = any(self._room(d, under_way) for d in self.destinations if d.id in with_work)
        if not (finished or can_start or self._may_hold_unknown_claims):
            self.last_event = last_event
            return

        if may_claim:
            # A delivery that succeeds makes its alarm's next one due.
            with_work |= {parcel.destination for parcel, _ in finished}
        claimed = self._record_and_claim(finished, with_work, under_way)
        for _ in finished:
            self._finished.popleft()
        self._under_way = under_way + Counter(destination.id for destination, _ in claimed)
        for arguments in claimed:
            threading.Thread(target=self._send, args=arguments, name="send", daemon=True).start()
        self.last_event = last_event

    def _record_and_claim(
        self, finished: list[Attempt], with_work: set[int], under_way: Counter[int]
    ) -> list[tuple[Destination, Parcel]]:
        """Does a round's writing in one transaction, and returns what it has claimed."""
        had_unknown_claims = self._may_hold_unknown_claims
        self._may_hold_unknown_claims = True
        claimed = []
        with self._database.write() as connection:
            if had_unknown_claims and not under_way:
                outbox.release(connection, self._server)
            present = destinations.find_all(connection)
            for parcel, error in finished:
                if error is None and all(each.id != parcel.destination for each in present):
                    outbox.settle(connection, parcel, None)  # It arrived as it was deleted.
            for destination in present:
                attempts = [each for each in finished if each[0].destination == destination.id]
                if attempts:
                    failing.record_attempts(connection, destination, attempts, self._bundle)
                    self._rest_if_refusing(destination, attempts)
                room = self._room(destination, under_way)
                if room and destination.id in with_work:
                    for_old = room - channels.AT_ONCE[destination.channel] // _KEPT_FOR_LIVE
                    parcels = outbox.claim(connection, destination, self._server, room, for_old)
                    claimed += [(destination, parcel) for parcel in parcels]
        self._may_hold_unknown_claims = had_unknown_claims and bool(under_way)
        return claimed

    def _rest_if_refusing(self, destination: Destination, attempts: list[Attempt]) -> None:
        """One that refuses at once is not hammered, which would take time from the frames."""
        if all(error for _, error in attempts):
            self._resting_until[destination.id] = time.monotonic() + _ROUND_SECONDS

    def _room(self, destination: Destination, under_way: Counter[int]) -> int:
        """Returns how many more messages may be under way to a destination now."""
        if time.monotonic() < self._resting_until.get(destination.id, 0):
            return 0
        return channels.AT_ONCE[destination.channel] - under_way[destination.id]

    def _send(self, destination: Destination, parcel: Parcel) -> None:
        message = Message.of(
            str(parcel.event), parcel.type, parcel.time, parcel.alarm, parcel.before
        )
        error = None
        # Other receivers drop a repeat by its id, but a phone would ring again.
        is_phone = destination.channel == "apprise"
        if not (is_phone and (destination.id, message.id) in self.sent_directly.copy()):
            error = channels.attempt(destination, message)
        if error is None:
            metrics.DELIVERY_DELAY.observe((now() - parcel.time).total_seconds())
        self._finished.append((parcel, error))
        self._wake.set()
