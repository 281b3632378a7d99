"""One bed in the pure core, with a camera, a clock and a nurse."""

from datetime import timedelta

from painwatch.core import actions
from painwatch.core.alarm import Episode
from painwatch.core.bed import Bed
from painwatch.core.changes import AlarmEvent
from painwatch.core.limits import BedOptions
from painwatch.core.reading import Stamp
from painwatch.core.state import BedState, Decision, Moment, Observed, Tick, Watcher
from painwatch.core.step import step
from scripted import observation
from simulated_servers import START

WATCHER = Watcher("server", "bundle", (0.0,) * 20)
TICK = 0.25


class Bedside:
    def __init__(self, rested=0, **options):
        """The patient has been seen at rest for `rested` seconds when the clock reaches 0."""
        self.seconds = -float(rested)
        self.state = BedState(Bed("a", "east", BedOptions(**options)), WATCHER)
        self.events = []
        self.told = []
        """Each alarm event as (seconds, type without `alarm.`, alarm)."""
        self._frames = 0
        self._next_tick = self.seconds
        self._unread = False
        self.do(actions.Admit, "P-1")
        self.do(actions.Claim, "server", "c" * 32)
        self.show("none", rested)
        self.seconds = 0.0
        self._frames = 0

    @property
    def time(self):
        return START + timedelta(seconds=self.seconds)

    @property
    def bed(self):
        return self.state.bed

    @property
    def alarms(self):
        """Every alarm there has been, as it is now."""
        return list({alarm.uid: alarm for *_, alarm in self.told}.values())

    @property
    def episodes(self):
        found = [each for each in self.events if isinstance(each, Episode)]
        return list({(each.alarm, each.number): each for each in found}.values())

    def times(self, kind):
        return [(alarm.cause, seconds) for seconds, told, alarm in self.told if told == kind]

    def give(self, given):
        self.state, events = step(self.state, given)
        for event in events:
            for each in event.changes if isinstance(event, Decision) else [event]:
                self.events.append(each)
                if isinstance(each, AlarmEvent):
                    self.told.append((self.seconds, each.type.removeprefix("alarm."), each.alarm))
        return events

    def do(self, action, *arguments):
        self.give(action(self.time, *arguments))
        self._tick()

    def acknowledge(self):
        self.do(actions.Acknowledge, "Ana", self.bed.unanswered_pain().uid)

    def declare(self):
        face = self.state.resting_face(self.seconds)
        self.do(actions.DeclareRestingFace, "Ana", face, self.bed.stay_id)

    def judge(self, alarm, verdict):
        self.do(actions.LearnFromVerdict, alarm.model_copy(update={"verdict": verdict}))

    @property
    def asks(self):
        return self.bed.asks_about_rest(self.state.standing())

    def _tick(self):
        self.give(Tick(Moment(self.time, self.seconds), self.seconds, self._unread))
        self._unread = False
        self._next_tick = self.seconds + TICK

    def wait(self, seconds):
        end = self.seconds + seconds
        while self._next_tick <= end:
            self.seconds = self._next_tick
            self._tick()
        self.seconds = end

    def show(self, shown, seconds, rate=10, vas=None, busy=0.0, after_failure=False):
        """Streams a level, a status, a face or "damaged" frames. Returns the last reading."""
        reading = None
        for _ in range(round(seconds * rate)):
            self.wait(1 / rate)
            self._frames += 1
            self._unread = shown == "damaged"
            if not self._unread:
                stamp = Stamp(self._frames, self.time, self.seconds)
                now = Moment(self.time, self.seconds)
                seen = observation(shown, vas=vas)
                reading = self.give(Observed(now, stamp, seen, busy, after_failure))[0]
        return reading
