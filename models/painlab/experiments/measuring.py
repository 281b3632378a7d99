"""Each experiment, from a study to its report."""

import time
from collections.abc import Callable

import numpy as np
from rich.progress import track

from painlab.datasets.records import ANY_PAIN, PAIN_LEVELS, RENDERED, DataError, Recording
from painlab.evaluation.findings import Ablation, Classes, Ratings, Report, errors
from painlab.experiments import painnet, safepa, splits
from painlab.experiments.published import FIGURES
from painlab.experiments.study import Study
from painlab.training.loop import console
from painmodels.images import BadImageError
from painmodels.sessions import Sessions
from painwatch.camera.video import VideoError
from painwatch.core.reading import Reading
from painwatch.monitor.offline import OfflineBed

_SAFEPA_CHOICES = {
    "protocol",
    "poses",
    "network",
    "backbone",
    "input",
    "optimiser",
    "epochs",
    "rate",
}
_PAINNET_CHOICES = {"label", "units", "unit_count", "statistics", "comparison", "training", "loss"}


def _safepa(study: Study, report: Report) -> None:
    choices = safepa.completed(study)
    assert choices.input
    examples = safepa.Examples.of(study.frames, choices.input, choices.poses)
    work = study.work(
        choices, study.frames.keys, examples.subject.tolist(), examples.label.tolist()
    )
    folds = splits.of_frames(examples.subject, examples.label, choices)
    given = []
    for number, (train, test) in enumerate(folds, 1):
        # A network's checkpoint is large, and only its answers are needed afterwards.
        checkpoint, answers = work / f"fold-{number}.pt", work / f"fold-{number}.npz"
        if not answers.exists():
            net = safepa.train(study, choices, examples, train, checkpoint)
            drawn = safepa.reconstructions(net, examples, test)
            with checkpoint.with_suffix(".part").open("wb") as file:
                probabilities = safepa.predict(net, examples, test)
                np.savez(file, given=probabilities, drawn=[] if drawn is None else drawn)
            checkpoint.with_suffix(".part").replace(answers)
            checkpoint.unlink()
        with np.load(answers) as stored:
            given.append(stored["given"])
            report.reconstructions = stored["drawn"] if stored["drawn"].size else None
    tested, probabilities = np.concatenate([test for _, test in folds]), np.concatenate(given)
    best = np.where(probabilities.any(1), probabilities.argmax(1), -1)
    report.classes = Classes.of(study.data.classes, examples.label[tested], best, probabilities)
    report.results += report.classes.results(report.data, examples.subject[tested])
    report.choices |= choices.model_dump(mode="json", include=_SAFEPA_CHOICES)
    report.folds = [sorted(set(examples.subject[test].tolist())) for _, test in folds]
    if choices.protocol in ("10-fold", "70-30"):
        report.notes.append("The same people are trained on and tested, which flatters any model.")


def _painnet(study: Study, report: Report) -> None:
    subjects, videos = painnet.videos_of(study)
    folds = painnet.cross_validate(study, subjects, videos, study.choices)
    tested = np.concatenate([test for _, test, _ in folds])
    given = np.concatenate([estimates for *_, estimates in folds])
    report.ratings = Ratings.of(study.choices.label, videos.ratings[tested], given)
    report.ratings.folds = [errors(videos.ratings[test], each) for _, test, each in folds]
    report.results += report.ratings.results(report.data, subjects[tested])
    report.choices |= study.choices.model_dump(mode="json", include=_PAINNET_CHOICES)
    report.folds = [sorted(set(subjects[test].tolist())) for _, test, _ in folds]


def _ablations(study: Study, report: Report) -> None:
    (subjects, videos), given = painnet.videos_of(study), study.choices
    for name, changes in painnet.ABLATIONS.items():
        console.print(name)
        runs = []
        for seed in range(given.seed, given.seed + given.seeds):
            folds = painnet.cross_validate(study, subjects, videos, given.but(seed=seed, **changes))
            runs.append([errors(videos.ratings[test], each) for _, test, each in folds])
        report.ablations.append(Ablation.of(name, runs))
    report.notes.append(
        f"{len(subjects)} videos of {len(set(subjects))} subjects. Each figure is the mean over "
        f"folds; its spread is the standard deviation over {given.seeds} seeds."
    )


def _watched(study: Study, sessions: Sessions, recording: Recording) -> dict[int, Reading]:
    bed = OfflineBed(sessions)
    readings = {}
    try:
        for number, (at, picture) in enumerate(recording.pictures()):
            if isinstance(picture, Exception):
                study.data.leave_out(recording.files[number], picture)
            else:
                readings[number], _ = bed.see(picture, at)
    except (VideoError, BadImageError) as error:
        study.data.leave_out(recording.files[0], error)
    return readings


def _bundle(study: Study, report: Report) -> None:
    """The served bundle, as it is. A recording with one label gets its highest frame level."""
    data, sessions = study.data, Sessions(study.served)
    if data.classes not in (PAIN_LEVELS, ANY_PAIN):
        raise DataError(f"A bundle gives pain levels, and {data.kind} has other classes")
    levels, ratings, started = [], [], time.perf_counter()
    quiet = not console.is_terminal
    for recording in track(data.recordings, "Scoring", console=console, disable=quiet):
        readings = _watched(study, sessions, recording)
        labels = recording.frame_labels
        groups = [(labels[n], [one]) for n, one in readings.items()] if labels else []
        for label, group in groups or [(recording.label, list(readings.values()))]:
            if label is not None and group:
                rank = max(one.level.rank if one.level else -1 for one in group)
                score = max(one.score or 0 for one in group)
                levels.append((recording.subject, label, min(rank, len(data.classes) - 1), score))
        if "vas" in recording.ratings and readings:
            if estimates := [one.vas for one in readings.values() if one.vas is not None]:
                ratings.append((recording.subject, recording.ratings["vas"], max(estimates)))
            else:
                data.leave_out(recording.files[0], "its face shows too briefly to give a VAS")
    seconds = (time.perf_counter() - started) / len(data.recordings)
    if levels:
        subjects, truth, given, scores = map(np.array, zip(*levels, strict=True))
        report.classes = Classes.of(data.classes, truth, given, scores[:, None])
        report.results += report.classes.results(report.data, subjects)
    if ratings:
        subjects, truth, given = map(np.array, zip(*ratings, strict=True))
        report.ratings = Ratings.of("vas", truth, given)
        report.results += report.ratings.results(report.data, subjects)
    report.add("Seconds a recording", seconds, len(data.recordings))
    report.choices["bundle"] = sessions.manifest.id


EXPERIMENTS: dict[str, Callable[[Study, Report], None]] = {
    "bundle": _bundle,
    "safepa": _safepa,
    "painnet": _painnet,
    "ablations": _ablations,
}


def measure(study: Study, experiment: str) -> Report:
    if experiment not in EXPERIMENTS:
        raise ValueError(f"There is no experiment {experiment!r}: try {', '.join(EXPERIMENTS)}")
    if study.start and experiment in ("painnet", "ablations"):
        raise ValueError(
            "The paper's PainNet centres each video, so it cannot --start from a bundle"
        )
    data = study.data
    rendered = (data.folder / RENDERED).exists()
    name = (
        f"{'Rendered faces in the layout of ' * rendered}{data.kind} ({data.folder.resolve().name})"
    )
    report = Report(title=f"Experiment: {experiment}", data=name)
    report.choices = study.choices.model_dump(mode="json", exclude_defaults=True)
    EXPERIMENTS[experiment](study, report)
    report.problems = data.problems
    report.published = FIGURES.get((experiment, data.kind), {}) if data.published else {}
    return report
