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
        self._polled_until: dict[tuple[str, ...] | None, float] = {}
        self._everywhere: list[Wards] = []

    @contextmanager
    def counted(self, caller: Credential) -> Iterator[None]:
        """Counts a stream against the limits while it is open, or raises TooManyError."""
        most = _most_streams()
        most_of_one = min(MOST_STREAMS_A_CREDENTIAL, most // 2)
        if self._streams_by_name[caller.name] >= most_of_one:
            raise TooManyError(f"a credential may have {most_of_one} event streams on one server")
        if self._streams_by_name.total() >= most:
            raise TooManyError(f"a server takes {most} event streams")
        self._streams_by_name[caller.name] += 1
        try:
            yield
        finally:
            self._streams_by_name[caller.name] -= 1

    @contextmanager
    def streaming(self, caller: Credential) -> Iterator[None]:
        """Like `counted`, for a stream that is taken to be heard for as long as it is open."""
        with self.counted(caller):
            self._streams[_key(caller.wards)] += 1
            try:
                yield
            finally:
                self._streams -= Counter([_key(caller.wards)])

    def polled(self, wards: Wards, seconds: float = _POLL_COUNTS_FOR_SECONDS) -> None:
        """Counts a dashboard for a while after it has asked for alarms."""
        until = time.monotonic() + seconds
        self._polled_until[_key(wards)] = max(self._polled_until.get(_key(wards), 0), until)

    def here(self) -> list[Wards]:
        """Returns the wards of this server's listeners."""
        now = time.monotonic()
        self._polled_until = {wards: end for wards, end in self._polled_until.items() if end > now}
        keys = {*self._streams, *self._polled_until}
        return [None if wards is None else list(wards) for wards in keys]

    def count(self, elsewhere: Sequence[Wards]) -> None:
        """Takes stock, together with the listeners that other servers report."""
        self._everywhere = [*self.here(), *elsewhere]

    def would_hear(self, bed: Bed) -> bool:
        """Whether anybody would get a pain alarm of this bed at once."""
        if bed.in_shadow:
            return False
        if any(wards is None or bed.ward in wards for wards in self._everywhere):
            return True
        return any(
            destination.step == 0
            and destination.failing_since is None
            and destination.covers(bed.name, bed.ward, "pain")
            for destination in self._destinations()
        )
