import numpy as np
import pytest

from footage import still
from painlab.data.shards import Tile, write_shard
from painlab.synth.expressions import units
from painlab.synth.trees import write_tree


def _take(person):
    """Key frames from one of the demo's clips, in a colour of the person's own."""
    strong = units(AU4=1, AU7=0.8, AU9=0.8, AU43=1)
    keys = [("rest", 0.5, 0), ("blink", 1.65, 0), ("sleep", 1.65, 0)]
    keys += [("pain", 3 + share * 0.7, share) for share in (0.1, 0.2, 0.5, 1)]
    keys += [(kind, 1, 0) for kind in ("smile", "laugh", "speech", "yawn", "other")]
    tint = np.roll([1, 0.9, 0.8], person) * (1 - 0.08 * (person // 3))
    for kind, second, share in keys:
        picture = (still("in-pain", second) * tint).astype(np.uint8)
        yield Tile(str(person), kind, (0, 0), 0, strong * share, np.zeros((68, 2)), picture)


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """A tiny tree in the layout asked for. Tests that change it take a copy."""
    folder = tmp_path_factory.mktemp("trees")
    write_shard(folder / "takes" / "a.npy", (tile for n in range(8) for tile in _take(n)))

    def made(kind, people=3):
        path = folder / (kind if people == 3 else f"{kind}-{people}")
        if not path.exists():
            sequences, seconds = {"biovid": (5, 1), "own": (4, 2.4)}.get(kind, (4, 1))
            write_tree(kind, folder / "takes", path, people, sequences, seconds)
        return path

    return made
