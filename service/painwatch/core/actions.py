"""What people, and servers that take a bed or deliver its alarms, can do to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from painwatch.core.alarm import Alarm
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Bed, PauseReason, Stay
from painwatch.core.charting import Intervention
from painwatch.core.resting import RestingFace
from painwatch.core.ward import WardRules


class ConflictError(Exception):
    """An action is not possible as things stand. The text says why, and is shown to staff."""


def open_stay(bed: Bed) -> Stay:
    """Returns the stay that an action is for, or refuses the action if the bed is empty."""
    if bed.stay is None or not bed.occupied:
        raise ConflictError("no patient is in this bed")
    return bed.stay


@dataclass(frozen=True)
class Action:
    """Something that is done to a bed at one time."""

    time: datetime


@dataclass(frozen=True)
class Admit(Action):
    """Begins a stay, or gives an anonymous one its patient's reference."""

    patient: str | None


@dataclass(frozen=True)
class OpenFirstStay(Action):
    """Begins an anonymous stay in a bed that has never had one."""


@dataclass(frozen=True)
class NamePatient(Action):
    """Sets, corrects or removes the stay's patient reference."""

    patient: str | None


@dataclass(frozen=True)
class Discharge(Action):
    """Ends the stay and closes its alarms."""

    leaves_unanswered: bool = False
    """Set when no nurse has said so. An unanswered pain alarm then still needs one."""


@dataclass(frozen=True)
class CancelDischarge(Action):
    """Goes on with the bed's latest stay, which should not have ended."""


@dataclass(frozen=True)
class MoveIn(Action):
    """Takes over the stay of another bed, with all that belongs to it."""

    source: Bed
    has_seen_a_face: bool
    """Whether a face was ever scored in the stay that this bed has now."""


@dataclass(frozen=True)
class Vacate(Action):
    """Lets go of a stay that was moved or erased."""


@dataclass(frozen=True)
class BeginPause(Action):
    """Stops watching for a while."""

    by: str
    reason: PauseReason
    minutes: float


@dataclass(frozen=True)
class Resume(Action):
    """Ends a pause early."""


@dataclass(frozen=True)
class DeclareRestingFace(Action):
    """Takes a face as the patient's face without pain."""

    by: str
    face: RestingFace | None
    """None if no face was seen in the last few seconds."""
    stay: int | None
    """The stay in which it was seen."""


@dataclass(frozen=True)
class DenyRestingFace(Action):
    """Says that the tense face is not how the patient looks at rest, so that it counts as pain."""


@dataclass(frozen=True)
class WithdrawRestingFace(Action):
    """Forgets the learned resting face, and all that nurses have said of it."""


@dataclass(frozen=True)
class ConfirmPatient(Action):
    """Says that the face in question is the patient's."""

    face_in_question: bool
    """Whether the bed's owner sees one."""


@dataclass(frozen=True)
class ChangePatient(Action):
    """Says that the face in question is another patient's, whose stay then begins."""

    face_in_question: bool
    patient: str | None


@dataclass(frozen=True)
class ChoosePatientAnew(Action):
    """Forgets which face is the patient's, and the baseline that was learned from it."""


@dataclass(frozen=True)
class LearnFromVerdict(Action):
    """Stops counting an alarm's face as pain for as long as the alarm is marked false."""

    alarm: Alarm


@dataclass(frozen=True)
class AdjustLimits(Action):
    """Changes some limits for this stay. None puts all of them back to the bed's own."""

    limits: Mapping[str, object] | None


@dataclass(frozen=True)
class Configure(Action):
    """Changes the bed's own options, its ward, and that ward's rules."""

    ward: str | None
    rules: WardRules
    options: Mapping[str, object]


@dataclass(frozen=True)
class Acknowledge(Action):
    """Answers an alarm. Only the first answer counts."""

    by: str
    alarm: str


@dataclass(frozen=True)
class Silence(Action):
    """Stops an unanswered alarm's sound for a while."""

    by: str
    alarm: str
    seconds: float


@dataclass(frozen=True)
class Assess(Action):
    """Enters what a nurse found, about the stay or about one alarm."""

    entry: Assessment
    alarm: str | None = None
    earlier: Sequence[Assessment] = ()
    """The entries that the alarm has already."""
    acknowledges: bool = False


@dataclass(frozen=True)
class Intervene(Action):
    """Enters what was done against pain."""

    entry: Intervention


@dataclass(frozen=True)
class Rechart(Action):
    """Works the stay's latest score and its reminders out anew, after an entry was taken back."""

    scores: Sequence[Assessment]
    """Those that stand."""
    interventions: Sequence[Intervention]


Answer = Acknowledge | Silence | Assess
"""What a nurse can do to an alarm even while the database is down."""


def acknowledgement(entry: Assessment, alarm: str, earlier: Sequence[Assessment] = ()) -> Answer:
    """Returns the action that answers an alarm, and enters any findings that `entry` holds."""
    if entry.findings():
        return Assess(entry.recorded_at, entry, alarm, earlier, acknowledges=True)
    return Acknowledge(entry.recorded_at, entry.by, alarm)


@dataclass(frozen=True)
class Claim(Action):
    """Makes a server the bed's owner."""

    server: str
    claim: str
    unwatched_since: datetime | None = None
    """When the bed was last watched, if its owner was not alive."""
    replaces: str | None = None
    """If set, it counts only while this earlier claim still holds."""


@dataclass(frozen=True)
class DeliveryFails(Action):
    """Tells this bed's ward that a destination accepts nothing."""

    destination: str
    uid: str
    bundle: str


@dataclass(frozen=True)
class DeliveryWorks(Action):
    """Ends the alarm about a destination that is back or was deleted."""

    destination: str
