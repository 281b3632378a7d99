"""Follows whether each destination accepts alarms, and tells the wards that rely on one."""

import logging
import uuid
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, select

from painwatch.core.actions import DeliveryFails, DeliveryWorks
from painwatch.store import alarms, beds, destinations, outbox, servers, tables
from painwatch.store.destinations import Destination
from painwatch.store.outbox import Parcel
from painwatch.times import now

log = logging.getLogger(__name__)

ALARM_AFTER_SECONDS = 30.0
_LATE_CALL_SECONDS = 5.0

Attempt = tuple[Parcel, str | None]
"""A parcel, and why it was not accepted if it was not."""


def record_attempts(
    connection: Connection, destination: Destination, attempts: Sequence[Attempt], bundle: str
) -> None:
    """Records a destination's attempts, and raises or ends its `delivery_failing` alarms."""
    for parcel, error in attempts:
        outbox.settle(connection, parcel, error)
    parcel, problem = attempts[0]
    if any(error is None for _, error in attempts):
        if destination.failing_since is not None:
            outbox.retry_now(connection, destination.id)
        if not outbox.has_late_call(connection, destination.id, _LATE_CALL_SECONDS):
            _recover(connection, destination)
            return
        problem = "it takes some messages, but a call for a nurse waits"

    time = servers.clock(connection)
    if destination.failing_since is None:
        log.warning("Alarms do not reach %s: %s", destination.label, problem)
        destinations.set_failing_since(connection, destination.id, time)
    elif time - destination.failing_since >= ALARM_AFTER_SECONDS:
        _tell_wards(connection, destination, parcel.alarm.bed, bundle)


def _tell_wards(
    connection: Connection, destination: Destination, waiting_bed: str, bundle: str
) -> None:
    """Raises one alarm in each ward that has a bed which the destination covers."""
    told = {alarm.ward for alarm in alarms.about_destination(connection, destination.label)}
    # A ward's alarm shows on the bed whose alarm waits, or else on its first bed.
    column = tables.beds.c
    query = select(column.name, column.ward, column.options["mode"].as_string())
    query = query.order_by(column.name != waiting_bed, column.name)
    for name, ward, mode in connection.execute(query).all():
        covered = any(destination.covers(name, ward, kind) for kind in ("pain", "technical"))
        relies_on_it = name == waiting_bed or (covered and mode != "shadow")
        if ward in told or not relies_on_it:
            continue
        told.add(ward)
        for bed in beds.load_many(connection, [name]):
            action = DeliveryFails(now(), destination.label, uuid.uuid4().hex, bundle)
            beds.apply(connection, bed, action)


def _recover(connection: Connection, destination: Destination) -> None:
    if destination.failing_since is not None:
        destinations.set_failing_since(connection, destination.id, None)
        _end_alarms(connection, destination)


def _end_alarms(connection: Connection, destination: Destination) -> None:
    names = {alarm.bed for alarm in alarms.about_destination(connection, destination.label)}
    for bed in beds.load_many(connection, names):
        beds.apply(connection, bed, DeliveryWorks(now(), destination.label))


def change_destination(
    connection: Connection, by: str, id: int, fields: Mapping[str, object]
) -> Destination:
    """Changes a destination, and tries at once what waits for it.

    The alarms about it name it, so they end if its name changes, and return if it still fails.
    """
    destination = destinations.get(connection, id)
    changed = destinations.change(connection, by, destination, fields)
    if changed.label != destination.label:
        _end_alarms(connection, destination)
    outbox.retry_now(connection, id)
    return changed


def delete_destination(connection: Connection, by: str, id: int) -> None:
    """Deletes a destination, drops what waits for it, and ends the alarms about it."""
    destination = destinations.get(connection, id)
    destinations.delete(connection, by, id)
    outbox.drop(connection, id)
    _end_alarms(connection, destination)
