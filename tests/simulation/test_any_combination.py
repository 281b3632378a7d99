"""Random days on a ward, with the design's principles checked after every step."""

from collections import Counter
from dataclasses import replace

import pytest

from painwatch.core import actions, lifecycle, pain, sight, step
from painwatch.core.findings import FaultOver
from painwatch.store import care, recorder
from principles import BrokenPrincipleError
from simulated_ward import SHOWN

STEPS_A_SEED = 1000
INTERVALS = (0.1, 0.2, 0.2, 0.2, 0.3, 0.5, 1, 1.4, 2.4, 5, 14, 20, None)


def any_camera(world):
    return world.rng.choice(list(world.cameras.values()))


def change_face(world):
    any_camera(world).shown = world.rng.choices(SHOWN, (6, 3, 2, 3, 2, 1, 1))[0]


def change_rate(world):
    camera = any_camera(world)
    camera.interval = world.rng.choice(INTERVALS)
    camera.waits_for_answers = world.rng.random() < 0.5


def move_camera(world):
    world.disconnect(any_camera(world))


def load_server(world):
    if world.servers:
        world.rng.choice(world.servers).scoring_seconds = world.rng.choice((0, 0, 0, 1, 3))


def kill_or_start_server(world):
    if len(world.servers) > world.rng.choice((0, 1, 1, 2, 2)):
        world.kill(world.rng.choice(world.servers))
    elif not world.database_down:
        world.start_server()


def stop_or_return(world):
    stopped = [server for server in world.servers if server.stopped]
    for server in stopped:
        server.stopped = False
    if world.servers and not stopped:
        world.rng.choice(world.servers).stopped = True


def restart_in_outage(world):
    for server in world.running:
        if server.link.cut and server.health.down:
            world.restart(server)
            return


def answer_in_outage(world):
    for server in world.running:
        for live in server.ward.beds.values() if server.health.down else ():
            for alarm in live.bed.alarms:
                if alarm.state == "raised" and live.owned:
                    server.outage.answer(
                        live, actions.Acknowledge(world.clock.time, "Eve", alarm.uid)
                    )
                    world.principles.nurse_answered(server, alarm.uid)


def outage(world):
    world.database_down = not world.database_down and world.rng.random() < 0.6


def partition(world):
    if world.partitioned or not world.servers:
        world.partitioned.clear()
    else:
        world.partitioned.add(world.rng.choice(world.servers).name)


def lose_an_answer(world):
    for server in world.servers:
        server.link.loses_an_answer = True


def acknowledge(world):
    for alarm in list(world.principles.shown.values()):
        if alarm["id"] and alarm["state"] == "raised":
            world.acknowledge("Ana", alarm["id"])


def write_finding(world):
    alarms = list(world.principles.stored.values())[-5:]
    if alarms:
        note = f"note {world.rng.random()}"
        findings = world.rng.choice(({}, {"scale": "NRS", "score": world.rng.randrange(11)}))
        name = world.rng.choice(("Ana", "Ben"))
        world.acknowledge(name, world.rng.choice(alarms)["id"], note=note, **findings)


def silence(world):
    for alarm in list(world.principles.shown.values()):
        if alarm["id"]:
            world.nurse("Ana", care.silence, alarm["id"], world.clock.time, 60)


def care_for_patient(world):
    time = world.clock.time
    action = world.rng.choice(
        (
            actions.Admit(time, world.rng.choice((None, "P-1", "P-2", "P-3"))),
            actions.Admit(time, f"P-{world.clock.seconds}"),
            actions.Discharge(time, leaves_unanswered=world.rng.random() < 0.5),
            actions.BeginPause(time, "Ana", "care", world.rng.choice((0.05, 0.5))),
            actions.Resume(time),
            actions.WithdrawRestingFace(time),
        )
    )
    world.nurse("Ana", care.act, any_camera(world).bed, None, action, {})


