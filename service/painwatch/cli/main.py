"""The `painwatch` command."""

import typer

from painwatch.cli import analyze, camera, demo, evaluate, making, serve, token, upkeep

app = typer.Typer(
    help="An open bedside pain monitor. Settings come from PAINWATCH_ environment variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve.serve, demo.demo, camera.camera, analyze.analyze, upkeep.doctor):
    app.command()(command)
app.add_typer(token.app, name="token")
app.add_typer(upkeep.app, name="database")
for step in (making.synth, making.layout, making.train, making.export, evaluate.evaluate):
    app.command(rich_help_panel="Making models")(step)
app.add_typer(making.bundle_app, name="bundle", rich_help_panel="Making models")
