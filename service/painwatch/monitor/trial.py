"""A bed that exists only in memory, for trying a camera. It stores nothing and calls nobody."""

from collections.abc import Callable, Sequence

from painmodels.bundle import Manifest
from painwatch.core.bed import Bed, Owner, Stay
from painwatch.core.step import Event
from painwatch.monitor.clock import system_clock
from painwatch.monitor.engine import Engine
from painwatch.monitor.live import LiveBed
from painwatch.monitor.ward import Ward
from painwatch.monitor.workers import Task
from painwatch.store.recorder import Recorder

_NAME = "trial"


class _Forgetful(Recorder):
    def record(
        self,
        happened: Sequence[Event],
        monotonic: float,
        portrait: Callable[[], bytes | None] = lambda: None,
    ) -> None:
        """Drops the events."""


def trial_bed(manifest: Manifest, schedule: Callable[[Task], None]) -> tuple[LiveBed, Engine]:
    """Returns a watched bed in a ward of its own, and the engine that scores it."""
    time = system_clock().time
    stay = Stay(id=1, bed=_NAME, ward=None, patient=None, admitted_at=time)
    recorder = _Forgetful(_NAME)
    ward = Ward(_NAME, manifest, recorder, system_clock)
    ward.load([Bed(_NAME, owner=Owner(server=_NAME, claim=_NAME, since=time), stay=stay)])
    return ward.beds[_NAME], Engine(schedule, recorder, system_clock)
