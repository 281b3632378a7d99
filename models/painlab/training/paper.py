"""Builds the bundle with the paper's two InceptionV3 networks, from no data of the user's."""

from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from painlab.data.camera import film
from painlab.data.pools import shaken
from painlab.nets.backbones import PAPER
from painlab.nets.face import SIZE
from painlab.nets.safepa import Safepa
from painlab.training.distil import apply_part
from painlab.training.export import graph_of, write_bundle
from painlab.training.tuning import tuned_copies
from painmodels.arrays import Array
from painmodels.batching import run_alone
from painmodels.bundle import Bundle, Manifest, Network, Result
from painmodels.crop import crop
from painmodels.faces import find_faces
from painmodels.picture import Picture
from painmodels.sessions import Sessions
from painwatch.camera.video import Video
from painwatch.demo import CLIPS

PART = Path(__file__).parents[1] / "paper" / "paper.safetensors"


def some_heads(bundle: Bundle, seed: int = 0) -> Array:
    """The demo's patients, as all sorts of cameras would see them."""
    sessions, rng, heads = Sessions(bundle, "cpu"), np.random.default_rng(seed), []
    for clip in sorted(CLIPS.glob("*.mp4")):
        for number, (at, picture) in enumerate(Video(str(clip))):
            if at < 8 and number % 3 == 0:
                search = find_faces(Picture.of(picture), SIZE, turns=(0,))
                for face in run_alone(sessions.run, search):
                    box = shaken(face.box, rng.normal(0, 1, 4))
                    heads.append(film(crop(picture, box, SIZE), rng))
    return np.array(heads)


def build(folder: Path, inception: Path | None = None, part: Path = PART) -> Manifest:
    base, net = Bundle.open(), Safepa(PAPER, pretrained=inception or True)
    apply_part(net, part)
    measured = part.with_name("results.json")
    manifest = base.manifest.model_copy(
        update={
            "name": "paper",
            "backbone": PAPER,
            "licences": [*base.manifest.licences, f"timm/{PAPER}: torchvision's, BSD-3-Clause"],
            "results": TypeAdapter(list[Result]).validate_json(measured.read_bytes())
            if measured.exists()
            else [],
        }
    )
    graphs = {network: base.graph(network) for network in Network}
    graphs[Network.SAFEPA] = graph = graph_of(Network.SAFEPA, net, manifest)
    return write_bundle(folder, manifest, graphs, tuned_copies(graph, some_heads(base)))
