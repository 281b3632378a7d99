"""`painwatch synth`, `layout`, `train`, `export` and `bundle`. They need the `train` extra."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from painwatch.cli.console import err, fail, out, reporting

if TYPE_CHECKING:
    from painlab.experiments.study import Study
    from painmodels.bundle import Bundle

_MAX_PRINTED_PROBLEMS = 20
FACES = 44_800
PEOPLE = 300

build_app = typer.Typer(help="Build one.", no_args_is_help=True)
bundle_app = typer.Typer(help="Make bundles.", no_args_is_help=True)
bundle_app.add_typer(build_app, name="build")

Layout = Annotated[
    str | None,
    typer.Option(help="The data is laid out as unbc, biovid, kdef, jaffe, synpain or own."),
]
Start = Annotated[
    str | None, typer.Option(help="Go on from this bundle's weights: a folder, or `shipped`.")
]
Changes = Annotated[
    list[str] | None, typer.Option("--set", help="NAME=VALUE, with --dataset; repeatable.")
]


@contextmanager
def training() -> Iterator[None]:
    """Reports errors as `reporting` does, and also bad values and a missing `train` extra."""
    try:
        with reporting(ValueError):
            yield
    except ModuleNotFoundError as missing:
        fail(
            f"This needs {missing.name}: install Painwatch with its `train` extra (`make install`)."
        )


def folder(description: str) -> object:
    """Declares an option that must name an existing folder."""
    return typer.Option(help=description, exists=True, file_okay=False)


Rig = Annotated[Path, folder("ICT-FaceKit's FaceXModel folder.")]
Teacher = Annotated[Path, folder("A folder with MediaPipe's face_landmarker.task in or under it.")]
Portraits = Annotated[list[Path], folder("Photos of adults without pain; repeatable.")]
FairFace = Annotated[Path | None, folder("FairFace, with its two CSV files.")]
London = Annotated[Path | None, folder("The London set, in folders such as neutral_front.")]
Scenes = Annotated[list[Path] | None, folder("Photos without people; repeatable.")]
Faces = Annotated[int, typer.Option(min=0, help="Stills to render.")]
People = Annotated[int, typer.Option(min=0, help="People to render sequences of.")]


def _starting_bundle(start: str | None) -> "Bundle | None":
    """Opens the bundle that --start names, if it names one."""
    from painmodels.bundle import Bundle

    if start is None:
        return None
    if start == "shipped":
        return Bundle.open()
    return Bundle.open(Path(start))


def served_bundle() -> "Bundle":
    """Opens the bundle that PAINWATCH_BUNDLE names, or else the shipped one."""
    from painmodels.bundle import Bundle
    from painwatch.settings import Settings

    settings = Settings.from_environment()
    return Bundle.open(settings.bundle)


@contextmanager
def studying(
    dataset: str, data: Path, work: Path, start: str | None, changes: list[str]
) -> Iterator["Study"]:
    """Opens a study of the data set in `data`, which keeps its files in `work`.

    Afterwards, even after a failure, it lists whatever could not be used.
    """
    from painlab.datasets import readers
    from painlab.experiments.choices import Choices
    from painlab.experiments.study import Study

    choices = Choices.parse(changes)
    found = readers.read(dataset, data)
    served = served_bundle()
    subjects = {recording.subject for recording in found.recordings}
    err.print(f"{len(found.recordings)} recordings of {len(subjects)} subjects")
    try:
        with Study.of(found, choices, work, _starting_bundle(start), served) as study:
            yield study
    finally:
        if found.problems:
            _list_left_out(found.problems, work)


def _list_left_out(problems: Mapping[str, str], work: Path) -> None:
    """Writes every problem into a file in `work`, and prints the first few."""
    lines = [f"{name}: {reason}" for name, reason in problems.items()]
    work.mkdir(parents=True, exist_ok=True)
    listing = work / "left-out.txt"
    listing.write_text("\n".join(lines) + "\n", encoding="utf-8")
    heading = f"Left out {len(lines)}, all listed in {listing}:"
    err.print("\n  ".join([heading, *lines[:_MAX_PRINTED_PROBLEMS]]))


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
) -> None:
    """Write held-out rendered people in a data set's layout, to try its recipes without it."""
    with training():
        from painlab.synth.trees import write_tree

        write_tree(dataset, data / "held_out" / "takes", tree, people, sequences, seconds)


def train(
    data: Annotated[Path, typer.Argument(help="A folder that `synth` filled, or a data set.")],
    run: Annotated[Path, typer.Argument(help="Where checkpoints go. A second run resumes.")],
    dataset: Layout = None,
    only: Annotated[
        list[str] | None,
        typer.Option(help="detector, face, safepa, painnet, paper or look; repeatable."),
    ] = None,
    teacher: Annotated[Path | None, folder("As for `synth`; the detector starts from it.")] = None,
    start: Start = None,
    changes: Changes = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Instead of each recipe's own.")] = None,
    seed: int = 0,
) -> None:
    """Train the networks, on CUDA when there is one. With --dataset, write RUN/bundle too."""
    with training():
        from painlab.experiments.serving import train_bundle
        from painlab.training.recipes import STEPS, Recipes

        chosen = only or []
        known = ("safepa", "painnet") if dataset else (*STEPS, "paper", "look")
        _check_networks(chosen, known)
        misplaced_for_dataset = dataset and (steps or teacher)
        misplaced_for_rendered = not dataset and changes
        if misplaced_for_dataset or misplaced_for_rendered:
            fail("--steps and --teacher are for rendered data, and --set is for a --dataset")

        if dataset:
            seeded_changes = [f"seed={seed}", *(changes or ())]
            with studying(dataset, data, run, start, seeded_changes) as study:
                manifest = train_bundle(study, set(chosen))
            out.print(f"Wrote {manifest.id} to {run / 'bundle'}")
        else:
            recipes = Recipes(data, run, teacher, _starting_bundle(start), steps, seed)
            # In the recipes' order, whatever the order of --only.
            for name in known:
                if name in (chosen or STEPS):
                    recipes.train(name)


def _check_networks(chosen: Sequence[str], known: Sequence[str]) -> None:
    for name in chosen:
        if name not in known:
            fail(f"There is no network {name!r} here; choose from {', '.join(known)}")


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
