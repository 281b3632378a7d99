"""Trains on all of a data set, and writes what can be served of it as a bundle."""

import numpy as np

from painlab.datasets.records import ANY_PAIN, PAIN_LEVELS, RENDERED, DataError
from painlab.experiments import painnet, safepa, splits
from painlab.experiments.study import Study
from painlab.nets.backbones import COMPACT
from painlab.nets.painnet import PainNet
from painlab.training.export import Graphs, graph_of, write_bundle
from painlab.training.graphs import load_weights
from painlab.training.loop import Run, console
from painlab.training.painnet import EPISODES_A_STEP, Videos, train_painnet
from painlab.training.tuning import tuned_copies
from painmodels.bundle import Manifest, Network, Processor, Window
from painmodels.vas import Segments

_FOR_EVALUATION = (
    "protocol", "label", "units", "unit_count", "statistics", "comparison", "training", "loss",
)  # fmt: skip
_LONGEST_WINDOW = 64


def train_bundle(study: Study, only: set[str]) -> Manifest:
    """Trains SAFEPA where there are levels and PainNet where there is VAS; keeps the others."""
    data, base = study.data, study.served
    if data.classes not in (PAIN_LEVELS, ANY_PAIN):
        raise DataError("A model of emotions cannot be served: use `painwatch evaluate`")
    if study.choices != study.choices.but(**{n: _usual(study, n) for n in _FOR_EVALUATION}):
        raise ValueError(
            f"--set {', '.join(_FOR_EVALUATION)} are for `painwatch evaluate`: a served PainNet is "
            "the paper's design, learns VAS, and reads the bundle's own face net"
        )
    labelled = any(r.label is not None or r.frame_labels for r in data.recordings)
    has = {"safepa": labelled, "painnet": any("vas" in r.ratings for r in data.recordings)}
    if not (wanted := [name for name in has if has[name] and (name in only or not only)]):
        raise DataError(f"{data.folder} has no labels for {' or '.join(only or has)}")

    name = f"{'rendered faces in the layout of ' * (data.folder / RENDERED).exists()}{data.kind}"
    manifest = base.manifest.model_copy(
        deep=True,
        update={
            "name": data.kind,
            "results": [],
            "limits": ["Not validated: `painwatch evaluate --record` measures it on other people"],
        },
    )
    manifest.limits += base.manifest.limits
    graphs = {network: base.graph(network) for network in Network}
    tuned: dict[Processor, Graphs] = {
        processor: {network: base.graph(network, processor) for network in networks}
        for processor, networks in base.manifest.tuned.items()
    }
    if "safepa" in wanted:
        graphs[Network.SAFEPA], tuned = _safepa(study, manifest)
    if "painnet" in wanted:
        graphs |= _painnet(study, manifest)
    subjects = len({recording.subject for recording in data.recordings})
    manifest.trained_on.insert(0, f"{' and '.join(wanted)}: last on {subjects} subjects of {name}")
    manifest.licences.insert(0, f"The terms of the data set ({data.kind}) apply to these weights")
    return write_bundle(study.folder / "bundle", manifest, graphs, tuned)


def _usual(study: Study, name: str) -> object:
    return type(study.choices).model_fields[name].default


def _safepa(study: Study, manifest: Manifest) -> tuple[bytes, dict[Processor, Graphs]]:
    if study.data.classes == ANY_PAIN and not study.start:
        raise DataError("Labels of pain or none cannot teach four levels: add --start shipped")
    choices = safepa.completed(study)
    assert choices.input
    examples, rng = (
        safepa.Examples.of(study.frames, choices.input),
        np.random.default_rng(choices.seed),
    )
    chosen = splits.balanced(examples.label, np.flatnonzero(examples.usable), choices.frames, rng)
    work = study.work(choices, study.frames.keys, examples.label.tolist())
    net = safepa.train(study, choices, examples, chosen, work / "safepa.pt")
    manifest.input, manifest.backbone, manifest.variant = (
        choices.input,
        choices.backbone,
        net.variant,
    )
    if study.data.classes == PAIN_LEVELS:
        manifest.labels = {
            "unbc": "Levels are PSPI 0, 1, 2, and 3 or more, so sleep and smiles can count.",
            "biovid": "Levels are BL1 none, PA1 low, PA2 and PA3 moderate, PA4 severe.",
        }.get(study.data.kind, "Levels are the site's own labels.")
    graph = graph_of(Network.SAFEPA, net, manifest)
    if choices.backbone == COMPACT:
        return graph, {}
    return graph, tuned_copies(graph, examples.pictures(rng.permutation(chosen)[:128]))


def _painnet(study: Study, manifest: Manifest) -> Graphs:
    window, segments, ratings = manifest.window, [], []
    tables = dict(zip(map(id, study.data.recordings), study.frames.of, strict=True))
    for recording, units in painnet.rated(study):
        cutter, seen = Segments(window), tables[id(recording)][~np.isnan(units[:, 0])]
        made = [s for f in seen for s in cutter.add(f["at"], f["rise"])]
        if len(made) < window.least_segments:
            study.data.leave_out(recording.files[0], "its face shows too briefly to give a VAS")
        else:
            segments.append(np.stack(made))
            ratings.append(recording.ratings["vas"])
    videos, choices = Videos(segments, np.array(ratings)), study.choices
    train, aside = painnet.set_aside(np.arange(len(ratings)), choices.seed)
    # LogSumExp grows with the number of segments, so the window is as long as these videos.
    usual = np.clip(np.median([len(each) for each in segments]), 4, _LONGEST_WINDOW)
    manifest.window = Window(**dict(window) | {"segments": int(usual)})
    start = PainNet() if study.start else None
    if study.start and start:
        load_weights(start.segment, study.start.graph(Network.SEGMENT))
        load_weights(start.relation, study.start.graph(Network.RELATION))
    path = study.work(choices, painnet.digest(videos)) / "painnet.pt"
    steps, rate = choices.episodes // EPISODES_A_STEP, 0.001 if start else 0.005
    run = Run(path, steps, rate, choices.seed, decay=0, clip=1)
    net, error = train_painnet(videos[train], videos[aside], run, start)
    console.print(f"PainNet's mean error on {len(aside)} validation videos: {error:.2f}")
    manifest.labels += " VAS was last learned from the ratings of whole recordings."
    return {
        Network.SEGMENT: graph_of(Network.SEGMENT, net.segment, manifest),
        Network.RELATION: graph_of(Network.RELATION, net.relation, manifest),
    }
