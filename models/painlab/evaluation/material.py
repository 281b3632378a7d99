"""Runs every measure that the material at hand allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from painlab.evaluation import patients, photos, rendered, sequences, visits
from painlab.evaluation.bench import Bench
from painmodels.bundle import Result


@dataclass(frozen=True)
class Material:
    data: Path | None = None
    faces: Path | None = None
    videos: Path | None = None
    portraits: Path | None = None
    fairface: Path | None = None
    london: Path | None = None
    hours: float = 8


def measure(bench: Bench, material: Material) -> Iterator[Result]:
    """Yields the results on natural faces, and then those on rendered ones."""
    stays = patients.scripts(material.faces, material.portraits, material.london, material.fairface)
    yield from patients.natural_stays(bench, list(stays))
    for part, folder in (
        (photos.labelled_faces, material.faces),
        (photos.labelled_videos, material.videos),
        (photos.held_out_portraits, material.portraits),
        (photos.fairface_adults, material.fairface),
    ):
        if folder:
            yield from part(bench, folder)
    if material.data is None:
        return
    held_out = material.data / "held_out"
    yield from rendered.against_teacher(bench, held_out)
    yield from rendered.rendered_stills(bench, held_out)
    yield from rendered.with_baseline(bench, held_out / "pairs")
    yield from sequences.estimates(bench, held_out / "takes")
    yield from sequences.episodes(bench, held_out / "takes")
    yield from visits.whose_face(bench, held_out)
    if material.hours:
        yield from sequences.quiet_hours(bench, held_out / "takes", material.hours)
