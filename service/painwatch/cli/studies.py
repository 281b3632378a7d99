"""What `train` and `evaluate` share: opening a labelled data set, and showing how it was read."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table

from painwatch.cli.console import err, out

if TYPE_CHECKING:
    from painlab.datasets.records import Dataset
    from painmodels.bundle import Bundle

_MAX_PRINTED = 20
_TABLE = "Your own table"

Start = Annotated[
    str | None, typer.Option(help="Go on from this bundle's weights: a folder, or `shipped`.")
]
TableFile = Annotated[
    Path | None,
    typer.Option(
        "--table", exists=True, dir_okay=False, rich_help_panel=_TABLE, help="If not labels.csv."
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        rich_help_panel=_TABLE,
        help="ROLE=NAME; repeatable. Roles: file, subject, level, vas, pspi, start, end, duration.",
    ),
]
Scales = Annotated[
    list[str] | None,
    typer.Option(
        "--scale",
        rich_help_panel=_TABLE,
        help="Like vas=0-100 or vas=CPOT. level=pain reads every level as pain or none.",
    ),
]
DryRun = Annotated[
    bool,
    typer.Option("--dry-run", rich_help_panel=_TABLE, help="Only show how it is understood."),
]


def starting_bundle(start: str | None) -> "Bundle | None":
    """Opens the bundle that --start names, if it names one."""
    from painmodels.bundle import Bundle

    if start is None:
        return None
    if start == "shipped":
        return Bundle.open()
    return Bundle.open(Path(start))


def layout_of(folder: Path, named: str | None, has_table_options: bool) -> str | None:
    """Returns the data set's layout. A folder with a table of its own need not say `own`."""
    if named or not folder.is_dir():
        return named
    has_table = any(path.suffix.lower() in (".csv", ".tsv") for path in folder.iterdir())
    return "own" if has_table or has_table_options else None


def read(
    layout: str,
    folder: Path,
    table: Path | None,
    columns: list[str] | None,
    scales: list[str] | None,
) -> "Dataset":
    """Reads a data set's labels, and says how much it holds."""
    from painlab.datasets import readers
    from painlab.datasets.columns import Declared

    data = readers.read(layout, folder, Declared.parse(table, columns or (), scales or ()))
    subjects = {recording.subject for recording in data.recordings}
    err.print(f"{len(data.recordings)} recordings of {len(subjects)} subjects")
    return data


def show(data: "Dataset") -> None:
    """Prints how a data set was understood: its columns, its first rows, and what is left out."""
    for line in data.understood:
        out.print(line, soft_wrap=True)
    table = Table(Column("File", overflow="fold"), "Subject", "Seconds", "Level", "Ratings")
    for each in data.recordings[:_MAX_PRINTED]:
        part = f"{each.part.start:g} to {each.part.end:g}".replace("inf", "the end")
        level = "" if each.label is None else data.classes[each.label]
        ratings = ", ".join(f"{name} {value:g}" for name, value in each.ratings.items())
        table.add_row(data.path_of(each), data.name_of(each.subject), part, level, ratings)
    if len(data.recordings) > _MAX_PRINTED:
        table.caption = f"and {len(data.recordings) - _MAX_PRINTED} more"
    out.print(table)

    labels = [label for each in data.recordings for label in each.frame_labels or [each.label]]
    counts = Counter(label for label in labels if label is not None)
    if counts:
        out.print("Levels: " + ", ".join(f"{counts[n]} {x}" for n, x in enumerate(data.classes)))
    vas = [each.ratings["vas"] for each in data.recordings if "vas" in each.ratings]
    if vas:
        out.print(f"VAS: {len(vas)} ratings, from {min(vas):g} to {max(vas):g} out of 10")
    out.print(f"Left out: {len(data.problems) or 'nothing'}")
    for name, reason in data.problems.items():
        out.print(f"  {name}: {reason}", soft_wrap=True)


@contextmanager
def listing_left_out(data: "Dataset", folder: Path) -> Iterator[None]:
    """Afterwards, even after a failure, writes all that could not be used and prints the first."""
    listing = folder / "left-out.txt"
    try:
        yield
    finally:
        lines = [f"{name}: {reason}" for name, reason in data.problems.items()]
        listing.unlink(missing_ok=True)
        if lines:
            folder.mkdir(parents=True, exist_ok=True)
            listing.write_text("\n".join(lines) + "\n", encoding="utf-8")
            heading = f"Left out {len(lines)}, all listed in {listing}:"
            err.print("\n  ".join([heading, *lines[:_MAX_PRINTED]]))
