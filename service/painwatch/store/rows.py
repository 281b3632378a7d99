"""Inserts that SQLite and PostgreSQL spell in their own dialects."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Insert, Table
from sqlalchemy.dialects import postgresql, sqlite

Row = Mapping[str, object]

_DIALECTS: dict[str, Any] = {"sqlite": sqlite.insert, "postgresql": postgresql.insert}


def upsert(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Inserts whole rows, in the place of any with the same key."""
    if rows:
        connection.execute(_insert(connection.dialect.name, table, replace=True), rows)


def insert_missing(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Inserts the rows whose key is not taken yet."""
    if rows:
        connection.execute(_insert(connection.dialect.name, table, replace=False), rows)


def insert_new(
    connection: Connection, table: Table, rows: Sequence[Row], *returning: ColumnElement[Any]
) -> Sequence[Any]:
    """Like `insert_missing`, and returns these columns of the rows that were missing."""
    if not rows:
        return []
    insert = _insert(connection.dialect.name, table, replace=False)
    return connection.execute(insert.returning(*returning), rows).all()


def add_to(connection: Connection, column: Column[Any], rows: Sequence[Row]) -> None:
    """Inserts rows. Where the key is taken, it adds to that row's `column`."""
    if rows:
        insert = _DIALECTS[connection.dialect.name](column.table)
        total = {column.name: column + insert.excluded[column.name]}
        key = column.table.primary_key.columns
        connection.execute(insert.on_conflict_do_update(index_elements=key, set_=total), rows)


@cache
def _insert(dialect: str, table: Table, replace: bool) -> Insert:
    insert: sqlite.Insert | postgresql.Insert = _DIALECTS[dialect](table)
    if not replace:
        return insert.on_conflict_do_nothing()
    values = {c.name: insert.excluded[c.name] for c in table.columns if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=table.primary_key.columns, set_=values)
