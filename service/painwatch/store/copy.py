"""Copies one database into another, of either kind. The source is never changed."""

from typing import Any

from sqlalchemy import JSON, Connection, Integer, MetaData, Table, event, func, literal, select

from painwatch.store import schema, tables
from painwatch.store.database import UNAVAILABLE, Database, DatabaseError, reason

_ROWS = 5000
_OF_RUNNING_SERVERS = (tables.servers.name, tables.snapshots.name)
_FILLED_BY_A_START = (*_OF_RUNNING_SERVERS, tables.session_keys.name)


def copy(source: Database, target: Database, migrate: bool) -> dict[str, int]:
    """Copies all or nothing, as of one moment, while servers go on. Returns each table's rows.

    The copy keeps the source's schema, so that an older release can open it, unless `migrate`.
    """
    if source.schema() is None:
        raise DatabaseError(f"{source.address} is not a Painwatch database")
    target.schema()
    try:
        with source.snapshot(seconds=None) as reading, target.write(seconds=None) as writing:
            _prepare(writing, str(schema.of(reading)))
            sources = _reflect(reading).tables
            counts = {
                table.name: _copy_table(sources[table.name], table, reading, writing)
                for table in _reflect(writing).sorted_tables
                if table.name not in _OF_RUNNING_SERVERS
            }
            if migrate:
                schema.migrate(writing, schema.latest())
    except UNAVAILABLE as error:
        raise DatabaseError(f"Nothing was copied: {reason(error)}") from None
    return counts


def _prepare(target: Connection, revision: str) -> None:
    """Gives an empty database the tables of this schema."""
    present = _reflect(target)
    for table in present.sorted_tables:
        has_rows = target.scalar(select(literal(1)).select_from(table).limit(1))
        if has_rows and table.name not in _FILLED_BY_A_START:
            raise DatabaseError("The target database is not empty, and nothing was copied")
    if tables.session_keys.name in present.tables:
        target.execute(tables.session_keys.delete())
    if schema.of(target) not in (None, revision):
        present.drop_all(target)
        target.exec_driver_sql("DROP TABLE alembic_version")
    schema.migrate(target, revision)


def _reflect(connection: Connection) -> MetaData:
    """Returns Painwatch's tables as this database has them."""
    found = MetaData()
    event.listen(found, "column_reflect", _keep_nulls)
    found.reflect(connection, only=lambda name, _: name in tables.metadata.tables)
    return found


def _keep_nulls(_: object, __: object, column: dict[str, Any]) -> None:
    if isinstance(column["type"], JSON):
        column["type"] = JSON(none_as_null=True)


def _copy_table(source: Table, target: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    rows = reading.execute(select(source).execution_options(yield_per=_ROWS)).mappings()
    for part in rows.partitions():
        writing.execute(target.insert(), [dict(row) for row in part])
        count += len(part)
    is_numbered = "id" in target.c and isinstance(target.c.id.type, Integer)
    if is_numbered and count and writing.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(target.name, "id")
        writing.execute(select(func.setval(sequence, func.max(target.c.id))))
    return count
