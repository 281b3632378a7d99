"""SAFEPA's recipe on a data set: the autoencoder first, then the two networks."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from painlab.data.camera import film
from painlab.datasets import readers
from painlab.datasets.records import ANY_PAIN, PAIN_LEVELS, DataError, Recording
from painlab.experiments.choices import Choices
from painlab.experiments.frames import Frames
from painlab.experiments.study import Study
from painlab.nets.backbones import PAPER, planes, standardised
from painlab.nets.safepa import Safepa, SparseAutoencoder, upper_face
from painlab.training.epochs import Epochs, evened
from painlab.training.export import safepa_of
from painlab.training.heads import drawing_losses
from painlab.training.loop import Batch, Optimiser, Run, best_device, fit_by_step
from painlab.training.peaks import at_peak
from painmodels.arrays import Array, Image
from painmodels.bundle import Input

_BATCH = 32
_AUTOENCODER_BATCH = 46
# The paper gives no rates. SGD's is the default of Keras, in which the paper's SAFEPA was written.
_RATES = {"sgd": 1e-2, "adam": 1e-4, "rmsprop": 1e-4, "adamw": 5e-4}
_FINE_TUNING_RATE = 2e-4
_AUTOENCODER_RATE = 1e-3
_OUR_CLIP = 5.0


def completed(study: Study) -> Choices:
    """Fills in the paper's input, optimiser and epochs, or ours with a start or a site's own data.

    BioVid and SynPAIN get the paper's for UNBC. The rates and JAFFE's epochs are ours.
    """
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
        if given.optimiser in (None, "adamw"):
            usual["rate"] = given.rate or _FINE_TUNING_RATE
    elif kind == "own":
        optimiser = "adamw"
        usual["input"] = given.input or "head_crop"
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
    shows_label: Array
    """False for the calmer frames of a video whose one label is a level of pain."""

    @classmethod
    def of(cls, frames: Frames, kind: Input, poses: str = "all") -> "Examples":
        rows, pairs = [], list(zip(frames.data.recordings, frames.of, strict=True))
        faced = {r.name: t[0]["picture"] for r, t in pairs if len(t) and _has_face(t[0])}
        for recording, table in pairs:
            if poses not in ("all", recording.pose):
                continue
            kept = table[table["picture"] > 0]
            for frame, shows in zip(kept, _show_the_label(recording, kept), strict=True):
                labels, face = recording.frame_labels, _has_face(frame)
                label = labels[frame["number"]] if labels else recording.label
                own = frame["picture"] * face
                frontal = faced.get(recording.frontal, 0) if recording.frontal else own
                if label is not None:
                    rows.append((recording.subject, label, frame["picture"], frontal, face, shows))
        if len({row[1] for row in rows}) < 2:
            raise DataError(f"{frames.data.folder} needs readable frames of two classes or more")
        return cls(frames, kind, *map(np.array, zip(*rows, strict=True)))

    @property
    def scorable(self) -> Array:
        """A network that takes a head crop cannot score a frame without one."""
        return self.has_face | (self.kind == "whole_frame")

    @property
    def usable(self) -> Array:
        """The frames that a network can learn its classes from."""
        usable: Array = self.scorable & self.shows_label
        return usable

    def pictures(self, chosen: Array) -> Array:
        return np.array([self.frames.picture(id, self.kind) for id in self.picture[chosen]])

    def frontal_heads(self, chosen: Array) -> Array:
        return np.array([self.frames.picture(id, "head_crop") for id in self.frontal[chosen]])


def _has_face(frame: Array) -> bool:
    return not np.isnan(frame["units"][0])


def _show_the_label(recording: Recording, table: Array) -> Array:
    """A video's level is that of its worst moment, and would teach that a calm face is in pain."""
    if recording.frame_labels or not recording.label:
        return np.ones(len(table), bool)
    return at_peak(table["units"])


class _Drawing(nn.Module):
    def __init__(self, net: SparseAutoencoder) -> None:
        super().__init__()
        self.net = net

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return drawing_losses(self.net, batch["picture"], upper_face(planes(batch["frontal"])))


