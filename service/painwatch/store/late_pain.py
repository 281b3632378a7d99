"""Keeps the pain that a server saw just before a takeover, a move, a pause or a discharge."""

from datetime import datetime

from sqlalchemy import Connection

from painwatch.core.bed import Bed, Stay
from painwatch.core.state import Decision
from painwatch.store import beds, stays


def keep(
    connection: Connection, decision: Decision, bed: Bed, picture: bytes | None, announced: bool
) -> Bed | None:
    """Stores the new pain of a refused decision, if it was seen in time or nurses have heard of it.

    It becomes an episode that is over, so it changes nothing that the owner is watching. Returns
    the record of the bed that the stay is in now, if that has changed.
    """
    pain = decision.new_pain()
    if pain is None or decision.after.stay is None:
        return None
    stay = stays.find_again(connection, decision.after.stay)
    if stay is None:
        return None
    if not announced and any(end < decision.time for end in _ends_of_watch(decision, bed, stay)):
        return None
    if stay.discharged_at:
        beds.apply_to_stay(connection, stay, pain, picture, seen_in=bed)
        return None
    present = beds.load(connection, stay.bed)
    assert present is not None
    return beds.apply(connection, present, pain, picture).bed


def _ends_of_watch(decision: Decision, bed: Bed, stay: Stay) -> list[datetime]:
    """Returns the time of each thing that ended the watch in which a decision was made."""
    ends = [stay.discharged_at]
    if bed.owner and bed.claim != decision.after.claim:
        ends.append(bed.owner.since)
    if stay.bed != bed.name:
        ends.append(stay.moved_at)
    if bed.pause and bed.is_paused(decision.time):
        ends.append(bed.pause.since)
    return [end for end in ends if end]
