"""Runs every measure that the material at hand allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import track

from painlab.evaluation import photos, rendered, sequences
from painmodels.bundle import Result
from painmodels.sessions import Sessions


@dataclass(frozen=True)
class Material:
    data: Path | None = None
    faces: Path | None = None
    videos: Path | None = None
    portraits: Path | None = None
    fairface: Path | None = None
    hours: float = 8


def measure(sessions: Sessions, material: Material) -> list[Result]:
    parts: list[Iterator[Result]] = [
        part(sessions, folder)
        for part, folder in (
            (photos.labelled_faces, material.faces),
            (photos.labelled_videos, material.videos),
            (photos.held_out_portraits, material.portraits),
            (photos.fairface_adults, material.fairface),
        )
        if folder
    ]
    if material.data:
        stills, takes = material.data / "held_out", material.data / "held_out" / "takes"
        parts += [
            rendered.rendered_stills(sessions, stills),
            rendered.slight_grimaces(sessions, takes),
        ]
        parts += [sequences.episodes(sessions, takes)]
        parts += [sequences.quiet_hours(sessions, takes, material.hours)] if material.hours else []
    console = Console(stderr=True)
    return [result for part in track(parts, "Measuring", console=console) for result in part]
