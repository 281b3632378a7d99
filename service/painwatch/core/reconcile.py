"""Begins, ends and renews a server's watch so that it always agrees with the bed's record."""

from copy import copy

from painwatch.core import seconds
from painwatch.core.baseline import Baseline
from painwatch.core.bed import Checkpoint
from painwatch.core.seconds import Second
from painwatch.core.sight import Sight
from painwatch.core.state import BedState, Tick, Watch


def reconcile(state: BedState, tick: Tick) -> list[Second | Checkpoint]:
    """Changes `state.watch` as the owner, the stay and pauses change. Returns what to store."""
    events: list[Second | Checkpoint] = []
    watch = state.watch
    if watch and not _is_current(state, watch):
        events += close_second(state, watch)
        events.append(checkpoint(state, watch))
        watch = None

    if watch is None and state.bed.occupied and state.bed.is_owned_by(state.watcher.server):
        watch = _begin_watch(state, tick)
    elif watch and _pause_began_or_ended(state, watch, tick):
        events += close_second(state, watch)
        watch = _begin_watch(state, tick, before_pause=watch)
        events.append(checkpoint(state, watch))

    if watch:
        update_baseline(state, watch)
    state.watch = watch
    return events


def _is_current(state: BedState, watch: Watch) -> bool:
    bed = state.bed
    return bed.occupied and watch.stay == bed.stay_id and watch.claim == bed.claim


def _pause_began_or_ended(state: BedState, watch: Watch, tick: Tick) -> bool:
    pause = state.bed.pause
    if watch.paused != state.bed.is_paused(tick.now.time):
        return True
    # A whole pause may have come and gone while this server could not read the record.
    return not watch.paused and pause is not None and watch.began.time < pause.until


def _begin_watch(state: BedState, tick: Tick, before_pause: Watch | None = None) -> Watch:
    """Takes up the record's open alarms, and what the last watch learned."""
    bed = state.bed
    assert bed.owner is not None
    assert bed.stay is not None
    baseline = _first_baseline(state)
    watch = Watch(
        claim=bed.owner.claim,
        stay=bed.stay.id,
        began=tick.now,
        paused=bed.is_paused(tick.now.time),
        baseline=baseline,
        baseline_revision=bed.baseline_revision,
        resting_units=baseline.population,
        sight=Sight(),
        now=tick.now,
        read_at=tick.now.time,
        saved_at=tick.now.monotonic,
    )
    if before_pause:
        watch.baseline = before_pause.baseline
        watch.baseline_revision = before_pause.baseline_revision
        watch.person = before_pause.person
    elif bed.checkpoints:
        latest = max(bed.checkpoints, key=lambda saved: saved.time)
        was_before_pause = bed.pause is not None and latest.time < bed.pause.until
        if latest.bed == bed.name and not was_before_pause:
            watch.sight = copy(latest.sight)
    watch.sight.faults = frozenset(alarm.cause for alarm in bed.alarms if alarm.is_about_sight)
    if bed.episode:
        watch.evidence.inherit(bed.episode.level_lately, tick.seconds)
    return watch


def _first_baseline(state: BedState) -> Baseline:
    baseline = Baseline.of_population(state.watcher.resting_units)
    declaration = state.bed.resting
    if declaration and declaration.face.bundle == state.watcher.bundle:
        return baseline.declared(declaration.face)
    return baseline


def update_baseline(state: BedState, watch: Watch) -> None:
    """Follows a nurse's declaration, and takes up a saved baseline that has learned more.

    A bed that was taken during an outage gets its saved baseline only afterwards.
    """
    bed = state.bed
    if watch.baseline_revision != bed.baseline_revision:
        watch.baseline = _first_baseline(state)
        watch.baseline_revision = bed.baseline_revision
    for saved in bed.checkpoints:
        if saved.bundle != state.watcher.bundle or saved.revision != bed.baseline_revision:
            continue
        if saved.baseline.learned_seconds > watch.baseline.learned_seconds:
            watch.baseline = saved.baseline


def close_second(state: BedState, watch: Watch) -> list[Second]:
    """Sums up the readings that have not been stored yet, if there are any."""
    if not watch.samples:
        return []
    second = seconds.sum_up(watch.samples, watch.stay, state.watcher.bundle, state.bed.limits)
    watch.samples = ()
    return [second]


def checkpoint(state: BedState, watch: Watch) -> Checkpoint:
    """Returns what the next owner needs to go on from here."""
    watch.saved_at = watch.now.monotonic
    return Checkpoint(
        stay=watch.stay,
        bed=state.bed.name,
        claim=watch.claim,
        bundle=state.watcher.bundle,
        time=watch.now.time,
        revision=watch.baseline_revision,
        baseline=watch.baseline,
        sight=copy(watch.sight),
    )
