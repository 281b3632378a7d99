"""`painwatch analyze` scores images and videos with no server."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress
from rich.table import Column, Table

from painwatch.cli.camera import Aspect
from painwatch.cli.console import err, fail, out, reporting

if TYPE_CHECKING:
    from painwatch.analysis import Summary
    from painwatch.plot import Trace

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def analyze(
    paths: Annotated[list[str], typer.Argument(help="Images, videos, and folders of them.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a line for each frame.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw each file's timeline into this PNG, SVG or PDF.")
    ] = None,
    aspect: Aspect = None,
) -> None:
    """Score images and videos with no server. Exits with 1 if any could not be read."""
    from painmodels.bundle import Bundle
    from painmodels.images import BadImageError
    from painmodels.sessions import Sessions
    from painwatch.analysis import Analysis
    from painwatch.camera.video import VideoError
    from painwatch.files import sources
    from painwatch.plot import Trace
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
    if plot:
        _check_plot(plot, len(files))

    table = Table(Column("File", overflow="fold"), "Scored", "Highest level", "Peak VAS", "Alarms")
    traces: list[Trace] = []
    any_failed = False
    with _progress(as_json) as progress:
        bar = progress.add_task("Scoring", total=len(files))
        for files_done, source in enumerate(files):
            try:
                analysis = Analysis(sessions, source, aspect)
                if plot:
                    traces.append(Trace(source, analysis.summary.alarms))
                for reading in analysis:
                    if plot:
                        traces[-1].add(reading)
                    if as_json:
                        print(json.dumps({**reading.answer(), "source": source}))
                    progress.update(bar, completed=files_done + analysis.share_done)
                table.add_row(source, *_cells(analysis.summary))
            except BrokenPipeError:
                # Whoever read the output has gone, which is no fault of this file.
                raise
            except (BadImageError, VideoError, OSError) as error:
                any_failed = True
                _report_unreadable(source, error, as_json)

    if not as_json and table.row_count:
        out.print(table)
    if plot:
        _draw(traces, plot)
    raise typer.Exit(1 if any_failed else 0)


def _check_plot(plot: Path, file_count: int) -> None:
    """Fails if the plot cannot be drawn, before any time is spent on scoring."""
    from painwatch.plot import MAX_FILES

    if plot.suffix.lower() not in _PLOT_SUFFIXES or not plot.parent.is_dir():
        fail("--plot must name a PNG, SVG or PDF file in a folder that exists")
    if file_count > MAX_FILES:
        fail(f"--plot draws at most {MAX_FILES} files, and there are {file_count}")


def _progress(as_json: bool) -> Progress:
    """Returns a progress bar that shows only on a terminal, and never among lines of JSON."""
    hidden = not err.is_terminal or (as_json and out.is_terminal)
    return Progress(console=err, transient=True, redirect_stdout=False, disable=hidden)


def _report_unreadable(source: str, error: Exception, as_json: bool) -> None:
    reason = getattr(error, "strerror", None) or str(error)
    err.print(f"Error: {source}: {reason}", style="red")
    if as_json:
        code = getattr(error, "code", "unreadable")
        print(json.dumps({"type": "error", "code": code, "message": reason, "source": source}))


def _cells(summary: "Summary") -> list[str]:
    """Returns a file's row of the table, without its name."""
    scored = f"{summary.scored} of {summary.frames}"
    for status, count in summary.unseen.items():
        scored += f"\n{count} {status}"
    peak_vas = "-"
    if summary.vas is not None:
        peak_vas = f"{summary.vas:.1f}"
    alarms = ", ".join(f"at {seconds:.1f} s" for seconds in summary.alarms)
    return [scored, summary.level or "-", peak_vas, alarms or "-"]


def _draw(traces: list["Trace"], plot: Path) -> None:
    from painwatch.plot import draw

    with_readings = [trace for trace in traces if trace.times]
    if with_readings:
        with reporting():
            draw(with_readings, plot)
