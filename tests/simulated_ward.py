"""Beds, cameras, nurses and servers on a fake clock. Each `step` is one second."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from painmodels.images import BadImageError
from painwatch.core.actions import ConflictError
from painwatch.core.assessment import Assessment
from painwatch.store import care, destinations
from painwatch.store.credentials import ADMIN, Credential
from principles import Principles
from scripted import observation
from simulated_servers import FakeClock, Server

LIMITS = {"out_of_sight_seconds": 30, "escalate_seconds": 40, "remind_seconds": 200}
SHOWN = ("none", "low", "moderate", "severe", "no_face", "frozen", "damaged")
_OUTCOMES = {shown: observation(shown, vas=None) for shown in SHOWN[:-1]}
_OUTCOMES["damaged"] = BadImageError("bad_image", "damaged")
_TICKS_A_STEP = 2
_CAMERA_TIMEOUT_SECONDS = 5


@dataclass
class Camera:
    bed: str
    shown: str = "none"
    interval: float | None = 0.2
    """None while it is off."""
    waits_for_answers: bool = False
    server: Server | None = None
    due: float = 0.0
    unanswered: int = 0
    stalled_since: float | None = None


class World:
    def __init__(self, database, oracle, manifest, rng, clock=None, beds="abc", servers=2):
        self.rng = rng
        self.clock = clock or FakeClock()
        self.principles = Principles(self, oracle)
        self.cameras = {bed: Camera(bed) for bed in beds}
        self.servers = []
        self.database_down = False
        self.partitioned = set()
        self._database = database
        self._manifest = manifest
        self._numbers = count()
        with database.write() as connection:
            destinations.create(connection, "", destinations.Audience(), "webhook", "http://x")
            for bed in beds:
                care.configure(connection, ADMIN, bed, self.clock.time, LIMITS)
        for _ in range(servers):
            self.start_server()

    @property
    def running(self):
        return [server for server in self.servers if not server.stopped]

    def start_server(self):
        server = Server(f"s{next(self._numbers)}", self._database, self._manifest, self.clock)
        server.heartbeat()
        server.follow_database()
        self.servers.append(server)
        return server

    def restart(self, server):
        """Kills a server that is cut off, and starts it again from its standby file."""
        successor = Server(f"s{next(self._numbers)}", self._database, self._manifest, self.clock)
        if server.name in self.partitioned:
            self.partitioned.add(successor.name)
        successor.link.cut = True
        successor.resume(server)
        self.kill(server, successor)
        self.servers.append(successor)

    def kill(self, server, successor=None):
        self.servers.remove(server)
        self.principles.server_died(server, successor)
        for camera in self.cameras.values():
            if camera.server is server:
                self.disconnect(camera)

    def disconnect(self, camera):
        if camera.server:
            camera.server.ward.beds[camera.bed].hang_up = None
        camera.server = None
        camera.unanswered = 0
        camera.stalled_since = None

    def connect(self, camera, server):
        self.disconnect(camera)
        self._update_links()
        if server.connect(camera.bed, lambda _: self.disconnect(camera)):
            camera.server = server

    def nurse(self, name, change, *arguments):
        """Makes a request through any server that reaches the database. None if it is refused."""
        self._update_links()
        reachable = [server for server in self.running if not server.link.cut]
        if not reachable:
            return None
        with suppress(ConflictError):
            with self._database.write() as connection:
                result = change(connection, Credential(name=name, role="nurse"), *arguments)
            self.principles.read_events()
            return result
        return None

    def acknowledge(self, name, id, **findings):
        time = self.clock.time
        entry = Assessment(by=name, time=time, recorded_at=time, **findings)
        if self.nurse(name, care.acknowledge, id, entry) and findings:
            self.principles.nurse_wrote(id, entry)

    def run(self, seconds):
        for _ in range(seconds):
            self.step()

    def step(self):
        self._update_links()
        self._reconnect_cameras()
        for _ in range(_TICKS_A_STEP):
            self._stream_until(self.clock.seconds + 1 / _TICKS_A_STEP)
            for server in self.running:
                server.work()
                server.ward.tick()
                self._flush(server)
        for server in self.running:
            server.heartbeat()
        for server in self.running:
            server.follow_database()
        self.principles.check()

    def _update_links(self):
        for server in self.servers:
            server.link.cut = self.database_down or server.name in self.partitioned

    def _flush(self, server):
        if server.recorder.waiting and not server.link.cut:
            with self.principles.only_owners_change_alarms(server):
                server.flush()
        elif server.recorder.waiting or self.clock.seconds % 4 == 0 or server.writer_is_failing:
            server.flush()
        for event in server.unstored_events():
            self.principles.heard_unstored(server, event)

    def _reconnect_cameras(self):
        for camera in self.cameras.values():
            if camera.server and camera.server.stopped:
                camera.stalled_since = camera.stalled_since or self.clock.seconds
                if self.clock.seconds - camera.stalled_since >= _CAMERA_TIMEOUT_SECONDS:
                    self.disconnect(camera)
            if camera.server is None and camera.interval and self.running:
                self.connect(camera, self.rng.choice(self.running))

    def _stream_until(self, end):
        while True:
            sending = [
                camera
                for camera in self.cameras.values()
                if camera.interval and camera.server and not camera.server.stopped
            ]
            camera = min(sending, key=lambda camera: camera.due, default=None)
            if camera is None or camera.due >= end:
                break
            self.clock.seconds = max(self.clock.seconds, camera.due)
            camera.due = self.clock.seconds + camera.interval
            camera.server.work()
            if not (camera.waits_for_answers and camera.unanswered):
                self._send(camera)
        self.clock.seconds = end

    def _send(self, camera):
        server = camera.server

        def answered(answer):
            camera.unanswered = max(camera.unanswered - 1, 0)
            self.principles.camera_was_told(server, camera.bed, answer)

        camera.unanswered += 1
        server.submit(camera.bed, _OUTCOMES[camera.shown], next(self._numbers), answered)
