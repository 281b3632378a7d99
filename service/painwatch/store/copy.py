"""Copies one database into another, of either kind."""

from sqlalchemy import Integer, func, literal, select

from painwatch.store.database import Database, DatabaseError
from painwatch.store.tables import metadata, servers

_ROWS = 5000


def copy(source: Database, target: Database) -> dict[str, int]:
    """All or nothing, as of one moment, while servers go on writing. Returns each table's rows."""
    tables, counts = [table for table in metadata.sorted_tables if table is not servers], {}
    with source.snapshot() as reading, target.write(long=True) as writing:
        if any(writing.scalar(select(literal(1)).select_from(t).limit(1)) for t in tables):
            raise DatabaseError("The target database is not empty, and nothing was copied")
        for table in tables:
            counts[table.name] = 0
            rows = reading.execute(select(table).execution_options(yield_per=_ROWS)).mappings()
            for part in rows.partitions():
                writing.execute(table.insert(), [dict(row) for row in part])
                counts[table.name] += len(part)
            numbered = "id" in table.c and isinstance(table.c.id.type, Integer)
            if numbered and counts[table.name] and writing.dialect.name == "postgresql":
                sequence = func.pg_get_serial_sequence(table.name, "id")
                writing.execute(select(func.setval(sequence, func.max(table.c.id))))
    return counts
