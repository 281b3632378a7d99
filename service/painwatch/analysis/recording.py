"""Scores one image, video or series of arrays, as one patient's stay."""

from collections.abc import Iterator
from typing import NamedTuple

from painmodels.arrays import Array, Image
from painmodels.crop import Box
from painmodels.observation import Observation
from painmodels.sessions import Sessions
from painwatch.analysis import footage
from painwatch.analysis.footage import Footage
from painwatch.analysis.options import Options
from painwatch.analysis.summary import Summary
from painwatch.core.limits import BedOptions
from painwatch.core.reading import Features, Reading
from painwatch.core.resting import RestingFace
from painwatch.monitor.offline import OfflineBed


class Scored(NamedTuple):
    """One frame, and all that was made of it."""

    picture: Image
    reading: Reading
    observation: Observation
    features: Features | None
    alarmed: bool
    """Whether an episode of pain alarmed in this frame."""

    def head(self) -> tuple[Box, Array] | None:
        """Returns the box and the landmarks in the pixels of `picture`, if a face was scored."""
        seen = self.observation
        if seen.box is None or seen.landmarks is None:
            return None
        return seen.box, seen.landmarks


class Analysis:
    """One source. Iterating scores it, and fills in its `summary`."""

    def __init__(
        self,
        sessions: Sessions,
        source: str | Footage,
        options: Options | None = None,
        resting: RestingFace | None = None,
    ) -> None:
        """Without a `resting` face, the baseline is learned from the source itself."""
        options = options or Options()
        if isinstance(source, str):
            source = footage.of_file(source, options.aspect)
        self._footage = source
        self._resting = resting
        of_bed = BedOptions(region=options.region)
        self._bed = OfflineBed(sessions, of_bed, options.preference, thorough=True)
        self.summary = Summary()

    @property
    def share_done(self) -> float:
        """How much of the source has been scored, as far as its length is known."""
        if not self._footage.seconds:
            return 0.0
        return min(self._bed.now.monotonic / self._footage.seconds, 1.0)

    def __iter__(self) -> Iterator[Reading]:
        return (frame.reading for frame in self.frames())

    def frames(self) -> Iterator[Scored]:
        """Yields each frame with its picture and measurements."""
        bed = self._bed
        for seconds, picture in self._footage.frames:
            # The core forgets a declared face when another person's takes over.
            if self._resting and bed.state.bed.resting is None:
                bed.declare(self._resting)
            episodes_before = len(bed.episodes)
            reading, observation = bed.see(picture, seconds)
            alarmed = len(bed.episodes) > episodes_before
            self.summary.add(reading, alarmed)
            features = bed.latest_face() if reading.level else None
            yield Scored(picture, reading, observation, features, alarmed)
