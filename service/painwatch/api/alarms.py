"""Alarms: listing them with their episodes, pictures and deliveries, and answering them."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from painwatch.api import parts
from painwatch.api.access import Nurse, Reader
from painwatch.api.pages import Cursor, Id, Limit, OptionalTime, Page, StayId, page_of
from painwatch.core.alarm import Alarm, Episode, Kind, State, Verdict
from painwatch.core.assessment import FINDING_NAMES, Assessment, Scale
from painwatch.core.fields import WHOLE_NUMBER, Name, Note
from painwatch.store import alarms, assessments, outbox
from painwatch.times import now

router = APIRouter(prefix="/v1/alarms", tags=["alarms"])

_UID_LENGTH = 32


class Findings(BaseModel):
    """What a nurse found. A null takes back what she herself entered before."""

    model_config = ConfigDict(extra="forbid")

    note: Note | None = None
    verdict: Verdict | None = None
    nurse_score: Annotated[int, Field(ge=0, le=10, strict=True), WHOLE_NUMBER] | None = None

    def as_assessment(self, by: str) -> Assessment:
        """Returns them as an entry made now."""
        time = now()
        given = [name for name in FINDING_NAMES if name in self.model_fields_set]
        return Assessment(
            by=by,
            time=time,
            recorded_at=time,
            scale=None if self.nurse_score is None else Scale.NRS,
            score=self.nurse_score,
            verdict=self.verdict,
            note=self.note,
            clears=[name for name in given if getattr(self, name) is None],
        )


class Silence(BaseModel):
    """For how long an alarm makes no sound."""

    model_config = ConfigDict(extra="forbid")

    seconds: float = Field(120, gt=0, le=900, strict=True)


async def _reference(
    id: Annotated[
        str, Path(pattern="^([0-9]{1,15}|[0-9a-f]{32})$", description="The alarm's `id` or `uid`")
    ],
) -> alarms.Reference:
    return id if len(id) == _UID_LENGTH else int(id)


IdOrUid = Annotated[alarms.Reference, Depends(_reference)]


@router.get("")
async def list_alarms(
    caller: Reader,
    store: parts.Store,
    answers: parts.Answers,
    listeners: parts.Listeners,
    ward: Name | None = None,
    bed: Annotated[Name | None, Query(description="Its latest stay's, or `stay`'s")] = None,
    stay: StayId = None,
    kind: Kind | None = None,
    state: Annotated[list[State] | None, Query(description="May be repeated")] = None,
    since: OptionalTime = None,
    until: OptionalTime = None,
    shadow: Annotated[bool, Query(description="Those of shadow mode, and no others")] = False,
    judged: Annotated[bool | None, Query(description="Whether it has a verdict")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Alarm]:
    """Newest first. Without the database, a search for open ones gets them all from memory."""
    would_show_a_call = kind != "technical" and (not state or State.RAISED in state)
    if would_show_a_call and not (bed or until or shadow or judged) and stay is None:
        listeners.polled([ward] if ward and caller.sees(ward) else caller.wards)
    asked = alarms.Search(ward, bed, stay, kind, state or (), since, until, shadow, judged)
    if asked.is_for_open_alarms and cursor is None:
        found, is_from_database = await answers.open_alarms(caller, asked, limit + 1)
        return page_of(found, limit) if is_from_database else Page(items=found)
    return page_of(await store.read(alarms.search, caller, asked, cursor, limit + 1), limit)


@router.get("/{id}")
async def get_alarm(id: Id, caller: Reader, store: parts.Store) -> Alarm:
    """One alarm."""
    return await store.read(alarms.get, caller, id)


@router.get(
    "/{id}/frame", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
)
async def get_frame(id: Id, caller: Nurse, store: parts.Store) -> Response:
    """The head in the frame that raised a pain alarm. Each viewing goes to the audit log."""
    jpeg = await store.write(alarms.view_picture, caller, id)
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-store"})


@router.get("/{id}/episodes")
async def list_episodes(
    id: Id, caller: Reader, store: parts.Store, limit: Limit = 100, cursor: Cursor = None
) -> Page[Episode]:
    """The episode that raised a pain alarm and those that joined it, oldest first."""
    found = await store.read(alarms.episodes_of, caller, id, cursor or 0, limit + 1)
    if len(found) <= limit:
        return Page(items=found)
    return Page(items=found[:limit], next=str(found[limit].number))


@router.get("/{id}/assessments")
async def list_alarm_assessments(id: Id, caller: Reader, store: parts.Store) -> Page[Assessment]:
    """All that nurses have entered about it, oldest first."""
    await store.read(alarms.get, caller, id)
    return Page(items=await store.read(assessments.of_alarm, id))


@router.get("/{id}/deliveries")
async def list_deliveries(id: Id, caller: Reader, store: parts.Store) -> Page[outbox.Delivery]:
    """Where each of its events went, or why it has not yet."""
    return Page(items=await store.read(outbox.of_alarm, caller, id))


@router.post("/{id}/acknowledge")
async def acknowledge(
    which: IdOrUid, caller: Nurse, answers: parts.Answers, body: Findings | None = None
) -> Alarm:
    """Records who answered and when, once. Any nurse can send findings, then or later."""
    entry = (body or Findings()).as_assessment(caller.name)
    return await answers.acknowledge(caller, which, entry)


@router.post("/{id}/silence")
async def silence(
    which: IdOrUid, caller: Nurse, answers: parts.Answers, body: Silence | None = None
) -> Alarm:
    """Stops its sound for a while. It stays lit, and sounds again if it worsens or escalates."""
    seconds = (body or Silence()).seconds
    return await answers.silence(caller, which, now(), seconds)
