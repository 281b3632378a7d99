"""`painwatch train`, on a site's data set or on rendered faces. It needs the `train` extra."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from painwatch.cli import studies
from painwatch.cli.console import fail, out
from painwatch.cli.making import folder, served_bundle, training

if TYPE_CHECKING:
    from painlab.datasets.records import Dataset
    from painlab.experiments.serving import Outcome

_DATASET = "For a data set"
_RENDERED = "For rendered faces"
_NETWORKS_OF_A_DATASET = ("safepa", "painnet")

SETTINGS = {
    "epochs": "Of SAFEPA: 5 with --start, or else 20",
    "frames": "That SAFEPA learns from, balanced by level: 6000",
    "optimiser": "adamw with --start or own data, or else sgd; also adam or rmsprop",
    "rate": "SAFEPA's learning rate: by default, one that suits the optimiser",
    "episodes": "Of PainNet: 1500",
}
SETTINGS_WITHOUT_START = {
    "network": "safepa, feapas or single",
    "backbone": "A timm model: inception_v3.tv_in1k",
    "pretrained": "true or false",
    "input": "head_crop for own data and always for feapas, or else whole_frame",
    "autoencoder_epochs": "100",
    "kdef": "A KDEF folder, from which the autoencoder learns",
}
HELP_ON_SETTINGS = "\n\n".join(
    [
        "--set takes these, shown with their defaults:",
        *(f"{name}: {meaning}" for name, meaning in SETTINGS.items()),
        "Only without --start:",
        *(f"{name}: {meaning}" for name, meaning in SETTINGS_WITHOUT_START.items()),
    ]
)


def train(
    data: Annotated[Path, typer.Argument(help="A data set, or a folder that `synth` filled.")],
    run: Annotated[Path, typer.Argument(help="Where checkpoints go. A second run resumes.")],
    dataset: Annotated[
        str | None,
        typer.Option(help="Its layout: own, unbc, biovid, or with --start also synpain."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            help="safepa or painnet; for rendered faces also detector, face, paper or look. "
            "Repeatable."
        ),
    ] = None,
    start: studies.Start = None,
    seed: int = 0,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", rich_help_panel=_DATASET, help="NAME=VALUE, as below; repeatable."),
    ] = None,
    even_if_worse: Annotated[
        bool,
        typer.Option(
            "--even-if-worse",
            rich_help_panel=_DATASET,
            help="Write the bundle whatever it does on the people who are held out.",
        ),
    ] = False,
    table: studies.TableFile = None,
    columns: studies.Columns = None,
    scales: studies.Scales = None,
    dry_run: studies.DryRun = False,
    teacher: Annotated[
        Path | None, folder("As for `synth`; the detector starts from it.", _RENDERED)
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(min=1, rich_help_panel=_RENDERED, help="Instead of each recipe's own."),
    ] = None,
) -> None:
    """Train the networks. A data set gives RUN/bundle, if that is better on people held out."""
    dataset = studies.layout_of(data, dataset, bool(table or columns or scales))
    if dataset and (steps or teacher):
        fail("--steps and --teacher are for rendered faces")
    if not dataset and (changes or even_if_worse or dry_run):
        fail("--set, --even-if-worse and --dry-run are for a --dataset")
    with training():
        if not dataset:
            _train_on_rendered(data, run, only or (), teacher, start, steps, seed)
            return
        _check_networks(only or (), _NETWORKS_OF_A_DATASET)
        found = studies.read(dataset, data, table, columns, scales)
        if dry_run:
            studies.show(found)
            return
        settings = [f"seed={seed}", *(changes or ())]
        with studies.listing_left_out(found, run):
            outcome = _train_on_dataset(found, run, only or (), start, settings, even_if_worse)
        _report(outcome, run, even_if_worse)


def _check_networks(chosen: Sequence[str], known: Sequence[str]) -> None:
    for name in chosen:
        if name not in known:
            fail(f"There is no network {name!r} here; choose from {', '.join(known)}")


def _train_on_rendered(
    data: Path,
    run: Path,
    only: Sequence[str],
    teacher: Path | None,
    start: str | None,
    steps: int | None,
    seed: int,
) -> None:
    from painlab.training.recipes import STEPS, Recipes

    known = (*STEPS, "paper", "look")
    _check_networks(only, known)
    recipes = Recipes(data, run, teacher, studies.starting_bundle(start), steps, seed)
    # In the recipes' order, whatever the order of --only.
    for name in known:
        if name in (only or STEPS):
            recipes.train(name)


def _train_on_dataset(
    data: "Dataset",
    run: Path,
    only: Sequence[str],
    start: str | None,
    settings: Sequence[str],
    even_if_worse: bool,
) -> "Outcome":
    from painlab.experiments.choices import Choices
    from painlab.experiments.serving import train_bundle
    from painlab.experiments.study import Study

    choices = Choices.parse(settings, ["seed", *SETTINGS, *SETTINGS_WITHOUT_START])
    for name in choices.model_fields_set & SETTINGS_WITHOUT_START.keys() if start else ():
        fail(f"--set {name} does not go with --start, whose bundle decides it")
    starting = studies.starting_bundle(start)
    served = served_bundle()
    if (starting or served).folder.resolve() == (run / "bundle").resolve():
        fail(f"Training would replace its own starting bundle in {run}: name another folder")
    with Study.of(data, choices, run, starting, served) as study:
        return train_bundle(study, only, even_if_worse)


def _report(outcome: "Outcome", run: Path, even_if_worse: bool) -> None:
    from painlab.evaluation import page

    recordings = len(outcome.report.predictions)
    title = f"On {recordings} recordings of {len(outcome.held_out)} people who were held out"
    table = Table("Measure", "Starting bundle", "Trained", "One answer for all", title=title)
    for each in outcome.comparisons:
        table.add_row(
            each.measure, *(f"{x:.3f}" for x in (each.start, each.trained, each.constant))
        )
    out.print(table)
    out.print(f"Held out: {', '.join(outcome.held_out)}", soft_wrap=True)
    out.print(f"Their report is {page.write(outcome.report, run / 'held-out')}", soft_wrap=True)

    faults = ", and ".join(outcome.faults)
    if faults and not even_if_worse:
        fail(f"No bundle was written: {faults}. Add data, or run again with --even-if-worse")
    if faults:
        out.print(f"As asked, it is written although {faults}.", soft_wrap=True)
    out.print(f"Wrote {outcome.manifest.id} to {run / 'bundle'}", soft_wrap=True)
