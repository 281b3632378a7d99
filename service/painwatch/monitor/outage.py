"""What a server decides and tells while the database is down or behind. It does no I/O."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from painwatch import metrics
from painwatch.core.actions import Answer, Claim
from painwatch.core.alarm import Alarm, EndReason, State
from painwatch.core.bed import Bed
from painwatch.core.changes import AlarmEvent, Change
from painwatch.core.findings import Restatement
from painwatch.core.reading import FRESH_SECONDS
from painwatch.core.state import Decision
from painwatch.core.step import step
from painwatch.monitor.clock import Clock
from painwatch.monitor.live import LiveBed
from painwatch.monitor.ward import Ward
from painwatch.store.database import OverdueError
from painwatch.store.recorder import SLOW_COMMIT_SECONDS, Commit, Entry, Recorder

# The database also seems down to a server that has just stood still, so the writer gets one try.
_FIRST_TRY_SECONDS = 0.1


class Outage:
    """Acts on a ward's own copies of the records, and queues each change until it is stored."""

    def __init__(self, ward: Ward, recorder: Recorder, clock: Clock) -> None:
        self._ward = ward
        self._recorder = recorder
        self._clock = clock

    def claim(self, live: LiveBed) -> None:
        """Takes a bed whose camera has come."""
        if not live.owned:
            self._decide(live, self._ward.new_claim())

    def resume(self, records: Iterable[Bed], server: str, stopped_at: datetime) -> None:
        """Goes on with the beds of a `server` that has stopped, and tells of their alarms again."""
        self._ward.load(records)
        since = min(stopped_at, self._clock().time - timedelta(seconds=FRESH_SECONDS))
        for live in self._ward.beds.values():
            if live.bed.is_owned_by(server):
                claim = self._ward.new_claim()
                self._decide(live, replace(claim, unwatched_since=since, replaces=live.bed.claim))
                self._restate(live, [_told_again(alarm) for alarm in live.bed.alarms])

    def answer(self, live: LiveBed, answer: Answer) -> Alarm:
        """Acknowledges or silences an open alarm, and returns it as it is then."""
        assert answer.alarm is not None
        if not self._recorder.has_room:
            raise OverdueError("too much waits to be stored")
        alarm = live.bed.alarm(answer.alarm)
        changes = self._decide(live, answer)
        for change in changes:
            if isinstance(change, AlarmEvent):
                alarm = change.alarm
        return alarm.as_unstored()

    def events(self, database_is_down: bool) -> list[AlarmEvent]:
        """Takes in the latest commits, and returns what must be told without the database.

        That is each event that cannot be stored in time, and the end of each alarm that was
        announced like that and then was not stored after all.
        """
        events = []
        for commit in self._recorder.take_commits():
            events += self._settle(commit)
        if database_is_down:
            self._restate_doubted()
        wait = _FIRST_TRY_SECONDS if database_is_down else SLOW_COMMIT_SECONDS
        for entry in self._recorder.announce(self._clock().monotonic - wait):
            told = [event for event in entry.decision.alarm_events if _may_tell(entry, event)]
            events += [replace(event, alarm=event.alarm.as_unstored()) for event in told]
        return events

    def _decide(self, live: LiveBed, action: Claim | Answer) -> list[Change]:
        state, happened = step(live.state, action)
        changes = [change for change in happened if isinstance(change, Change)]
        if changes or isinstance(action, Claim):
            decision = Decision(action, action.time, live.bed, state.bed, changes)
            self._recorder.record([decision], self._clock().monotonic)
            self._ward.reconcile(live, state.bed)
        return changes

    def _restate_doubted(self) -> None:
        """Tells again of the alarms that this server relies on and cannot check.

        Another server may have resolved them, and then nobody would know that their cause is back.
        """
        for live in self._ward.take_doubted():
            going_on = [alarm for alarm in live.bed.alarms if alarm.ended_at is None]
            self._restate(live, [AlarmEvent("alarm.updated", each, each) for each in going_on])

    def _restate(self, live: LiveBed, told: list[Change]) -> None:
        now = self._clock()
        if told:
            decision = Decision(Restatement(now.time), now.time, live.bed, live.bed, told)
            self._recorder.record([decision], now.monotonic)

    def _settle(self, commit: Commit) -> list[AlarmEvent]:
        """Loads a commit's records, and withdraws the announced alarms that it refused."""
        now = self._clock()
        refused: dict[str, Alarm] = {}
        for entry in commit.entries:
            for event in entry.decision.alarm_events:
                if entry.announced and event.alarm.uid not in commit.stored_alarms:
                    refused[event.alarm.uid] = event.alarm
                if event.type == "alarm.raised":
                    metrics.ALARM_DELAY.observe(now.monotonic - entry.queued_at)
        self._ward.load(bed for bed in commit.beds if bed.name in self._ward.beds)

        withdrawn = {
            "stored": False,
            "state": State.RESOLVED,
            "escalates_at": None,
            "ended_at": now.time,
            "end_reason": EndReason.WITHDRAWN,
        }
        return [
            AlarmEvent("alarm.resolved", alarm.model_copy(update=withdrawn), alarm)
            for alarm in refused.values()
        ]


def _told_again(alarm: Alarm) -> AlarmEvent:
    """Nothing records who has heard of an unstored alarm, so it calls everyone once more."""
    if alarm.id is None and alarm.state is State.RAISED:
        return AlarmEvent("alarm.raised", alarm)
    return AlarmEvent("alarm.updated", alarm, alarm)


def _may_tell(entry: Entry, event: AlarmEvent) -> bool:
    """A stored alarm's end waits for its commit, or nurses might lose one that is still open."""
    ends_stored_alarm = event.type == "alarm.resolved" and event.alarm.id is not None
    return not ends_stored_alarm or isinstance(entry.decision.finding, Answer)
