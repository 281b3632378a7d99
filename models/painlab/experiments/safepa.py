"""SAFEPA's recipe on a data set: the autoencoder first, then the two networks."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from painlab.data.camera import film
from painlab.datasets import readers
from painlab.datasets.records import ANY_PAIN, PAIN_LEVELS, DataError
from painlab.experiments.choices import Choices
from painlab.experiments.frames import Frames
from painlab.experiments.study import Study
from painlab.nets.backbones import planes, standardised
from painlab.nets.safepa import Safepa, SparseAutoencoder, upper_face
from painlab.training.export import safepa_of
from painlab.training.heads import drawing_losses
from painlab.training.loop import Batch, Optimiser, Run, best_device, fit
from painmodels.arrays import Array, Image
from painmodels.bundle import Input

_BATCH, _AUTOENCODER_BATCH = 32, 46
_RATES = {"sgd": 1e-3, "adam": 1e-4, "rmsprop": 1e-4, "adamw": 2e-4}


def completed(study: Study) -> Choices:
    """Fills in what the paper used for this data set, or what suits the weights to start from."""
    given, kind = study.choices, study.data.kind
    optimiser: Optimiser
    optimiser, epochs = "sgd", 20
    usual: dict[str, object] = {}
    if study.start:
        manifest, optimiser, epochs = study.start.manifest, "adamw", 5
        fixed = {
            "network": manifest.variant,
            "backbone": manifest.backbone,
            "input": manifest.input,
        }
        if clash := given.model_fields_set & {*fixed, "pretrained", "kdef"}:
            raise ValueError(
                f"--set {clash.pop()} does not go with --start, whose bundle decides it"
            )
        usual |= fixed
    elif kind == "jaffe":
        optimiser, epochs = "rmsprop" if given.protocol == "70-30" else "adam", 50
        usual["network"] = given.network if "network" in given.model_fields_set else "feapas"
    elif kind == "kdef":
        optimiser, epochs = ("sgd", 50) if given.poses == "frontal" else ("adam", 75)
    if (choices := given.but(**usual)).network == "feapas" and choices.input == "whole_frame":
        raise ValueError(
            "FEAPAS cuts the upper face out of a head crop, so it takes no whole frame"
        )
    return choices.but(
        input=choices.input or ("head_crop" if choices.network == "feapas" else "whole_frame"),
        optimiser=choices.optimiser or optimiser,
        epochs=choices.epochs or epochs,
        rate=choices.rate or _RATES[choices.optimiser or optimiser],
    )


@dataclass(frozen=True)
class Examples:
    """The labelled frames. `frontal` is the picture of the same expression from the front, or 0."""

    frames: Frames
    kind: Input
    subject: Array
    label: Array
    picture: Array
    frontal: Array
    has_face: Array

    @classmethod
    def of(cls, frames: Frames, kind: Input, poses: str = "all") -> "Examples":
        rows, pairs = [], list(zip(frames.data.recordings, frames.of, strict=True))
        faced = {r.name: t[0]["picture"] for r, t in pairs if len(t) and _has_face(t[0])}
        for recording, table in pairs:
            for frame in table[table["picture"] > 0] if poses in ("all", recording.pose) else ():
                labels, face = recording.frame_labels, _has_face(frame)
                label = labels[frame["number"]] if labels else recording.label
                own = frame["picture"] * face
                frontal = faced.get(recording.frontal, 0) if recording.frontal else own
                if label is not None:
                    rows.append((recording.subject, label, frame["picture"], frontal, face))
        if len({row[1] for row in rows}) < 2:
            raise DataError(f"{frames.data.folder} needs readable frames of two classes or more")
        return cls(frames, kind, *map(np.array, zip(*rows, strict=True)))

    @property
    def usable(self) -> Array:
        """A network that takes a head crop can neither learn from nor score a frame without one."""
        return self.has_face | (self.kind == "whole_frame")

    def pictures(self, chosen: Array) -> Array:
        return np.array([self.frames.picture(id, self.kind) for id in self.picture[chosen]])

    def frontal_heads(self, chosen: Array) -> Array:
        return np.array([self.frames.picture(id, "head_crop") for id in self.frontal[chosen]])


def _has_face(frame: Array) -> bool:
    return not np.isnan(frame["units"][0])


class _Drawing(nn.Module):
    def __init__(self, net: SparseAutoencoder) -> None:
        super().__init__()
        self.net = net

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return drawing_losses(self.net, batch["picture"], upper_face(planes(batch["frontal"])))


class _Classifying(nn.Module):
    def __init__(self, net: Safepa, classes: tuple[str, ...]) -> None:
        super().__init__()
        self.net, self._any_pain = net, classes == ANY_PAIN

    def logits(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.net.levels(self.net.features(pictures))
        if self._any_pain:  # Such a label says that it is one of three levels, but not which.
            return torch.stack([logits[:, 0], logits[:, 1:].logsumexp(1)], 1)
        return logits

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return {"class": functional.cross_entropy(self.logits(batch["picture"]), batch["label"])}


def _fresh(study: Study, choices: Choices) -> Safepa:
    classes = PAIN_LEVELS if study.data.classes == ANY_PAIN else study.data.classes
    if not study.start:
        return Safepa(choices.backbone, choices.network, len(classes), choices.pretrained)
    net = safepa_of(study.start)
    if classes != PAIN_LEVELS:
        net.levels = nn.Linear(net.levels.in_features, len(classes))
    return net


def _teach_autoencoder(net: Safepa, examples: Examples, among: Array, c: Choices, to: Path) -> None:
    if not len(among := among[(examples.frontal[among] > 0) & examples.usable[among]]):
        raise DataError(
            "No face was found in any frontal picture, so the autoencoder has no target"
        )

    def batch(rng: Generator) -> dict[str, Array]:
        chosen = rng.choice(among, _AUTOENCODER_BATCH)
        return {"picture": examples.pictures(chosen), "frontal": examples.frontal_heads(chosen)}

    steps = c.autoencoder_epochs * math.ceil(len(among) / _AUTOENCODER_BATCH)
    run = Run(to.with_stem(f"{to.stem}-autoencoder"), steps, 1e-3, c.seed, optimiser="adam")
    fit(_Drawing(net.autoencoder), batch, run)


def train(study: Study, choices: Choices, examples: Examples, among: Array, to: Path) -> Safepa:
    assert choices.epochs and choices.rate and choices.optimiser
    torch.manual_seed(choices.seed)
    net, among = _fresh(study, choices), among[examples.usable[among]]
    if not len(among):
        raise DataError("No face was found in any training frame")
    if net.variant == "safepa" and choices.kdef:
        if study.data.kind == "kdef":
            raise ValueError(
                "--set kdef would show the autoencoder the people that it is tested on"
            )
        kdef = Examples.of(study.read(readers.read("kdef", choices.kdef)), examples.kind)
        _teach_autoencoder(net, kdef, np.arange(len(kdef.label)), choices, to.with_stem("kdef"))
    elif net.variant == "safepa" and not study.start:
        _teach_autoencoder(net, examples, among, choices, to)
    chance = 1 / np.bincount(examples.label[among])[examples.label[among]]

    def batch(rng: Generator) -> dict[str, Array]:
        chosen = rng.choice(among, _BATCH, p=chance / chance.sum())
        pictures = examples.pictures(chosen)
        if study.start:  # Or one site's cameras would undo what the bundle knows of bad light.
            pictures = np.array([film(p[:, :: rng.choice([-1, 1])].copy(), rng) for p in pictures])
        return {"picture": pictures, "label": examples.label[chosen]}

    steps = choices.epochs * math.ceil(len(among) / _BATCH)
    run = Run(to, steps, choices.rate, choices.seed, clip=5, optimiser=choices.optimiser)
    fit(_Classifying(net, study.data.classes), batch, run)
    return net


@torch.no_grad()
def predict(net: Safepa, examples: Examples, among: Array) -> Array:
    """Each class's probability; all zero for a frame that could not be scored."""
    classes, device = examples.frames.data.classes, best_device()
    task = _Classifying(net, classes).to(device).eval()
    probabilities = np.zeros((len(among), len(classes)), np.float32)
    usable = np.flatnonzero(examples.usable[among])
    for part in (usable[start : start + _BATCH] for start in range(0, len(usable), _BATCH)):
        pictures = torch.from_numpy(examples.pictures(among[part])).to(device)
        probabilities[part] = task.logits(pictures).softmax(1).cpu().numpy()
    task.cpu()
    return probabilities


@torch.no_grad()
def reconstructions(net: Safepa, examples: Examples, among: Array) -> Image | None:
    """A few pictures, over what the autoencoder draws of each, over its target."""
    among = among[(examples.frontal[among] > 0) & examples.usable[among]]
    if net.variant != "safepa" or not len(among):
        return None
    chosen = among[np.linspace(0, len(among) - 1, min(len(among), 8)).astype(int)]
    pictures = planes(torch.from_numpy(examples.pictures(chosen)))
    rows = (
        (pictures, 112),
        (255 * net.autoencoder(standardised(pictures))[0], 56),
        (upper_face(planes(torch.from_numpy(examples.frontal_heads(chosen)))), 56),
    )
    return np.vstack(
        [
            np.hstack(list(map(partial(cv2.resize, dsize=(112, height)), _bytes(row))))
            for row, height in rows
        ]
    )


def _bytes(pictures: Tensor) -> Array:
    return pictures.permute(0, 2, 3, 1).byte().contiguous().numpy()
