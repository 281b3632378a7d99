"""Reads and changes wards' rules. A ward exists once it has a bed or rules of its own."""

from collections.abc import Callable, Mapping
from datetime import datetime

from pydantic import Field
from sqlalchemy import Connection, select

from painwatch.core.actions import Configure
from painwatch.core.bed import Bed
from painwatch.core.ward import WardRules
from painwatch.store import audit, beds, tables
from painwatch.store.credentials import Credential
from painwatch.store.errors import ForbiddenError, NotFoundError
from painwatch.store.rows import upsert


class WardState(WardRules):
    """A ward, its rules and its beds."""

    ward: str
    beds: list[str]
    beds_in_shadow: list[str] = Field(description="A bed's own `mode` can differ from its ward's")


def every(connection: Connection) -> dict[str, WardRules]:
    """Returns each ward's rules, by its name."""
    names = select(tables.beds.c.ward).where(tables.beds.c.ward.is_not(None)).distinct()
    found = dict.fromkeys(connection.scalars(names), WardRules())
    for name, rules in connection.execute(select(tables.wards)):
        found[name] = WardRules(**rules)
    return found


def rules_of(connection: Connection, name: str | None) -> WardRules:
    """Returns a ward's rules, or the defaults if it has none."""
    rules = connection.scalar(select(tables.wards.c.rules).where(tables.wards.c.name == name))
    return WardRules(**rules or {})


def get(connection: Connection, viewer: Credential, name: str) -> WardState:
    """Returns a ward that `viewer` may see."""
    rules = every(connection).get(name)
    if rules is None or not viewer.sees(name):
        raise NotFoundError(f"there is no ward {name!r}")
    return _state(connection, name, rules)


def search(connection: Connection, viewer: Credential) -> list[WardState]:
    """Returns the wards that `viewer` may see, in order of name."""
    found = sorted(every(connection).items())
    return [_state(connection, name, rules) for name, rules in found if viewer.sees(name)]


def _state(connection: Connection, name: str, rules: WardRules) -> WardState:
    modes = _modes(connection, name)
    in_shadow = [bed for bed, mode in modes.items() if mode == "shadow"]
    return WardState(**vars(rules), ward=name, beds=list(modes), beds_in_shadow=in_shadow)


def _modes(connection: Connection, name: str) -> dict[str, str | None]:
    c = tables.beds.c
    query = select(c.name, c.options["mode"].as_string()).where(c.ward == name).order_by(c.name)
    return dict(connection.execute(query).all())


def configure(
    connection: Connection, by: Credential, name: str, time: datetime, fields: Mapping[str, object]
) -> tuple[WardState, list[Bed]]:
    """Changes the settings that are in `fields`. Returns the ward, and its beds' new records."""
    if not by.sees(name):
        raise ForbiddenError("that is not one of this token's wards")
    rules = rules_of(connection, name).model_copy(update=fields)
    options = {"mode": rules.mode} if "mode" in fields else {}
    changed = save(connection, name, rules, time, lambda _: options)
    changes = rules.model_dump(mode="json", include=set(fields))
    audit.add(connection, by.name, "configure_ward", None, name, **changes)
    return _state(connection, name, rules), changed


def save(
    connection: Connection,
    name: str,
    rules: WardRules,
    time: datetime,
    options_for: Callable[[Bed], Mapping[str, object]],
) -> list[Bed]:
    """Stores a ward's rules, changes some options of each of its beds, and returns those."""
    before = beds.load_many(connection, _modes(connection, name), every_alarm=True)
    upsert(connection, tables.wards, [{"name": name, "rules": rules.model_dump(mode="json")}])
    return [
        beds.apply(connection, bed, Configure(time, name, rules, options_for(bed))).bed
        for bed in before
    ]
