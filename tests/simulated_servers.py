"""A server's real ward, engine, coordinator and recorder, on a fake clock and link."""

from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from sqlalchemy.exc import OperationalError

from painwatch.core.state import Moment
from painwatch.monitor.coordinator import Coordinator, NoStayError
from painwatch.monitor.engine import Engine, Frame
from painwatch.monitor.health import DatabaseHealth
from painwatch.monitor.outage import Outage
from painwatch.monitor.ward import Ward
from painwatch.store import servers, standby_json
from painwatch.store.ownership import BedTakenError
from painwatch.store.recorder import Recorder

START = datetime(2027, 1, 1, tzinfo=UTC)


class FakeClock:
    def __init__(self):
        self.seconds = 0.0

    def __call__(self):
        return Moment(self.time, self.seconds)

    @property
    def time(self):
        return START + timedelta(seconds=self.seconds)


class GivenPerception:
    """A frame's data is a list of its observation, or of the error that scoring it raises."""

    decode_seconds = 0.0

    def __init__(self, manifest, region, may_choose):
        pass

    def restart_vas(self):
        pass

    def observe(self, frame, seconds, resting):
        return frame[0]


class CameraRefusedError(Exception):
    pass


class Link:
    """One server's way to the database, which can be cut, or can lose the answer to a commit."""

    def __init__(self, database):
        self._database = database
        self.cut = False
        self.loses_an_answer = False

    def _check(self):
        if self.cut:
            raise OperationalError("", None, ConnectionError())

    def snapshot(self):
        self._check()
        return self._database.snapshot()

    @contextmanager
    def write(self, locked=True):
        self._check()
        with self._database.write(locked) as connection:
            yield connection
        if self.loses_an_answer and locked:
            self.loses_an_answer = False
            raise OperationalError("", None, ConnectionError())


class InstantStore:
    """A `Store` that never suspends, so that coroutines run without an event loop."""

    def __init__(self, link):
        self._link = link

    def within(self, seconds):
        return self

    async def snapshot(self, query, *arguments):
        with self._link.snapshot() as connection:
            return query(connection, *arguments)

    async def write(self, change, *arguments):
        try:
            with self._link.write() as connection:
                return change(connection, *arguments)
        except BedTakenError:
            raise CameraRefusedError from None  # The camera tries again, and nobody sleeps.


def finish(coroutine):
    with suppress(StopIteration):
        coroutine.send(None)
        raise AssertionError("it waited for something")


class Server:
    def __init__(self, name, database, manifest, clock):
        self.name = name
        self.predecessors = []
        self.link = Link(database)
        self.recorder = Recorder(name)
        self.ward = Ward(name, manifest, self.recorder, clock)
        self.health = DatabaseHealth(lambda: self.writer_is_failing, clock)
        self.writer_is_failing = False
        self.stopped = False
        self.scoring_seconds = 0.0
        self.outage = Outage(self.ward, self.recorder, clock)
        self._coordinator = Coordinator(
            self.ward, self.outage, InstantStore(self.link), self.health
        )
        self._engine = Engine(self._schedule, self.recorder, clock)
        self._clock = clock
        self._running = {}
        self._waiting = {}

    def resume(self, last):
        """Starts without the database, from what a server that has died had on its disk."""
        self.predecessors = [last.name, *last.predecessors]
        entries = map(standby_json.write_entry, last.recorder.entries())
        self.recorder.resume(map(standby_json.read_entry, entries))
        records = [
            standby_json.write_bed(live.bed, live.checkpoint) for live in last.ward.beds.values()
        ]
        self.health.heartbeat_failed()
        self.outage.resume(map(standby_json.read_bed, records), last.name, self._clock.time)

    def connect(self, bed, hang_up):
        """Whether a camera gets the bed."""
        live = self.ward.beds[bed]
        try:
            finish(self._coordinator.claim_for_camera(live))
        except (CameraRefusedError, NoStayError):
            return False
        live.hang_up = hang_up
        return True

    def submit(self, bed, outcome, number, answer):
        self._engine.submit(self.ward.beds[bed], Frame([outcome], number, None, answer))

    def _schedule(self, task):
        older = self._waiting.pop(task.bed, None)
        self._waiting[task.bed] = task
        if older:
            older.done(None)
        self.work()

    def work(self):
        """Finishes the frames whose time has come, and starts those that wait."""
        for bed, (due, task) in list(self._running.items()):
            if due <= self._clock.seconds:
                del self._running[bed]
                task.done(task.job)
        for bed in [bed for bed in self._waiting if bed not in self._running]:
            task = self._waiting.pop(bed)
            if self.scoring_seconds:
                self._running[bed] = (self._clock.seconds + self.scoring_seconds, task)
            else:
                task.done(task.job)

    def flush(self):
        try:
            self.recorder.flush(self.link)
        except OperationalError:
            self.writer_is_failing = True
        else:
            self.writer_is_failing = False

    def unstored_events(self):
        return self.outage.events(self.health.down)

    def heartbeat(self):
        try:
            with self.link.write(locked=False) as connection:
                servers.beat(connection, self.name, self.ward.report([]).model_dump_json())
        except OperationalError:
            self.health.heartbeat_failed()
        else:
            self.health.heartbeat_stored()

    def follow_database(self):
        with suppress(OperationalError):
            finish(self._coordinator.refresh())
            finish(self._coordinator.adopt_orphans())
