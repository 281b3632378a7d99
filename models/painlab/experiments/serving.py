"""Trains on a data set, and writes a bundle to serve if that is better on people held out."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from painlab.datasets import memory
from painlab.datasets.records import ANY_PAIN, PAIN_LEVELS, DataError, Dataset
from painlab.evaluation import labelled
from painlab.evaluation.findings import Report
from painlab.experiments import holding_out, painnet, safepa, splits
from painlab.experiments.holding_out import Comparison
from painlab.experiments.study import Study
from painlab.nets.backbones import COMPACT
from painlab.nets.painnet import PainNet
from painlab.training.export import Graphs, graph_of, write_bundle
from painlab.training.graphs import load_weights
from painlab.training.loop import Run
from painlab.training.painnet import EPISODES_A_STEP, Videos, train_painnet
from painlab.training.tuning import tuned_copies
from painmodels.bundle import Bundle, Manifest, Network, Processor, Window
from painmodels.vas import Segments

_LONGEST_WINDOW = 64
_NOT_VALIDATED = (
    "Measured only on a few people of its own site: `painwatch evaluate --record` adds others"
)


@dataclass(frozen=True)
class Outcome:
    """A trained bundle, and how it did on the people who were held out."""

    manifest: Manifest
    held_out: list[str]
    report: Report
    comparisons: list[Comparison]
    faults: list[str]
    """Why it is not written unless that is asked for."""


def networks_to_train(data: Dataset, only: Collection[str], has_start: bool) -> list[str]:
    """Returns SAFEPA if there are levels and PainNet if there is VAS, as far as in `only`."""
    if data.classes not in (PAIN_LEVELS, ANY_PAIN):
        raise DataError("A model of emotions cannot be served: use `painwatch evaluate`")
    asked = [name for name in ("safepa", "painnet") if name in only or not only]
    found = [n for n in asked if any(holding_out.labels_for(n, r) for r in data.recordings)]
    if not found or (only and found != asked):
        lacking = " or ".join(name for name in asked if name not in found)
        raise DataError(f"{data.folder} has no labels for {lacking}")
    if "safepa" in found and data.classes == ANY_PAIN and not has_start:
        raise DataError("Labels of pain or none cannot teach four levels: add --start shipped")
    return found


def train_bundle(study: Study, only: Collection[str], even_if_worse: bool) -> Outcome:
    """Writes the study's `bundle` folder, unless the outcome has faults."""
    networks = networks_to_train(study.data, only, study.start is not None)
    seed = study.choices.seed
    # Once before the long reading, and once without what that finds to be of no use.
    holding_out.split(study.data, networks, study.served, seed)
    training, held_out = holding_out.split(_usable(study, networks), networks, study.served, seed)

    candidate = _train(replace(study, data=training), networks)
    report = labelled.measure(held_out, candidate)
    comparisons = holding_out.compare(labelled.measure(held_out, study.served), report, networks)
    faults = [each.fault for each in comparisons if each.fault]
    names = sorted({held_out.name_of(recording.subject) for recording in held_out.recordings})

    manifest = candidate.manifest
    where = f"{len(names)} people held out of its training data"
    manifest.results = [each.model_copy(update={"data": where}) for each in report.results]
    manifest.limits[:0] = [f"On people held out, {fault}" for fault in faults]
    if even_if_worse or not faults:
        manifest.write(candidate.folder)
        shutil.rmtree(study.folder / "bundle", ignore_errors=True)
        candidate.folder.rename(study.folder / "bundle")
    return Outcome(manifest, names, report, comparisons, faults)


def _usable(study: Study, networks: Collection[str]) -> Dataset:
    """Returns the data set without the recordings, and the ratings, that cannot be learned from."""
    data = study.data
    kept = []
    for recording, frames in zip(data.recordings, study.frames.of, strict=True):
        if np.isnan(frames["units"][:, 0]).all():
            data.leave_out(recording.files[0], "no frame of it shows a face")
            continue
        window = study.served.manifest.window
        is_rated = "painnet" in networks and "vas" in recording.ratings
        if is_rated and len(_segments(frames, window)) < window.least_segments:
            data.leave_out(recording.files[0], "its face shows too briefly to give a VAS")
            recording = replace(recording, ratings={})
        kept.append(recording)
    return replace(data, recordings=kept)


