"""Says which schema a database has, and migrates it."""

from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection


def _migrations() -> Path:
    """Finds the migrations: beside the package in a wheel, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    installed = package.with_name("painwatch_migrations")
    if installed.is_dir():
        return installed
    return package.parents[1] / "migrations"


@cache
def known() -> list[str]:
    """Returns every schema that this release knows, oldest first."""
    return sorted(each.revision for each in ScriptDirectory(_migrations()).walk_revisions())


def latest() -> str:
    """Returns the schema that this release serves."""
    return known()[-1]


def of(connection: Connection) -> str | None:
    """Returns a database's schema, or None if it has no tables yet."""
    return MigrationContext.configure(connection).get_current_revision()


def migrate(connection: Connection, to: str) -> None:
    """Brings a database up to a schema, inside the caller's transaction."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_migrations()).replace("%", "%%"))
    command.upgrade(config, to)
