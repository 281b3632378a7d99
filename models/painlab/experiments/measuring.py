"""Each experiment, from a study to its report."""

from collections.abc import Callable

import numpy as np

from painlab.evaluation.findings import Ablation, Classes, Ratings, Report, errors
from painlab.experiments import painnet, safepa, splits
from painlab.experiments.study import Study
from painlab.training.loop import console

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


EXPERIMENTS: dict[str, Callable[[Study, Report], None]] = {
    "safepa": _safepa,
    "painnet": _painnet,
    "ablations": _ablations,
}


def measure(study: Study, experiment: str) -> Report:
    if experiment not in EXPERIMENTS:
        known = ", ".join(["bundle", *EXPERIMENTS])
        raise ValueError(f"There is no experiment {experiment!r}: try {known}")
    if study.start and experiment in ("painnet", "ablations"):
        raise ValueError(
            "The paper's PainNet centres each video, so it cannot --start from a bundle"
        )
    report = Report(title=f"Experiment: {experiment}", data=study.data.title)
    report.choices = study.choices.model_dump(mode="json", exclude_defaults=True)
    EXPERIMENTS[experiment](study, report)
    report.problems = study.data.problems
    return report
