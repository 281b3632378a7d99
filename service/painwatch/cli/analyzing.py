"""Runs the batch of `painwatch analyze`, and hands its rows to the terminal and to the outputs."""

import json
import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing

from rich.progress import Progress
from rich.table import Column, Table

from painwatch import plot
from painwatch.analysis import outputs, rows, summary
from painwatch.analysis.batch import Batch
from painwatch.analysis.errors import SourceError
from painwatch.analysis.rows import Row
from painwatch.analysis.scorer import Scorer, Task
from painwatch.analysis.summary import Summary
from painwatch.analysis.targets import Targets
from painwatch.cli.console import err, fail, out
from painwatch.core.reading import Reading
from painwatch.files import printable

_HEADINGS = (
    "Scored", "Seen", "Highest\nlevel", "Mean\nscore", "Peak\nscore", "Mean\nVAS", "Peak\nVAS",
    "In\npain", "Alarms",
)  # fmt: skip


class Run:
    """One run of the command."""

    def __init__(self, scorer: Scorer, targets: Targets, as_json: bool, with_alarms: bool) -> None:
        self._scorer = scorer
        self._targets = targets
        self._as_json = as_json
        self._with_alarms = with_alarms
        self._table = Table(
            Column("File", overflow="fold"), *_HEADINGS, box=None, padding=(0, 1, 0, 0)
        )
        self._traces: list[plot.Trace] = []
        self._write_frame: Callable[[Row], object] | None = None
        self._write_file: Callable[[Row], object] | None = None
        # The bar shows only on a terminal, and never among lines of JSON.
        hidden = not err.is_terminal or (as_json and out.is_terminal)
        self._progress = Progress(
            console=err, transient=True, redirect_stdout=False, disable=hidden
        )

    def score(self, tasks: Sequence[Task], jobs: int | None) -> bool:
        """Scores the files and writes every output. Says whether all could be read."""
        folder = self._targets.resume_folder
        if folder:
            folder.mkdir(exist_ok=True)
        batch = Batch(self._scorer, tasks, jobs, folder)
        if batch.resumed:
            err.print(f"Resuming: {batch.resumed} of {len(tasks)} files are done")

        with ExitStack() as stack:
            self._open_tables(stack, [task.source for task in tasks])
            stack.enter_context(self._progress)
            any_frames, all_were_read = self._take_all(stack, batch, len(tasks))
            if not any_frames and (self._write_frame or self._write_file):
                self._forget_parts()
                fail("No frame could be read, so no table was written")
        self._forget_parts()

        if not self._as_json and self._table.row_count:
            out.print(self._table)
        if self._targets.plot and self._traces:
            plot.draw(self._traces, self._targets.plot)
        return all_were_read

    def _forget_parts(self) -> None:
        if self._targets.resume_folder:
            shutil.rmtree(self._targets.resume_folder, ignore_errors=True)

    def _open_tables(self, stack: ExitStack, files: list[str]) -> None:
        if self._targets.csv:
            columns = rows.columns(self._scorer.options.landmarks)
            frames = outputs.table(self._targets.csv, columns, files)
            self._write_frame = stack.enter_context(frames)
        if self._targets.summary:
            summaries = outputs.table(self._targets.summary, summary.COLUMNS, files)
            self._write_file = stack.enter_context(summaries)

    def _take_all(self, stack: ExitStack, batch: Batch, count: int) -> tuple[bool, bool]:
        """Says whether any frame was read, and whether every file was read to its end."""
        bar = self._progress.add_task("Scoring", total=count)
        any_frames = False
        all_were_read = True
        for files_done, (source, own_rows) in enumerate(stack.enter_context(closing(iter(batch)))):
            so_far = Summary()
            for _ in self._take_file(source, own_rows, so_far):
                self._progress.update(bar, completed=files_done + self._scorer.share_done)
            self._end_file(source, so_far)
            any_frames |= so_far.frames > 0
            all_were_read &= so_far.error is None
        return any_frames, all_were_read

    def _take_file(self, source: str, own_rows: Iterator[Row], so_far: Summary) -> Iterator[None]:
        """Hands on a file's rows, and yields after each."""
        trace = plot.Trace(source, so_far.alarms)
        try:
            for row in own_rows:
                reading = rows.reading_of(row)
                so_far.add(reading, row["alarm"])
                if self._write_frame:
                    self._write_frame(row)
                if self._as_json:
                    self._print_frame(source, reading, row["alarm"])
                if self._targets.plot:
                    trace.add(reading)
                yield
        except SourceError as error:
            so_far.error = error.reason
            self._print_error(error)
        if trace.times:
            self._traces.append(trace)

    def _end_file(self, source: str, whole: Summary) -> None:
        row = whole.row(source)
        if self._write_file:
            self._write_file(row)
        if not self._as_json and not whole.error:
            self._table.add_row(printable(source), *_cells(whole, row))
        doubt = whole.doubt()
        if doubt:
            cure = "Choose one with --face left, right or largest, or give a --region"
            err.print(f"{source}: {doubt}. {cure}", style="yellow")

    def _print_frame(self, source: str, reading: Reading, alarmed: bool) -> None:
        line = {**reading.answer(), "source": source}
        print(json.dumps(line))
        if alarmed and self._with_alarms:
            print(json.dumps({**line, "type": "alarm", "seconds": reading.stamp.seconds}))

    def _print_error(self, error: SourceError) -> None:
        err.print(f"Error: {error}", style="red")
        if self._as_json:
            line = {"type": "error", "code": error.code, "message": error.reason}
            print(json.dumps({**line, "source": error.source}))


def _cells(whole: Summary, row: Row) -> list[str]:
    """Returns a file's row of the printed table, without its name."""
    scored = f"{whole.scored} of {whole.frames}"
    for status, count in whole.unseen.items():
        scored += f"\n{count} {status}"
    alarms = ", ".join(f"at {seconds:.1f} s" for seconds in whole.alarms)
    return [
        scored,
        _number("{:.0%}", row["share_seen"]),
        whole.level or "-",
        _number("{:.2f}", row["mean_score"]),
        _number("{:.2f}", row["peak_score"]),
        _number("{:.1f}", row["mean_vas"]),
        _number("{:.1f}", row["peak_vas"]),
        _number("{:.1f} s", row["seconds_in_pain"]),
        alarms or "-",
    ]


def _number(template: str, value: float) -> str:
    return "-" if math.isnan(value) else template.format(value)
