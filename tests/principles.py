"""What must hold after every step of a simulated ward.

It judges only by what cameras were told, what nurses heard, and the database's rows, which it
reads with its own SQL.
"""

import json
import math
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

RANKS = {"none": 0, "low": 1, "moderate": 2, "severe": 3}
# Out of sight for 30 s, of which the last may pass at a low rate and then without readings.
LONGEST_SILENCE = 30 + 20 + 20
# A takeover waits for the owner to count as dead, and goes on from its last checkpoint.
LOST_IN_A_TAKEOVER = 15
LASTING_SECONDS = {1: 2.0, 2: 1.0, 3: 1.0}
# Pain is new after the quiet time, which the slowest camera stretches to 30 s.
NEW_AFTER = 35
CALL_WITHIN = 3
SETTLES_WITHIN = 10


class BrokenPrincipleError(AssertionError):
    pass


def require(condition, principle, *details):
    if not condition:
        raise BrokenPrincipleError(principle, *details)


@dataclass
class Call:
    """Pain that a nurse must be called for."""

    stay: int
    rank: int
    began: float
    seen: float
    server: object
    bed: str
    claim: str
    pause: object


@dataclass
class Sighting:
    """What one watch has answered for one bed."""

    server: object
    watch: tuple
    began: float
    last_at: dict = field(default_factory=dict)
    """By rank, when a reading last reached it."""
    run_began: dict = field(default_factory=dict)
    """By rank, when the present run of new pain began."""


