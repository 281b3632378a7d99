"""What the core knows of a bed between two inputs, and the inputs that come from watching it."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Self

from painmodels.arrays import Array
from painmodels.observation import Observation
from painwatch.core.actions import Answer, Claim
from painwatch.core.alarm import EndReason
from painwatch.core.baseline import Baseline, Standing
from painwatch.core.bed import Bed
from painwatch.core.changes import AlarmEvent, Change
from painwatch.core.findings import Finding, Pain, PastPain
from painwatch.core.fit import RecentCues
from painwatch.core.grading import Judge
from painwatch.core.pain import Evidence
from painwatch.core.reading import Features, Stamp
from painwatch.core.resting import RestingFace
from painwatch.core.seconds import Sample
from painwatch.core.sight import Sight

RESTING_FACE_SECONDS = 3.0
_LEAST_RESTING_FRAMES = 3


class Moment(NamedTuple):
    """The present, on a server's two clocks."""

    time: datetime
    monotonic: float


class Observed(NamedTuple):
    """A frame has been through perception."""

    now: Moment
    stamp: Stamp
    observation: Observation
    busy_seconds: float = 0.0
    """For how long since the last reading a frame of this bed was in the server's hands."""
    after_failure: bool = False
    """Whether a frame could not be read or scored since the last reading."""


@dataclass(frozen=True, slots=True)
class Tick:
    """Time has passed, with or without frames."""

    now: Moment
    seconds: float
    """On the bed's own clock."""
    frame_waiting: bool = False
    """Whether a frame came since the last tick, and no reading after it."""
    closing: bool = False
    """Whether the server is about to stop."""


@dataclass(frozen=True, slots=True)
class Decision:
    """What changed a server's own copy of the record, and must be stored."""

    finding: Finding | Claim | Answer
    time: datetime
    """When it was made, on the server's clock."""
    before: Bed
    after: Bed
    changes: list[Change]
    """What it changed in the owner's copy. The stored record may be further on."""

    @property
    def bed(self) -> str:
        """The bed's name."""
        return self.after.name

    @property
    def shows_pain(self) -> bool:
        """Whether it comes from a frame that could raise a pain alarm."""
        return isinstance(self.finding, Pain | PastPain) and self.finding.frame is not None

    @property
    def alarm_events(self) -> list[AlarmEvent]:
        """What listeners must be told if it cannot be stored in time."""
        events = [change for change in self.changes if isinstance(change, AlarmEvent)]
        return [event for event in events if not event.alarm.shadow]

    @property
    def begins_episode(self) -> bool:
        """Whether it raises a pain alarm or joins one."""
        if isinstance(self.finding, Pain):
            return self.finding.ends_earlier is not None
        return isinstance(self.finding, PastPain)

    def is_outdated_by(self, stored: Bed) -> bool:
        """Whether it only follows an episode that the stored record has ended meanwhile."""
        return isinstance(self.finding, Pain) and stored.episode is None and not self.new_pain()

    def new_pain(self) -> PastPain | None:
        """Returns the pain that began or grew worse with it, as an episode that is over."""
        if isinstance(self.finding, PastPain):
            return self.finding
        if not isinstance(self.finding, Pain) or self.finding.frame is None:
            return None
        frame = self.finding.frame
        earlier = self.before.episode
        if self.begins_episode or (earlier and frame.level.rank > earlier.level.rank):
            return PastPain(self.finding.time, frame, self.finding.vas, EndReason.SIGHT_LOST)
        return None


@dataclass(frozen=True, slots=True)
class Watcher:
    """The server that runs the core, and its bundle."""

    server: str = ""
    bundle: str = ""
    resting_units: tuple[float, ...] = ()
    """The population's face at rest, as that bundle reads it."""


@dataclass
class Watch:
    """What a bed's owner has learned of one stay, which is not in the bed's record."""

    claim: str
    stay: int
    began: Moment
    """When the owner took the stay, or its last pause began or ended."""
    paused: bool
    baseline: Baseline
    baseline_revision: int
    resting_units: Array
    """What the latest face was measured from. PainNet is centred on it for the next."""
    sight: Sight
    now: Moment
    """Of the latest input."""
    read_at: datetime
    """When the latest reading was made, or else when the watch began."""
    saved_at: float
    """The monotonic time of the latest checkpoint."""
    evidence: Evidence = field(default_factory=Evidence)
    samples: tuple[Sample, ...] = ()
    """The readings of the second that is not yet summed up."""
    faces: tuple[tuple[float, Features], ...] = ()
    """The latest scored faces, with their seconds on the bed's clock."""
    person: int | None = None
    """Whose they were, as perception counts."""
    recent_cues: RecentCues | None = None
    """Kept while the ward has a fit of its own."""
    could_count_at: float = -math.inf
    """The latest frame that is a sign of pain under some setting, on the bed's clock."""

    def continues(self, earlier: Self) -> bool:
        """Whether this is the same watch as `earlier`, and not one that began since."""
        return (self.claim, self.stay, self.began) == (earlier.claim, earlier.stay, earlier.began)

    def copy(self) -> "Watch":
        """Returns a watch that can be changed without changing this one."""
        other = Watch(**vars(self))
        other.sight = Sight(**vars(self.sight))
        other.evidence = Evidence(**vars(self.evidence))
        return other


@dataclass
class BedState:
    """A bed's record, and the watch over it if this server is its owner."""

    bed: Bed
    watcher: Watcher = Watcher()
    watch: Watch | None = None
    uids_made: int = 0

    def copy(self) -> "BedState":
        """Returns a state that can be changed without changing this one."""
        watch = self.watch.copy() if self.watch else None
        return BedState(self.bed, self.watcher, watch, self.uids_made)

    def new_uid(self) -> str:
        """Returns 32 hex digits that no other bed, claim or call gives."""
        assert self.watch is not None
        self.uids_made += 1
        return f"{self.watch.claim[:20]}{self.uids_made:012x}"

    def judge(self) -> Judge:
        """Returns what the watched patient's face is held against."""
        assert self.watch is not None
        bed = self.bed
        vouched = [face for face in bed.vouched_faces if face.bundle == self.watcher.bundle]
        not_at_rest = bed.corrections.not_at_rest
        return Judge(self.watch.baseline, vouched, not_at_rest, bed.limits.sensitivity)

    def standing(self) -> Standing | None:
        """Says how far the baseline is, for the side from which the face was last seen."""
        if self.watch is None or not self.watch.faces:
            return None
        _, face = self.watch.faces[-1]
        return self.watch.baseline.standing(face.yaw)

    @property
    def has_face_in_question(self) -> bool:
        """Whether a face that may be another patient's has stayed in view."""
        return self.watch is not None and self.watch.sight.has_face_in_question

    def resting_face(self, seconds: float) -> RestingFace | None:
        """Returns the face of the last few seconds, for a nurse to declare as resting."""
        if self.watch is None:
            return None
        faces = [face for at, face in self.watch.faces if seconds - at <= RESTING_FACE_SECONDS]
        if len(faces) < _LEAST_RESTING_FRAMES:
            return None
        return RestingFace.median_of(faces, self.watcher.bundle)
