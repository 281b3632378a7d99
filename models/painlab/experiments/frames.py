"""Every frame of a data set as the networks need it, read once and then kept on disk."""

import hashlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from painlab.datasets.records import Dataset, Recording
from painlab.training.loop import console
from painmodels.arrays import Array, Image
from painmodels.bundle import FRAME_SIZE, Bundle, Input
from painmodels.crop import squeezed
from painmodels.images import BadImageError
from painmodels.labels import ACTION_UNITS
from painmodels.sessions import Sessions
from painwatch.camera.video import VideoError
from painwatch.monitor.offline import OfflineBed

_SCHEMA = """
CREATE TABLE IF NOT EXISTS recordings (key TEXT PRIMARY KEY, frames BLOB);
CREATE TABLE IF NOT EXISTS problems (key TEXT, file TEXT, why TEXT);
CREATE TABLE IF NOT EXISTS pictures (id INTEGER PRIMARY KEY, whole_frame BLOB, head_crop BLOB);
CREATE INDEX IF NOT EXISTS problems_by_key ON problems (key);
PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;
"""
_FRAME = np.dtype(
    [("number", "i4"), ("at", "f8"), ("picture", "i8"), ("units", "f4", 20), ("rise", "f4", 20)]
)
_PICTURE_EVERY = 0.2


class Frames:
    """`of[n]` is the table of recording n. Units are NaN, and there is no crop, without a face.

    `rise` holds the units as a served PainNet would get them, centred on the baseline.
    """

    def __init__(self, data: Dataset, folder: Path, bundle: Bundle) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # It holds patients' faces.
        (path := folder / "frames.db").touch(0o600)
        self._cache = sqlite3.connect(path)
        self._cache.executescript(_SCHEMA)
        self.data, self._sessions = data, Sessions(bundle)
        self.keys = [self._key(recording) for recording in data.recordings]
        pairs = list(zip(data.recordings, self.keys, strict=True))
        quiet = not console.is_terminal
        self.of = [self._table(*p) for p in track(pairs, "Reading", console=console, disable=quiet)]

    def close(self) -> None:
        self._cache.close()

    def picture(self, id: int, kind: Input) -> Image | None:
        (jpeg,) = self._cache.execute(
            f"SELECT {kind} FROM pictures WHERE id=?", [int(id)]
        ).fetchone()
        return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None

    def _key(self, recording: Recording) -> str:
        stats = [(str(f.resolve()), f.stat() if f.exists() else None) for f in recording.files]
        files = [(name, stat and (stat.st_size, stat.st_mtime_ns)) for name, stat in stats]
        described = repr((_FRAME, files, recording.half, self._sessions.manifest.id))
        return hashlib.sha256(described.encode()).hexdigest()

    def _table(self, recording: Recording, key: str) -> Array:
        cache = self._cache
        if found := cache.execute("SELECT frames FROM recordings WHERE key=?", [key]).fetchone():
            table = np.frombuffer(found[0], _FRAME)
        else:
            with cache:
                table = np.array(list(self._read(recording, key)), _FRAME)
                cache.execute("INSERT INTO recordings VALUES (?, ?)", [key, table.tobytes()])
        for file, why in cache.execute("SELECT file, why FROM problems WHERE key=?", [key]):
            self.data.leave_out(self.data.folder / file, why)
        return table

    def _read(self, recording: Recording, key: str) -> Iterator[tuple[object, ...]]:
        def problem(file: Path, why: Exception) -> None:
            name = str(file.relative_to(self.data.folder))
            self._cache.execute("INSERT INTO problems VALUES (?, ?, ?)", [key, name, str(why)])

        bed = OfflineBed(self._sessions)
        kept_at = -np.inf
        try:
            for number, (at, picture) in enumerate(recording.pictures()):
                if isinstance(picture, Exception):
                    problem(recording.files[number], picture)
                    continue
                assert bed.state.watch is not None
                resting = bed.state.watch.resting_units
                _, seen = bed.see(picture, at)
                id = None
                # A video's frames share one label, and neighbours teach nothing new.
                if not recording.is_video or at - kept_at >= _PICTURE_EVERY:
                    kept_at, jpegs = at, [_jpeg(squeezed(picture, FRAME_SIZE)), None]
                    jpegs[1] = None if seen.head is None else _jpeg(seen.head)
                    insert = "INSERT INTO pictures VALUES (NULL, ?, ?)"
                    id = self._cache.execute(insert, jpegs).lastrowid
                units = np.full(len(ACTION_UNITS), np.nan) if seen.units is None else seen.units
                yield number, at, id or 0, units, units - resting
        except (VideoError, BadImageError) as error:
            problem(recording.files[0], error)


def _jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
