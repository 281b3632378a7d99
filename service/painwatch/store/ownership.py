"""Which server watches which bed, and what each tells the others."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from painmodels.labels import Level
from painmodels.observation import Status
from painwatch.core.actions import Claim, OpenFirstStay
from painwatch.core.baseline import Standing
from painwatch.core.bed import Bed
from painwatch.core.reading import Unwatched
from painwatch.core.resting import RestingFace
from painwatch.store import beds, readings, servers
from painwatch.store.errors import NoSuchBedError
from painwatch.times import Time, from_seconds


class View(BaseModel):
    """What a bed's owner sees now."""

    status: Status | Unwatched = Unwatched.NO_CAMERA
    level: Level | None = None
    score: float | None = None
    vas: float | None = None
    frame: int | None = None
    time: Time | None = None
    baseline: Standing | None = Field(
        None, description="Until `settled`, slight pain may not alarm"
    )
    face_in_question: bool = Field(
        False, description="Whether a face that is not known as the patient's stays in view"
    )


class Report(BaseModel):
    """What a server tells the others with each heartbeat."""

    views: dict[str, View] = {}
    faces: dict[str, RestingFace] = {}
    connected: list[str] = []
    """The beds whose cameras are connected and sending."""
    listening: list[list[str] | None] = []
    """The wards of each of its listeners; None is every ward."""


class BedTakenError(Exception):
    """Another server says that a camera is streaming to the bed."""

    def __init__(self, heartbeat: float = 0) -> None:
        self.heartbeat = heartbeat
        """When that server last said so."""


@dataclass(frozen=True)
class Update:
    """What has changed since a server last looked."""

    reports: dict[str, Report]
    """Of the living servers, by their ids."""
    changed: list[Bed]
    deleted: list[str]
    restored: list[str]
    """The changed beds whose versions have gone back, as when a backup was loaded."""


def read_update(connection: Connection, known: dict[str, int]) -> Update:
    """Compares the beds with their `known` versions. It must run on a snapshot."""
    versions = beds.versions(connection)
    changed = [name for name, version in versions.items() if known.get(name) != version]
    alive = servers.alive(connection)
    return Update(
        reports={id: Report.model_validate_json(peer.report) for id, peer in alive.items()},
        changed=beds.load_many(connection, changed) if changed else [],
        deleted=[name for name in known if name not in versions],
        restored=[name for name in changed if versions[name] < known.get(name, 0)],
    )


def needs_owner(bed: Bed, alive: Collection[str]) -> bool:
    """Whether a bed has a patient to watch or an alarm to escalate, and no living owner."""
    if bed.owner and bed.owner.server in alive:
        return False
    return bed.occupied or bool(bed.alarms)


def claim_for_camera(connection: Connection, name: str, claim: Claim) -> Bed:
    """Gives a bed to the server that its camera has reached, unless another camera is streaming."""
    bed = beds.load(connection, name)
    if bed is None:
        raise NoSuchBedError(name)
    if not bed.is_owned_by(claim.server):
        peer = servers.alive(connection).get(bed.owner.server) if bed.owner else None
        if peer and name in Report.model_validate_json(peer.report).connected:
            raise BedTakenError(peer.seen)
        bed = take(connection, bed, claim)
    return beds.apply(connection, bed, OpenFirstStay(claim.time)).bed


def adopt(connection: Connection, claims: dict[str, Claim]) -> list[Bed]:
    """Takes those of these beds that still need an owner, and returns the records of them all."""
    alive = servers.alive(connection)
    records = []
    for bed in beds.load_many(connection, claims):
        if needs_owner(bed, alive):
            bed = take(connection, bed, claims[bed.name])
        records.append(bed)
    return records


def take(connection: Connection, bed: Bed, claim: Claim) -> Bed:
    """Stores a claim. If the last owner is dead, the time since it last watched becomes a gap."""
    if needs_owner(bed, servers.alive(connection)):
        claim = replace(claim, unwatched_since=_last_watched(connection, bed))
    return beds.apply(connection, bed, claim).bed


def _last_watched(connection: Connection, bed: Bed) -> datetime | None:
    if bed.stay is None:
        return None
    times = [bed.stay.admitted_at, *(saved.time for saved in bed.checkpoints)]
    second = readings.last_second(connection, bed.stay.id)
    if second is not None:
        times.append(from_seconds(second + 1))
    return max(times)
