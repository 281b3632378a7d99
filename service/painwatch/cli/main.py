"""The `painwatch` command."""

import typer

from painwatch.cli import analyze, camera, demo, models, serve, token

app = typer.Typer(
    help="An open bedside pain monitor. Settings come from PAINWATCH_ environment variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve.serve, demo.demo, camera.camera, analyze.analyze):
    app.command()(command)
app.add_typer(token.app, name="token")
for step in (models.synth, models.train, models.export, models.evaluate):
    app.command(rich_help_panel="Making models")(step)
