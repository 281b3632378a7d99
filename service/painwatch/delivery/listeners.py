"""Knows whether anybody would hear a bed's pain alarm."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from painwatch.core.bed import Bed
from painwatch.store.destinations import Destination

Wards = list[str] | None
"""None is every ward."""

_POLL_COUNTS_FOR_SECONDS = 30.0


def _key(wards: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if wards is None else tuple(wards)


class Listeners:
    """Counts event streams, polling dashboards and working destinations."""

    def __init__(self, destinations: Callable[[], Sequence[Destination]]) -> None:
        self._destinations = destinations
        self._streams: Counter[tuple[str, ...] | None] = Counter()
        self._polled_at: dict[tuple[str, ...] | None, float] = {}
        self._everywhere: list[Wards] = []

    @contextmanager
    def streaming(self, wards: Wards) -> Iterator[None]:
        """Counts an event stream while it is open."""
        self._streams[_key(wards)] += 1
        try:
            yield
        finally:
            self._streams -= Counter([_key(wards)])

    def polled(self, wards: Wards) -> None:
        """Counts a dashboard for a while after it has asked for alarms."""
        self._polled_at[_key(wards)] = time.monotonic()

    def here(self) -> list[Wards]:
        """Returns the wards of this server's listeners."""
        since = time.monotonic() - _POLL_COUNTS_FOR_SECONDS
        self._polled_at = {wards: at for wards, at in self._polled_at.items() if at > since}
        keys = {*self._streams, *self._polled_at}
        return [None if wards is None else list(wards) for wards in keys]

    def count(self, elsewhere: Sequence[Wards]) -> None:
        """Takes stock, together with the listeners that other servers report."""
        self._everywhere = [*self.here(), *elsewhere]

    def would_hear(self, bed: Bed) -> bool:
        """Whether anybody would get a pain alarm of this bed at once."""
        if any(wards is None or bed.ward in wards for wards in self._everywhere):
            return True
        return any(
            destination.step == 0
            and destination.failing_since is None
            and destination.covers(bed.name, bed.ward, "pain")
            for destination in self._destinations()
        )
