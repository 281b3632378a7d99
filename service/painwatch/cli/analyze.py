"""`painwatch analyze`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress
from rich.table import Column, Table

from painwatch.cli.console import err, fail, out, reporting

if TYPE_CHECKING:
    from painwatch.analysis import Summary


def analyze(
    paths: Annotated[list[str], typer.Argument(help="Images, videos, and folders of them.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a line for each frame.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw each file's timeline into this PNG, SVG or PDF.")
    ] = None,
) -> None:
    """Score images and videos with no server. Exits with 1 if any could not be read."""
    from painmodels.bundle import Bundle
    from painmodels.images import BadImageError
    from painmodels.sessions import Sessions
    from painwatch.analysis import Analysis, sources
    from painwatch.camera.video import VideoError
    from painwatch.plot import MOST_FILES, Trace, draw
    from painwatch.settings import Settings

    with reporting():
        settings = Settings.from_environment()
        sessions = Sessions(Bundle.open(settings.bundle), settings.device)
        files, others = sources(paths)
    if others:
        err.print(
            f"Passed over {len(others)} files that are not images or videos, such as {others[0]}"
        )
    if not files:
        fail("No images or videos were found")
    if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir()):
        fail("--plot must name a PNG, SVG or PDF file in a folder that exists")
    if plot and len(files) > MOST_FILES:
        fail(f"--plot draws at most {MOST_FILES} files, and there are {len(files)}")
    traces: list[Trace] = []

    table = Table(Column("File", overflow="fold"), "Scored", "Highest level", "Peak VAS", "Alarms")
    failed = 0
    quiet = not err.is_terminal or (as_json and out.is_terminal)
    with Progress(console=err, transient=True, redirect_stdout=False, disable=quiet) as progress:
        bar = progress.add_task("Scoring", total=len(files))
        for done, source in enumerate(files):
            try:
                analysis = Analysis(sessions, source)
                traces += [Trace(source, analysis.summary.alarms)] if plot else []
                for number, reading in enumerate(analysis, 1):
                    if plot:
                        traces[-1].add(reading)
                    if as_json:
                        print(json.dumps({**reading.answer(), "source": source}))
                    progress.update(bar, completed=done + number / max(analysis.length, number))
                table.add_row(source, *_cells(analysis.summary))
            except BrokenPipeError:
                raise
            except (BadImageError, VideoError, OSError) as error:
                failed += 1
                why = getattr(error, "strerror", None) or str(error)
                err.print(f"Error: {source}: {why}", style="red")
                if as_json:
                    code = getattr(error, "code", "unreadable")
                    print(
                        json.dumps(
                            {"type": "error", "code": code, "message": why, "source": source}
                        )
                    )
    if not as_json and table.row_count:
        out.print(table)
    if plot and (drawn := [trace for trace in traces if trace.times]):
        with reporting():
            draw(drawn, plot)
    raise typer.Exit(1 if failed else 0)


def _cells(summary: "Summary") -> list[str]:
    unseen = "".join(f"\n{count} {status}" for status, count in summary.unseen.items())
    return [
        f"{summary.scored} of {summary.frames}{unseen}",
        summary.level or "-",
        "-" if summary.vas is None else f"{summary.vas:.1f}",
        ", ".join(f"at {at:.1f} s" for at in summary.alarms) or "-",
    ]
