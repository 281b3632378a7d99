"""Tells nurses directly whatever does not reach them through the database in time."""

from collections import deque
from collections.abc import Iterable

from painwatch.core.changes import AlarmEvent
from painwatch.delivery.courier import Courier
from painwatch.delivery.hub import Hub
from painwatch.delivery.unstored import UnstoredSender
from painwatch.store.recorder import SLOW_COMMIT_SECONDS, StoredCall


class Backstop:
    """Passes on unstored events, and calls that were stored just before the database failed."""

    def __init__(self, hub: Hub, courier: Courier) -> None:
        self._hub = hub
        self._courier = courier
        self._sender = UnstoredSender(lambda: courier.destinations, courier.sent_directly.append)
        self._calls: deque[StoredCall] = deque()
        self._newest_sent = 0

    def announce(self, events: Iterable[AlarmEvent]) -> None:
        """Tells listeners and destinations of events that the database does not have."""
        for event in events:
            self._hub.publish_unstored(event)
            self._sender.send(event)

    def follow_calls(self, calls: Iterable[StoredCall], monotonic: float) -> None:
        """Takes note of stored calls, and passes on those that have not been read back in time."""
        self._calls.extend(calls)
        while self._calls and monotonic - self._calls[0].decided_at >= SLOW_COMMIT_SECONDS:
            call = self._calls.popleft()
            if call.id > self._hub.last_id:
                self._hub.publish_unstored(call.event)
            if call.id > self._courier.last_event:
                self._sender.send(call.event)
                self._newest_sent = call.id

    def stand_down(self) -> None:
        """Called when all is stored, and the hub has read it."""
        self._hub.forget_unstored()
        if self._courier.last_event >= self._newest_sent:
            self._sender.leave_to_outbox()

    def close(self) -> None:
        """Drops all that waits."""
        self._sender.close()
