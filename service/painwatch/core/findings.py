"""What a bed's owner finds. Each says how things are, so a record that is out of step is mended."""

from dataclasses import dataclass
from datetime import datetime

from painmodels.labels import Level
from painwatch.core.alarm import Cause, EndReason
from painwatch.core.reading import Unwatched
from painwatch.core.resting import RestingFace


@dataclass(frozen=True, slots=True)
class PainFrame:
    """A frame that calls for an alarm, with all that a new alarm needs."""

    uid: str
    """The uid of the alarm that it raises, if it raises one."""
    bundle: str
    frame: int
    cause: Cause
    level: Level
    signs: dict[str, float]
    face: RestingFace | None = None


@dataclass(frozen=True, slots=True)
class Pain:
    """An episode begins or goes on."""

    time: datetime
    frame: PainFrame | None
    """None when this very frame shows no pain that has lasted."""
    level_now: Level | None
    level_lately: Level
    vas: float | None
    ends_earlier: EndReason | None = None
    """Set if it begins an episode: why one that the record may still hold is over."""


@dataclass(frozen=True, slots=True)
class PainOver:
    """No episode is going on."""

    time: datetime
    reason: EndReason
    level_now: Level | None


@dataclass(frozen=True, slots=True)
class PastPain:
    """An episode that is already over, and leaves the one that may be going on alone."""

    time: datetime
    frame: PainFrame
    vas: float | None
    reason: EndReason | None


@dataclass(frozen=True, slots=True)
class Fault:
    """The bed is not being watched, for this cause."""

    time: datetime
    cause: Cause
    uid: str
    bundle: str


@dataclass(frozen=True, slots=True)
class FaultOver:
    """This cause no longer holds."""

    time: datetime
    cause: Cause


@dataclass(frozen=True, slots=True)
class Coverage:
    """From this time on there are readings, or there are none for this reason."""

    time: datetime
    gap: Unwatched | None


@dataclass(frozen=True, slots=True)
class EscalationDue:
    """An alarm may have gone unanswered for too long."""

    time: datetime


@dataclass(frozen=True, slots=True)
class OtherMode:
    """Something that began in the bed's other mode may still be going on."""

    time: datetime


@dataclass(frozen=True, slots=True)
class Restatement:
    """Changes nothing. The owner says again which alarms it takes to be going on."""

    time: datetime


@dataclass(frozen=True, slots=True)
class WrongFace:
    """The face that was scored until now was a picture's, or somebody else's."""

    time: datetime


Finding = (
    Pain
    | PainOver
    | PastPain
    | Fault
    | FaultOver
    | Coverage
    | EscalationDue
    | OtherMode
    | Restatement
    | WrongFace
)