class Principles:
    def __init__(self, world, database):
        self.counts = Counter()
        """How often each thing worth checking has happened."""
        self.shown = {}
        """Each unresolved alarm, as nurses last heard of it."""
        self.stored = {}
        """Each alarm, as its last stored event has it."""
        self._world = world
        self._database = database
        self._last_event = 0
        self._scored = Counter()
        self._silence = Counter()
        self._well_seen = Counter()
        self._painless = Counter()
        self._claims = {}
        self._stays = {}
        self._sightings = {}
        self._calls = []
        self._called_at = defaultdict(lambda: -math.inf)
        self._announced = {}
        self._raised_while_cut_off = set()
        self._healthy_seconds = 0
        self._written = []
        self._answered = {}

    @property
    def _now(self):
        return self._world.clock.seconds

    def _rows(self, query, *values):
        return self._database.execute(query, values).fetchall()

    def check(self):
        self.read_events()
        servers = self._world.servers
        healthy = servers and not any(s.stopped or s.link.cut or s.health.down for s in servers)
        self._healthy_seconds = self._healthy_seconds + 1 if healthy else 0
        beds = self._rows(
            "SELECT name, claim, pause, stay, discharged_at FROM beds JOIN stays ON id = stay"
        )
        for bed, claim, pause, stay, discharged_at in beds:
            paused = pause and _time(json.loads(pause)["until"]) > self._world.clock.time
            self._watched_or_alarmed(bed, claim, stay, not paused and not discharged_at)
        self._scored.clear()
        # Like a restart, a stop is outlasted by its episodes.
        for bed, sighting in list(self._sightings.items()):
            if sighting.server.stopped:
                del self._sightings[bed]
        self._called_for_new_pain()
        self._called_once()
        self._committed_with_deliveries()
        self._nurses_words_are_kept()

    # What is heard.

    def read_events(self):
        query = "SELECT id, type, data FROM events WHERE id > ? ORDER BY id"
        changes = []
        for id, kind, data in self._rows(query, self._last_event):
            self._last_event = id
            alarm = json.loads(data)
            changes.append((self.stored.get(alarm["uid"]), alarm))
            self.stored[alarm["uid"]] = alarm
            self._announced.pop(alarm["uid"], None)
            self._hear(alarm)
            self.counts[alarm["cause"] if kind == "alarm.raised" else kind] += 1
            if kind == "alarm.resolved" and alarm["kind"] == "pain":
                ((over,),) = self._rows("SELECT discharged_at FROM stays WHERE id=?", alarm["stay"])
                require(alarm["acknowledged_at"] or over, "3: closed unanswered", alarm)
        return changes

    def heard_unstored(self, server, event):
        alarm = event.alarm.model_dump(mode="json")
        require(not alarm["stored"], "4: an unstored alarm is marked so", alarm)
        self._hear(alarm)
        self.counts["unstored"] += 1
        if alarm["end_reason"] == "withdrawn":
            self.counts["withdrawn"] += 1
            self._announced.pop(alarm["uid"], None)
            if alarm["uid"] in self._raised_while_cut_off:
                self._require_episode(alarm)
        else:
            require(server.health.down, "4: committed before anyone hears", alarm)
            self._announced[alarm["uid"]] = server
            if server.link.cut and (event.type, alarm["kind"]) == ("alarm.raised", "pain"):
                self._raised_while_cut_off.add(alarm["uid"])

    def _require_episode(self, alarm):
        query = "SELECT frame FROM episodes WHERE frame = ?"
        require(self._rows(query, alarm["frame"]), "4: announced pain is stored", alarm)

    def _hear(self, alarm):
        if alarm["state"] == "resolved":
            self.shown.pop(alarm["uid"], None)
            return
        self.shown[alarm["uid"]] = alarm

    def server_died(self, server, successor):
        """Without a successor, what only it knew is lost, and listeners read the alarms anew."""
        self._calls = [call for call in self._calls if call.server is not server]
        self._answered = {u: successor if s is server else s for u, s in self._answered.items()}
        for uid in [uid for uid, teller in self._announced.items() if teller is server]:
            if successor:
                self._announced[uid] = successor
                continue
            del self._announced[uid]
            self.shown.pop(uid, None)
            if uid in self.stored:
                self._hear(self.stored[uid])

    def camera_was_told(self, server, bed, answer):
        if answer["type"] != "reading" or answer["status"] in ("paused", "discharged"):
            return
        state = server.ward.beds[bed].state
        watch = (state.bed.claim, state.bed.stay_id, state.watch.began)
        if bed not in self._sightings or self._sightings[bed].watch != watch:
            self._sightings[bed] = Sighting(server, watch, self._now)
        sighting = self._sightings[bed]
        rank = RANKS.get(answer["level"], 0)
        self._scored[bed] += answer["level"] is not None
        if rank:
            self._painless[bed] = 0
        if rank == 1 and (state.standing() != "settled" or answer["score"] < 1):
            # A face that has only looked tense is no alarm, and a doubtful sign takes longer.
            rank = 0
        for level in (1, 2, 3):
            if rank < level:
                sighting.run_began.pop(level, None)
                continue
            if self._now - sighting.last_at.get(level, sighting.began) > NEW_AFTER:
                sighting.run_began[level] = self._now
            sighting.last_at[level] = self._now
            began = sighting.run_began.get(level, math.inf)
            if self._now - began >= LASTING_SECONDS[level]:
                del sighting.run_began[level]
                where = (server, bed, state.bed.claim, state.bed.pause)
                self._calls.append(Call(state.bed.stay_id, level, began, self._now, *where))

    def nurse_answered(self, server, uid):
        self.counts["unstored answers"] += 1
        self._answered[uid] = server

    def nurse_wrote(self, alarm, entry):
        self._written.append((alarm, entry.by, entry.score, entry.note))

    # 1. A watched bed is scored often enough for its rules, or has a technical alarm.

    def _watched_or_alarmed(self, bed, claim, stay, watched):
        alarms = [alarm for alarm in self.shown.values() if alarm["stay"] == stay]
        faults = [alarm for alarm in alarms if alarm["kind"] == "technical"]
        well_seen = self._scored[bed] >= 3
        if claim != self._claims.get(bed):
            self._claims[bed] = claim
            self._silence[stay] = max(self._silence[stay] - LOST_IN_A_TAKEOVER, 0)
        # A patient who is moved is before another camera, whose delays begin anew.
        if well_seen or faults or not watched or self._stays.get(bed) != stay:
            self._silence[stay] = 0
        elif self._can_be_watched(bed, stay):
            self._silence[stay] += 1
        require(self._silence[stay] <= LONGEST_SILENCE, "1: unseen with no alarm", bed)

        # An alarm that outlasts its cause would swallow the next one.
        has_moved = self._stays.get(bed) != stay
        is_settled = well_seen and watched and self._healthy_seconds and not has_moved
        self._stays[bed] = stay
        self._well_seen[bed] = self._well_seen[bed] + 1 if is_settled else 0
        self._painless[bed] = self._painless[bed] + 1 if is_settled else 0
        if self._well_seen[bed] > SETTLES_WITHIN:
            require(not faults, "1: an alarm outlasts its fault", faults)
        if self._painless[bed] > NEW_AFTER:
            going_on = [alarm for alarm in alarms if not alarm["ended_at"]]
            require(not going_on, "1: an alarm outlasts its pain", going_on)

    def _can_be_watched(self, bed, stay):
        """Without the database, a server watches only what it knew of before."""
        for server in self._world.running:
            live = server.ward.beds[bed]
            if not server.link.cut:
                return True
            if live.perception and live.bed.stay_id == stay:
                if live.bed.claim != self._claims.get(bed):
                    self._silence[stay] = min(self._silence[stay], self._now - _began(live))
                return True
        return False

    # 3. A nurse is called once, and again for pain that is worse than it has lately been.

    def _called_for_new_pain(self):
        for alarm in self.shown.values():
            if alarm["kind"] == "pain" and alarm["state"] == "raised":
                for rank in range(1, RANKS[alarm["level"]] + 1):
                    self._called_at[alarm["stay"], rank] = self._now
        waiting = []
        for call in self._calls:
            if self._called_at[call.stay, call.rank] >= call.began:
                self.counts["calls"] += 1
            elif self._now - call.seen < CALL_WITHIN or call.server.stopped:
                waiting.append(call)
            else:
                require(self._is_excused(call), "3: new pain calls nobody", call)
        self._calls = waiting

    def _is_excused(self, call):
        """The server had not heard yet of a discharge, a takeover, a move or a pause."""
        ((over,),) = self._rows("SELECT discharged_at FROM stays WHERE id = ?", call.stay)
        bed = call.server.ward.beds[call.bed].bed
        return (
            over or bed.claim != call.claim or bed.stay_id != call.stay or bed.pause != call.pause
        )

    def _called_once(self):
        twice = self._rows(
            "SELECT bed FROM alarms WHERE state = 'raised' AND kind = 'pain' "
            "GROUP BY stay HAVING count(*) > 1"
        )
        require(not twice, "3: two unanswered pain alarms", twice)

    @contextmanager
    def only_owners_change_alarms(self, server):
        """Another server may add pain that it saw and nurses' answers, and may do nothing else."""
        self.read_events()
        owned = self._owned_by(server)
        yield
        owned |= self._owned_by(server)
        for before, alarm in self.read_events():
            is_restated = before and before | {"patient": alarm["patient"]} == alarm
            is_answer = before and before["acknowledged_by"] != alarm["acknowledged_by"]
            if alarm["bed"] in owned or is_restated or is_answer or _ends_by_answer(before, alarm):
                continue
            self.counts["late pain"] += 1
            require(alarm["kind"] == "pain", "only the owner changes alarms", alarm)
            if before and not before["ended_at"] and alarm["ended_at"]:
                require(alarm["ended_at"] == alarm["time"], "only the owner changes alarms", alarm)

    def _owned_by(self, server):
        owners = self._rows("SELECT name, owner FROM beds")
        return {bed for bed, owner in owners if owner in (server.name, *server.predecessors)}

    # 4. An alarm is committed with its event and its deliveries, and all that is heard comes true.

    def _committed_with_deliveries(self):
        ((events, deliveries, alarms),) = self._rows(
            "SELECT (SELECT count(*) FROM events), (SELECT count(*) FROM deliveries), "
            "(SELECT count(*) FROM alarms)"
        )
        require(events == deliveries, "4: each event has its delivery")
        require(alarms == len(self.stored), "4: each alarm has its event")
        doubled = self._rows("SELECT frame FROM episodes GROUP BY frame HAVING count(*) > 1")
        require(not doubled, "4: an episode is stored twice", doubled)
        if self._healthy_seconds > SETTLES_WITHIN:
            rows = self._rows("SELECT uid, state, level FROM alarms WHERE state != 'resolved'")
            shown = {(uid, alarm["state"], alarm["level"]) for uid, alarm in self.shown.items()}
            require(shown == set(rows), "4: nurses see what is stored", shown ^ set(rows))

    # 5. What a nurse writes is never dropped or overwritten.

    def _nurses_words_are_kept(self):
        entries = self._rows('SELECT alarm, "by", score, note FROM assessments ORDER BY id')
        require(entries == self._written, "5: every entry is kept")
        if self._healthy_seconds > SETTLES_WITHIN:
            for uid, server in self._answered.items():
                is_lost = server and uid in self.stored and not self.stored[uid]["acknowledged_at"]
                require(not is_lost, "5: an answer in an outage is kept", uid)
            self._answered.clear()
        notes = {alarm: (note, by) for alarm, by, _, note in self._written if note}
        query = "SELECT id, note, findings_by ->> 'note' FROM alarms WHERE note IS NOT NULL"
        shown = {id: (note, by) for id, note, by in self._rows(query)}
        require(shown == notes, "5: an alarm shows the latest note, with its author")


def _ends_by_answer(before, alarm):
    return before and before["ended_at"] and before["acknowledged_at"]


def _time(text):
    return datetime.fromisoformat(text)


def _began(live):
    return live.state.watch.began.monotonic
