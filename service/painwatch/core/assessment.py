"""What nurses find at the bedside. An entry is never changed: a correction is a new one."""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from painwatch.core.alarm import Verdict
from painwatch.times import Time

FindingName = Literal["note", "verdict", "nurse_score"]
FINDING_NAMES: tuple[FindingName, ...] = ("note", "verdict", "nurse_score")

RETRIED_WITHIN = timedelta(seconds=10)
_CORRECTED_WITHIN = timedelta(minutes=2)


class Scale(StrEnum):
    """A bedside pain scale."""

    NRS = "NRS"
    CPOT = "CPOT"
    BPS = "BPS"
    PAINAD = "PAINAD"

    def check(self, score: int) -> None:
        """Raises ValueError if the score is not on this scale."""
        lowest, highest = _SCORE_RANGES[self]
        if not lowest <= score <= highest:
            raise ValueError(f"a {self} score is from {lowest} to {highest}")

    @property
    def ends(self) -> tuple[int, int]:
        """Its lowest and its highest score."""
        return _SCORE_RANGES[self]

    @property
    def cut_off(self) -> int:
        """The lowest score that is usually taken as pain."""
        return _CUT_OFFS[self]

    def out_of_ten(self, score: int) -> float:
        """Returns a score with this scale's range stretched to that of the VAS."""
        lowest, highest = _SCORE_RANGES[self]
        return 10 * (score - lowest) / (highest - lowest)


_SCORE_RANGES = {
    Scale.NRS: (0, 10),
    Scale.CPOT: (0, 8),
    Scale.BPS: (3, 12),
    Scale.PAINAD: (0, 10),
}
_CUT_OFFS = {Scale.NRS: 4, Scale.CPOT: 3, Scale.BPS: 6, Scale.PAINAD: 2}


class Assessment(BaseModel):
    """One entry by one nurse."""

    model_config = ConfigDict(frozen=True)

    id: int | None = None
    stay: int | None = None
    alarm: int | None = Field(None, description="The alarm that it is about")
    by: str
    time: Time = Field(description="When it was found")
    recorded_at: Time = Field(description="When it was entered")
    scale: Scale | None = None
    score: int | None = None
    blind: bool = Field(False, description="Whether the ward hid the estimate until this score")
    verdict: Verdict | None = None
    note: str | None = None
    clears: list[FindingName] = Field([], description="What its author takes back on that alarm")
    taken_back_at: Time | None = Field(None, description="Set if it was entered by mistake")
    taken_back_by: str | None = None

    def findings(self) -> dict[FindingName, object]:
        """Returns what it says about its alarm, with None for what it takes back."""
        found: dict[FindingName, object] = dict.fromkeys(self.clears)
        if self.note is not None:
            found["note"] = self.note
        if self.verdict is not None:
            found["verdict"] = self.verdict
        if self.scale is Scale.NRS:
            found["nurse_score"] = self.score
        return found


def _standing(entries: Sequence[Assessment]) -> dict[tuple[FindingName, str], object]:
    """Returns each nurse's present value of each finding, with the latest last."""
    standing: dict[tuple[FindingName, str], object] = {}
    for entry in sorted(entries, key=lambda entry: entry.time):
        for name, value in entry.findings().items():
            standing.pop((name, entry.by), None)
            if value is not None:
                standing[name, entry.by] = value
    return standing


def without_idle_clears(entry: Assessment, earlier: Sequence[Assessment]) -> Assessment:
    """Returns an entry that takes back only what its author has said."""
    standing = _standing(earlier)
    clears = [name for name in entry.clears if (name, entry.by) in standing]
    return entry.model_copy(update={"clears": clears})


def is_retry(entry: Assessment, earlier: Sequence[Assessment]) -> bool:
    """Whether it is the alarm's last entry once more, as after a lost response."""
    if not earlier:
        return False
    last = earlier[-1]
    is_same = last.by == entry.by and last.findings() == entry.findings()
    return is_same and entry.recorded_at - last.recorded_at < RETRIED_WITHIN


def standing_scores(entries: Sequence[Assessment]) -> list[Assessment]:
    """Returns the scores among a stay's entries that stand, in order of time.

    A score falls when its author takes it back, or enters another for nearly the same time.
    """
    standing: dict[str, list[Assessment]] = {}
    for entry in sorted(entries, key=lambda entry: entry.recorded_at):
        if entry.taken_back_at or not (entry.scale or "nurse_score" in entry.clears):
            continue
        own = standing.setdefault(entry.by, [])
        replaced = [earlier for earlier in own if _replaces(entry, earlier)]
        for earlier in replaced:
            own.remove(earlier)
        if any(earlier.blind and earlier.score == entry.score for earlier in replaced):
            # The estimate that the first revealed has not changed the nurse's mind.
            entry = entry.model_copy(update={"blind": True})
        if entry.scale:
            own.append(entry)
    return sorted((entry for own in standing.values() for entry in own), key=lambda x: x.time)


def _replaces(entry: Assessment, earlier: Assessment) -> bool:
    if entry.scale is None:
        return earlier.alarm == entry.alarm and earlier.scale is Scale.NRS
    return entry.scale is earlier.scale and abs(entry.time - earlier.time) < _CORRECTED_WITHIN


def latest_findings(entries: Sequence[Assessment]) -> dict[str, Any]:
    """Returns an alarm's `note`, `verdict`, `nurse_score` and `findings_by` from its entries.

    The latest of each is shown. A nurse takes back only her own, and an earlier one by someone
    else then shows again.
    """
    shown: dict[str, object] = dict.fromkeys(FINDING_NAMES)
    authors: dict[str, str] = {}
    for (name, author), value in _standing(entries).items():
        shown[name] = value
        authors[name] = author
    shown["findings_by"] = authors or None
    return shown
