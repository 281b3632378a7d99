from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest

from painmodels.labels import Level
from painwatch.core.alarm import Assessment
from painwatch.core.changes import Cause, Continued, Ended, Evidence, Raised
from painwatch.store import alarms, episodes, events
from painwatch.store.writer import Writer
from support import eventually

TIME = datetime(2027, 1, 1, 16, 30, 0, 125000, timezone(timedelta(hours=8)))
FACE = Evidence(b"jpeg", {"AU4": 0.7})
LOW = Raised(Cause.PAIN, TIME, 41, Level.LOW, 2.0, FACE)
SEVERE = Continued(Cause.PAIN, TIME, 90, Level.SEVERE, 8.0, FACE)
OVER = Ended(Cause.PAIN, TIME)


@pytest.fixture
def live_through(database, stay):
    """A step is a change, "acknowledge", or the seconds after which escalation is looked at."""

    def run(*steps):
        with database.write() as connection:
            for step in steps:
                if step == "acknowledge":
                    newest = alarms.find(connection)[0]
                    episodes.acknowledge(connection, newest, "Ana", TIME, Assessment())
                elif isinstance(step, int):
                    episodes.escalate(connection, TIME + timedelta(seconds=step))
                else:
                    episodes.apply(connection, stay, step, "bundle")
            kinds = [event.type.removeprefix("alarm.") for event in events.after(connection, 0)]
            return alarms.find(connection), kinds

    return run


def test_an_alarm_keeps_its_first_frame_and_its_worst_level(live_through):
    (alarm,), kinds = live_through(LOW, SEVERE)
    assert (alarm.frame, alarm.level, alarm.vas, alarm.ward) == (41, "severe", 8, "east")
    assert (alarm.time, alarm.time.tzinfo) == (TIME, UTC)
    assert kinds == ["raised", "updated"]


@pytest.mark.parametrize(
    ("steps", "state", "last"),
    [
        ((OVER,), "raised", "updated"),
        (("acknowledge", "acknowledge"), "acknowledged", "acknowledged"),
        ((OVER, "acknowledge"), "resolved", "resolved"),
        (("acknowledge", OVER), "resolved", "resolved"),
    ],
)
def test_a_pain_alarm_is_resolved_only_when_over_and_answered(live_through, steps, state, last):
    (alarm,), kinds = live_through(LOW, *steps)
    assert (alarm.state, kinds[-1]) == (state, last)
    assert kinds.count("acknowledged") <= 1


def test_pain_that_worsens_after_it_was_answered_alarms_again(live_through):
    (new, old), _ = live_through(LOW, "acknowledge", SEVERE)
    assert (new.state, new.frame, old.state, old.level) == ("raised", 90, "resolved", "low")


@pytest.mark.parametrize(("minutes", "count"), [(14, 1), (15, 2)])
def test_pain_that_goes_on_after_it_was_answered_alarms_again(live_through, minutes, count):
    still = replace(SEVERE, level=Level.LOW, time=TIME + timedelta(minutes=minutes))
    assert len(live_through(LOW, "acknowledge", still)[0]) == count


def test_an_alarm_escalates_step_by_step_until_it_is_answered(live_through):
    assert live_through(LOW, 119)[1] == ["raised"]
    (alarm,), kinds = live_through(120, 121, 240, "acknowledge", 9999)
    assert (alarm.escalation, kinds[1:]) == (2, ["escalated", "escalated", "acknowledged"])


def test_a_change_that_is_written_twice_is_one_alarm(live_through):
    assert len(live_through(LOW, OVER, LOW, OVER)[0]) == 1


def test_a_technical_alarm_clears_by_itself_and_leaves_pain_alone(live_through):
    fault = Raised(Cause.CAMERA_LOST, TIME), Ended(Cause.CAMERA_LOST, TIME)
    (lost, pain), _ = live_through(LOW, *fault)
    assert (lost.kind, lost.state, pain.ended_at) == ("technical", "resolved", None)


def test_what_waits_for_a_failing_database_is_bounded(database, stay, live_through, monkeypatch):
    def rename(old, new):
        with database.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    monkeypatch.setattr("painwatch.store.writer.MOST_CHANGES", 4)
    writer = Writer(database, "bundle", lambda: None)
    rename("events", "away")
    for frame in range(3):
        writer.change(stay, Raised(Cause.PAIN, TIME, frame, Level.LOW))
        writer.change(stay, OVER)
    eventually(lambda: writer.failing)
    assert len(writer.overdue(down=True)) == 6
    rename("away", "events")
    eventually(lambda: writer.idle)
    writer.close()
    assert [(alarm.frame, alarm.time) for alarm in live_through()[0]] == [(1, TIME), (0, TIME)]
