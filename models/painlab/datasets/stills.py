"""KDEF, JAFFE and SynPAIN: images whose names hold their labels."""

import re
from collections.abc import Iterator
from pathlib import Path

from painlab.datasets.records import ANY_PAIN, Dataset, Recording, files_in

EMOTIONS = ("afraid", "angry", "disgusted", "happy", "neutral", "sad", "surprised")
KDEF_CODES = ("AF", "AN", "DI", "HA", "NE", "SA", "SU")
JAFFE_CODES = ("FE", "AN", "DI", "HA", "NE", "SA", "SU")

KDEF_LAYOUT = "AF01/AF01ANFL.JPG: session, sex, person, emotion and pose"
JAFFE_LAYOUT = "KA.AN1.39.tiff: person, emotion and numbers"
SYNPAIN_LAYOUT = "ID_Pain_GENDER_AGE.jpg and ID_NoPain_GENDER_AGE.jpg"

_MISNAMED = {"AF31V": "AF31SAHL", "AM31H": "AM31SUHR"}
_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff"}


def _named(data: Dataset, pattern: str, layout: str) -> Iterator[tuple[Path, re.Match[str]]]:
    for path in files_in(data.folder, _SUFFIXES):
        name = path.stem.upper()
        if match := re.fullmatch(pattern, _MISNAMED.get(name, name)):
            yield path, match
        else:
            data.leave_out(path, f"its name is not like {layout}")


def kdef(folder: Path) -> Dataset:
    """The two sessions, A and B, show the same people."""
    data = Dataset("kdef", folder, EMOTIONS)
    pattern = rf"(([AB])([FM]\d\d)({'|'.join(KDEF_CODES)}))(FL|HL|S|HR|FR)"
    for path, match in _named(data, pattern, KDEF_LAYOUT):
        expression, _, person, code, pose = match.groups()
        data.recordings.append(
            Recording(
                person,
                match[0],
                (path,),
                KDEF_CODES.index(code),
                pose="frontal" if pose == "S" else "turned",
                frontal=f"{expression}S",
            )
        )
    data.published = len(data.recordings) == 4900
    return data


def jaffe(folder: Path) -> Dataset:
    data = Dataset("jaffe", folder, EMOTIONS)
    for path, match in _named(data, rf"(\w\w)\.({'|'.join(JAFFE_CODES)})\d\.\d+", JAFFE_LAYOUT):
        data.recordings.append(Recording(match[1], match[0], (path,), JAFFE_CODES.index(match[2])))
    data.published = len(data.recordings) == 213
    return data


def synpain(folder: Path) -> Dataset:
    """Each file is a pair: the face at rest on the left, and its expression on the right."""
    data = Dataset("synpain", folder, ANY_PAIN)
    for path, match in _named(data, r"([^_]+)_(PAIN|NOPAIN)_[^_]+_[^_]+", SYNPAIN_LAYOUT):
        data.recordings += [
            Recording(match[1], f"{path.stem}:{side}", (path,), label, half=half)
            for half, (side, label) in enumerate((("left", 0), ("right", int(match[2] == "PAIN"))))
        ]
    return data
