"""Every frame of a data set as the networks need it, read once and then kept on disk."""

import hashlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from painlab.datasets.records import Dataset, Recording
from painlab.datasets.watching import Watched, by_file, watch
from painlab.training.loop import console
from painmodels.arrays import Array, Image
from painmodels.bundle import FRAME_SIZE, Bundle, Input
from painmodels.crop import squeezed
from painmodels.labels import ACTION_UNITS
from painmodels.sessions import Sessions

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
        self.data = data
        self._sessions = Sessions(bundle)
        self.keys = [self._key(recording) for recording in data.recordings]
        self.of: list[Array] = []
        quiet = not console.is_terminal
        for parts in track(by_file(data.recordings), "Reading", console=console, disable=quiet):
            self.of += self._tables(parts, self.keys[len(self.of) : len(self.of) + len(parts)])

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
        bundle = self._sessions.manifest.id
        described = repr((_FRAME, files, recording.half, recording.part, bundle))
        return hashlib.sha256(described.encode()).hexdigest()

    def _tables(self, parts: Sequence[Recording], keys: Sequence[str]) -> list[Array]:
        """Returns the frames of each part of one file, and reads the file if any are missing."""
        cache = self._cache
        query = "SELECT frames FROM recordings WHERE key=?"
        if not all(cache.execute(query, [key]).fetchone() for key in keys):
            with cache:
                self._read(parts, keys)
        for file, why in cache.execute("SELECT file, why FROM problems WHERE key=?", [keys[0]]):
            self.data.leave_out(self.data.folder / file, why)
        return [np.frombuffer(cache.execute(query, [key]).fetchone()[0], _FRAME) for key in keys]

    def _read(self, parts: Sequence[Recording], keys: Sequence[str]) -> None:
        def complain(file: Path, why: object) -> None:
            name = str(file.relative_to(self.data.folder))
            self._cache.execute("INSERT INTO problems VALUES (?, ?, ?)", [keys[0], name, str(why)])

        rows: list[list[tuple[object, ...]]] = [[] for _ in parts]
        kept_at = -np.inf
        for frame in watch(self._sessions, parts, complain):
            picture = 0
            # A video's frames share one label, and neighbours teach nothing new.
            if not parts[0].is_video or frame.seconds - kept_at >= _PICTURE_EVERY:
                kept_at = frame.seconds
                picture = self._keep_picture(frame)
            units = frame.observation.units
            if units is None:
                units = np.full(len(ACTION_UNITS), np.nan)
            rise = units - frame.resting
            rows[frame.part].append((frame.number, frame.seconds, picture, units, rise))
        for key, own in zip(keys, rows, strict=True):
            table = np.array(own, _FRAME).tobytes()
            self._cache.execute("INSERT OR REPLACE INTO recordings VALUES (?, ?)", [key, table])

    def _keep_picture(self, frame: Watched) -> int:
        head = frame.observation.head
        jpegs = [_jpeg(squeezed(frame.picture, FRAME_SIZE)), None if head is None else _jpeg(head)]
        return self._cache.execute("INSERT INTO pictures VALUES (NULL, ?, ?)", jpegs).lastrowid or 0


def _jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
