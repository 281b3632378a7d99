"""Where a run's outputs go, checked before any time is spent on scoring."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from painwatch.analysis import annotated, rows, summary
from painwatch.analysis.outputs import OutputError, check_target, is_table
from painwatch.analysis.scorer import Task
from painwatch.plot import MAX_FILES, SUFFIXES


class Targets(NamedTuple):
    """The outputs that were asked for."""

    csv: Path | None = None
    summary: Path | None = None
    video: Path | None = None
    plot: Path | None = None

    @property
    def resume_folder(self) -> Path | None:
        """Where finished files are kept until the run is over."""
        first = self.csv or self.summary or self.video
        if first is None:
            return None
        first = first.resolve()
        return first.with_name(f".{first.name}.resume")

    def check(self, paths: Sequence[str], files: Sequence[str], neutral: Sequence[str]) -> None:
        """Raises OutputError if an output cannot be written, or something would be lost by it."""
        asked = [target for target in self if target]
        if len({target.resolve() for target in asked}) < len(asked):
            raise OutputError("Two outputs have the same name")
        inputs = {Path(file).resolve() for file in (*files, *neutral)}
        for target in asked:
            if target.resolve() in inputs:
                raise OutputError(f"{target} is an input, and would be overwritten")
        if self.plot:
            _check_plot(self.plot, len(files))
        for target in asked:
            if not target.parent.is_dir():
                raise OutputError(f"{target} cannot be written: its folder does not exist")
        if self.csv:
            check_target(self.csv, partial(is_table, rows.columns(landmarks=False)))
        if self.summary:
            check_target(self.summary, partial(is_table, summary.COLUMNS))
        if self.video:
            _check_video(self.video, paths, files)
        self._check_paths(paths)

    def with_videos(self, tasks: list[Task]) -> list[Task]:
        """Tells each task where its annotated copy goes."""
        if self.video is None:
            return tasks
        videos = annotated.targets([task.source for task in tasks], self.video)
        return [task._replace(video=video) for task, video in zip(tasks, videos, strict=True)]

    def _check_paths(self, paths: Sequence[str]) -> None:
        """Keeps a mistyped path from replacing a whole table with a part of it."""
        earlier = [table for table in (self.csv, self.summary) if table and table.exists()]
        missing = [path for path in paths if not Path(path).exists()]
        if earlier and missing:
            raise OutputError(f"{missing[0]} does not exist, so {earlier[0]} is left as it is")


def _check_plot(plot: Path, file_count: int) -> None:
    if plot.suffix.lower() not in SUFFIXES or not plot.parent.is_dir():
        raise OutputError("--plot must name a PNG, SVG or PDF file in a folder that exists")
    if file_count > MAX_FILES:
        raise OutputError(f"--plot draws at most {MAX_FILES} files, and there are {file_count}")


def _check_video(video: Path, paths: Sequence[str], files: Sequence[str]) -> None:
    if video.suffix.lower() in annotated.SUFFIXES:
        if len(files) > 1:
            raise OutputError(f"--video must name a folder, as there are {len(files)} files")
    elif not video.is_dir() and (video.suffix or video.exists()):
        raise OutputError("--video must name an MP4, WebM or MKV file, or a folder")
    for path in paths:
        if video.resolve().is_relative_to(Path(path).resolve()):
            raise OutputError(f"--video must lie outside {path}, or the next run would score it")
    copies = annotated.targets(files, video)
    if len(set(copies)) < len(copies):
        raise OutputError("--video cannot be written, as a file is named twice")
    for target in copies:
        check_target(target, annotated.is_annotated)
