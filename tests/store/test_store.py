import threading
from datetime import UTC, datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from painmodels.runtime.labels import Level
from painwatch.alarms.changes import Cause, Ended, Raised, Worsened
from painwatch.monitor.reading import Status
from painwatch.monitor.seconds import Second
from painwatch.settings import Settings
from painwatch.store import alarms, beds, readings
from painwatch.store.database import Database, DatabaseError
from painwatch.store.tables import metadata
from painwatch.store.writer import Writer
from support import eventually

TIME = datetime(2027, 1, 1, 16, 30, 0, 125000, timezone(timedelta(hours=8)))
LOW = Raised(Cause.PAIN, TIME, 41, Level.LOW, 2.0, b"first")
SEVERE = Worsened(Cause.PAIN, TIME, 90, Level.SEVERE, 8.0, b"second")
OVER = Ended(Cause.PAIN, TIME)


@pytest.fixture(autouse=True)
def bed(database):
    with database.write() as connection:
        beds.save(connection, beds.Bed(name="a", ward="east"))


def live_through(database, *steps):
    with database.write() as connection:
        for step in steps:
            if step == "acknowledge":
                alarms.acknowledge(connection, alarms.find(connection)[0], "Ana", TIME)
            else:
                alarms.apply(connection, "a", step, "bundle")
    with database.read() as connection:
        kinds = [
            kind.removeprefix("alarm.") for _, kind, _ in alarms.events_after(connection, 0, None)
        ]
        return alarms.find(connection), kinds


def test_the_migrations_build_the_schema(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_of_a_newer_release_is_refused(database, any_database):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseError, match="newer release"):
        Database(any_database)


def test_only_its_owner_reads_the_sqlite_file(tmp_path):
    Database(Settings(database_url=f"sqlite:///{tmp_path}/own.db")).close()
    assert (tmp_path / "own.db").stat().st_mode & 0o077 == 0


def test_an_alarm_keeps_its_first_frame_and_its_worst_level(database):
    (alarm,), kinds = live_through(database, LOW, SEVERE)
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
def test_a_pain_alarm_is_resolved_only_when_over_and_answered(database, steps, state, last):
    (alarm,), kinds = live_through(database, LOW, *steps)
    assert (alarm.state, kinds[-1]) == (state, last)
    assert kinds.count("acknowledged") <= 1


def test_pain_that_worsens_after_it_was_answered_alarms_again(database):
    (new, old), _ = live_through(database, LOW, "acknowledge", SEVERE)
    assert (new.state, new.frame, old.state, old.level) == ("raised", 90, "resolved", "low")


def test_a_technical_alarm_clears_by_itself_and_leaves_pain_alone(database):
    (lost, pain), _ = live_through(
        database, LOW, Raised(Cause.CAMERA_LOST, TIME), Ended(Cause.CAMERA_LOST, TIME)
    )
    assert (lost.kind, lost.state, pain.ended_at) == ("technical", "resolved", None)


def test_history_is_downsampled_and_paged_across_gaps(database):
    seen = [Second(s, Status.OK, s % 3, 0.5, s / 100, 10, 9) for s in range(100, 120)]
    unseen = [Second(s, Status.NO_FACE, None, None, None, 10, 0) for s in (95, 9000, 9000)]
    with database.write() as connection:
        readings.add(connection, [("a", second) for second in seen + unseen])
        first, more = readings.history(connection, "a", 0, 2**53, step=10, limit=2)
        rest, end = readings.history(connection, "a", more, 2**53, step=10, limit=2)
    assert [(p.time.timestamp(), p.status, p.level, p.vas, p.scored) for p in first + rest] == [
        (90, "no_face", None, None, 0),
        (100, "ok", "moderate", 1.09, 90),
        (110, "ok", "moderate", 1.19, 90),
        (9000, "no_face", None, None, 0),
    ]
    assert end is None


def test_an_alarm_waits_out_a_failing_database_and_is_announced_only_once_stored(database):
    def rename(old, new):
        with database.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    announced = threading.Event()
    writer = Writer(database, "bundle", announced.set)
    rename("events", "away")
    writer.change("a", LOW)
    eventually(lambda: writer.failing)
    assert not announced.is_set()
    rename("away", "events")
    assert announced.wait(30)
    writer.close()
    (alarm,), kinds = live_through(database)
    assert (alarm.time, kinds) == (TIME, ["raised"])
