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

_RETRIED_WITHIN = timedelta(seconds=10)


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


_SCORE_RANGES = {
    Scale.NRS: (0, 10),
    Scale.CPOT: (0, 8),
    Scale.BPS: (3, 12),
    Scale.PAINAD: (0, 10),
}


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
    verdict: Verdict | None = None
    note: str | None = None
    clears: list[FindingName] = Field([], description="What its author takes back on that alarm")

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
    return is_same and entry.recorded_at - last.recorded_at < _RETRIED_WITHIN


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