class _Classifying(nn.Module):
    def __init__(self, net: Safepa, classes: tuple[str, ...], bfloat16: bool = False) -> None:
        super().__init__()
        self.net = net
        self._any_pain = classes == ANY_PAIN
        self._bfloat16 = bfloat16

    def logits(self, pictures: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._bfloat16):
            features = self.net.features(pictures)
        logits: Tensor = self.net.levels(features.float())
        if self._any_pain:  # Such a label says that it is one of three levels, but not which.
            return torch.stack([logits[:, 0], logits[:, 1:].logsumexp(1)], 1)
        return logits

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return {"class": functional.cross_entropy(self.logits(batch["picture"]), batch["label"])}


def _fresh(study: Study, choices: Choices) -> Safepa:
    classes = PAIN_LEVELS if study.data.classes == ANY_PAIN else study.data.classes
    if not study.start:
        full = choices.backbone == PAPER
        return Safepa(choices.backbone, choices.network, len(classes), choices.pretrained, full)
    net = safepa_of(study.start)
    if classes != PAIN_LEVELS:
        net.levels = nn.Linear(net.levels.in_features, len(classes))
    return net


def _teach_autoencoder(net: Safepa, examples: Examples, among: Array, c: Choices, to: Path) -> None:
    if not len(among := among[(examples.frontal[among] > 0) & examples.scorable[among]]):
        raise DataError(
            "No face was found in any frontal picture, so the autoencoder has no target"
        )
    epochs = Epochs(among, _AUTOENCODER_BATCH, c.seed)

    def batch(step: int) -> dict[str, Array]:
        chosen = epochs.batch(step)
        return {"picture": examples.pictures(chosen), "frontal": examples.frontal_heads(chosen)}

    path = to.with_stem(f"{to.stem}-autoencoder")
    steps = c.autoencoder_epochs * epochs.steps
    run = Run(path, steps, _AUTOENCODER_RATE, c.seed, clip=None, optimiser="adam")
    fit_by_step(_Drawing(net.autoencoder), batch, run)


def train(study: Study, choices: Choices, examples: Examples, among: Array, to: Path) -> Safepa:
    """Returns a SAFEPA that has learned from the examples `among`. `to` is its checkpoint.

    With a start or AdamW the recipe is ours, which adds augmentation and clipping.
    """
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
    is_ours = study.start is not None or choices.optimiser == "adamw"
    epochs = Epochs(evened(among, examples.label[among]), _BATCH, choices.seed)

    def batch(step: int) -> dict[str, Array]:
        chosen = epochs.batch(step)
        rng = np.random.default_rng([choices.seed, step])
        pictures = examples.pictures(chosen)
        # Or a few people would be learned by heart, and what a bundle knows of bad light be lost.
        if is_ours:
            pictures = np.array([film(p[:, :: rng.choice([-1, 1])].copy(), rng) for p in pictures])
        return {"picture": pictures, "label": examples.label[chosen]}

    steps = choices.epochs * epochs.steps
    clip = _OUR_CLIP if is_ours else None
    run = Run(to, steps, choices.rate, choices.seed, clip=clip, optimiser=choices.optimiser)
    # Where bfloat16 is not in the processor, it is ten times slower.
    bfloat16 = choices.backbone == PAPER and torch.cpu._is_avx512_bf16_supported()
    fit_by_step(_Classifying(net, study.data.classes, bfloat16), batch, run)
    return net


@torch.no_grad()
def predict(net: Safepa, examples: Examples, among: Array) -> Array:
    """Each class's probability; all zero for a frame that could not be scored."""
    classes, device = examples.frames.data.classes, best_device()
    task = _Classifying(net, classes).to(device).eval()
    probabilities = np.zeros((len(among), len(classes)), np.float32)
    usable = np.flatnonzero(examples.scorable[among])
    for part in (usable[start : start + _BATCH] for start in range(0, len(usable), _BATCH)):
        pictures = torch.from_numpy(examples.pictures(among[part])).to(device)
        probabilities[part] = task.logits(pictures).softmax(1).cpu().numpy()
    task.cpu()
    return probabilities


@torch.no_grad()
def reconstructions(net: Safepa, examples: Examples, among: Array) -> Image | None:
    """A few pictures, over what the autoencoder draws of each, over its target."""
    among = among[(examples.frontal[among] > 0) & examples.scorable[among]]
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
