"""The servers that share this database. One clock judges them all: the database's."""

from typing import NamedTuple

from sqlalchemy import Connection, Double, Select, cast, func, select

from painwatch.store.tables import servers

DEAD_AFTER_SECONDS = 2.5


class Peer(NamedTuple):
    """A server's latest heartbeat."""

    seen: float
    report: str


_CLOCKS = {
    "sqlite": select((func.julianday("now", type_=Double) - 2440587.5) * 86400),
    "postgresql": select(cast(func.extract("epoch", func.clock_timestamp()), Double)),
}


def clock(connection: Connection) -> float:
    """Returns the database's time, in seconds since 1970."""
    return float(connection.execute(_CLOCKS[connection.dialect.name]).scalar_one())


def beat(connection: Connection, server: str, report: str) -> None:
    """Says that a server is alive, with its report for the others."""
    time = clock(connection)
    row = {"seen": time, "report": report}
    if not connection.execute(servers.update().where(servers.c.id == server), row).rowcount:
        connection.execute(servers.delete().where(servers.c.seen < time - 3600))
        connection.execute(servers.insert(), {"id": server, **row})


def leave(connection: Connection, server: str) -> None:
    """Says that a server has stopped, so that others take its beds at once."""
    connection.execute(servers.delete().where(servers.c.id == server))


def living(time: float) -> Select[str]:
    """Selects the living servers. A row from the future was written before the clock went back."""
    recent = servers.c.seen.between(time - DEAD_AFTER_SECONDS, time + DEAD_AFTER_SECONDS)
    return select(servers.c.id).where(recent)


def alive(connection: Connection) -> dict[str, Peer]:
    """Returns the living servers by their ids."""
    query = living(clock(connection)).add_columns(servers.c.seen, servers.c.report)
    return {id: Peer(seen, report) for id, seen, report in connection.execute(query)}