def _train(study: Study, networks: Collection[str]) -> Bundle:
    """Trains these networks and keeps the served bundle's others. Writes to the work folder."""
    data = study.data
    base = study.served
    manifest = base.manifest.model_copy(deep=True, update={"name": data.kind, "results": []})
    if _NOT_VALIDATED not in manifest.limits:
        manifest.limits.insert(0, _NOT_VALIDATED)
    manifest.memory = memory.with_recordings(base.manifest.memory, data.recordings)
    graphs = {network: base.graph(network) for network in Network}
    tuned: dict[Processor, Graphs] = {
        processor: {network: base.graph(network, processor) for network in own}
        for processor, own in base.manifest.tuned.items()
    }
    if "safepa" in networks:
        graphs[Network.SAFEPA], tuned = _safepa(study, manifest)
    if "painnet" in networks:
        graphs |= _painnet(study, manifest)

    subjects = len({recording.subject for recording in data.recordings})
    source = f"rendered faces in the layout of {data.kind}" if data.is_rendered else data.kind
    trained = " and ".join(networks)
    manifest.trained_on.insert(0, f"{trained}: last on {subjects} subjects of {source}")
    manifest.licences.insert(0, f"The terms of the data set ({data.kind}) apply to these weights")
    folder = study.folder / "work" / "candidate"
    shutil.rmtree(folder, ignore_errors=True)
    return Bundle(folder, write_bundle(folder, manifest, graphs, tuned))


def _safepa(study: Study, manifest: Manifest) -> tuple[bytes, dict[Processor, Graphs]]:
    choices = safepa.completed(study)
    assert choices.input
    examples = safepa.Examples.of(study.frames, choices.input)
    rng = np.random.default_rng(choices.seed)
    chosen = splits.balanced(examples.label, np.flatnonzero(examples.usable), choices.frames, rng)
    work = study.work(choices, study.frames.keys, examples.label.tolist())
    net = safepa.train(study, choices, examples, chosen, work / "safepa.pt")
    manifest.input = choices.input
    manifest.backbone = choices.backbone
    manifest.variant = net.variant
    if study.data.classes == PAIN_LEVELS:
        manifest.labels = {
            "unbc": "Levels are PSPI 0, 1, 2, and 3 or more, so sleep and smiles can count.",
            "biovid": "Levels are BL1 none, PA1 low, PA2 and PA3 moderate, PA4 severe.",
        }.get(study.data.kind, "Levels are the site's own labels.")
    graph = graph_of(Network.SAFEPA, net, manifest)
    if choices.backbone == COMPACT:
        return graph, {}
    return graph, tuned_copies(graph, examples.pictures(rng.permutation(chosen)[:128]))


def _segments(frames: np.ndarray, window: Window) -> list[np.ndarray]:
    """Cuts a recording's faces as a served PainNet would get them."""
    cutter = Segments(window)
    seen = frames[~np.isnan(frames["units"][:, 0])]
    return [segment for frame in seen for segment in cutter.add(frame["at"], frame["rise"])]


def _painnet(study: Study, manifest: Manifest) -> Graphs:
    window = manifest.window
    choices = study.choices
    pairs = zip(study.data.recordings, study.frames.of, strict=True)
    rated = [(each.ratings["vas"], frames) for each, frames in pairs if "vas" in each.ratings]
    segments = [np.stack(_segments(frames, window)) for _, frames in rated]
    videos = Videos(segments, np.array([vas for vas, _ in rated]))
    train, aside = painnet.set_aside(np.arange(len(rated)), choices.seed)
    # LogSumExp grows with the number of segments, so the window is as long as these videos.
    usual = np.clip(np.median([len(each) for each in segments]), 4, _LONGEST_WINDOW)
    manifest.window = Window(**dict(window) | {"segments": int(usual)})
    start = None
    if study.start:
        start = PainNet()
        load_weights(start.segment, study.start.graph(Network.SEGMENT))
        load_weights(start.relation, study.start.graph(Network.RELATION))
    path = study.work(choices, painnet.digest(videos)) / "painnet.pt"
    rate = 0.001 if start else 0.005
    run = Run(path, choices.episodes // EPISODES_A_STEP, rate, choices.seed, decay=0, clip=1)
    net, _ = train_painnet(videos[train], videos[aside], run, start)
    manifest.labels += " VAS was last learned from the ratings of whole recordings."
    return {
        Network.SEGMENT: graph_of(Network.SEGMENT, net.segment, manifest),
        Network.RELATION: graph_of(Network.RELATION, net.relation, manifest),
    }
