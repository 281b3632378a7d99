"""PainNet's experiment and its ablations. docs/training.md lists what is not the paper's."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from painlab.datasets import exports, unbc
from painlab.datasets.records import DataError, Recording, files_in
from painlab.experiments import splits
from painlab.experiments.choices import Choices
from painlab.experiments.study import Study
from painlab.nets.painnet import SUPPORT_SETS, Design, PainNet, bce
from painlab.training.loop import Batch, Run, Validation, fit
from painlab.training.painnet import EPISODES_A_STEP, PainNetTask, Videos, embedded
from painmodels.arrays import Array
from painmodels.labels import UNIT

STEPS = 16
VALIDATION_VIDEOS = 10
_BATCH = 16

ABLATIONS: dict[str, dict[str, object]] = {
    "PainNet": {},
    "Stacked GRUs": {"statistics": ()},
    "Batch training": {"training": "batch"},
    "Stacked GRUs, batch training": {"statistics": (), "training": "batch"},
    "Mean": {"statistics": ("mean",)},
    "Mean, std": {"statistics": ("mean", "std")},
    "Mean, std, LSE": {"statistics": ("mean", "std", "lse")},
    "With min and max": {"statistics": ("mean", "median", "std", "lse", "min", "max")},
    "NN comparison": {"comparison": "nn"},
    "Subt comparison": {"comparison": "subt"},
    "Mult comparison": {"comparison": "mult"},
    "SubMultNN comparison": {"comparison": "submultnn"},
    "Plain BCE": {"loss": "bce"},
    "10 action units": {"unit_count": 10},
}


def centred_segments(units: Array) -> Array:
    """Equation 1, then 16 frames a segment. A video shorter than that repeats its last frame."""
    centred = np.pad(units - units.mean(0), ((0, max(STEPS - len(units), 0)), (0, 0)), "edge")
    whole = centred[: len(centred) // STEPS * STEPS]
    return whole.reshape(-1, STEPS, units.shape[1]).astype(np.float32)


def _units(study: Study) -> Iterator[tuple[Recording, Array]]:
    data, source = study.data, study.choices.units
    if source == "face":
        yield from zip(data.recordings, (table["units"] for table in study.frames.of), strict=True)
        return
    if source == "facs" and data.kind != "unbc":
        raise DataError("Only UNBC-McMaster has FACS codes")
    exported = defaultdict(list)
    for path in files_in(source, exports.SUFFIXES) if isinstance(source, Path) else ():
        exported[path.stem.lower()].append(path)
    names = [recording.name.lower() for recording in data.recordings]
    for recording, name in zip(data.recordings, names, strict=True):
        try:
            if source == "facs":
                yield recording, np.array([unbc.facs_units(path) for path in recording.facs])
            elif len(exported[name]) == 1 == names.count(name):
                yield recording, exports.exported_units(exported[name][0])
            else:
                raise ValueError(f"it needs a name of its own, and one export of that name: {name}")
        except (OSError, ValueError) as error:
            data.leave_out(recording.files[0], f"its action units cannot be read: {error}")


def rated(study: Study) -> Iterator[tuple[Recording, Array]]:
    """The recordings that have the label and a face, with their action units."""
    label = study.choices.label
    if not any(label in recording.ratings for recording in study.data.recordings):
        raise DataError(f"{study.data.folder} holds no {label.upper()} ratings")
    for recording, units in _units(study):
        if label not in recording.ratings:
            study.data.leave_out(recording.files[0], f"it has no {label.upper()} rating")
        elif np.isnan(units[:, 0]).all():
            study.data.leave_out(recording.files[0], "no frame of it shows a face")
        else:
            yield recording, units


def videos_of(study: Study) -> tuple[Array, Videos]:
    """Each video's subject, and the videos, less their frames without a face."""
    found = list(rated(study))
    segments = [centred_segments(units[~np.isnan(units[:, 0])]) for _, units in found]
    ratings = np.array([recording.ratings[study.choices.label] for recording, _ in found])
    return np.array([recording.subject for recording, _ in found]), Videos(segments, ratings)


