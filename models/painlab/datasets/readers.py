"""Opens a folder as the data set that it is said to be."""

from pathlib import Path

from painlab.datasets import biovid, own, stills, unbc
from painlab.datasets.records import RENDERED, DataError, Dataset

_READERS = {
    "unbc": (unbc.read, unbc.LAYOUT),
    "biovid": (biovid.read, biovid.LAYOUT),
    "kdef": (stills.kdef, stills.KDEF_LAYOUT),
    "jaffe": (stills.jaffe, stills.JAFFE_LAYOUT),
    "synpain": (stills.synpain, stills.SYNPAIN_LAYOUT),
    "own": (own.read, own.LAYOUT),
}


def read(kind: str, folder: Path) -> Dataset:
    if kind.lower() not in _READERS:
        raise DataError(f"There is no data set {kind!r}; choose from {', '.join(_READERS)}")
    reader, layout = _READERS[kind.lower()]
    data = reader(folder)
    if not data.recordings:
        first = "".join(f" ({name}: {why})" for name, why in list(data.problems.items())[:1])
        raise DataError(f"{folder} holds nothing to use{first}. For {kind} it must hold {layout}")
    data.published &= not (folder / RENDERED).exists()
    return data
