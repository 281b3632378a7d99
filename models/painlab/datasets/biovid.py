"""Part A of the BioVid Heat Pain Database."""

from pathlib import Path

from painlab.datasets import tables
from painlab.datasets.records import PAIN_LEVELS, Dataset, Recording, files_in

LAYOUT = "starting_point/samples.csv and video/SUBJECT/SUBJECT-BL1-081.mp4"
LEVEL_OF = {"BL1": 0, "PA1": 1, "PA2": 2, "PA3": 2, "PA4": 3}
"""Five classes must share four levels, and the paper does not say how."""
_VIDEOS = (6900, 8700)


def read(folder: Path) -> Dataset:
    data, table = Dataset("biovid", folder, PAIN_LEVELS), folder / "starting_point" / "samples.csv"
    if not table.exists():
        return data
    videos = {path.stem.lower(): path for path in files_in(folder / "video", {".mp4"})}
    data.published = len(videos) in _VIDEOS
    for line, row in tables.rows(table, ["subjectname"], ["classname"], ["samplename"]):
        name, label = row["samplename"], LEVEL_OF.get(row["classname"].upper())
        if (video := videos.pop(name.lower(), None)) is None:
            data.problems[f"{table.name}, line {line}"] = f"no video {name}.mp4 is left for it"
        elif label is None:
            data.leave_out(video, f"its class {row['classname']!r} is not BL1 or PA1 to PA4")
        else:
            data.recordings.append(Recording(row["subjectname"].lower(), name, (video,), label))
    for video in videos.values():
        data.leave_out(video, f"{table.name} gives it no label")
    return data
