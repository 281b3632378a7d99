"""Measures a bundle as it would be served, against a data set's labels. It needs no torch."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from painlab.datasets import memory
from painlab.datasets.records import ANY_PAIN, PAIN_LEVELS, DataError, Dataset, Recording
from painlab.datasets.watching import by_file, watch
from painlab.evaluation.findings import Classes, Prediction, Ratings, Report
from painlab.workers import spread
from painmodels.bundle import Bundle
from painmodels.sessions import Sessions

NOT_SCORED = -1


@dataclass
class _Answers:
    """What a bundle said of one recording."""

    frames: int = 0
    scored: int = 0
    rank: int = NOT_SCORED
    """The highest, like the score and the VAS."""
    score: float = 0.0
    vas: float | None = None
    by_frame: list[tuple[int, int, float]] = field(default_factory=list)
    """The label, rank and score of each frame that has a label of its own."""


@dataclass
class _Scored:
    """The parts of one file."""

    answers: list[_Answers]
    problems: list[tuple[Path, str]]
    seconds: float


def measure(data: Dataset, bundle: Bundle) -> Report:
    """Scores every recording. One with a single label gets its highest level, and its peak VAS."""
    if data.classes not in (PAIN_LEVELS, ANY_PAIN):
        raise DataError(f"A bundle gives pain levels, and {data.kind} has other classes")
    scored = list(spread(partial(_score, bundle.folder), by_file(data.recordings), "Scoring"))
    for file, why in (problem for each in scored for problem in each.problems):
        data.leave_out(file, why)
    answers = [answer for each in scored for answer in each.answers]
    pairs = [pair for pair in zip(data.recordings, answers, strict=True) if pair[1].frames]
    if not pairs:
        raise DataError(f"No recording in {data.folder} can be read")

    report = Report(title=f"Bundle {bundle.manifest.id}", data=data.title)
    report.choices["bundle"] = bundle.manifest.id
    report.predictions = [_prediction(data, *pair) for pair in pairs]
    _add_classes(report, data, pairs)
    _add_ratings(report, data, pairs)
    seconds = sum(each.seconds for each in scored)
    report.add("Seconds a recording", seconds / len(data.recordings), len(data.recordings))
    report.problems = data.problems
    return report


def trained_on(data: Dataset, bundle: Bundle) -> str | None:
    """Says so if a bundle was trained on any of these people."""
    subjects = memory.subjects_in(bundle.manifest.memory, data.recordings)
    if not subjects:
        return None
    names = ", ".join(sorted(map(data.name_of, subjects))[:10])
    return f"The bundle was trained on recordings of {len(subjects)} of these people ({names})"


@lru_cache(maxsize=1)
def _sessions(folder: Path, id: str) -> Sessions:
    """`id` tells a bundle from one that has replaced it in the same folder."""
    return Sessions(Bundle.open(folder), "cpu")


def _score(folder: Path, parts: Sequence[Recording]) -> _Scored:
    sessions = _sessions(folder, Bundle.open(folder).manifest.id)
    started = time.perf_counter()
    found: dict[int, _Answers] = defaultdict(_Answers)
    problems: list[tuple[Path, str]] = []
    for frame in watch(sessions, parts, lambda file, why: problems.append((file, str(why)))):
        reading = frame.reading
        rank = reading.level.rank if reading.level else NOT_SCORED
        answers = found[frame.part]
        answers.frames += 1
        answers.scored += rank != NOT_SCORED
        answers.rank = max(answers.rank, rank)
        answers.score = max(answers.score, reading.score or 0)
        if reading.vas is not None:
            answers.vas = max(answers.vas or 0, reading.vas)
        labels = parts[frame.part].frame_labels
        label = labels[frame.number] if labels else None
        if label is not None:
            answers.by_frame.append((label, rank, reading.score or 0))
    if not problems and len(found) < len(parts):
        problems.append((parts[0].files[0], "a part of it has no frames"))
    in_order = [found[index] for index in range(len(parts))]
    return _Scored(in_order, problems, time.perf_counter() - started)


def _prediction(data: Dataset, recording: Recording, answers: _Answers) -> Prediction:
    rank = min(answers.rank, len(data.classes) - 1)
    start, end = recording.part
    return Prediction(
        file=data.path_of(recording),
        subject=data.name_of(recording.subject),
        start=start or None,
        end=end if np.isfinite(end) else None,
        share_seen=round(answers.scored / answers.frames, 4),
        true_level=None if recording.label is None else data.classes[recording.label],
        level=None if rank == NOT_SCORED else data.classes[rank],
        score=None if rank == NOT_SCORED else answers.score,
        true_vas=recording.ratings.get("vas"),
        vas=answers.vas,
    )


def _add_classes(
    report: Report, data: Dataset, pairs: Sequence[tuple[Recording, _Answers]]
) -> None:
    rows = []
    for recording, answers in pairs:
        rows += [(recording.subject, *frame) for frame in answers.by_frame]
        if recording.label is not None:
            rows.append((recording.subject, recording.label, answers.rank, answers.score))
    if rows:
        subjects, truth, ranks, scores = map(np.array, zip(*rows, strict=True))
        given = ranks.clip(max=len(data.classes) - 1)
        report.classes = Classes.of(data.classes, truth, given, scores[:, None])
        report.results += report.classes.results(report.data, subjects)


def _add_ratings(
    report: Report, data: Dataset, pairs: Sequence[tuple[Recording, _Answers]]
) -> None:
    rows = []
    for recording, answers in pairs:
        if "vas" in recording.ratings and answers.vas is None:
            data.leave_out(recording.files[0], "its face shows too briefly to give a VAS")
        elif "vas" in recording.ratings:
            rows.append((recording.subject, recording.ratings["vas"], answers.vas))
    if rows:
        subjects, truth, given = map(np.array, zip(*rows, strict=True))
        report.ratings = Ratings.of("vas", truth, given)
        report.results += report.ratings.results(report.data, subjects)
