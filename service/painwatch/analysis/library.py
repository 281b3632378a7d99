"""`painwatch.analyze`: the rows of `painwatch analyze --csv`, for a Python program."""

import errno
import os
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal, get_args

from painmodels.bundle import Bundle
from painmodels.sessions import Device
from painwatch.analysis import footage, neutral
from painwatch.analysis.batch import Batch, tasks_for
from painwatch.analysis.errors import SourceError, SourceWarning
from painwatch.analysis.footage import Colors, Footage, Frame
from painwatch.analysis.options import Options
from painwatch.analysis.recording import Analysis
from painwatch.analysis.rows import Row, reading_of, row_of
from painwatch.analysis.scorer import Scorer
from painwatch.analysis.summary import Summary
from painwatch.camera.source import parse_aspect
from painwatch.core.resting import RestingFace
from painwatch.files import sources
from painwatch.settings import Settings

__all__ = ["Results", "SourceError", "SourceWarning", "analyze"]

File = str | os.PathLike[str]

_ARRAYS = "frames"
"""The `source` of rows that come from arrays."""
_NEUTRAL_FPS = 30


class Results(Iterator[Row]):
    """A dict for each frame, scored as it is asked for. Like a generator, it is read once."""

    def __init__(self, scored: Iterable[tuple[str, Iterator[Row]]], is_strict: bool) -> None:
        """If `is_strict`, a file that cannot be read raises an error, and otherwise a warning."""
        self._summaries: list[Row] = []
        self._rows = _summed_up(scored, is_strict, self._summaries)

    def __next__(self) -> Row:
        return next(self._rows)

    def summaries(self) -> list[Row]:
        """Returns a dict for each file. Scores and passes over any frames that are left."""
        for _ in self._rows:
            pass
        return self._summaries

    def close(self) -> None:
        """Stops early, and frees the open file and any worker processes."""
        self._rows.close()


def analyze(
    source: File | Iterable[File] | Frame | Iterable[Frame],
    *,
    fps: float | None = None,
    times: Iterable[float] | None = None,
    colors: Colors = "rgb",
    face: Literal["left", "right", "largest"] | None = None,
    region: Sequence[float] | None = None,
    baseline: File | Frame | Iterable[Frame] | None = None,
    baseline_name: str | None = None,
    landmarks: bool = False,
    aspect: str | None = None,
    jobs: int | None = 1,
    bundle: File | None = None,
    device: Device | None = None,
) -> Results:
    """Scores pain and action units in images, videos or arrays, lazily and in constant memory.

    `pandas.DataFrame(painwatch.analyze("a.mp4"))` has the rows of `painwatch analyze --csv`.
    Where no face was scored, `status` says why, `level` is None and the numbers are NaN.

    Args:
        source: A file, a folder, or several of them. Or one picture, or the frames of one video
            as a 4-D array or any iterable. A picture is a Pillow image, or a uint8 array of
            (height, width) or (height, width, channels).
        fps: The rate of a series of frames.
        times: Instead of `fps`, the seconds of each frame.
        colors: The order of an array's channels. OpenCV's is "bgr".
        face: Which to score of several faces.
        region: Where the face is: (left, top, right, bottom) in fractions of the picture.
        baseline: A neutral clip or picture of the person, as a file or as arrays. Without one,
            the baseline is learned from each video itself.
        baseline_name: Instead, the name of the neutral files in each file's own folder, such as
            "neutral.*".
        landmarks: Adds the columns `x_0` to `y_67`.
        aspect: A squeezed video's true shape, such as "4:3".
        jobs: How many processes score files; None for one a core. With more than one, a script
            needs the guard `if __name__ == "__main__":`.
        bundle: A folder of models. The default is PAINWATCH_BUNDLE, or else the shipped one.
        device: "auto", "cpu" or "cuda". The default is PAINWATCH_DEVICE, or else "auto".

    Returns:
        An iterator of dicts, whose `summaries()` gives one for each file.

    Raises:
        FileNotFoundError: A path does not exist, or holds no image or video.
        SourceError: The baseline cannot be used, or the one file that was named cannot be read.
            Among several files, such a one gives a SourceWarning and an `error` in its summary.
        TypeError, ValueError: An array or an option is wrong.
    """
    if baseline is not None and baseline_name is not None:
        raise ValueError("give either baseline or baseline_name")
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be 1 or more, or None, and is {jobs}")
    options = Options.of(parse_aspect(aspect) if aspect else None, region, face, landmarks)
    scorer = _scorer(bundle, device, options)
    resting = _resting_face(scorer, baseline, colors)

    items, are_paths = _items(source)
    if are_paths:
        if fps is not None or times is not None:
            raise ValueError("fps and times are for arrays, as a file has its own times")
        tasks = tasks_for(_files(items), resting, baseline_name)
        is_one_file = isinstance(source, str | os.PathLike) and not Path(source).is_dir()
        return Results(Batch(scorer, tasks, jobs), is_one_file)

    if baseline_name is not None:
        raise ValueError("baseline_name is for files. Give arrays a baseline")
    if footage.is_one_frame(source) and fps is None and times is None:
        times = [0.0]
    frames = footage.of_arrays(items, colors, fps, times)
    return Results([(_ARRAYS, _rows_of_arrays(scorer, frames, resting))], is_strict=True)


