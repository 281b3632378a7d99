"""A site's own videos or images, with one CSV file of subjects and labels."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from painlab.datasets import tables
from painlab.datasets.records import (
    ANY_PAIN,
    PAIN_LEVELS,
    SCALES,
    DataError,
    Dataset,
    Recording,
    files_in,
)
from painwatch.files import IMAGES, VIDEOS

LAYOUT = "videos or images, and labels.csv with the columns file, subject, and level or vas"

_FILE = ("file", "filename", "path", "video", "image")
_SUBJECT = ("subject", "subjectid", "patient", "patientid")
_LABEL = ("level", "pspi", *SCALES, "label")
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE][+-]?\d+)?")
_WORDS = {"nopain": "none", "mild": "low"} | dict(zip("0123", PAIN_LEVELS, strict=True))


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\\", "/").removeprefix("./")


def _subject(text: str) -> str:
    """`P07`, `p07 ` and `P7` must not end up on two sides of a split."""
    return re.sub(r"\d+", lambda digits: str(int(digits[0])), " ".join(_key(text).split()))


def _table(folder: Path) -> Path | None:
    found = [path for path in files_in(folder, {".csv", ".tsv"}) if path.parent == folder]
    named = [path for path in found if path.stem.lower() == "labels"] or found
    if len(named) > 1:
        raise DataError(f"{folder} holds several tables: name the one with the labels labels.csv")
    return named[0] if named else None


def read(folder: Path) -> Dataset:
    if (table := _table(folder)) is None:
        return Dataset("own", folder, PAIN_LEVELS)
    rows = list(tables.rows(table, _FILE, _SUBJECT, _LABEL))
    _name_the_label(table, [row for _, row in rows])
    graded = all(tables.plain(row.get("level", "")) != "pain" for _, row in rows)
    data = Dataset("own", folder, PAIN_LEVELS if graded else ANY_PAIN)

    media = files_in(folder, IMAGES | VIDEOS)
    by_name = defaultdict(list)
    for path in media:
        for name in {path.relative_to(folder).as_posix(), path.name, path.stem}:
            by_name[_key(name)].append(path)
    listed: dict[Path, int] = {}
    for line, row in rows:
        file, subject = (next(row[n] for n in names if n in row) for names in (_FILE, _SUBJECT))
        try:
            if len(found := by_name[_key(file)]) != 1:
                raise ValueError(f"{len(found) or 'no'} files are named {file!r}")
            if (first := listed.setdefault(found[0], line)) != line:
                raise ValueError(f"{file!r} is on line {first} too")
            if not subject:
                raise ValueError("it names no subject")
            label, ratings = _labels(row, data.classes)
        except ValueError as error:
            data.problems[f"{table.name}, line {line}"] = str(error)
            continue
        data.recordings.append(
            Recording(_subject(subject), found[0].stem, (found[0],), label, ratings=ratings)
        )
    for path in media:
        if path not in listed:
            data.leave_out(path, f"{table.name} gives it no label")
    data.recordings.sort(key=lambda recording: recording.files)
    return data


def _name_the_label(table: Path, rows: list[dict[str, str]]) -> None:
    """A column that is just called `label` holds levels or VAS scores."""
    if not rows or "label" not in rows[0] or {"level", "vas"} & set(rows[0]):
        return
    labels = [row["label"] for row in rows if row["label"]]
    numbers = [tables.number(text) for text in labels if _NUMBER.fullmatch(text)]
    if numbers and max(numbers) <= 3:
        raise DataError(
            f"{table}: labels from 0 to {max(numbers):g} could be levels or VAS scores; "
            "name the column level or vas"
        )
    for row in rows:
        row["vas" if numbers else "level"] = row["label"]


def _labels(row: dict[str, str], classes: tuple[str, ...]) -> tuple[int | None, dict[str, float]]:
    ratings = {}
    for scale, most in (SCALES | {"pspi": 16}).items():
        if cell := row.get(scale):
            if not _NUMBER.fullmatch(cell) or tables.number(cell) > most:
                raise ValueError(f"its {scale} {cell!r} is not a number from 0 to {most}")
            ratings[scale] = tables.number(cell)
    rank = min(round(ratings.pop("pspi")), 3) if "pspi" in ratings else None
    if cell := row.get("level"):
        word = tables.plain(re.sub(r"[.,]0+$", "", cell)) if "-" not in cell[0] else cell
        word = _WORDS.get(word, word)
        word = word.removesuffix("pain") or "low"
        if word not in PAIN_LEVELS:
            raise ValueError(f"its level {cell!r} is not {', '.join(PAIN_LEVELS)} or pain")
        rank = PAIN_LEVELS.index(word)
    if rank is None and not ratings:
        raise ValueError("it has no label")
    return None if rank is None else min(rank, len(classes) - 1), ratings
