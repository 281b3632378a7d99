"""Inserts that SQLite and PostgreSQL spell in their own dialects."""

from collections.abc import Mapping, Sequence
from functools import cache

from sqlalchemy import Connection, Insert, Table
from sqlalchemy.dialects import postgresql, sqlite

Row = Mapping[str, object]


def upsert(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Inserts whole rows, in the place of any with the same key."""
    if rows:
        connection.execute(_insert(connection.dialect.name, table, replace=True), rows)


def insert_missing(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Inserts the rows whose key is not taken yet."""
    if rows:
        connection.execute(_insert(connection.dialect.name, table, replace=False), rows)


@cache
def _insert(dialect: str, table: Table, replace: bool) -> Insert:
    insert = sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
    if not replace:
        return insert.on_conflict_do_nothing()
    values = {c.name: insert.excluded[c.name] for c in table.columns if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=table.primary_key.columns, set_=values)
