"""What one server holds in memory for one bed."""

import math
from collections.abc import Callable

from painmodels.bundle import Manifest
from painmodels.perception import Perception
from painwatch.core.alarm import Alarm
from painwatch.core.bed import Bed, Checkpoint
from painwatch.core.reading import FRESH_SECONDS, Reading, Unwatched
from painwatch.core.resting import RestingFace
from painwatch.core.state import BedState, Watch, Watcher
from painwatch.monitor.clock import FrameClock
from painwatch.store.ownership import View


class Traffic:
    """Counts a bed's frames through the server, which tells the core whose fault a delay is."""

    def __init__(self) -> None:
        self.arrived_at = -math.inf
        self.unread = False
        """Whether a frame has come since the last tick and the last reading."""
        self.failed = False
        """Whether a frame has failed since the last reading."""
        self._in_hand = 0
        self._busy_since = 0.0

    def arrive(self, monotonic: float) -> None:
        """Notes that a frame is handed to the workers."""
        if self._in_hand == 0:
            self._busy_since = monotonic
        self._in_hand += 1
        self.unread = True

    def skip(self) -> None:
        """Notes that a frame gave way to a newer one."""
        self._in_hand -= 1

    def finish(self, monotonic: float) -> float:
        """Notes that a frame is done. Returns how long the server was busy since the one before."""
        busy_seconds = monotonic - self._busy_since
        self._in_hand -= 1
        self._busy_since = monotonic
        return busy_seconds


class LiveBed:
    """The core's state of a bed, and the things around it that are not pure."""

    def __init__(self, bed: Bed, watcher: Watcher, manifest: Manifest, monotonic: float) -> None:
        self.stored = bed
        """The newest record that is known to be in the database."""
        self.state = BedState(bed, watcher)
        """Its record is ahead of `stored` while decisions wait to be committed."""
        self.checkpoint: Checkpoint | None = None
        """The latest that this server has made."""
        self.clock = FrameClock(monotonic)
        self.traffic = Traffic()
        self.perception: Perception | None = None
        """Set while this server watches the bed."""
        self.take_picture: Callable[[bytes], None] | None = None
        """Gets the next frame, while somebody waits for a snapshot."""
        self.hang_up: Callable[[str], None] | None = None
        """Ends the stream of the camera that is connected, if one is."""
        self._manifest = manifest
        self._of_stay: Perception | None = None
        """It outlasts a pause, so that the patient is still known afterwards."""
        self._region = bed.options.region
        self._whose_face = bed.whose_face
        self._reading: Reading | None = None
        self._read_at = -math.inf

    @property
    def bed(self) -> Bed:
        """The record as this server acts on it."""
        return self.state.bed

    @property
    def owned(self) -> bool:
        """Whether this server is its owner."""
        return self.bed.is_owned_by(self.state.watcher.server)

    def marked_alarms(self) -> list[Alarm]:
        """Returns the open alarms as this server acts on them, marked where that is not stored."""
        return [
            alarm if alarm.id and alarm in self.stored.alarms else alarm.as_unstored()
            for alarm in self.bed.alarms
        ]

    def is_streaming(self, monotonic: float) -> bool:
        """Whether frames have come lately."""
        return monotonic - self.traffic.arrived_at < FRESH_SECONDS

    def show(self, reading: Reading, monotonic: float) -> None:
        """Makes a reading the bed's present state."""
        self._reading = reading
        self._read_at = monotonic

    def view(self, monotonic: float) -> View:
        """Returns the latest reading if it is fresh, or else why there is none."""
        reading = self._reading
        if reading and monotonic - self._read_at < FRESH_SECONDS:
            return View(
                status=reading.status,
                level=reading.level,
                score=reading.score,
                vas=reading.vas,
                frame=reading.stamp.frame,
                time=reading.stamp.time,
                baseline=self.state.standing(),
                face_in_question=self.state.has_face_in_question,
            )
        if self.is_streaming(monotonic):
            return View(status=Unwatched.NOT_SCORED)
        return View(status=Unwatched.NO_CAMERA)

    def resting_face(self, monotonic: float) -> RestingFace | None:
        """Returns the face of the last few seconds, for a nurse to declare as resting."""
        return self.state.resting_face(self.clock.seconds(monotonic))

    def aim(self) -> None:
        """Decides afresh who the patient is, within the bed's region."""
        self._region = self.bed.options.region
        if self._of_stay:
            self._of_stay.aim(self._region)

    def follow_watch(self, before: Watch | None) -> None:
        """Starts, stops or resets perception, after a tick that may have changed the watch."""
        watch = self.state.watch
        if watch is None:
            self._of_stay = None
        elif before is None or (watch.claim, watch.stay) != (before.claim, before.stay):
            self._begin_stay(may_choose=not self.state.has_face_in_question)
        elif self._of_stay and watch.baseline_revision != before.baseline_revision:
            self._of_stay.restart_vas()

        self.perception = self._of_stay if watch and not watch.paused else None
        if not (self.perception and watch and before and watch.continues(before)):
            self._reading = None
        if self._region != self.bed.options.region:
            self.aim()
        if self._whose_face != self.bed.whose_face:
            self._follow_nurse()

    def _begin_stay(self, may_choose: bool) -> None:
        """Looks are never stored, so a face that the last server asked about stays in question."""
        self._region = self.bed.options.region
        self._whose_face = self.bed.whose_face
        self._of_stay = Perception(self._manifest, self._region, may_choose)

    def _follow_nurse(self) -> None:
        answer = self.bed.whose_face
        self._whose_face = answer
        if answer is None or self._of_stay is None:
            return
        if answer.confirms:
            self._of_stay.confirm_patient()
        else:
            self.aim()
