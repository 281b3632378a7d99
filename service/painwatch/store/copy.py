"""Copies one database into another, of either kind."""

from sqlalchemy import Connection, Integer, Table, func, literal, select
from sqlalchemy.exc import DBAPIError

from painwatch.store.database import Database, DatabaseError
from painwatch.store.tables import metadata, recorders, servers, snapshots

_ROWS = 5000
_OF_RUNNING_SERVERS = (servers, recorders, snapshots)


def copy(source: Database, target: Database) -> dict[str, int]:
    """Copies all or nothing, as of one moment, while servers go on. Returns each table's rows."""
    tables = [table for table in metadata.sorted_tables if table not in _OF_RUNNING_SERVERS]
    try:
        with source.snapshot() as reading, target.write(long=True) as writing:
            for table in tables:
                if writing.scalar(select(literal(1)).select_from(table).limit(1)):
                    raise DatabaseError("The target database is not empty, and nothing was copied")
            return {table.name: _copy_table(table, reading, writing) for table in tables}
    except DBAPIError as error:
        raise DatabaseError(f"Nothing was copied: {error.orig}") from None


def _copy_table(table: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    rows = reading.execute(select(table).execution_options(yield_per=_ROWS)).mappings()
    for part in rows.partitions():
        writing.execute(table.insert(), [dict(row) for row in part])
        count += len(part)
    is_numbered = "id" in table.c and isinstance(table.c.id.type, Integer)
    if is_numbered and count and writing.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(table.name, "id")
        writing.execute(select(func.setval(sequence, func.max(table.c.id))))
    return count
