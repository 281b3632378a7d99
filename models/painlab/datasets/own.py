"""A site's own videos or images, with one table of subjects and labels."""

import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from painlab.datasets import cells, tables
from painlab.datasets.columns import LABELS, RANGES, Declared
from painlab.datasets.labels import Labels, Row, role_of_label
from painlab.datasets.records import PAIN_LEVELS, DataError, Dataset, Part, Recording, files_in
from painwatch.camera.video import Video, VideoError
from painwatch.files import IMAGES, VIDEOS

LAYOUT = "videos or images, and labels.csv with the columns file, subject, and level or vas"

# A time that was rounded may lie a little past a video's end.
_PAST_THE_END_SECONDS = 1.0


def table_in(folder: Path) -> Path | None:
    """Returns the folder's labels.csv, or else its only table."""
    found = [path for path in files_in(folder, {".csv", ".tsv"}) if path.parent == folder]
    named = [path for path in found if path.stem.lower() == "labels"] or found
    if len(named) > 1:
        raise DataError(f"{folder} holds several tables: name one with --table, or labels.csv")
    return named[0] if named else None


def read(folder: Path, declared: Declared | None = None) -> Dataset:
    """Returns a recording for each row that can be used, and names every other row and file."""
    declared = declared or Declared()
    table = declared.table or table_in(folder)
    if table is None:
        return Dataset("own", folder, PAIN_LEVELS)
    header, columns, rows = _rows(table, declared)
    # A row of totals is about nobody, and says nothing of a column's scale.
    of_people = {line: row for line, row in rows.items() if "subject" in row}
    labels = Labels(table.name, columns, of_people, declared)
    data = Dataset("own", folder, labels.classes)
    data.understood = _in_words(table, header, columns, labels)

    media = _Media(folder)
    for line, row in rows.items():
        try:
            file = media.named(row.get("file", ""))
            if "subject" not in row:
                raise ValueError("it names no subject")
            label, ratings = labels.of(row)
            subject = cells.subject(row["subject"])
            recording = Recording(subject, file.stem, (file,), label, ratings=ratings)
            data.recordings.append(media.take(line, replace(recording, part=_part(row))))
            data.subject_names.setdefault(subject, row["subject"])
        except ValueError as error:
            data.problems[f"{table.name}, line {line}"] = str(error)
    for path in media.unnamed():
        data.leave_out(path, f"{table.name} gives it no label")
    data.recordings.sort(key=lambda recording: (recording.files, recording.part))
    return data


def _rows(table: Path, declared: Declared) -> tuple[list[str], dict[str, str], dict[int, Row]]:
    """Returns the header, the column of each role, and the rows by their line."""
    needs = [declared.names_of("file"), declared.names_of("subject"), declared.names_of(*LABELS)]
    try:
        found = dict(tables.rows(table, *needs))
    except tables.NoHeaderError as error:
        cure = "Say what yours are called, as with --column subject=NAME --column vas=NAME"
        raise DataError(f"{error}. {cure}") from None
    if not found:
        raise DataError(f"{table} has no rows under its header")
    header = list(next(iter(found.values())))
    columns = declared.roles_in(header)
    label = columns.pop("label", None)
    if label and not columns.keys() & {"level", "vas"}:
        values = [row[label] for row in found.values()]
        columns[role_of_label(table.name, values, declared)] = label
    rows: dict[int, Row] = {
        line: {role: row[name] for role, name in columns.items() if not cells.is_missing(row[name])}
        for line, row in found.items()
    }
    return header, columns, rows


def _part(row: Row) -> Part:
    start = cells.seconds(row.get("start", "0"))
    end = math.inf
    if "end" in row:
        end = cells.seconds(row["end"])
    elif "duration" in row:
        end = start + cells.seconds(row["duration"])
    if end <= start:
        raise ValueError("it ends no later than it starts")
    return Part(start, end)


def _in_words(table: Path, header: list[str], columns: dict[str, str], labels: Labels) -> list[str]:
    lines = [f"The table is {table}"]
    for role, name in columns.items():
        how = ""
        if role in ("start", "end", "duration"):
            how = ", in seconds or like 1:15.5"
        elif role == "level":
            how = f", as {', '.join(labels.classes)}"
        elif role in labels.ranges:
            how = f", from {labels.ranges[role]}"
            if labels.ranges[role] != RANGES[role]:
                how += f", stretched to {RANGES[role]}"
        lines.append(f"{role} is the column {name}{how}")
    unused = [name for name in header if name and name not in columns.values()]
    if unused:
        lines.append(f"Not read: {', '.join(unused)}")
    return lines


class _Media:
    """A folder's videos and images, and the rows that have taken a part of each."""

    def __init__(self, folder: Path) -> None:
        self._files = files_in(folder, IMAGES | VIDEOS)
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in self._files:
            inside = path.relative_to(folder)
            names = {inside.as_posix(), inside.with_suffix("").as_posix(), path.name, path.stem}
            for name in names | {path.resolve().as_posix()}:
                self._by_name[cells.key(name)].append(path)
        self._taken: dict[Path, dict[int, Recording]] = {}
        self._lengths: dict[Path, float] = {}

    def named(self, name: str) -> Path:
        """Returns the one file with this path, name or stem."""
        found = self._by_name[cells.key(name)]
        if len(found) != 1:
            raise ValueError(f"{len(found) or 'no'} files are named {name!r}")
        self._taken.setdefault(found[0], {})
        return found[0]

    def unnamed(self) -> list[Path]:
        """Returns the files that no row names."""
        return [path for path in self._files if path not in self._taken]

    def take(self, line: int, recording: Recording) -> Recording:
        """Returns a row's recording, unless it clashes with an earlier row or lies past the end."""
        (file,) = recording.files
        part = recording.part
        for other_line, other in self._taken[file].items():
            if other.subject != recording.subject:
                raise ValueError(f"line {other_line} gives {file.name!r} another subject")
            if other.part.start < part.end and part.start < other.part.end:
                raise ValueError(f"{file.name!r} is on line {other_line} too, for the same time")
        if part != Part():
            self._check_part(recording)
        self._taken[file][line] = recording
        return recording

    def _check_part(self, recording: Recording) -> None:
        (file,) = recording.files
        if not recording.is_video:
            raise ValueError(f"it has a start or an end, and {file.name!r} is no video")
        if file not in self._lengths:
            try:
                self._lengths[file] = Video(str(file.resolve())).seconds or math.inf
            except VideoError as error:
                raise ValueError(f"{file.name!r} cannot be read: {error}") from None
        length = self._lengths[file]
        start, end = recording.part
        if start >= length or length + _PAST_THE_END_SECONDS < end < math.inf:
            raise ValueError(f"{file.name!r} lasts {length:.1f} s: are its times in seconds?")
