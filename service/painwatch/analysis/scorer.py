"""Does all that is asked for one file: finds its baseline, scores it, and films it."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from painmodels.bundle import Bundle
from painmodels.sessions import Device, Sessions
from painwatch.analysis import annotated, footage, neutral
from painwatch.analysis.errors import SourceError, reading_from
from painwatch.analysis.options import Options
from painwatch.analysis.recording import Analysis, Scored
from painwatch.analysis.rows import Row, row_of
from painwatch.core.resting import RestingFace

_REMEMBERED_BASELINES = 16


class Task(NamedTuple):
    """One file of a batch."""

    source: str
    baseline: tuple[str, ...] | RestingFace = ()
    """The neutral files, or the face that was measured in them."""
    video: Path | None = None
    """Where its annotated copy goes."""


class Scorer:
    """A bundle's networks with the options of a run. Each process has its own."""

    def __init__(
        self, bundle: Bundle, device: Device, options: Options, reads_ahead: bool = True
    ) -> None:
        """`reads_ahead` helps unless other processes keep every core busy."""
        self._reads_ahead = reads_ahead
        self.bundle = bundle
        self.options = options
        self.sessions = _sessions(
            bundle.folder.resolve(), bundle.manifest.model_dump_json(), device
        )
        self._face_in = lru_cache(_REMEMBERED_BASELINES)(self.resting_face)
        self._analysis: Analysis | None = None

    @property
    def share_done(self) -> float:
        """How much has been scored of the file that is in hand."""
        return self._analysis.share_done if self._analysis else 0.0

    def resting_face(self, files: tuple[str, ...]) -> RestingFace:
        """Returns the face that neutral files show."""
        return neutral.face_in_files(self.sessions, files, self.options)

    def rows(self, task: Task) -> Iterator[Row]:
        """Yields the rows of a file's whole frames. Raises SourceError if any were lost."""
        failures: list[SourceError] = []
        frames = self._frames(task, failures)
        if task.video:
            frames = annotated.filmed(frames, task.video)
        for frame in frames:
            yield row_of(task.source, frame, self.options.landmarks)
        self._analysis = None
        if failures:
            raise failures[0]

    def _frames(self, task: Task, failures: list[SourceError]) -> Iterator[Scored]:
        """Ends quietly at a failure, so that a damaged file's annotated copy is still finished."""
        try:
            resting = self._baseline(task)
            with reading_from(task.source):
                opened = footage.of_file(task.source, self.options.aspect, self._reads_ahead)
                self._analysis = Analysis(self.sessions, opened, self.options, resting)
                yield from self._analysis.frames()
        except SourceError as error:
            failures.append(error)

    def _baseline(self, task: Task) -> RestingFace | None:
        if isinstance(task.baseline, RestingFace):
            return task.baseline
        try:
            return self._face_in(task.baseline) if task.baseline else None
        except SourceError as error:
            reason = f"its baseline cannot be used: {error}"
            raise SourceError(task.source, reason, neutral.NO_BASELINE) from None


@lru_cache(1)
def _sessions(folder: Path, manifest: str, device: Device) -> Sessions:
    """Loads a bundle once for many calls, and again when its `manifest` has changed."""
    return Sessions(Bundle.open(folder), device)
