"""Judges whether a bed is seen well enough for its pain rules, and names the fault if it is not.

Everything is counted in seconds of watching, not in times of day. So the counts can be saved, and
a fault keeps counting when the bed passes from server to server.
"""

from dataclasses import dataclass, field

from painmodels.observation import Status
from painwatch.core.alarm import Cause
from painwatch.core.reading import FRESH_SECONDS, Unwatched

CAMERA_LOST_SECONDS = 15.0
TOO_SLOW_SECONDS = 20.0
FROZEN_SECONDS = 10.0
STRANGER_SECONDS = 10.0

LONGEST_INTERVAL_SECONDS = 0.4
"""Readings must be this close together, as it is the shortest delay that a limit can have."""
LEAST_SHARE_SEEN = 0.25
"""A face that is seen for less of the time than this counts as out of sight."""

# A fault must be gone for this long, or one stray frame now and then would keep clearing it.
_RECOVERY_SECONDS = 1.0

_TOO_SLOW = frozenset({Cause.FRAMES_NOT_SCORED, Cause.OVERLOADED, Cause.TOO_FEW_FRAMES})


@dataclass
class Sight:
    """A bed's faults, and the seconds that count towards them.

    Its methods replace its fields and change none in place, so a shallow copy is independent.
    """

    faults: frozenset[Cause] = frozenset()
    since_frame: float = 0.0
    since_reading: float = 0.0
    last_interval: float = 0.0
    """Between the last two readings."""
    unscored_seconds: float | None = None
    """Since the first frame that has come after the last reading."""
    slow_seconds: dict[Cause, float] = field(default_factory=dict)
    """Spent between readings that were too far apart, by who was to blame."""
    steady_seconds: float = 0.0
    """Since readings were last too far apart."""
    frozen_seconds: float | None = None
    unseen_seconds: float = 0.0
    """Grows with time, and shrinks faster while the face is scored often enough."""
    seen_seconds: float = 0.0
    """Grows while the face is scored, and shrinks while it is not."""
    stranger_seconds: float = 0.0
    """Grows while a face that is not known is in view in the patient's stead."""

    @property
    def has_face_in_question(self) -> bool:
        """Whether that face has stayed for long enough to ask a nurse about it."""
        return self.stranger_seconds >= STRANGER_SECONDS

    def wait(self, seconds: float) -> None:
        """Lets time pass."""
        self.since_frame += seconds
        self.since_reading += seconds
        self.unseen_seconds += seconds
        if self.unscored_seconds is not None:
            self.unscored_seconds += seconds
        if self.frozen_seconds is not None:
            self.frozen_seconds += seconds

    def check_camera(self) -> None:
        """Raises `camera_lost` if no frame has come for too long."""
        delay = CAMERA_LOST_SECONDS
        if Cause.TOO_FEW_FRAMES in self.faults:
            # A very slow camera is one fault, and is not lost anew between any two frames.
            delay = max(delay, min(2 * self.last_interval, 120))
        if self.since_frame >= delay:
            self._raise(Cause.CAMERA_LOST)

    def frame_arrived(self) -> None:
        """Notes a frame that has not given a reading yet."""
        self._camera_is_there()
        if self.unscored_seconds is None:
            self.unscored_seconds = 0.0
        elif self.unscored_seconds >= TOO_SLOW_SECONDS:
            self._raise_too_slow(Cause.FRAMES_NOT_SCORED)

    def frame_read(self, status: Status, blame: Cause, out_of_sight_seconds: float) -> None:
        """Notes a reading. `blame` names the cause, in case it came too long after the last."""
        interval = self.since_reading
        self._camera_is_there()
        self.since_reading = 0.0
        self.last_interval = interval
        self.unscored_seconds = None
        self._judge_rate(interval, blame)
        self._judge_picture(status)
        self._judge_face(status, interval, out_of_sight_seconds)

    def stranger_read(self, status: Status, sees_stranger: bool) -> None:
        """Notes whether the latest reading saw a stranger. One who looks away is not yet gone."""
        seconds = min(self.last_interval, FRESH_SECONDS)
        if status is Status.OK:
            self.stranger_seconds = 0.0
        elif sees_stranger:
            self.stranger_seconds = min(self.stranger_seconds + seconds, 2 * STRANGER_SECONDS)
        else:
            self.stranger_seconds = max(self.stranger_seconds - seconds, 0)

    def gap_reason(self) -> Unwatched | None:
        """Says why there are no readings, or None while there are."""
        if self.since_reading < FRESH_SECONDS:
            return None
        frames_fail = (self.unscored_seconds or 0) >= _RECOVERY_SECONDS
        if frames_fail and self.since_frame < FRESH_SECONDS:
            return Unwatched.NOT_SCORED
        return Unwatched.NO_CAMERA

    def _camera_is_there(self) -> None:
        self.since_frame = 0.0
        if Cause.CAMERA_LOST in self.faults:
            self._clear(Cause.CAMERA_LOST)
            self.unscored_seconds = None
            self.frozen_seconds = None

    def _judge_rate(self, interval: float, blame: Cause) -> None:
        if interval <= LONGEST_INTERVAL_SECONDS:
            self.steady_seconds += interval
            self._forgive_slowness(interval)
            if self.steady_seconds >= _RECOVERY_SECONDS:
                for cause in self.faults & _TOO_SLOW:
                    self._clear(cause)
                    self.slow_seconds = {}
            return

        self.steady_seconds = 0.0
        # One long break is no low rate, so it counts for half of the delay at most.
        counted = self.slow_seconds.get(blame, 0.0) + min(interval, TOO_SLOW_SECONDS / 2)
        slow_seconds = self.slow_seconds | {blame: counted}
        self.slow_seconds = slow_seconds
        if sum(slow_seconds.values()) >= TOO_SLOW_SECONDS:
            self._raise_too_slow(max(slow_seconds, key=lambda cause: slow_seconds[cause]))

    def _forgive_slowness(self, seconds: float) -> None:
        total = sum(self.slow_seconds.values())
        if total <= seconds:
            self.slow_seconds = {}
            return
        kept = 1 - seconds / total
        self.slow_seconds = {cause: slow * kept for cause, slow in self.slow_seconds.items()}

    def _raise_too_slow(self, cause: Cause) -> None:
        """A low rate is one fault, so a new cause takes the place of the old."""
        self.faults -= _TOO_SLOW
        self.slow_seconds = {}
        self.steady_seconds = 0.0
        self._raise(cause)

    def _judge_picture(self, status: Status) -> None:
        if status is not Status.FROZEN:
            self.frozen_seconds = None
            self._clear(Cause.FROZEN)
        elif self.frozen_seconds is None:
            self.frozen_seconds = 0.0
        elif self.frozen_seconds >= FROZEN_SECONDS:
            self._raise(Cause.FROZEN)

    def _judge_face(self, status: Status, interval: float, out_of_sight_seconds: float) -> None:
        seconds = min(interval, LONGEST_INTERVAL_SECONDS)
        if status is not Status.OK:
            self.seen_seconds = max(self.seen_seconds - seconds, 0)
            if self.unseen_seconds >= out_of_sight_seconds and Cause.FROZEN not in self.faults:
                self._raise(Cause.FACE_OUT_OF_SIGHT)
            return
        # A face that is scored too seldom counts as seen only once the low rate has its own alarm.
        if interval <= LONGEST_INTERVAL_SECONDS or self.faults & _TOO_SLOW:
            self.unseen_seconds = max(self.unseen_seconds - interval / LEAST_SHARE_SEEN, 0)
        self.seen_seconds = min(self.seen_seconds + seconds, _RECOVERY_SECONDS)
        if self.seen_seconds >= _RECOVERY_SECONDS:
            self._clear(Cause.FACE_OUT_OF_SIGHT)

    def _raise(self, cause: Cause) -> None:
        self.faults |= {cause}

    def _clear(self, cause: Cause) -> None:
        if cause in self.faults:
            self.faults -= {cause}
            # The nurse was told of the time that went unseen, so it is not counted twice.
            self.unseen_seconds = 0.0
