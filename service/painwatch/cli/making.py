"""`painwatch synth`, `layout`, `export` and `bundle`. They need the `train` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from painwatch.cli.console import err, fail, out, reporting

if TYPE_CHECKING:
    from painmodels.bundle import Bundle

FACES = 44_800
PEOPLE = 300

build_app = typer.Typer(help="Build one.", no_args_is_help=True)
bundle_app = typer.Typer(help="Make bundles.", no_args_is_help=True)
bundle_app.add_typer(build_app, name="build")


@contextmanager
def training() -> Iterator[None]:
    """Reports errors as `reporting` does, and also bad values and a missing `train` extra."""
    try:
        with reporting(ValueError):
            yield
    except ModuleNotFoundError as missing:
        fail(f"This needs {missing.name}, of the `train` extra: pip install 'painwatch[train]'")


def folder(description: str, panel: str | None = None) -> object:
    """Declares an option that must name an existing folder."""
    return typer.Option(help=description, exists=True, file_okay=False, rich_help_panel=panel)


Rig = Annotated[Path, folder("ICT-FaceKit's FaceXModel folder.")]
Teacher = Annotated[Path, folder("A folder with MediaPipe's face_landmarker.task in or under it.")]
Portraits = Annotated[list[Path], folder("Photos of adults without pain; repeatable.")]
FairFace = Annotated[Path | None, folder("FairFace, with its two CSV files.")]
London = Annotated[Path | None, folder("The London set, in folders such as neutral_front.")]
Scenes = Annotated[list[Path] | None, folder("Photos without people; repeatable.")]
Faces = Annotated[int, typer.Option(min=0, help="Stills to render.")]
People = Annotated[int, typer.Option(min=0, help="People to render sequences of.")]


def served_bundle() -> "Bundle":
    """Opens the bundle that PAINWATCH_BUNDLE names, or else the shipped one."""
    from painmodels.bundle import Bundle
    from painwatch.settings import Settings

    settings = Settings.from_environment()
    return Bundle.open(settings.bundle)


def synth(
    data: Annotated[
        Path, typer.Argument(help="The folder to fill. A second run adds what is missing.")
    ],
    rig: Rig,
    teacher: Teacher,
    portraits: Portraits,
    fairface: FairFace = None,
    london: London = None,
    scenes: Scenes = None,
    faces: Faces = FACES,
    people: People = PEOPLE,
    seed: int = 0,
    clips: Annotated[
        list[str] | None,
        typer.Option(
            "--clip", help="Render the demo's clips instead, from four held-out portraits' names."
        ),
    ] = None,
) -> None:
    """Render labelled faces from portraits."""
    with training():
        from painlab.synth.build import Ingredients, build, build_clips

        sources = (tuple(portraits), fairface, london, tuple(scenes or ()))
        ingredients = Ingredients(rig, teacher, *sources, served_bundle().folder)
        if clips:
            build_clips(ingredients, data, clips)
        else:
            build(ingredients, data, faces, people, seed)


def layout(
    dataset: Annotated[str, typer.Argument(help="unbc, biovid, kdef, jaffe, synpain or own.")],
    data: Annotated[Path, typer.Argument(help="A folder that `synth` filled.")],
    tree: Annotated[Path, typer.Argument(help="The folder to write.")],
    people: Annotated[int, typer.Option(min=1, max=70)] = 25,
    sequences: Annotated[int, typer.Option(min=1, help="For each person.")] = 8,
    seconds: Annotated[float, typer.Option(min=1, max=39, help="Of each sequence.")] = 6,
    look: Annotated[str, typer.Option(help="Of the camera: plain or night.")] = "plain",
) -> None:
    """Write held-out rendered people in a data set's layout, to try its recipes without it."""
    with training():
        from painlab.synth.trees import write_tree

        write_tree(dataset, data / "held_out" / "takes", tree, people, sequences, seconds, look)


def export(
    run: Annotated[Path, typer.Argument(help="A folder that `train` filled from rendered data.")],
    bundle: Annotated[Path, typer.Argument(help="The folder to write.")],
    name: str = "compact",
) -> None:
    """Write a run's networks as a bundle that PAINWATCH_BUNDLE can serve."""
    with training():
        from painlab.training import export

        manifest = export.export(run, bundle, name)
        out.print(f"Wrote {manifest.id} to {bundle}")


@build_app.command()
def paper(
    bundle: Annotated[Path, typer.Argument(help="The folder to write.")],
    inception: Annotated[
        Path | None, folder("Holds timm/inception_v3.tv_in1k's files, instead of the hub.")
    ] = None,
    part: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="What `train --only paper` wrote."),
    ] = None,
) -> None:
    """The bundle with the paper's two InceptionV3 networks, trained on rendered faces."""
    with training():
        from painlab.training.paper import PART, build

        err.print("Building; this takes a minute or two")
        manifest = build(bundle, inception, part or PART)
        out.print(f"Wrote {manifest.id} to {bundle}")
