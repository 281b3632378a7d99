"""Simulates a ward whose truth is known, and stores it as a server would have.

    python benchmarks/pilot_ward.py FOLDER [BEDS] [HOURS]

fills a new data folder with the ward "Simulated", for `PAINWATCH_DATA_DIR=FOLDER painwatch serve`.
Time passes in slots of ten minutes. The frames of every sign go through the real core, and the calm
seconds between them are written directly.
"""

import math
import sys
import uuid
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Literal

import numpy as np

from painmodels.bundle import Bundle
from painmodels.labels import ACTION_UNITS, UNIT
from painmodels.observation import Observation, Status
from painwatch.core import actions, findings
from painwatch.core.alarm import Cause
from painwatch.core.assessment import Assessment, Scale
from painwatch.core.bed import Bed
from painwatch.core.fit import CUES
from painwatch.core.reading import Features, Stamp
from painwatch.core.seconds import Second
from painwatch.core.state import BedState, Decision, Moment, Observed, Tick, Watcher
from painwatch.core.step import step
from painwatch.settings import Settings
from painwatch.store import alarms, beds, care, entries, readings, wards
from painwatch.store.credentials import ADMIN
from painwatch.store.database import Connection, Database
from painwatch.times import from_seconds, now

WARD = "Simulated"
SLOT = 600

Kind = Literal["calm", "pain", "look_alike", "unseen"]

_RATE = 10
_REST = 0.1
_CALM_MARGIN = -7.0
_CALM_VAS = 0.3
_CALM_FACE = Features([-6, -9, -12], np.full(len(ACTION_UNITS), _REST), np.zeros(16))
_CALM_CUES = np.array([0.001, _CALM_VAS, *[0] * (len(CUES) - 2)])


@dataclass(frozen=True)
class Plan:
    """What is true of the ward. Margins are in log odds, where 0 is the usual line of pain."""

    beds: int = 12
    hours: int = 4
    mode: Literal["live", "shadow"] = "live"
    zone: str = "Europe/Lisbon"
    shares: tuple[float, float, float] = (0.3, 0.25, 0.1)
    """Of the slots: with pain, with a look-alike of it, and with the face out of sight."""
    scored: float = 0.8
    """The share of the slots that end with a nurse's score."""
    sign_seconds: tuple[int, int] = (30, 60)
    pain_margins: tuple[float, float] = (-1.0, 4.0)
    look_alike_margins: tuple[float, float] = (-3.0, 1.0)
    nurses_guess: bool = False
    """Whether their scores and verdicts have nothing to do with the patient."""
    seed: int = 0


@dataclass
class Truth:
    """What happened to one patient. Times are in seconds since 1970."""

    bed: str
    since: int
    until: int
    vas: dict[int, float] = field(default_factory=dict)
    """Of each second in which the face was seen."""
    episodes: list[list[float]] = field(default_factory=list)
    answers: list[tuple[float | None, str | None]] = field(default_factory=list)
    """For each pain alarm, the seconds until its answer, and the verdict."""
    faults: int = 0
    scores: list[Assessment] = field(default_factory=list)


def fill(database: Database, plan: Plan, end: int) -> list[Truth]:
    """Stores a ward's hours up to `end`, with one patient in each bed."""
    bundle = Bundle.open().manifest.id
    since = end - plan.hours * 3600
    with database.write() as connection:
        settings = {"mode": plan.mode, "time_zone": plan.zone, "blind": True}
        wards.configure(connection, ADMIN, WARD, from_seconds(since), settings)
    truths = []
    for number in range(1, plan.beds + 1):
        truths.append(Truth(str(number), since, end))
        with database.write(seconds=None) as connection:
            _Patient(connection, plan, truths[-1], bundle).live()
    return truths


