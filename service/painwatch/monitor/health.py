"""Whether the database works, as one server finds it."""

import math
from collections.abc import Callable

from painwatch.monitor.clock import Clock
from painwatch.store.servers import DEAD_AFTER_SECONDS


class DatabaseHealth:
    """Judges by the server's heartbeats, and by whether its writer is failing."""

    def __init__(self, writer_is_failing: Callable[[], bool], clock: Clock) -> None:
        self._writer_is_failing = writer_is_failing
        self._clock = clock
        self._back_at = -math.inf
        self.unreachable = False
        """Whether the last heartbeat failed or is overdue."""

    @property
    def down(self) -> bool:
        """Whether alarms cannot be stored now."""
        return self.unreachable or self._writer_is_failing()

    @property
    def settled(self) -> bool:
        """Whether a silent server is really dead. After an outage, all of them look so at first."""
        return not self.down and self._clock().monotonic - self._back_at >= DEAD_AFTER_SECONDS

    def heartbeat_failed(self) -> None:
        """Notes that the database did not take a heartbeat in time."""
        self.unreachable = True

    def heartbeat_stored(self) -> None:
        """Notes that the database took a heartbeat."""
        if self.unreachable:
            self.unreachable = False
            self._back_at = self._clock().monotonic
