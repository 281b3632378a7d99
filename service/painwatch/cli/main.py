"""Assembles the `painwatch` command.

Each command imports its heavy libraries only when it runs, so that the others start quickly.
"""

from typing import Annotated

import typer

import painwatch
from painwatch.cli import (
    analyze,
    camera,
    demo,
    evaluate,
    making,
    recipe,
    report,
    serve,
    token,
    train,
    upkeep,
)

_MAKING_PANEL = "Making models"

app = typer.Typer(
    help="An open bedside pain monitor. Settings come from PAINWATCH_ environment variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"painwatch {painwatch.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Declares the options that come before any command."""


app.command()(serve.serve)
app.command()(demo.demo)
app.command()(camera.camera)
app.command()(analyze.analyze)
app.command()(report.report)
app.command()(upkeep.doctor)
app.command()(upkeep.check_gpu)
app.add_typer(token.app, name="token")
app.add_typer(upkeep.app, name="database")

app.command(rich_help_panel=_MAKING_PANEL)(making.synth)
app.command(rich_help_panel=_MAKING_PANEL)(making.layout)
app.command(rich_help_panel=_MAKING_PANEL, epilog=train.HELP_ON_SETTINGS)(train.train)
app.command(rich_help_panel=_MAKING_PANEL)(making.export)
app.command(rich_help_panel=_MAKING_PANEL)(evaluate.evaluate)
making.build_app.command()(recipe.compact)
app.add_typer(making.bundle_app, name="bundle", rich_help_panel=_MAKING_PANEL)