class _Patient:
    """One stay, with its camera, its server and its nurse."""

    def __init__(self, connection: Connection, plan: Plan, truth: Truth, bundle: str) -> None:
        self._connection = connection
        self._plan = plan
        self._truth = truth
        self._bundle = bundle
        self._random = Random(f"{plan.seed} {truth.bed}")
        self._scale = Scale.CPOT if int(truth.bed) % 3 == 0 else Scale.NRS
        self._seconds: dict[int, Second] = {}
        self._raised: list[int] = []
        self._frames = 0

        start = from_seconds(truth.since)
        care.configure(connection, ADMIN, truth.bed, start, {"ward": WARD})
        admit = actions.Admit(start, f"SIMULATED-{truth.bed}")
        bed = care.act(connection, ADMIN, truth.bed, None, admit, {})
        bed = beds.apply(connection, bed, actions.Claim(start, "simulated", uuid.uuid4().hex)).bed
        assert bed.stay_id is not None
        self._stay = bed.stay_id
        watcher = Watcher("simulated", bundle, (_REST,) * len(ACTION_UNITS))
        self._state, _ = step(BedState(bed, watcher), Tick(Moment(start, 0), truth.since))

    def live(self) -> None:
        """Goes through every slot, and discharges the patient."""
        truth = self._truth
        self._film(truth.since, 3, _CALM_MARGIN, 0)
        kinds: list[Kind] = ["pain", "look_alike", "unseen", "calm"]
        shares = (*self._plan.shares, 1 - sum(self._plan.shares))
        for start in range(truth.since, truth.until, SLOT):
            self._slot(start, self._random.choices(kinds, shares)[0])
        discharge = actions.Discharge(from_seconds(truth.until))
        care.act(self._connection, ADMIN, truth.bed, None, discharge, {})

    def _slot(self, start: int, kind: Kind) -> None:
        random = self._random
        pain = random.uniform(4, 9) if kind == "pain" else random.uniform(0, 2)
        if kind == "pain":
            self._sign(start, self._plan.pain_margins, pain)
        elif kind == "look_alike":
            self._sign(start, self._plan.look_alike_margins, 0)
        elif kind == "unseen":
            self._lose_sight(start)
        for second in range(start, start + SLOT):
            self._seconds.setdefault(second, self._quiet_second(second, kind))
            vas = self._seconds[second].vas
            if vas is not None:
                self._truth.vas[second] = vas
        readings.add(self._connection, list(self._seconds.values()))
        self._seconds.clear()

        is_true = kind == "pain"
        if self._plan.nurses_guess:
            pain = random.uniform(0, 7)
            is_true = random.random() < 0.5
        self._answer(is_true)
        if random.random() < self._plan.scored:
            self._score(from_seconds(start + SLOT - 1), pain + random.gauss(0, 0.7))

    def _quiet_second(self, second: int, kind: Kind) -> Second:
        if kind == "unseen":
            return Second(self._stay, second, Status.NO_FACE, _RATE)
        scored = (_RATE, _RATE, 0, 0.001, _CALM_VAS, _CALM_FACE, self._bundle, _CALM_CUES)
        return Second(self._stay, second, Status.OK, *scored)

    def _sign(self, start: int, margins: tuple[float, float], pain: float) -> None:
        """Films a sign that ends shortly before the slot does, and the calm after it."""
        seconds = self._random.randint(*self._plan.sign_seconds)
        begins = start + SLOT - 40 - seconds
        self._film(begins - 1, 1, _CALM_MARGIN, 0)
        self._film(begins, seconds, self._random.uniform(*margins), pain)
        self._film(begins + seconds, 18, _CALM_MARGIN, 0)

    def _film(self, start: int, seconds: int, margin: float, pain: float) -> None:
        for index in range(seconds * _RATE):
            time = from_seconds(start + index / _RATE)
            self._frames += 1
            # The server's own clock runs only while it films, so that it sees no stall.
            moment = Moment(time, self._frames / _RATE)
            stamp = Stamp(self._frames, time, start + index / _RATE)
            face = _face(margin + self._random.gauss(0, 0.3), pain)
            self._state, events = step(self._state, Observed(moment, stamp, face))
            for event in events:
                if isinstance(event, Second) and event.second >= start // SLOT * SLOT:
                    self._seconds[event.second] = event
                elif isinstance(event, Decision):
                    self._store(event)

    def _store(self, decision: Decision) -> None:
        bed = beds.apply(self._connection, self._stored_bed(), decision.finding).bed
        self._state.bed = bed
        if decision.begins_episode:
            self._truth.episodes.append([decision.time.timestamp(), math.inf])
            assert bed.episode is not None
            id = bed.alarm(bed.episode.alarm).id
            if id and id not in self._raised:
                self._raised.append(id)
        elif isinstance(decision.finding, findings.PainOver):
            self._truth.episodes[-1][1] = decision.time.timestamp()

    def _stored_bed(self) -> Bed:
        bed = beds.load(self._connection, self._truth.bed)
        assert bed is not None
        return bed

    def _lose_sight(self, start: int) -> None:
        cause = Cause.FACE_OUT_OF_SIGHT
        fault = findings.Fault(from_seconds(start + 120), cause, uuid.uuid4().hex, self._bundle)
        for finding in (fault, findings.FaultOver(from_seconds(start + SLOT), cause)):
            beds.apply(self._connection, self._stored_bed(), finding)
        self._truth.faults += 1

    def _answer(self, is_true: bool) -> None:
        """Answers each new alarm, and judges most. Nobody need look at a shadow alarm."""
        for id in self._raised:
            verdict = self._random.choice(["true_alarm" if is_true else "false_alarm"] * 3 + [None])
            if verdict is None and self._plan.mode == "shadow":
                self._truth.answers.append((None, None))
                continue
            after = self._random.randint(20, 200)
            time = from_seconds(alarms.get(self._connection, ADMIN, id).time.timestamp() + after)
            entry = Assessment(by=ADMIN.name, time=time, recorded_at=time, verdict=verdict)
            care.acknowledge(self._connection, ADMIN, id, entry)
            self._truth.answers.append((after, verdict))
        self._raised.clear()
        self._state.bed = self._stored_bed()

    def _score(self, time: datetime, pain: float) -> None:
        highest = 8 if self._scale is Scale.CPOT else 10
        score = round(min(max(pain, 0), 10) * highest / 10)
        entry = Assessment(by="Ana", time=time, recorded_at=time, scale=self._scale, score=score)
        stored, _ = entries.assess(self._connection, ADMIN, self._truth.bed, None, entry)
        self._truth.scores.append(stored)


def _face(margin: float, pain: float) -> Observation:
    """Returns a face with about this margin. Its VAS is too low, and its eyes close with pain."""
    units = np.full(len(ACTION_UNITS), _REST, np.float32)
    units[UNIT["AU43"]] += pain / 30
    odds = margin + 1
    if margin > _CALM_MARGIN + 2:
        units[UNIT["AU4"]] += 0.2
        odds -= 1.3
    any_pain = 1 / (1 + math.exp(-odds))
    probabilities = [1 - any_pain, any_pain - 1e-4, 1e-4 - 1e-6, 1e-6]
    return Observation(Status.OK, probabilities, units, _CALM_VAS + pain / 3, np.zeros(16))


def main(folder: str, beds: str = "12", hours: str = "4") -> None:
    """Fills a data folder with a ward in shadow mode."""
    plan = Plan(int(beds), int(hours), "shadow", pain_margins=(-1, 2), look_alike_margins=(-3, 0.5))
    with closing(Database(Settings(data_dir=Path(folder)))) as database:
        fill(database, plan, int(now().timestamp()) // SLOT * SLOT)


if __name__ == "__main__":
    main(*sys.argv[1:])
