"""What a tuning is asked, and what it finds: a point for each setting, and perhaps a fit."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, computed_field, model_validator

from painwatch.core.actions import ConflictError
from painwatch.core.fit import Fit
from painwatch.core.limits import Limits
from painwatch.core.margins import LOWEST_REPLAYED_VAS
from painwatch.pilot import fitting, suggestion
from painwatch.pilot.fitting import FitOffer
from painwatch.pilot.replaying import Changes, Counts, Replayed
from painwatch.pilot.tallies import DAY, ratio
from painwatch.times import Time

LEAST_MATCHED = 0.95
"""A replay agrees if this share of the raised episodes, and of its own, are the same."""

USUAL_SETTINGS: list[Changes] = [
    *({"sensitivity": tenths / 10} for tenths in range(1, 11)),
    {"low_seconds": 3},
    {"low_seconds": 6},
    {"lowest_level": "moderate"},
]
_NOT_REPLAYED = {"out_of_sight_seconds", "escalate_seconds", "remind_seconds"}


def _describe_replayable(schema: dict[str, Any]) -> None:
    schema["minProperties"] = 1
    for name in _NOT_REPLAYED:
        del schema["properties"][name]
    number = schema["properties"]["vas_threshold"]["anyOf"][0]
    number.pop("exclusiveMinimum", None)
    number["minimum"] = LOWEST_REPLAYED_VAS


class Setting(Limits):
    """The limits to change in a replay. Those that are left out stay as each bed had them."""

    model_config = ConfigDict(strict=True, json_schema_extra=_describe_replayable)

    @model_validator(mode="after")
    def _can_be_replayed(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("a setting must change at least one limit")
        for name in sorted(self.model_fields_set & _NOT_REPLAYED):
            raise ValueError(f"{name} has no part in when pain alarms, and is not replayed")
        if (self.vas_threshold or LOWEST_REPLAYED_VAS) < LOWEST_REPLAYED_VAS:
            raise ValueError(f"a vas_threshold below {LOWEST_REPLAYED_VAS} cannot be replayed")
        return self


class Point(BaseModel):
    """What one setting would have given. Each episode counts as an alarm, as in shadow mode."""

    limits: dict[str, Any] = Field(description="What it changes; nothing for the first point")
    alarms: int
    alarms_per_bed_day: float | None
    pain_caught: float | None = Field(description="The share of the confirmed pain")
    calm_scores_alarmed: float | None = Field(description="The share of the scores without pain")
    true_alarms_kept: int
    false_alarms_kept: int


class Check(BaseModel):
    """The first point against the episodes that were really raised."""

    raised: int
    replayed: int
    matched: int = Field(description="Pairs that begin within 2 s of each other")
    agrees: bool = Field(description="Whether those are at least 95% of both")


class Result(BaseModel):
    """What a tuning found. It holds nothing about any one patient."""

    bed_days: float
    patients: int
    confirmed_pain: int = Field(description="Scores in pain, and true alarms without such a score")
    calm_scores: int
    true_alarms: int
    false_alarms: int
    points: list[Point]
    check: Check
    suggested: int | None = Field(description="The index of a point that is clearly better")
    why: str
    fit: FitOffer


class Tuning(BaseModel):
    """One replay of a ward's days."""

    id: int
    ward: str
    by: str
    time: Time
    since: Time
    until: Time
    progress: float = Field(description="From 0 to 1")
    error: str | None
    result: Result | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def state(self) -> Literal["running", "done", "failed"]:
        """Where it stands."""
        if self.result:
            return "done"
        return "failed" if self.error else "running"

    def choice(self, point: int | None) -> tuple[dict[str, Any], Fit | None]:
        """Returns the limits of a point, or else the fit. Refuses what is not on offer."""
        if self.result is None:
            raise ConflictError("this tuning has no result")
        if point is None:
            if self.result.fit.fit is None:
                raise ConflictError(f"this tuning offers no fit. {self.result.fit.why}")
            return {}, self.result.fit.fit
        last = len(self.result.points) - 1
        if not 0 < point <= last:
            raise ConflictError(f"the points that change something are 1 to {last}")
        return self.result.points[point].limits, None


def conclude(replayed: Sequence[Replayed], settings: Sequence[Changes], bundle: str) -> Result:
    """Sums up the placements of a ward."""
    bed_days = sum(each.seconds for each in replayed) / DAY
    moments = _total([each.moments for each in replayed])
    points = []
    for index, changes in enumerate(settings):
        alarms = sum(each.alarms[index] for each in replayed)
        alarmed = _total([each.alarmed[index] for each in replayed])
        points.append(
            Point(
                limits=dict(changes),
                alarms=alarms,
                alarms_per_bed_day=ratio(alarms, bed_days),
                pain_caught=ratio(alarmed.confirmed_pain, moments.confirmed_pain),
                calm_scores_alarmed=ratio(alarmed.calm_scores, moments.calm_scores),
                true_alarms_kept=alarmed.true_alarms,
                false_alarms_kept=alarmed.false_alarms,
            )
        )

    check = _check(replayed)
    suggested, why = suggestion.choose(replayed)
    if not check.agrees:
        suggested = None
        why = "The replay does not give the alarms that were raised, so it suggests nothing."
    return Result(
        bed_days=round(bed_days, 6),
        patients=len({each.patient for each in replayed}),
        confirmed_pain=moments.confirmed_pain,
        calm_scores=moments.calm_scores,
        true_alarms=moments.true_alarms,
        false_alarms=moments.false_alarms,
        points=points,
        check=check,
        suggested=suggested,
        why=why,
        fit=fitting.offer([lesson for each in replayed for lesson in each.lessons], bundle),
    )


def _total(counts: Sequence[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def _check(replayed: Sequence[Replayed]) -> Check:
    raised = sum(each.raised for each in replayed)
    found = sum(each.alarms[0] for each in replayed)
    matched = sum(each.matched for each in replayed)
    agrees = matched >= LEAST_MATCHED * max(raised, found)
    return Check(raised=raised, replayed=found, matched=matched, agrees=agrees)
