"""The UNBC-McMaster Shoulder Pain Expression Archive."""

from itertools import groupby
from pathlib import Path

import numpy as np

from painlab.datasets.records import PAIN_LEVELS, SCALES, Dataset, Recording, files_in
from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS, UNIT

LAYOUT = (
    "Images/SUBJECT/SEQUENCE/FRAME.png, Frame_Labels/PSPI/SUBJECT/SEQUENCE/FRAME_facs.txt and "
    "Sequence_Labels/VAS/SUBJECT/SEQUENCE.txt"
)
UNSEEN = "064-ak064"
CODED = ("AU4", "AU6", "AU7", "AU9", "AU10", "AU12", "AU20", "AU25", "AU26", "AU43")
"""The ten action units of PainNet's comparison."""
_FRAMES = 48_398


def read(folder: Path) -> Dataset:
    data = Dataset("unbc", folder, PAIN_LEVELS)
    images = files_in(folder / "Images", {".png"})
    for sequence, grouped in groupby(images, lambda path: path.parent):
        files, place = tuple(grouped), sequence.relative_to(folder / "Images")
        if len(place.parts) != 2:
            data.leave_out(sequence, "its frames are not in Images/SUBJECT/SEQUENCE")
            continue
        pspi, facs = (
            tuple(folder / "Frame_Labels" / kind / place / f"{f.stem}_facs.txt" for f in files)
            for kind in ("PSPI", "FACS")
        )
        ratings = {
            scale: _value(data, folder / "Sequence_Labels" / scale.upper() / f"{place}.txt", most)
            for scale, most in SCALES.items()
        }
        values = (_value(data, path, 16) for path in pspi)
        data.recordings.append(
            Recording(
                place.parts[0],
                place.name,
                files,
                frame_labels=tuple(None if v is None else min(round(v), 3) for v in values),
                ratings={scale: value for scale, value in ratings.items() if value is not None},
                facs=facs,
            )
        )
    data.published = len(images) == _FRAMES
    return data


def _value(data: Dataset, path: Path, most: int) -> float | None:
    try:
        if 0 <= (value := float(path.read_text(encoding="utf-8-sig"))) <= most:
            return value
    except OSError as error:
        data.leave_out(path, f"the label cannot be read: {error.strerror}")
        return None
    except ValueError:
        pass
    data.leave_out(path, f"the label is not one number from 0 to {most}")
    return None


def facs_units(path: Path) -> Array:
    """A frame's coded intensities from 0 to 1. Units that it does not list are absent."""
    units = np.zeros(len(ACTION_UNITS), np.float32)
    for line in filter(str.strip, path.read_text(encoding="utf-8-sig").splitlines()):
        code, intensity = map(float, line.split()[:2])
        if (name := f"AU{code:.0f}") in UNIT:
            units[UNIT[name]] = 1 if name == "AU43" else intensity / 5
    return units
