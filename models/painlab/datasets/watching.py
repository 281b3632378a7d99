"""Plays recordings to the monitor. The parts of one video share a pass, and so a baseline."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from painlab.datasets.records import Recording
from painmodels.arrays import Array, Image
from painmodels.images import BadImageError
from painmodels.observation import Observation
from painmodels.sessions import Sessions
from painwatch.camera.video import VideoError
from painwatch.core.reading import Reading
from painwatch.monitor.offline import OfflineBed

LEAD_IN_SECONDS = 10.0
"""So much before each part is watched too, so that the face is found and its rest is learned."""


class Watched(NamedTuple):
    """One frame of a recording."""

    part: int
    """Which of the recordings it belongs to."""
    number: int
    seconds: float
    picture: Image
    reading: Reading
    observation: Observation
    resting: Array
    """The action units on which PainNet was centred for it."""


def by_file(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """Gathers the parts of each video, which follow one another in a data set."""
    return [list(parts) for _, parts in groupby(recordings, lambda each: (each.files, each.half))]


def watch(
    sessions: Sessions, parts: Sequence[Recording], complain: Callable[[Path, object], None]
) -> Iterator[Watched]:
    """Yields the frames that lie in these parts of one file. `complain` hears of faults."""
    bed = OfflineBed(sessions, thorough=True)
    files = parts[0].files
    index = 0
    begun = None
    try:
        for number, (seconds, read) in enumerate(parts[0].frames()):
            while index < len(parts) and seconds >= parts[index].part.end:
                index += 1
            if index == len(parts):
                return
            if seconds < parts[index].part.start - LEAD_IN_SECONDS:
                continue
            try:
                picture = read()
            except (BadImageError, OSError) as error:
                complain(files[min(number, len(files) - 1)], error)
                continue
            is_within = seconds >= parts[index].part.start
            if is_within and begun != index:
                # The VAS looks back some seconds, to pain that is not this part's.
                bed.restart_vas()
                begun = index
            assert bed.state.watch is not None
            resting = bed.state.watch.resting_units
            reading, observation = bed.see(picture, seconds)
            if is_within:
                yield Watched(index, number, seconds, picture, reading, observation, resting)
    except (VideoError, BadImageError) as error:
        complain(files[0], error)
