"""Particular mishaps with several servers, through the real store."""

import numpy as np
import pytest

from painwatch.core import actions
from painwatch.store import care, gaps, recorder


def stored(world, **fields):
    alarms = world.principles.stored.values()
    return [alarm for alarm in alarms if fields.items() <= alarm.items()]


def show(world, shown, seconds):
    world.cameras["a"].shown = shown
    world.run(seconds)


def answer_all(world):
    for alarm in stored(world, state="raised"):
        world.acknowledge("Ana", alarm["id"])


def baseline(server):
    return server.ward.beds["a"].state.watch.baseline


@pytest.mark.parametrize("away", ["stopped", "cut off"])
def test_a_server_that_was_away_changes_nothing_of_a_bed_that_another_watches(world, away):
    first, second = world.servers
    camera = world.cameras["a"]
    show(world, "severe", 2)
    if away == "stopped":
        first.stopped = True
    else:
        world.partitioned.add(first.name)
    world.run(4)
    world.connect(camera, second)
    world.run(22)
    first.stopped = False
    world.partitioned.clear()
    world.run(5)
    (alarm,) = stored(world)
    assert (alarm["cause"], alarm["ended_at"]) == ("pain", None)
    assert list(world.principles.shown) == [alarm["uid"]]

    camera.interval = None
    world.run(17)
    assert len(stored(world, cause="camera_lost", state="raised")) == 1


def test_a_bed_that_is_taken_during_an_outage_is_reconciled(world):
    first, second = world.servers
    camera = world.cameras["a"]
    second.stopped = True  # So it knows nothing of the alarms that follow.
    show(world, "severe", 2)
    show(world, "frozen", 12)
    answer_all(world)
    assert len(stored(world, state="acknowledged", ended_at=None)) == 2

    world.database_down = True
    world.kill(first)
    second.stopped = False
    show(world, "none", 30)
    world.database_down = False
    world.run(2)
    assert second.ward.beds["a"].stored.owner.server == second.name
    assert {alarm["state"] for alarm in stored(world)} == {"resolved"}

    show(world, "severe", 2)
    camera.interval = None
    world.run(17)
    assert [alarm["cause"] for alarm in stored(world, state="raised")] == ["pain", "camera_lost"]


def test_pain_that_a_cut_off_server_announced_is_stored_though_it_lost_the_bed(world):
    world.partitioned.add(world.servers[0].name)
    show(world, "none", 6)
    show(world, "severe", 2)
    show(world, "none", 2)
    (uid,) = world.principles.shown
    world.partitioned.clear()
    world.run(2)
    (alarm,) = stored(world, uid=uid)
    assert (alarm["state"], alarm["level"]) == ("raised", "severe")


def test_a_stopped_server_raises_nothing_for_a_stay_that_has_moved_meanwhile(new_world):
    with new_world(0, beds="ab") as world:
        first, second = world.servers
        world.connect(world.cameras["a"], first)
        world.cameras["b"].interval = None
        world.run(3)
        first.stopped = True
        world.nurse("Ana", care.change_stay, 1, world.clock.time, {"bed": "b"})
        world.run(2)
        first.stopped = False
        world.cameras["a"].interval = 0.1
        show(world, "severe", 3)
        assert stored(world) == []
        assert second.ward.beds["b"].bed.stay_id == 1


def test_a_bed_whose_tick_fails_does_not_stop_the_timers_of_the_next(new_world):
    with new_world(0, beds="ab", servers=1) as world:
        world.run(3)
        ward = world.servers[0].ward
        ward.beds["a"].clock = None
        for _ in range(16):
            world.clock.seconds += 1
            with pytest.raises(ExceptionGroup):
                ward.tick()
        assert [alarm.cause for alarm in ward.beds["b"].bed.alarms] == ["camera_lost"]


def test_a_server_that_cannot_check_its_record_does_not_rely_on_an_alarm_in_silence(world):
    first, second = world.servers
    show(world, "frozen", 12)
    first.stopped = True
    show(world, "none", 10)
    assert world.principles.shown == {}

    world.database_down = True
    world.kill(second)
    first.stopped = False
    show(world, "frozen", 3)
    assert [alarm["cause"] for alarm in world.principles.shown.values()] == ["frozen"]


def test_a_stored_alarm_is_taken_from_nurses_only_once_that_is_committed(world):
    show(world, "frozen", 12)
    world.database_down = True
    show(world, "none", 5)
    assert len(world.principles.shown) == 1
    world.database_down = False
    world.run(1)
    assert world.principles.shown == {}


def test_an_alarm_escalates_during_an_outage(world):
    world.database_down = True
    show(world, "severe", 45)
    assert [alarm["escalation"] for alarm in world.principles.shown.values()] == [1]


def test_a_commit_whose_answer_is_lost_is_not_stored_twice(world):
    world.servers[0].link.loses_an_answer = True
    show(world, "severe", 3)
    assert [(alarm["repeats"], alarm["stored"]) for alarm in stored(world)] == [(0, True)]


def test_what_waits_for_the_database_is_bounded_and_still_announced(world, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_DECISIONS", 4)
    world.database_down = True
    for _ in range(6):
        show(world, "severe", 2)
        show(world, "none", 17)
    assert world.servers[0].recorder.waiting == 4
    assert [alarm["repeats"] for alarm in world.principles.shown.values()] == [5]


def test_servers_that_keep_dying_still_raise_a_lost_camera(world):
    world.cameras["a"].interval = None
    for _ in range(5):
        world.run(11)
        for server in list(world.servers):
            world.kill(server)
        world.start_server()
    assert len(stored(world, cause="camera_lost")) == 1


def test_a_baseline_survives_a_pause_a_failover_and_a_move(new_world):
    with new_world(0, beds="ab") as world:
        first, second = world.servers
        camera = world.cameras["a"]
        world.cameras["b"].interval = None
        world.connect(camera, first)
        world.run(30)
        camera.interval = None
        world.run(9)
        learned = baseline(first)
        assert learned.learned_seconds > 25

        pause = actions.BeginPause(world.clock.time, "Ana", "care", 0.05)
        stay = world.nurse("Ana", care.act, "a", None, pause, {}).stay_id
        world.run(9)
        assert baseline(first) is learned
        world.kill(first)
        world.run(9)
        np.testing.assert_equal(baseline(second), learned)
        world.nurse("Ana", care.change_stay, stay, world.clock.time, {"bed": "b"})
        world.run(2)
        np.testing.assert_equal(second.ward.beds["b"].state.watch.baseline, learned)

        world.nurse("Ana", care.act, "a", None, actions.Admit(world.clock.time, "next"), {})
        world.run(2)
        assert baseline(second).learned_seconds == 0


def test_the_time_in_which_no_server_ran_is_a_gap(world):
    world.run(7)
    for server in list(world.servers):
        world.kill(server)
    world.run(60)
    world.start_server()
    world.run(5)
    (gap,) = world.nurse("Ana", lambda connection, _: gaps.overlapping(connection, 1, 0, 2**34))
    assert gap.reason == "server_down"
    assert (gap.until - gap.since).total_seconds() == pytest.approx(61, abs=1.5)
