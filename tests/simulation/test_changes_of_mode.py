"""Beds go in and out of shadow mode amid outages, takeovers and moves."""

import pytest

from painwatch.store import care
from simulated_ward import SHOWN


def set_mode(world, bed, mode):
    world.nurse("Lead", care.configure, bed, world.clock.time, {"mode": mode})


def upset(world):
    rng = world.rng
    camera = rng.choice(list(world.cameras.values()))
    server = rng.choice(world.servers)
    match rng.randrange(8):
        case 0 | 1:
            set_mode(world, camera.bed, rng.choice(("live", "shadow")))
        case 2 | 3:
            camera.shown = rng.choice(SHOWN)
        case 4:
            world.database_down = rng.random() < 0.3
        case 5:
            world.partitioned = {server.name} if rng.random() < 0.3 else set()
        case 6:
            world.connect(camera, server)
        case 7:
            for alarm in list(world.principles.shown.values()):
                if alarm["id"]:
                    world.acknowledge("Ana", alarm["id"])


@pytest.mark.parametrize("seed", range(3))
def test_nobody_hears_a_shadow_alarm_and_a_live_bed_is_never_left_with_one(new_world, seed):
    with new_world(seed) as world:
        principles = world.principles
        heard = []
        hear = principles._hear
        principles._hear = lambda alarm: (heard.append(alarm), hear(alarm))
        principles._require_episode = lambda alarm: None
        principles.check = principles.read_events
        world.run(3)
        for _ in range(6):
            for _ in range(60):
                while world.rng.random() < 0.5:
                    upset(world)
                world.step()

            world.database_down = False
            world.partitioned.clear()
            for bed, shown in zip("abc", ("severe", "no_face", "moderate"), strict=True):
                set_mode(world, bed, "live")
                world.cameras[bed].shown = shown
            world.run(35)
            calling = {(each["bed"], each["kind"]) for each in principles.shown.values()}
            assert calling >= {("a", "pain"), ("b", "technical"), ("c", "pain")}
            stored = principles._rows("SELECT uid FROM alarms WHERE state != 'resolved'")
            assert {uid for (uid,) in stored} == set(principles.shown)

        assert principles._rows("SELECT count(*) FROM alarms WHERE shadow") > [(5,)]
        assert not any(alarm["shadow"] for alarm in heard)
