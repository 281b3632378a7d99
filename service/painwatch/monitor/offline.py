"""Watches a file or a simulated camera with no server, through the server's own steps."""

from datetime import UTC, datetime

from painmodels.arrays import Image
from painmodels.batching import run_alone
from painmodels.observation import Observation
from painmodels.people import Preference
from painmodels.perception import Perception
from painmodels.sessions import Sessions
from painwatch.core.actions import Action, Claim, DeclareRestingFace, OpenFirstStay
from painwatch.core.bed import Bed
from painwatch.core.limits import BedOptions
from painwatch.core.reading import Features, Reading, Stamp
from painwatch.core.resting import RestingFace
from painwatch.core.state import BedState, Decision, Moment, Observed, Tick, Watcher
from painwatch.core.step import step

_SERVER = "offline"


def moment(seconds: float) -> Moment:
    """A file does not say when it was taken, so its times count from the start of 1970."""
    return Moment(datetime.fromtimestamp(seconds, UTC), seconds)


class OfflineBed:
    """One stay, whose time is that of its frames. Nothing is stored."""

    def __init__(
        self,
        sessions: Sessions,
        options: BedOptions | None = None,
        preference: Preference | None = None,
        thorough: bool = False,
    ) -> None:
        """The last two are as `Perception` takes them."""
        manifest = sessions.manifest
        bed = Bed(_SERVER, options=options or BedOptions())
        watcher = Watcher(_SERVER, manifest.id, tuple(manifest.window.resting_units))
        self.now = moment(0)
        self.state = BedState(bed, watcher)
        self.do(OpenFirstStay(self.now.time))
        self.do(Claim(self.now.time, _SERVER, "0"))
        self.episodes: list[float] = []
        """The seconds at which pain raised an alarm, or would have joined an unanswered one."""
        self._run = sessions.run
        self._perception = Perception(
            manifest, bed.options.region, preference=preference, thorough=thorough
        )
        self._frames = 0

    def do(self, action: Action) -> None:
        """Carries out what a nurse or a server would, at the time of the latest frame."""
        before = self.state.watch
        self.state, _ = step(self.state, action)
        self.state, _ = step(self.state, Tick(self.now, self.now.monotonic))
        if before and before.baseline_revision != self.state.bed.baseline_revision:
            self._perception.restart_vas()

    def declare(self, face: RestingFace) -> None:
        """Takes a face as the patient's face without pain, as on a nurse's word."""
        assert self.state.watch is not None
        self.do(DeclareRestingFace(self.now.time, _SERVER, face, self.state.watch.stay))

    def restart_vas(self) -> None:
        """Has the VAS forget the frames so far."""
        self._perception.restart_vas()

    def latest_face(self) -> Features:
        """Returns the face that was scored last. There must be one."""
        assert self.state.watch is not None
        _, face = self.state.watch.faces[-1]
        return face

    def see(self, frame: bytes | Image, seconds: float) -> tuple[Reading, Observation]:
        """Takes the next frame, as an encoded image or a picture, through perception and core."""
        assert self.state.watch is not None
        job = self._perception.observe(frame, seconds, self.state.watch.resting_units)
        observation = run_alone(self._run, job)
        return self.take(observation, seconds), observation

    def take(self, observation: Observation, seconds: float) -> Reading:
        """Takes what has been observed already through the core."""
        self.now = moment(seconds)
        stamp = Stamp(self._frames, self.now.time, seconds)
        self._frames += 1
        self.state, events = step(self.state, Observed(self.now, stamp, observation))
        if any(isinstance(event, Decision) and event.begins_episode for event in events):
            self.episodes.append(seconds)
        reading = events[0]
        assert isinstance(reading, Reading)
        return reading
