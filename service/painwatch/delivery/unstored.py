"""Sends the events that the database does not have to destinations, without the outbox."""

import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence

from painwatch.core.alarm import EndReason
from painwatch.core.changes import AlarmEvent
from painwatch.delivery import channels
from painwatch.delivery.message import Message
from painwatch.store.destinations import Destination
from painwatch.times import now

_MOST_WAITING = 1000
_RETRY_SECONDS = 1.0


class UnstoredSender:
    """Has a queue and a thread for each destination, while there is something to send to it."""

    def __init__(self, destinations: Callable[[], Sequence[Destination]]) -> None:
        self._destinations = destinations
        self._lock = threading.Lock()
        self._queues: dict[int, deque[Message]] = {}

    def send(self, event: AlarmEvent) -> None:
        """Tries until the event is accepted, or until the outbox has taken over."""
        message = Message.of(uuid.uuid4().hex[:12], event.type, now(), event.alarm)
        for destination in self._destinations():
            if not (destination.wants(event.alarm) and destination.takes(event.type)):
                continue
            with self._lock:
                if destination.id not in self._queues:
                    self._queues[destination.id] = deque(maxlen=_MOST_WAITING)
                    threading.Thread(target=self._drain, args=[destination], daemon=True).start()
                self._queues[destination.id].append(message)

    def leave_to_outbox(self) -> None:
        """Called once the database has caught up. Only withdrawals have no stored counterpart."""
        with self._lock:
            for id, queue in self._queues.items():
                self._queues[id] = deque(filter(_is_withdrawal, queue), _MOST_WAITING)

    def close(self) -> None:
        """Drops all that waits."""
        with self._lock:
            for queue in self._queues.values():
                queue.clear()

    def _drain(self, destination: Destination) -> None:
        while True:
            with self._lock:
                queue = self._queues[destination.id]
                if not queue or all(each.id != destination.id for each in self._destinations()):
                    del self._queues[destination.id]
                    return
                message = queue[0]
            error = channels.attempt(destination, message)
            with self._lock:
                _after_attempt(self._queues[destination.id], message, error)
            if error:
                time.sleep(_RETRY_SECONDS)


def _after_attempt(queue: deque[Message], message: Message, error: str | None) -> None:
    """Takes out a message that was accepted. A refused one goes last, with its alarm's others."""
    if error is None:
        if message in queue:
            queue.remove(message)
        return
    for other in [each for each in queue if _alarm_uid(each) == _alarm_uid(message)]:
        queue.remove(other)
        queue.append(other)


def _alarm_uid(message: Message) -> str | None:
    return message.alarm.uid if message.alarm else None


def _is_withdrawal(message: Message) -> bool:
    return message.alarm is not None and message.alarm.end_reason is EndReason.WITHDRAWN
