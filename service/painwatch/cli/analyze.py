"""`painwatch analyze` scores images and videos with no server."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from painwatch.cli.camera import Aspect
from painwatch.cli.console import err, fail, reporting

_OUTPUT = "Output"
_WHOM = "Which face, and against what"


def analyze(
    paths: Annotated[list[str], typer.Argument(help="Images, videos, and folders of them.")],
    csv: Annotated[
        Path | None,
        typer.Option(
            help="Write a row for each frame, with action units.", rich_help_panel=_OUTPUT
        ),
    ] = None,
    landmarks: Annotated[
        bool, typer.Option("--landmarks", help="Add 68 points to --csv.", rich_help_panel=_OUTPUT)
    ] = False,
    summary: Annotated[
        Path | None,
        typer.Option(help="Write a CSV with a row for each file.", rich_help_panel=_OUTPUT),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line for each frame.", rich_help_panel=_OUTPUT)
    ] = False,
    alarms: Annotated[
        bool,
        typer.Option(
            "--alarms", help="Add a line for each alarm to --json.", rich_help_panel=_OUTPUT
        ),
    ] = False,
    plot: Annotated[
        Path | None,
        typer.Option(
            help="Draw each file's timeline into this PNG, SVG or PDF.", rich_help_panel=_OUTPUT
        ),
    ] = None,
    video: Annotated[
        Path | None,
        typer.Option(
            help="Write an annotated copy to this MP4, WebM or MKV, or copies into this folder.",
            rich_help_panel=_OUTPUT,
        ),
    ] = None,
    face: Annotated[
        Literal["left", "right", "largest"] | None,
        typer.Option(help="Which to score of several faces.", rich_help_panel=_WHOM),
    ] = None,
    region: Annotated[
        str | None,
        typer.Option(
            metavar="L,T,R,B",
            help="Where the face is, in fractions of the picture: 0,0,0.5,1 is the left half.",
            rich_help_panel=_WHOM,
        ),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="A neutral clip or picture of the person.", rich_help_panel=_WHOM
        ),
    ] = None,
    baseline_name: Annotated[
        str | None,
        typer.Option(
            metavar="PATTERN",
            help="The neutral files in each file's own folder, such as 'neutral.*'.",
            rich_help_panel=_WHOM,
        ),
    ] = None,
    aspect: Aspect = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Files to score at once.", show_default="the cores")
    ] = None,
) -> None:
    """Score images and videos with no server. Exits with 1 if any could not be read.

    If a run with --csv, --summary or --video is stopped, the same command resumes it.
    """
    from concurrent.futures import BrokenExecutor

    from painmodels.bundle import Bundle
    from painwatch.analysis.batch import tasks_for
    from painwatch.analysis.errors import SourceError
    from painwatch.analysis.options import Options
    from painwatch.analysis.outputs import OutputError
    from painwatch.analysis.scorer import Scorer
    from painwatch.analysis.targets import Targets
    from painwatch.cli.analyzing import Run
    from painwatch.files import sources
    from painwatch.settings import Settings

    if landmarks and not csv:
        fail("--landmarks needs --csv")
    if alarms and not as_json:
        fail("--alarms needs --json")
    if baseline and baseline_name:
        fail("Give either --baseline or --baseline-name")
    with reporting(ValueError):
        options = Options.of(aspect, region.split(",") if region else None, face, landmarks)

    with reporting(SourceError, OutputError, BrokenExecutor):
        settings = Settings.from_environment()
        scorer = Scorer(Bundle.open(settings.bundle), settings.device, options)
        files = _files(paths)
        neutral = sources([baseline])[0] if baseline else []
        targets = Targets(csv, summary, video, plot)
        targets.check(paths, files, neutral)
        resting = scorer.resting_face(tuple(neutral)) if baseline else None
        tasks = targets.with_videos(tasks_for(files, resting, baseline_name))
        all_were_read = Run(scorer, targets, as_json, alarms).score(tasks, jobs)
    raise typer.Exit(0 if all_were_read else 1)


def _files(paths: list[str]) -> list[str]:
    """Returns the files to score, and says what is passed over."""
    from painwatch.files import sources

    files, others = sources(paths)
    if others:
        err.print(
            f"Passed over {len(others)} files that are not images or videos, such as {others[0]}"
        )
    if not files:
        fail("No images or videos were found")
    return files
