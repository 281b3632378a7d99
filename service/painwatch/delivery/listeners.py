"""Knows whether anybody would hear a bed's pain alarm."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from painwatch.core.bed import Bed
from painwatch.store.credentials import Credential
from painwatch.store.destinations import Destination

Wards = list[str] | None
"""None is every ward."""

MOST_STREAMS_A_CREDENTIAL = 200
MOST_STREAMS = 1000

_POLL_COUNTS_FOR_SECONDS = 30.0


class TooManyError(Exception):
    """No more event streams are taken. The text gives the limit."""


def _most_streams() -> int:
    """Leaves most of the process's descriptors to cameras, the database and deliveries."""
    if sys.platform == "win32":
        return MOST_STREAMS
    descriptors = os.sysconf("SC_OPEN_MAX")
    return min(MOST_STREAMS, descriptors // 2) if descriptors > 0 else MOST_STREAMS


def _key(wards: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if wards is None else tuple(wards)


class Listeners:
    """Counts event streams, polling dashboards and working destinations."""

    def __init__(self, destinations: Callable[[], Sequence[Destination]]) -> None:
        self._destinations = destinations
        self._streams: Counter[tuple[str, ...] | None] = Counter()
        self._streams_by_name: Counter[str] = Counter()
        self._polled_at: dict[tuple[str, ...] | None, float] = {}
        self._everywhere: list[Wards] = []

    @contextmanager
    def streaming(self, caller: Credential) -> Iterator[None]:
        """Counts an event stream while it is open. Raises TooManyError past the limits."""
        most = _most_streams()
        most_of_one = min(MOST_STREAMS_A_CREDENTIAL, most // 2)
        if self._streams_by_name[caller.name] >= most_of_one:
            raise TooManyError(f"a credential may have {most_of_one} event streams on one server")
        if self._streams.total() >= most:
            raise TooManyError(f"a server takes {most} event streams")
        self._streams[_key(caller.wards)] += 1
        self._streams_by_name[caller.name] += 1
        try:
            yield
        finally:
            self._streams -= Counter([_key(caller.wards)])
            self._streams_by_name[caller.name] -= 1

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
