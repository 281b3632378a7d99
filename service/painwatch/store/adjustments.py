"""Applies what a tuning found to a ward, and takes it back again."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from painwatch.core.actions import ConflictError
from painwatch.core.bed import Bed
from painwatch.core.fit import Fit
from painwatch.core.limits import Limits
from painwatch.store import audit, beds, wards
from painwatch.store.credentials import Credential
from painwatch.store.errors import NotFoundError
from painwatch.store.tables import adjustments
from painwatch.times import Time


class Adjustment(BaseModel):
    """A point or a fit that an admin applied."""

    id: int
    ward: str
    by: str
    time: Time
    tuning: int
    limits: dict[str, Any] = Field(description="What it set for every bed of the ward")
    fit: Fit | None
    undone_at: Time | None
    undone_by: str | None


class _Before(BaseModel):
    """What an adjustment replaced."""

    tuned_limits: dict[str, Any]
    fit: Fit | None
    beds: dict[str, dict[str, Any]]


def of_ward(connection: Connection, viewer: Credential, ward: str) -> list[Adjustment]:
    """Returns a ward's adjustments, newest first."""
    wards.get(connection, viewer, ward)
    query = select(adjustments).where(adjustments.c.ward == ward).order_by(adjustments.c.id.desc())
    return [Adjustment(**row) for row in connection.execute(query).mappings()]


def apply(
    connection: Connection,
    by: Credential,
    ward: str,
    time: datetime,
    tuning: int,
    limits: dict[str, Any],
    fit: Fit | None,
) -> tuple[Adjustment, list[Bed]]:
    """Gives a ward and all its beds these limits, or this fit. Returns the new records too."""
    names = wards.get(connection, by, ward).beds
    rules = wards.rules_of(connection, ward)
    own = {
        bed.name: bed.options.model_dump(include=set(limits))
        for bed in beds.load_many(connection, names)
    }
    adjusted = rules.model_copy(
        update={"tuned_limits": rules.tuned_limits | limits, "fit": fit or rules.fit}
    )
    if adjusted == rules and all(each == limits for each in own.values()):
        raise ConflictError("the ward has that already")

    before = _Before(tuned_limits=rules.tuned_limits, fit=rules.fit, beds=own)
    row = {"ward": ward, "by": by.name, "time": time, "tuning": tuning, "limits": limits}
    row |= {"fit": fit and fit.model_dump(), "before": before.model_dump()}
    made = connection.execute(adjustments.insert().returning(adjustments), row).mappings().one()
    detail = {"adjustment": made["id"], "tuning": tuning, "fit": fit is not None}
    audit.add(connection, by.name, "adjust_ward", None, ward, **detail, **limits)
    return Adjustment(**made), wards.save(connection, ward, adjusted, time, lambda _: limits)


def undo(connection: Connection, by: Credential, ward: str, id: int, time: datetime) -> list[Bed]:
    """Puts back what the latest standing adjustment replaced. Returns the beds' new records."""
    found = {each.id: each for each in of_ward(connection, by, ward)}
    if id not in found:
        raise NotFoundError(f"ward {ward!r} has no adjustment {id}")
    if found[id].undone_at:
        raise ConflictError(f"{found[id].undone_by} has undone it already")
    if any(each.id > id and each.undone_at is None for each in found.values()):
        raise ConflictError("undo the later adjustment first")

    is_this = adjustments.c.id == id
    before = _Before(**connection.execute(select(adjustments.c.before).where(is_this)).scalar_one())
    connection.execute(
        adjustments.update().where(is_this), {"undone_at": time, "undone_by": by.name}
    )
    audit.add(connection, by.name, "undo_adjustment", None, ward, adjustment=id)
    restored = {"tuned_limits": before.tuned_limits, "fit": before.fit}
    rules = wards.rules_of(connection, ward).model_copy(update=restored)
    return wards.save(connection, ward, rules, time, lambda bed: _earlier(bed, found[id], before))


def _earlier(bed: Bed, adjustment: Adjustment, before: _Before) -> dict[str, object]:
    """Returns a bed's limits before an adjustment. One that an admin has set since then stays."""
    earlier = Limits().model_dump() | before.tuned_limits | before.beds.get(bed.name, {})
    limits = adjustment.limits
    return {name: earlier[name] for name in limits if getattr(bed.options, name) == limits[name]}
