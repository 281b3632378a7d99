"""`painwatch doctor`, `painwatch check-gpu` and `painwatch database`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from painwatch.cli.console import err, fail, operator, out, reporting

if TYPE_CHECKING:
    from painwatch.settings import Settings

app = typer.Typer(help="Back up, restore and move the database.", no_args_is_help=True)


def doctor() -> None:
    """Say what is wrong with this installation, and the cure. Exits with 1 on a fault."""
    from painwatch.doctor import examine

    faults = 0
    for finding in examine():
        faults += finding.state == "fault"
        style = {"ok": "", "warning": "yellow", "fault": "red"}[finding.state]
        out.print(f"{finding.state:8}{finding.part:10}{finding.text}", style=style, soft_wrap=True)
    raise typer.Exit(1 if faults else 0)


def check_gpu(
    seconds: Annotated[float, typer.Option(min=0.1, max=600, help="To time each device for.")] = 5,
) -> None:
    """Compare the GPU's answers and speed with the CPU's. Exits with 1 unless they agree."""
    import cv2

    from painmodels.bundle import Bundle
    from painmodels.sessions import Sessions
    from painwatch import gpu_check
    from painwatch.settings import Settings

    cv2.setNumThreads(1)
    with reporting():
        settings = Settings.from_environment()
        bundle = Bundle.open(settings.bundle)
        on_cuda = Sessions(bundle, "cuda")
        on_cpu = Sessions(bundle, "cpu")
    films = gpu_check.films()
    agreement = gpu_check.agreement(on_cuda, on_cpu, films)
    out.print(f"Bundle {bundle.manifest.id}, on {settings.threads} threads")
    out.print(f"{agreement}.", soft_wrap=True)
    for name, sessions in (("GPU", on_cuda), ("CPU", on_cpu)):
        rate = gpu_check.frames_a_second(sessions, films, settings.threads, seconds)
        out.print(f"{name}: {rate:.0f} frames/s")
    if not agreement.is_good:
        fail("The GPU disagrees with the CPU. Set PAINWATCH_DEVICE=cpu.")
    out.print("The GPU agrees with the CPU.")


def _in_file(path: Path) -> "Settings":
    from pydantic import SecretStr

    from painwatch.settings import Settings

    return Settings(database_url=SecretStr(f"sqlite:///{path.resolve()}"))


def _copy(source: "Settings", target: "Settings", migrate: bool) -> str:
    """Copies a database, and says how many rows of each table that was."""
    from painwatch.store.copy import copy
    from painwatch.store.database import Database

    with (
        closing(Database(source, create=False, migrate=False)) as one,
        closing(Database(target, migrate=False)) as other,
    ):
        counts = copy(one, other, migrate)
    return ", ".join(f"{count} {table}" for table, count in counts.items() if count) or "no rows"


def _audit_backup(settings: "Settings") -> None:
    """Notes a backup as an export. An older release's database is left exactly as it is."""
    from painwatch.store import audit, schema
    from painwatch.store.database import UNAVAILABLE, Database, DatabaseError, reason

    try:
        with closing(Database(settings, migrate=False)) as database:
            if database.schema() == schema.latest():
                with database.write(locked=False) as connection:
                    audit.add(connection, operator(), "export", format="backup")
    except (DatabaseError, *UNAVAILABLE) as error:
        # A full or read-only database is the very one that must be backed up.
        err.print(f"The backup is not in the audit log: {reason(error)}")


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="A new SQLite file.")]) -> None:
    """Copy the database, SQLite or PostgreSQL, into one file, while servers go on."""
    from painwatch.settings import Settings
    from painwatch.store.database import DatabaseError

    if file.exists():
        fail(f"{file} exists already")
    # Under another name until it is whole, so that half a backup never passes for one.
    part = file.with_name(f"{file.name}.part")
    with reporting(DatabaseError):
        part.unlink(missing_ok=True)
        try:
            copied = _copy(Settings.from_environment(), _in_file(part), migrate=False)
            part.replace(file)
        finally:
            part.unlink(missing_ok=True)
    _audit_backup(Settings.from_environment())
    out.print(f"Wrote {copied} to {file}", soft_wrap=True)


@app.command()
def load(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="A backup, or a painwatch.db.")
    ],
) -> None:
    """Fill the configured, empty database from a file: a restore, or a move to PostgreSQL."""
    from painwatch.settings import Settings
    from painwatch.store.database import DatabaseError

    with reporting(DatabaseError):
        copied = _copy(_in_file(file), Settings.from_environment(), migrate=True)
    out.print(f"Loaded {copied}", soft_wrap=True)
