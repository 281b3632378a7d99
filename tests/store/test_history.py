from datetime import timedelta

from painmodels.labels import Level
from painwatch.core.alarm import Assessment
from painwatch.core.changes import Cause, Ended, Evidence, Raised
from painwatch.core.reading import Status
from painwatch.monitor.seconds import Second
from painwatch.store import alarms, episodes, events, readings, retention


def test_history_is_downsampled_and_paged_across_gaps(database, stay):
    start = int(stay.admitted_at.timestamp()) // 10 * 10
    seen = [Second(start + s, Status.OK, s % 3, 0.5, s / 100, 10, 9) for s in range(100, 120)]
    unseen = [Second(start + s, Status.NO_FACE, None, None, None, 10, 0) for s in (95, 9000, 9000)]
    with database.write() as connection:
        readings.add(connection, [(stay, second) for second in seen + unseen])
        first, more = readings.history(connection, stay, 0, 2**53, step=10, limit=2)
        rest, end = readings.history(connection, stay, more, 2**53, step=10, limit=2)
    rows = [(p.time.timestamp() - start, p.status, p.level, p.vas, p.scored) for p in first + rest]
    assert rows == [
        (90, "no_face", None, None, 0),
        (100, "ok", "moderate", 1.09, 90),
        (110, "ok", "moderate", 1.19, 90),
        (9000, "no_face", None, None, 0),
    ]
    assert end is None


def test_pictures_and_readings_expire_but_never_while_their_alarm_is_unanswered(database, stay):
    time = stay.admitted_at + timedelta(hours=1)
    with database.write() as connection:
        seconds = (int(time.timestamp()) - before for before in (3000, 10))
        readings.add(connection, [(stay, Second(s, Status.OK, 1, 1, 1, 1, 1)) for s in seconds])
        raised = Raised(Cause.PAIN, time, 1, Level.LOW, 2, Evidence(b"jpeg", {}))
        for change in (raised, Ended(Cause.PAIN, time)):
            episodes.apply(connection, stay, change, "bundle")

    def left_after(days):
        retention.expire(database, time + timedelta(days=days), picture_days=7, reading_days=30)
        with database.read() as connection:
            rows, _ = readings.history(connection, stay, 0, 2**53, 1, 10)
            kept = alarms.picture(connection, 1), len(rows), bool(events.after(connection, 0))
            return *kept, len(alarms.find(connection))

    assert left_after(8) == (b"jpeg", 2, True, 1)
    assert left_after(99) == (b"jpeg", 1, True, 1)
    with database.write() as connection:
        episodes.acknowledge(connection, alarms.find(connection)[0], "Ana", time, Assessment())
    assert left_after(6) == (b"jpeg", 1, True, 1)
    assert left_after(8) == (None, 1, True, 1)
    assert left_after(31) == (None, 0, False, 1)