def move_patient(world):
    for server in world.servers[:1]:
        stay = server.ward.beds[any_camera(world).bed].bed.stay_id
        if stay:
            to = {"bed": any_camera(world).bed}
            if world.rng.random() < 0.5:
                world.nurse(
                    "Ben", care.act, to["bed"], None, actions.Discharge(world.clock.time), {}
                )
            world.nurse("Ben", care.change_stay, stay, world.clock.time, to)


FAULTS_AND_CARE = (
    change_rate, move_camera, load_server, kill_or_start_server, stop_or_return, outage,
    partition, lose_an_answer, acknowledge, write_finding, silence, care_for_patient, move_patient,
    restart_in_outage, answer_in_outage,
)  # fmt: skip


def live_through(world):
    """Each seed has its own mix and pace, so that rare pairs and long calms both come up."""
    rng = world.rng
    happenings = [change_face] * 3 + [each for each in FAULTS_AND_CARE if rng.random() < 0.7]
    pace = rng.choice((0.1, 0.25, 0.5))
    for _ in range(STEPS_A_SEED):
        while rng.random() < pace:
            rng.choice(happenings)(world)
        world.step()

    # Once everything is mended, all that was heard must have come true.
    world.database_down = False
    world.partitioned.clear()
    for server in world.servers:
        server.stopped = False
    world.start_server()
    world.run(15)


def simulate(new_world, seeds):
    counts = Counter()
    for seed in seeds:
        with new_world(seed) as world:
            try:
                live_through(world)
            except Exception as error:
                error.add_note(f"Seed {seed}, step {world.clock.seconds:.0f}")
                raise
        counts += world.principles.counts
    return counts


def test_the_principles_hold_after_every_step(new_world, request):
    first = request.config.getoption("first_seed")
    seeds = range(first, first + request.config.getoption("steps") // STEPS_A_SEED)
    counts = simulate(new_world, seeds)
    print(dict(counts))
    assert counts["calls"] and counts["unstored"] and counts["alarm.acknowledged"]


def evidence_is_forgotten_between_slow_frames(monkeypatch):
    weigh = pain.Sign.weigh

    def forgetful(sign, shows, at, passed, delay):
        kept = sign._replace(seconds=max(sign.seconds - max(passed - 2, 0), 0), showed=False)
        return weigh(kept, shows, at, passed, delay)

    monkeypatch.setattr(pain.Sign, "weigh", forgetful)


def a_low_rate_is_no_fault(monkeypatch):
    monkeypatch.setattr(sight, "TOO_SLOW_SECONDS", 1e9)


def any_server_may_write(monkeypatch):
    monkeypatch.setattr(recorder, "is_from_owner", lambda decision, bed: True)


def a_new_owner_ends_only_its_own_alarms(monkeypatch):
    faults = step._faults

    def only_its_own(state, watch):
        own = {alarm.cause for alarm in state.bed.alarms if alarm.uid[:20] == watch.claim[:20]}
        found = faults(state, watch)
        return [each for each in found if not isinstance(each, FaultOver) or each.cause in own]

    monkeypatch.setattr(step, "_faults", only_its_own)


def only_a_new_peak_calls_again(monkeypatch):
    calls_again = lifecycle.calls_again

    def above_the_peak(bed, found):
        if bed.episode:
            episode = bed.episode.model_copy(update={"level_lately": bed.episode.level})
            bed = replace(bed, episode=episode)
        return calls_again(bed, found)

    monkeypatch.setattr(lifecycle, "calls_again", above_the_peak)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("put_back", "broken"),
    [
        (evidence_is_forgotten_between_slow_frames, "new pain calls nobody"),
        (a_low_rate_is_no_fault, "unseen with no alarm"),
        (any_server_may_write, "only the owner changes alarms"),
        (a_new_owner_ends_only_its_own_alarms, "an alarm outlasts its fault"),
        (only_a_new_peak_calls_again, "new pain calls nobody"),
    ],
)
def test_it_finds_a_fault_that_is_put_in(new_world, monkeypatch, put_back, broken):
    put_back(monkeypatch)
    with pytest.raises(BrokenPrincipleError, match=broken) as failure:
        simulate(new_world, range(100))
    print(put_back.__name__, *failure.value.__notes__)
