"""Opens a folder as the data set that it is said to be."""

from collections.abc import Callable
from pathlib import Path

from painlab.datasets import biovid, own, stills, unbc
from painlab.datasets.columns import Declared
from painlab.datasets.records import DataError, Dataset

_READERS: dict[str, tuple[Callable[[Path], Dataset], str]] = {
    "unbc": (unbc.read, unbc.LAYOUT),
    "biovid": (biovid.read, biovid.LAYOUT),
    "kdef": (stills.kdef, stills.KDEF_LAYOUT),
    "jaffe": (stills.jaffe, stills.JAFFE_LAYOUT),
    "synpain": (stills.synpain, stills.SYNPAIN_LAYOUT),
    "own": (own.read, own.LAYOUT),
}


def read(kind: str, folder: Path, declared: Declared | None = None) -> Dataset:
    """Returns a folder's recordings. `declared` is what the user says of a site's own table."""
    kind = kind.lower()
    if kind not in _READERS:
        raise DataError(f"There is no data set {kind!r}; choose from {', '.join(_READERS)}")
    if kind != "own" and declared not in (None, Declared()):
        raise DataError("--table, --column and --scale are for --dataset own")
    reader, layout = _READERS[kind]
    data = own.read(folder, declared) if kind == "own" else reader(folder)
    if not data.recordings:
        first = "".join(f" ({name}: {why})" for name, why in list(data.problems.items())[:1])
        raise DataError(f"{folder} holds nothing to use{first}. For {kind} it must hold {layout}")
    data.published &= not data.is_rendered
    return data
