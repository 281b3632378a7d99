"""Takes each frame through perception and the core, and gives the camera its one answer."""

import logging
import math
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from painmodels.images import BadImageError
from painmodels.observation import Observation
from painmodels.perception import Perception
from painwatch import metrics
from painwatch.core.reading import Reading, Stamp, Unwatched
from painwatch.core.state import Observed
from painwatch.core.step import step
from painwatch.monitor.clock import Clock
from painwatch.monitor.live import LiveBed
from painwatch.monitor.workers import Outcome, Task
from painwatch.store.recorder import Recorder

log = logging.getLogger(__name__)

Answer = dict[str, object]

# Or each failing frame would add a traceback to a disk that may be full.
_LOG_FAILURES_EVERY_SECONDS = 60


class Frame(NamedTuple):
    """An image as a camera sent it."""

    data: bytes
    number: int
    taken: datetime | None
    """The camera's own time for it."""
    answer: Callable[[Answer], None]
    """Called exactly once."""


def error(frame: int | None, code: str, message: str) -> Answer:
    """Returns the answer to a message that gave no reading."""
    return {"type": "error", "frame": frame, "code": code, "message": message}


class Engine:
    """Used from the event loop only. `schedule` has a task run on a worker thread."""

    def __init__(self, schedule: Callable[[Task], None], recorder: Recorder, clock: Clock) -> None:
        self._schedule = schedule
        self._recorder = recorder
        self._clock = clock
        self._failure_logged_at = -math.inf

    def submit(self, live: LiveBed, frame: Frame) -> None:
        """Stamps a frame and has it observed, unless its bed is not being watched."""
        now = self._clock()
        stamp = live.clock.stamp(frame.number, frame.taken, now)
        live.traffic.arrived_at = now.monotonic
        if live.take_picture:
            live.take_picture(frame.data)
        perception = live.perception
        watch = live.state.watch
        if perception is None or watch is None:
            frame.answer(_unwatched(live, frame, stamp))
            return

        live.traffic.arrive(now.monotonic)
        job = perception.observe(frame.data, stamp.seconds, watch.resting_units)
        done = partial(self._finish, live, perception, frame, stamp)
        self._schedule(Task(perception, job, done, now.monotonic, len(frame.data)))

    def _finish(
        self, live: LiveBed, perception: Perception, frame: Frame, stamp: Stamp, outcome: Outcome
    ) -> None:
        """Answers a frame that the workers are done with."""
        if outcome is None or perception is not live.perception:
            live.traffic.skip()
            frame.answer(_unwatched(live, frame, stamp))
        elif isinstance(outcome, Exception):
            frame.answer(self._failure(live, frame, outcome))
        else:
            metrics.DECODING.observe(perception.decode_seconds)
            frame.answer(_answer(frame, self._judge(live, stamp, outcome)))

    def _judge(self, live: LiveBed, stamp: Stamp, observation: Observation) -> Reading:
        """Gives an observation to the core, and the core's events to the recorder."""
        now = self._clock()
        busy_seconds = live.traffic.finish(now.monotonic)
        observed = Observed(now, stamp, observation, busy_seconds, live.traffic.failed)
        live.traffic.failed = False
        live.traffic.unread = False

        live.state, events = step(live.state, observed)
        self._recorder.record(events, now.monotonic, observation.portrait)

        reading = events[0]
        assert isinstance(reading, Reading)
        live.show(reading, now.monotonic)
        if reading.level:
            metrics.SCORED.inc()
        return reading

    def _failure(self, live: LiveBed, frame: Frame, failure: Exception) -> Answer:
        now = self._clock()
        live.traffic.finish(now.monotonic)
        live.traffic.failed = True
        if isinstance(failure, BadImageError):
            return error(frame.number, failure.code, str(failure))
        if now.monotonic - self._failure_logged_at > _LOG_FAILURES_EVERY_SECONDS:
            self._failure_logged_at = now.monotonic
            log.error("Bed %s: frames are not scored", live.bed.name, exc_info=failure)
        return error(frame.number, "not_scored", "the server failed to score this frame")


def _answer(frame: Frame, reading: Reading) -> Answer:
    """A camera gets its own time back, even if that was not fit to store."""
    if frame.taken and frame.taken is not reading.stamp.time:
        reading = reading._replace(stamp=reading.stamp._replace(time=frame.taken))
    return reading.answer()


def _unwatched(live: LiveBed, frame: Frame, stamp: Stamp) -> Answer:
    """Answers a frame that was not observed: the bed is paused or empty, or it was passed over."""
    if live.perception or not live.owned:
        metrics.SKIPPED.inc()
        return {"type": "skipped", "frame": frame.number}
    if live.bed.occupied:
        return _answer(frame, Reading(stamp, Unwatched.PAUSED))
    return _answer(frame, Reading(stamp, Unwatched.DISCHARGED))
