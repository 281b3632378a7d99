"""Keeps each file's rows on disk: to hand them over from a worker, and to resume a killed batch."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from painwatch.analysis.rows import Row
from painwatch.analysis.scorer import Scorer, Task


class Parts:
    """A folder in which each file's rows are named by everything that they depend on."""

    def __init__(self, folder: Path, scorer: Scorer) -> None:
        self._folder = folder
        manifest = scorer.bundle.manifest.model_dump_json()
        self._run = repr((version("painwatch"), manifest, scorer.sessions.device, scorer.options))

    def path(self, task: Task) -> Path:
        """Returns where the task's rows are, once they are whole."""
        files = [task.source]
        if isinstance(task.baseline, tuple):
            files += task.baseline
        facts = repr((self._run, task, [_identity(file) for file in files]))
        return self._folder / f"{hashlib.sha256(facts.encode()).hexdigest()[:32]}.jsonl"


def is_done(task: Task, part: Path) -> bool:
    """Whether an earlier run has left all that the task asks for."""
    if not part.exists():
        return False
    # A later run with other options may have filmed the file again.
    video = task.video
    return video is None or (video.exists() and video.stat().st_mtime <= part.stat().st_mtime)


def draft_of(part: Path) -> Path:
    """Returns a new path to write a part to until it is whole."""
    return part.with_suffix(f".{uuid4().hex}")


def saving(rows: Iterable[Row], part: Path, draft: Path) -> Iterator[Row]:
    """Passes the rows on and saves them. If they end in an error, they stay in the draft."""
    with draft.open("w", encoding="ascii") as file:
        for number, row in enumerate(rows):
            if number == 0:
                print(json.dumps(list(row)), file=file)
            print(json.dumps(list(row.values())), file=file)
            yield row
        file.flush()
        os.fsync(file.fileno())
    draft.replace(part)


def read(part: Path) -> Iterator[Row]:
    """Yields the rows that were saved."""
    with part.open(encoding="ascii") as file:
        lines = map(json.loads, file)
        columns: list[str] = next(lines, [])
        for values in lines:
            yield dict(zip(columns, values, strict=True))


def _identity(file: str) -> object:
    """Returns something that differs once a file has been changed or replaced."""
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return Path(file).resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns
