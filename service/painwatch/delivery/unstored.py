"""Sends events to destinations without the outbox, while the database is down or behind."""

import threading
import time
import uuid
from collections.abc import Callable, Sequence

from painwatch.core.alarm import EndReason
from painwatch.core.changes import CALLS, AlarmEvent
from painwatch.delivery import channels
from painwatch.delivery.message import Message
from painwatch.store.destinations import Destination
from painwatch.times import now

_MOST_WAITING = 1000
_RETRY_SECONDS = 0.5


class UnstoredSender:
    """Has a queue and a thread for each destination, while there is something to send to it."""

    def __init__(
        self,
        destinations: Callable[[], Sequence[Destination]],
        on_delivery: Callable[[tuple[int, str]], None],
    ) -> None:
        self._destinations = destinations
        self._on_delivery = on_delivery
        self._lock = threading.Lock()
        self._queues: dict[int, _Queue] = {}

    def send(self, event: AlarmEvent) -> None:
        """Tries until the event is accepted, or until the outbox has taken over."""
        id = uuid.uuid4().hex[:12]
        for destination in self._destinations():
            has_heard = event.before is not None and destination.wants(event.before)
            if not destination.takes(event, has_heard):
                continue
            before = event.before if has_heard else None
            with self._lock:
                if destination.id not in self._queues:
                    self._queues[destination.id] = _Queue()
                    threading.Thread(target=self._drain, args=[destination.id], daemon=True).start()
                self._queues[destination.id].add(
                    Message.of(id, event.type, now(), event.alarm, before)
                )

    def leave_to_outbox(self) -> None:
        """Called once the database has caught up. Only withdrawals have no stored counterpart."""
        with self._lock:
            for queue in self._queues.values():
                queue.messages = list(filter(_is_withdrawal, queue.messages))

    def close(self) -> None:
        """Drops all that waits."""
        with self._lock:
            for queue in self._queues.values():
                queue.messages = []

    def _drain(self, id: int) -> None:
        while True:
            destination = next((each for each in self._destinations() if each.id == id), None)
            with self._lock:
                queue = self._queues[id]
                if destination is None or not queue.messages:
                    del self._queues[id]
                    return
                message = queue.messages[0]
            error = channels.attempt(destination, message)
            with self._lock:
                queue.settle(message, error)
            if error:
                time.sleep(_RETRY_SECONDS)
            elif message.type in CALLS:
                self._on_delivery((id, message.id))


class _Queue:
    """One destination's messages. Those of one alarm keep their order."""

    def __init__(self) -> None:
        self.messages: list[Message] = []

    def add(self, message: Message) -> None:
        """A call for a nurse goes first, behind only its own alarm's earlier messages."""
        self.messages.append(message)
        if message.type in CALLS:
            self.messages.sort(key=lambda other: _uid(other) != _uid(message))
        if len(self.messages) > _MOST_WAITING:
            others = [each for each in self.messages if each.type not in CALLS]
            self.messages.remove(others[0] if others else self.messages[-1])

    def settle(self, message: Message, error: str | None) -> None:
        """Takes out a message that was accepted. A refused one goes last, with its alarm's rest."""
        if error:
            self.messages.sort(key=lambda other: _uid(other) == _uid(message))
        else:
            self.messages = [other for other in self.messages if other is not message]


def _uid(message: Message) -> str | None:
    return message.alarm.uid if message.alarm else None


def _is_withdrawal(message: Message) -> bool:
    return message.alarm is not None and message.alarm.end_reason is EndReason.WITHDRAWN
