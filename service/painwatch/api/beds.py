"""Beds: their settings, and their state now."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header
from pydantic import BaseModel, ConfigDict, Field

from painwatch.api import parts, refusals
from painwatch.api.access import Admin, Reader
from painwatch.api.pages import Page
from painwatch.core.assessment import Scale
from painwatch.core.bed import Bed, Pause, Stay
from painwatch.core.charting import LastScore, Reminder
from painwatch.core.fields import Name
from painwatch.core.limits import BedOptions
from painwatch.delivery.listeners import Listeners
from painwatch.monitor.live import LiveBed
from painwatch.monitor.ward import Ward
from painwatch.store import care, retention
from painwatch.store.ownership import View
from painwatch.times import Time, now

router = APIRouter(prefix="/v1/beds", tags=["beds"])

Question = Literal["same_patient", "resting_face"]


class BedSettings(BedOptions):
    """What an admin sets for a bed. It holds for every stay."""

    model_config = ConfigDict(strict=True)

    ward: Name | None = None


class Declared(BaseModel):
    """Who declared a resting face, and when."""

    declared_at: Time
    declared_by: str
    applies: bool = Field(description="False if another bundle measured it: declare it again")


class BedState(BedOptions, View):
    """A bed's own settings, its stay, and what is seen in it now."""

    bed: str
    ward: str | None
    stay: Stay | None = Field(description="The latest, even when it is over")
    stay_limits: dict[str, Any] = Field(description="They stand in for the bed's during this stay")
    less_sensitive: list[str] = Field(description="The limits in force that are laxer than default")
    pause: Pause | None
    resting_face: Declared | None = Field(description="Set while a nurse's declaration holds")
    question: Question | None = Field(
        description="What the bed asks a nurse, without sound. "
        "`POST same-patient` or `POST resting-face` answers it"
    )
    listening: bool = Field(description="Whether anybody would get its pain alarm at once")
    scale: Scale = Field(description="That of the stay's latest score, or else the ward's")
    last_score: LastScore | None
    reassess: list[Reminder] = Field(description="Those that wait for a score, the soonest first")
    hidden_since: Time | None = Field(
        description="Set while a blind ward hides `level`, `score` and `vas`, here and in history"
    )
    fitted: bool = Field(description="Whether the ward's own fit gives the score or the VAS")


class _BedStates:
    """Describes beds as this server knows them."""

    def __init__(self, ward: Ward, listeners: Listeners) -> None:
        self._ward = ward
        self._listeners = listeners

    def of(self, live: LiveBed) -> BedState:
        """Returns a bed's state now."""
        bed = live.bed
        resting_face = None
        if bed.resting:
            applies = bed.resting.face.bundle == live.state.watcher.bundle
            resting_face = Declared(**vars(bed.resting), applies=applies)
        view = self._ward.view(live)
        hidden_since = bed.hidden_since(now())
        if hidden_since:
            view = view.model_copy(update={"level": None, "score": None, "vas": None})
        last_score = bed.charting.last_score
        fit = bed.rules.fit
        return BedState(
            **vars(bed.options),
            **vars(view),
            bed=bed.name,
            ward=bed.ward,
            stay=bed.stay,
            stay_limits=bed.stay_limits,
            less_sensitive=bed.less_sensitive,
            pause=bed.pause if bed.pause and bed.is_paused(now()) else None,
            resting_face=resting_face,
            question=_question(bed, view),
            listening=self._listeners.would_hear(bed),
            scale=last_score.scale if last_score else bed.rules.scale,
            last_score=last_score,
            reassess=bed.charting.reminders,
            hidden_since=hidden_since,
            fitted=fit is not None and fit.bundle == live.state.watcher.bundle,
        )

    def after_change(self, bed: Bed) -> BedState:
        """Has this server act on a record that was just stored, and returns the bed's state."""
        self._ward.load([bed])
        return self.of(self._ward.beds[bed.name])


def _question(bed: Bed, view: View) -> Question | None:
    if bed.asks_whose_face(view.face_in_question, now()):
        return "same_patient"
    if bed.asks_about_rest(view.baseline):
        return "resting_face"
    return None


async def _bed_states(ward: parts.Ward, listeners: parts.Listeners) -> _BedStates:
    """FastAPI would build a class on a worker thread, and calls a coroutine on the loop."""
    return _BedStates(ward, listeners)


BedStates = Annotated[_BedStates, Depends(_bed_states)]


@router.get("")
async def list_beds(
    caller: Reader, known: parts.Ward, states: BedStates, ward: Name | None = None
) -> Page[BedState]:
    """Every bed's state now. The level is null whenever the face is not being scored."""
    items = []
    for _, live in sorted(known.beds.items()):
        if caller.sees(live.bed.ward) and ward in (None, live.bed.ward):
            items.append(states.of(live))
    return Page[BedState](items=items)


@router.get("/{bed}")
async def get_bed(
    bed: Name, caller: Reader, coordinator: parts.Coordinator, states: BedStates
) -> BedState:
    """One bed's state now."""
    return states.of(await coordinator.bed(caller, bed))


@router.put("/{bed}", responses=refusals.described(412))
async def put_bed(
    bed: Name,
    settings: BedSettings,
    caller: Admin,
    store: parts.Store,
    known: parts.Ward,
    states: BedStates,
    if_none_match: Annotated[str | None, Header(description="`*` only creates")] = None,
) -> BedState:
    """Creates a bed, or changes the fields given. Giving `region` picks the patient anew."""
    given = {name: getattr(settings, name) for name in settings.model_fields_set}
    only_new = if_none_match == "*"
    state = states.after_change(
        await store.write(care.configure, caller, bed, now(), given, only_new)
    )
    if "region" in given:
        known.beds[bed].aim()
    return state


@router.delete("/{bed}", status_code=204)
async def delete_bed(
    bed: Name, caller: Admin, store: parts.Store, coordinator: parts.Coordinator
) -> None:
    """Deletes a bed with nothing recorded: discharge its patient and erase its stays first."""
    await store.write(retention.delete_bed, caller, bed)
    await coordinator.refresh()