def set_aside(among: Array, seed: int) -> tuple[Array, Array]:
    """Videos to train on and to validate with. A small set gives a fifth instead of ten."""
    if len(among) < 3:
        raise DataError("PainNet needs three rated videos or more to train on")
    shuffled = np.random.default_rng(seed).permutation(among)
    count = min(VALIDATION_VIDEOS, max(len(among) // 5, 1))
    return shuffled[count:], shuffled[:count]


class _Episodes(PainNetTask):
    @torch.no_grad()
    def estimate(self, videos: Videos) -> Array:
        """The median, over five sample sets drawn at random, of the best matching score."""
        rng = np.random.default_rng(0)
        drawn = np.stack(
            [rng.choice(members, SUPPORT_SETS) for members in self.classes.values()], 1
        )
        supports = embedded(self.net, self.videos[drawn.ravel()]).reshape(*drawn.shape, -1)
        matches = self.net.relation.relate(embedded(self.net, videos)[:, None, None], supports)
        estimates: Array = np.median(np.array(list(self.classes))[matches.argmax(2).cpu()], 1)
        return estimates


class _Batches(PainNetTask):
    """Ordinary training, with a linear classifier in place of the relation module."""

    def __init__(self, net: PainNet, videos: Videos, weighted: bool) -> None:
        super().__init__(net, videos, weighted)
        self.head = nn.Linear(net.design.width, len(self.classes))

    def draw(self, rng: Generator) -> dict[str, Array]:
        return self.videos[rng.integers(len(self.videos.ratings), size=_BATCH)].batch()

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        probabilities = self.head(self.embed(batch, _BATCH)[:, 0]).softmax(1)
        scores = torch.tensor(list(self.classes), device=probabilities.device)
        return {"bce": bce(probabilities, scores, batch["score"], self.weighted)}

    @torch.no_grad()
    def estimate(self, videos: Videos) -> Array:
        best = self.head(embedded(self.net, videos)).argmax(1).cpu().numpy()
        estimates: Array = np.array(list(self.classes))[best]
        return estimates


def digest(videos: Videos) -> str:
    found = hashlib.sha256(videos.ratings.tobytes())
    for segments in videos.segments:
        found.update(segments.tobytes())
    return found.hexdigest()


def cross_validate(
    study: Study, subjects: Array, videos: Videos, choices: Choices
) -> list[tuple[Array, Array, Array]]:
    """For each fold of subjects: the videos trained on, those tested, and their estimates."""
    if choices.unit_count == len(unbc.CODED):
        kept = [UNIT[name] for name in unbc.CODED]
        videos = Videos([each[..., kept] for each in videos.segments], videos.ratings)
    design = Design(choices.unit_count, choices.statistics, choices.comparison)
    work = study.work(choices.but(seeds=1), subjects.tolist(), digest(videos))
    folds = []
    for number, (others, test) in enumerate(
        splits.by_subject(subjects, choices.folds, choices.seed)
    ):
        train, aside = set_aside(others, choices.seed)
        torch.manual_seed(choices.seed)
        kind = _Episodes if choices.training == "episode" else _Batches
        task = kind(PainNet(design), videos[train], choices.loss == "wbce")
        steps, path = choices.episodes // EPISODES_A_STEP, work / f"fold-{number + 1}.pt"
        run = Run(path, steps, 0.005, choices.seed, clip=1, optimiser="adam")
        fit(task, task.draw, run, _validation(task, videos[aside]))
        folds.append((others, test, task.estimate(videos[test])))
    return folds


def _validation(task: _Episodes | _Batches, videos: Videos) -> Validation:
    return Validation(
        lambda: float(np.abs(task.estimate(videos) - videos.ratings).mean()), 50 // EPISODES_A_STEP
    )
