"""`painwatch token`. It works on the database, whether or not a server is running."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from painwatch.cli.console import fail, operator, out, reporting

if TYPE_CHECKING:
    from painwatch.store.database import Connection

app = typer.Typer(help="Create, list and revoke credentials.", no_args_is_help=True)

_FIRST_SCHEMA_WITH_AUDIT = "0002"


@contextmanager
def _connection() -> Iterator["Connection"]:
    from painwatch.core.actions import ConflictError
    from painwatch.settings import Settings
    from painwatch.store.database import Database, DatabaseError
    from painwatch.store.errors import NotFoundError

    with (
        reporting(DatabaseError, ConflictError, NotFoundError),
        closing(Database(Settings.from_environment(), migrate=False)) as database,
    ):
        # Only a server migrates what holds data, since an older release may still be running.
        found = database.schema()
        if found is None:
            database.migrate()
        elif found < _FIRST_SCHEMA_WITH_AUDIT:
            fail("the database is of release 0.1: back it up, and start `painwatch serve` once")
        with database.write() as connection:
            yield connection


@app.command()
def create(
    name: Annotated[
        str, typer.Argument(help="Whose it is. Acknowledgements are recorded under it.")
    ],
    role: Annotated[str, typer.Option(help="admin, nurse, dashboard or camera.")],
    bed: Annotated[str | None, typer.Option(help="The bed of a camera.")] = None,
    ward: Annotated[
        list[str] | None, typer.Option(help="Limit it to this ward; repeatable.")
    ] = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    from pydantic import ValidationError

    from painwatch.store import credentials

    try:
        fields = {"name": name, "role": role, "bed": bed, "wards": ward or None}
        credential = credentials.Credential.model_validate(fields)
    except ValidationError as error:
        fail("; ".join(": ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors()))
    with _connection() as connection:
        token = credentials.create(connection, credential, operator())
    print(token)


@app.command("list")
def show() -> None:
    """List the credentials."""
    from painwatch.store import credentials

    table = Table("Name", "Role", "Limited to")
    with _connection() as connection:
        for each in credentials.find_all(connection):
            table.add_row(each.name, each.role, each.bed or ", ".join(each.wards or []))
    out.print(table)


@app.command()
def revoke(name: str) -> None:
    """Revoke a credential. Its open streams end within five seconds."""
    from painwatch.store import credentials

    with _connection() as connection:
        credentials.revoke(connection, name, operator(), may_be_last_admin=True)
