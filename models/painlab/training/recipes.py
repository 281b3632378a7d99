"""How each network of the compact bundle is trained. A run folder holds their checkpoints."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from painlab.data.heads import FOR_FACE_NET, FOR_SAFEPA, Heads
from painlab.data.likenesses import Likenesses
from painlab.data.scenes import Scenes
from painlab.data.shards import Shards
from painlab.nets.backbones import PAPER
from painlab.nets.detector import Detector
from painlab.nets.face import SIZE, FaceNet
from painlab.nets.look import LookNet
from painlab.nets.safepa import Safepa
from painlab.training.detector import DetectorTask, from_blazeface
from painlab.training.distil import DistilTask, go_on_from_part, write_part
from painlab.training.graphs import load_weights
from painlab.training.heads import FaceTask, SafepaTask
from painlab.training.looks import LookTask, write_look_net
from painlab.training.loop import Optimiser, Run, console, fit, save, trained
from painlab.training.painnet import train_painnet
from painlab.training.paper import PART
from painlab.training.sequences import observe, resting_units, simulate
from painmodels.bundle import Bundle, Network, Window

Net = TypeVar("Net", bound=nn.Module)

STEPS = {"detector": 4000, "face": 11000, "safepa": 3000, "painnet": 2000}
"""The networks in the order that they must be trained, with the shipped bundle's steps."""
_PAPER_STEPS = 3000
_LOOK_STEPS = 6000


@dataclass(frozen=True)
class Recipes:
    data: Path
    folder: Path
    teacher: Path | None = None
    start: Bundle | None = None
    """Go on from this bundle's weights, gently, instead of from the published ones."""
    steps: int | None = None
    seed: int = 0

    def train(self, name: str) -> None:
        torch.manual_seed(self.seed)
        getattr(self, f"_{name}")()

    def _run(self, name: str, rate: float, optimiser: Optimiser = "muon") -> Run:
        gentle = 0.5 if self.start else 1.0
        steps = self.steps or STEPS[name]
        return Run(self.folder / f"{name}.pt", steps, rate * gentle, self.seed, optimiser=optimiser)

    def _started(self, net: Net, network: Network) -> Net:
        assert self.start
        load_weights(net, self.start.graph(network))
        return net

    def _trained(self, net: Net, name: str) -> Net:
        net.load_state_dict(trained(self.folder / f"{name}.pt"))
        return net

    def _detector(self) -> None:
        if self.start:
            net = self._started(Detector(), Network.DETECTOR)
        elif self.teacher:
            net = from_blazeface(self.teacher)
        else:
            raise ValueError(
                "The detector starts from BlazeFace or a bundle: give --teacher or --start"
            )
        scenes = Scenes(Shards(self.data / "train"))
        fit(
            DetectorTask(net), partial(scenes.batch, count=24), self._run("detector", 5e-4, "adamw")
        )

    def _face(self) -> None:
        net = self._started(FaceNet(), Network.FACE) if self.start else FaceNet(pretrained=True)
        heads = Heads(Shards(self.data / "train"), SIZE, FOR_FACE_NET)
        fit(FaceTask(net), partial(heads.batch, count=64), self._run("face", 2.5e-3))

    def _safepa(self) -> None:
        net = Safepa()
        if self.start:
            self._started(net, Network.SAFEPA)
        else:
            learned = self._trained(FaceNet(), "face").backbone.state_dict()
            net.whole_net.load_state_dict(learned)
            net.upper_net.load_state_dict(learned)
        heads = Heads(Shards(self.data / "train"), SIZE, FOR_SAFEPA)
        fit(SafepaTask(net), partial(heads.batch, count=64), self._run("safepa", 1e-3))

    def _paper(self) -> None:
        """Writes `paper.safetensors`, the part that `bundle build paper` puts onto InceptionV3."""
        if self.start:
            teachers = (
                self._started(Safepa(), Network.SAFEPA),
                self._started(FaceNet(), Network.FACE),
            )
        else:
            teachers = self._trained(Safepa(), "safepa"), self._trained(FaceNet(), "face")
        task = DistilTask(Safepa(PAPER, pretrained=True), *teachers)
        if self.start:
            go_on_from_part(task, PART)
        heads = partial(Heads(Shards(self.data / "train"), SIZE, FOR_SAFEPA).batch, count=32)
        steps = self.steps or _PAPER_STEPS
        rate = 4e-4 if self.start else 1e-3
        fit(task, heads, Run(self.folder / "paper-whole.pt", steps, rate, self.seed))
        task.with_upper = True
        fit(task, heads, Run(self.folder / "paper.pt", steps // 30 + 1, 5e-5, self.seed + 1))
        write_part(task.net.state_dict(), self.folder / "paper.safetensors")

    def _look(self) -> None:
        """Writes `look.onnx`, which belongs to no bundle. It starts from a bundle's face net."""
        face_net = FaceNet()
        load_weights(face_net, (self.start or Bundle.open()).graph(Network.FACE))
        task = LookTask(LookNet())
        task.net.backbone.load_state_dict(face_net.backbone.state_dict())
        likenesses = Likenesses(Shards(self.data / "train"), task.describe)
        steps = self.steps or _LOOK_STEPS
        run = Run(self.folder / "look.pt", steps, 2.5e-3, self.seed, optimiser="muon")
        fit(task, partial(likenesses.batch, people=48), run)
        write_look_net(task.net, self.folder / "look.onnx")

    def _painnet(self) -> None:
        """Always from scratch: it must fit what this very face net reports."""
        rng, shards = np.random.default_rng(self.seed), Shards(self.data / "train" / "takes")
        seen = observe(
            shards, self._trained(FaceNet(), "face"), self._trained(Safepa(), "safepa"), rng
        )
        window = Window(resting_units=resting_units(seen))
        aside = max(len(seen) // 10, 1)
        steps = self.steps or STEPS["painnet"]
        videos = simulate(seen[aside:] or seen, window, min(30 * len(seen), 16_000), rng)
        validation = simulate(seen[:aside], window, 30 * aside, rng)
        run = Run(self.folder / "painnet.pt", steps, 0.005, self.seed, decay=0, clip=1)
        net, error = train_painnet(videos, validation, run)
        console.print(f"PainNet's mean error on {30 * aside} validation videos: {error:.2f}")
        weights = {f"net.{name}": value for name, value in net.state_dict().items()}
        save(run.checkpoint, {"task": weights, "window": window.model_dump()})
