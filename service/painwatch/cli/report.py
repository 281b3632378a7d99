"""`painwatch report`. It only reads the database, whether or not a server is running."""

import gc
from collections.abc import Sequence
from contextlib import closing
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from painwatch.cli.console import err, fail, out, reporting

if TYPE_CHECKING:
    from painwatch.pilot.report import Report
    from painwatch.pilot.report_words import Line
    from painwatch.pilot.scope import Scope
    from painwatch.store.database import Connection, Database

_USUAL_FILE = "report.html"


def report(
    ward: Annotated[str | None, typer.Option(help="Without it, every bed.")] = None,
    since: Annotated[
        str | None, typer.Option(help="A day like 2027-01-04, or a time. By default a week back.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(help="The last day, or a time. By default now.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(help="Like Europe/Lisbon, if the ward has none. By default UTC.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("--out", help=f"By default {_USUAL_FILE}. The CSV is written beside it."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print it all as JSON, and write files only with --out.")
    ] = False,
) -> None:
    """Report a ward's alarms, time seen and agreement with its nurses, as HTML and CSV."""
    # It ends within seconds, and looking for cycles among its many rows would only slow it.
    gc.set_threshold(100_000)
    start = _bound("--since", since)
    end = _bound("--until", until)
    zone = _zone(zone)
    page = None
    if file or not as_json:
        with reporting():
            page = _page_path(file or Path(_USUAL_FILE))

    made = _make(ward, start, end, zone)
    if zone not in (None, made.time_zone):
        err.print(f"The ward's own time zone, {made.time_zone}, is used in place of {zone}.")
    if page:
        _write(made, page)
    if as_json:
        print(made.model_dump_json(indent=2))
    else:
        _print_headline(made)
    if page:
        err.print(f"Wrote {page} and {page.with_suffix('.csv')}")


def _bound(option: str, text: str | None) -> date | datetime | None:
    from painwatch.pilot.scope import read_bound

    try:
        return None if text is None else read_bound(text)
    except ValueError as error:
        fail(f"{option} {text!r}: {error}")


def _zone(name: str | None) -> str | None:
    from pydantic import TypeAdapter, ValidationError

    from painwatch.times import Zone

    try:
        return None if name is None else TypeAdapter(Zone).validate_python(name)
    except ValidationError as error:
        fail(f"--zone {name!r}: {error.errors()[0]['ctx']['error']}")


def _page_path(asked: Path) -> Path:
    """Returns where the HTML goes, and refuses a bad place before the work is done."""
    if asked.is_dir():
        return asked / _USUAL_FILE
    if asked.suffix.lower() not in (".html", ".htm"):
        fail(f"--out {asked}: give a name that ends in .html, or a folder that exists")
    if not asked.parent.is_dir():
        fail(f"cannot write {asked}: there is no folder {asked.parent}")
    return asked


def _make(
    ward: str | None, since: date | datetime | None, until: date | datetime | None, zone: str | None
) -> "Report":
    from painwatch.pilot.report import make
    from painwatch.pilot.scope import RangeError
    from painwatch.settings import Settings
    from painwatch.store.database import (
        HISTORY_STATEMENT_SECONDS,
        UNAVAILABLE,
        Database,
        DatabaseError,
        reason,
    )
    from painwatch.times import now

    with (
        reporting(DatabaseError, RangeError),
        closing(Database(Settings.from_environment(), create=False, migrate=False)) as database,
    ):
        _check_schema(database)
        try:
            with database.snapshot(HISTORY_STATEMENT_SECONDS) as connection:
                asked = _scope(connection, ward, zone)
                time = now()
                return make(connection, asked, *asked.days(since, until, time), time)
        except UNAVAILABLE as error:
            fail(f"The database {database.address} cannot be read: {reason(error)}")


def _check_schema(database: "Database") -> None:
    from painwatch.store import schema

    found = database.schema()
    if found is None:
        fail(f"The database {database.address} is empty: no server has used it yet")
    if found != schema.latest():
        cure = "back it up, and start `painwatch serve` once"
        fail(f"The database {database.address} is of an older release: {cure}")


def _scope(connection: "Connection", ward: str | None, zone: str | None) -> "Scope":
    from painwatch.pilot import scope
    from painwatch.store import wards
    from painwatch.store.credentials import ADMIN
    from painwatch.store.errors import NotFoundError

    try:
        return scope.find(connection, ADMIN, ward, zone)
    except NotFoundError as error:
        known = ", ".join(map(repr, sorted(wards.every(connection))))
        if known:
            fail(f"{error}: the wards are {known}")
        fail(f"{error}: no bed has a ward, so leave out --ward")


def _write(made: "Report", page: Path) -> None:
    from painwatch.pilot import report_csv, report_html

    texts = {page: report_html.render(made), page.with_suffix(".csv"): report_csv.render(made)}
    for path, text in texts.items():
        try:
            path.write_bytes(text.encode())
        except OSError as error:
            fail(f"cannot write {path}: {error.strerror}")


def _print_headline(made: "Report") -> None:
    from painwatch.pilot import report_words

    out.print(f"{report_words.title(made)}, {report_words.period(made)}", soft_wrap=True)
    _print_figures(made.note, report_words.headline(made) if made.patients else [])
    for agreement in made.agreement or ():
        counts = f"{agreement.scores:,} with an estimate, {agreement.unseen:,} without"
        out.print(f"\n{report_words.group(agreement)}: {counts}", soft_wrap=True)
        has_figures = agreement.sensitivity or agreement.specificity
        lines = report_words.measures(agreement) if has_figures else []
        _print_figures(agreement.too_little, lines)


def _print_figures(note: str | None, lines: Sequence["Line"]) -> None:
    if note:
        out.print(f"  {note}", soft_wrap=True)
    for line in lines:
        out.print(f"  {line.name:22}{line.value:>9}  {line.detail}".rstrip(), soft_wrap=True)
