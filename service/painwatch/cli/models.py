"""`painwatch synth`, `train`, `export` and `evaluate`. They need the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from painwatch.cli.console import fail, out, reporting


@contextmanager
def _training() -> Iterator[None]:
    try:
        with reporting(ValueError):
            yield
    except ModuleNotFoundError as missing:
        fail(
            f"This needs {missing.name}: install Painwatch with its `train` extra (`make install`)."
        )


def _folder(description: str) -> object:
    return typer.Option(help=description, exists=True, file_okay=False)


def synth(
    data: Annotated[
        Path, typer.Argument(help="The folder to fill. A second run adds what is missing.")
    ],
    rig: Annotated[Path, _folder("ICT-FaceKit's FaceXModel folder.")],
    teacher: Annotated[Path, _folder("A folder with MediaPipe's .tflite files in or under it.")],
    portraits: Annotated[list[Path], _folder("Photos of adults without pain; repeatable.")],
    fairface: Annotated[Path | None, _folder("FairFace, with its two CSV files.")] = None,
    scenes: Annotated[list[Path] | None, _folder("Photos without people; repeatable.")] = None,
    faces: Annotated[int, typer.Option(min=0, help="Stills to render.")] = 110_000,
    people: Annotated[int, typer.Option(min=0, help="People to render sequences of.")] = 400,
    seed: int = 0,
    clips: Annotated[
        list[str] | None,
        typer.Option(
            "--clip", help="Render the demo's clips instead, from four held-out portraits' names."
        ),
    ] = None,
) -> None:
    """Render labelled faces from portraits."""
    with _training():
        from painmodels.runtime.bundle import Bundle
        from painmodels.synth.build import Ingredients, build, build_clips
        from painwatch.settings import Settings

        ingredients = Ingredients(rig, teacher, portraits, fairface, scenes or ())
        if clips:
            build_clips(ingredients, data, clips)
        else:
            build(
                ingredients,
                data,
                faces,
                people,
                seed,
                Bundle.open(Settings.from_environment().bundle),
            )


def train(
    data: Annotated[Path, typer.Argument(help="A folder that `synth` filled.")],
    run: Annotated[Path, typer.Argument(help="Where checkpoints go. A second run resumes.")],
    only: Annotated[
        list[str] | None, typer.Option(help="detector, face, safepa or painnet; repeatable.")
    ] = None,
    teacher: Annotated[Path | None, _folder("As for `synth`; the detector starts from it.")] = None,
    start: Annotated[Path | None, _folder("Go on from this bundle's weights.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Instead of each recipe's own.")] = None,
    seed: int = 0,
) -> None:
    """Train the networks, on CUDA when there is one."""
    with _training():
        from painmodels.runtime.bundle import Bundle
        from painmodels.training.recipes import STEPS, Recipes

        if unknown := set(only or ()) - set(STEPS):
            fail(f"There is no network {unknown.pop()!r}; choose from {', '.join(STEPS)}")
        recipes = Recipes(data, run, teacher, Bundle.open(start) if start else None, steps, seed)
        for name in STEPS:
            if not only or name in only:
                recipes.train(name)


def export(
    run: Annotated[Path, typer.Argument(help="A folder that `train` filled.")],
    bundle: Annotated[Path, typer.Argument(help="The folder to write.")],
    name: str = "compact",
) -> None:
    """Write a run's networks as a bundle that PAINWATCH_BUNDLE can serve."""
    with _training():
        from painmodels.training import export

        out.print(f"Wrote {export.export(run, bundle, name).id} to {bundle}")


def evaluate(
    data: Annotated[
        Path | None, _folder("A folder that `synth` filled: its held-out people.")
    ] = None,
    faces: Annotated[Path | None, _folder("Images in the folders pain and no_pain.")] = None,
    videos: Annotated[
        Path | None, _folder("Videos in the folders pain, no_pain and no_face.")
    ] = None,
    portraits: Annotated[
        Path | None, _folder("Portraits, of which the held-out ones count.")
    ] = None,
    fairface: Annotated[Path | None, _folder("FairFace: its validation adults.")] = None,
    hours: Annotated[float, typer.Option(min=0, help="Of rendered video without pain.")] = 8,
    record: Annotated[
        bool, typer.Option("--record", help="Write the results into the manifest.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line for each result.")] = False,
) -> None:
    """Measure the bundle that PAINWATCH_BUNDLE names, on whichever data is given."""
    if not (data or faces or videos or portraits or fairface):
        fail("Give something to measure on: --data, --faces, --videos, --portraits or --fairface")
    with _training():
        from painmodels.evaluation.report import Material, measure
        from painmodels.runtime.bundle import Bundle
        from painmodels.runtime.sessions import Sessions
        from painwatch.settings import Settings

        settings = Settings.from_environment()
        bundle = Bundle.open(settings.bundle)
        material = Material(data, faces, videos, portraits, fairface, hours)
        results = measure(Sessions(bundle, settings.device), material)
        if record:
            bundle.manifest.model_copy(update={"results": results}).write(bundle.folder)
    table = Table("Data", "Measure", "Value", "95% interval", "Count", title=bundle.manifest.id)
    for result in results:
        interval = " to ".join(f"{end:.3f}" for end in result.interval or ())
        table.add_row(
            result.data, result.measure, f"{result.value:.3f}", interval, str(result.count)
        )
        if as_json:
            print(result.model_dump_json())
    if not as_json:
        out.print(table)
