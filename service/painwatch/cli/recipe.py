"""`painwatch bundle build compact` makes the default bundle from its sources."""

from pathlib import Path
from typing import Annotated

import typer

from painwatch.cli import making
from painwatch.cli.console import err, out
from painwatch.cli.evaluate import print_table
from painwatch.cli.making import folder, training


def compact(
    work: Annotated[
        Path, typer.Argument(help="Gets data, run, bundle and report. A second run resumes.")
    ],
    rig: making.Rig,
    teacher: making.Teacher,
    portraits: making.Portraits,
    fairface: making.FairFace = None,
    london: making.London = None,
    scenes: making.Scenes = None,
    labelled_faces: Annotated[Path | None, folder("To measure on, as `evaluate --faces`.")] = None,
    labelled_videos: Annotated[Path | None, folder("The same, as `evaluate --videos`.")] = None,
    faces: making.Faces = making.FACES,
    people: making.People = making.PEOPLE,
    hours: Annotated[float, typer.Option(min=0, help="Of rendered video to measure on.")] = 8,
    steps: Annotated[int | None, typer.Option(min=1, help="Instead of each recipe's own.")] = None,
    seed: int = 0,
) -> None:
    """The default bundle, from the start: render, train, export and measure."""
    with training():
        from painlab.evaluation import material, page
        from painlab.evaluation.bench import Bench
        from painlab.evaluation.findings import Report
        from painlab.training.export import export
        from painlab.training.recipes import STEPS, Recipes
        from painmodels.bundle import MANIFEST, Bundle

        data = work / "data"
        bundle = work / "bundle"
        making.synth(data, rig, teacher, portraits, fairface, london, scenes, faces, people, seed)
        if not (bundle / MANIFEST).exists():
            recipes = Recipes(data, work / "run", teacher, steps=steps, seed=seed)
            for name in STEPS:
                recipes.train(name)
            export(recipes.folder, bundle, "compact")
        manifest = Bundle.open(bundle).manifest
        if not manifest.results:
            natural = (labelled_faces, labelled_videos, portraits[0], fairface, london)
            given = material.Material(data, *natural, hours)
            manifest.results = list(material.measure(Bench(bundle), given))
            manifest.write(bundle)
        report = Report(title=f"Bundle {manifest.id}", results=manifest.results)
        print_table(report)
        err.print(f"The report is {page.write(report, work / 'report')}")
        out.print(f"Wrote {manifest.id} to {bundle}")