def _scorer(bundle: File | None, device: Device | None, options: Options) -> Scorer:
    if device not in (None, *get_args(Device)):
        raise ValueError(f"device must be one of {', '.join(get_args(Device))}, and is {device!r}")
    settings = Settings.from_environment()
    return Scorer(Bundle.open(Path(bundle or settings.bundle)), device or settings.device, options)


def _items(source: object) -> tuple[Iterable[Any], bool]:
    """Returns a source's paths or frames, and whether they are paths."""
    if isinstance(source, str | os.PathLike):
        return [source], True
    if footage.is_one_frame(source):
        return [source], False
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise TypeError(f"a {type(source).__name__} is neither a path, a picture nor a series")
    items = iter(source)
    first = next(items, None)
    if first is None:
        raise ValueError("there are no paths or frames to analyze")
    return chain([first], items), isinstance(first, str | os.PathLike)


def _files(paths: Iterable[File]) -> list[str]:
    names = [os.fspath(path) for path in paths]
    for name in names:
        if not name or not Path(name).exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    files, _ = sources(names)
    if not files:
        raise FileNotFoundError(f"No images or videos were found in {', '.join(names)}")
    return files


def _resting_face(scorer: Scorer, baseline: object, colors: Colors) -> RestingFace | None:
    if baseline is None:
        return None
    items, are_paths = _items(baseline)
    if are_paths:
        return scorer.resting_face(tuple(_files(items)))
    frames = footage.of_arrays(items, colors, _NEUTRAL_FPS, None)
    return neutral.face_in_footage(scorer.sessions, frames, scorer.options)


def _rows_of_arrays(scorer: Scorer, frames: Footage, resting: RestingFace | None) -> Iterator[Row]:
    for frame in Analysis(scorer.sessions, frames, scorer.options, resting).frames():
        yield row_of(_ARRAYS, frame, scorer.options.landmarks)


def _summed_up(
    scored: Iterable[tuple[str, Iterator[Row]]], is_strict: bool, summaries: list[Row]
) -> Generator[Row, None, None]:
    """Yields every row, and adds each source's summary to `summaries` as it ends."""
    for source, rows in scored:
        summary = Summary()
        try:
            for row in rows:
                summary.add(reading_of(row), row["alarm"])
                yield row
        except SourceError as error:
            if is_strict:
                raise
            summary.error = error.reason
            warnings.warn(str(error), SourceWarning, stacklevel=3)
        doubt = summary.doubt()
        if doubt:
            cure = "Choose one with face='left', 'right' or 'largest', or give a region"
            warnings.warn(f"{source}: {doubt}. {cure}", SourceWarning, stacklevel=3)
        summaries.append(summary.row(source))
