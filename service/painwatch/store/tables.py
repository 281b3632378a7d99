"""The schema. A change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    String,
    Table,
    TypeDecorator,
)


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops a time's zone, so times are stored as plain UTC everywhere."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


_Id = BigInteger().with_variant(Integer, "sqlite")
metadata = MetaData()

beds = Table(
    "beds",
    metadata,
    Column("name", String, primary_key=True),
    Column("ward", String),
    Column("options", JSON, nullable=False),
    Column("resting", JSON(none_as_null=True)),
    Column("had_camera", Boolean, nullable=False),
)

readings = Table(
    "readings",
    metadata,
    Column("bed", ForeignKey("beds.name"), primary_key=True),
    Column("second", BigInteger, primary_key=True),
    Column("status", String, nullable=False),
    Column("level", SmallInteger),
    Column("score", Float),
    Column("vas", Float),
    Column("frames", Integer, nullable=False),
    Column("scored", Integer, nullable=False),
    sqlite_with_rowid=False,
)

alarms = Table(
    "alarms",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("bed", ForeignKey("beds.name"), nullable=False),
    Column("ward", String),
    Column("kind", String, nullable=False),
    Column("cause", String, nullable=False),
    Column("state", String, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("frame", BigInteger),
    Column("level", String),
    Column("vas", Float),
    Column("bundle", String, nullable=False),
    Column("ended_at", UtcTime),
    Column("acknowledged_at", UtcTime),
    Column("acknowledged_by", String),
    Index("alarms_by_bed", "bed", "id"),
    Index("alarms_by_ward", "ward", "id"),
    Index("alarms_by_state", "state", "id"),
    Index("alarms_by_time", "time"),
    Index("alarms_going_on", "ended_at", "bed"),
    sqlite_autoincrement=True,
)

pictures = Table(
    "pictures",
    metadata,
    Column("alarm", _Id, ForeignKey("alarms.id"), primary_key=True, autoincrement=False),
    Column("jpeg", LargeBinary, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("type", String, nullable=False),
    Column("ward", String),
    Column("data", String, nullable=False),
    sqlite_autoincrement=True,
)

credentials = Table(
    "credentials",
    metadata,
    Column("name", String, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("role", String, nullable=False),
    Column("bed", String),
    Column("wards", JSON(none_as_null=True)),
    Column("created_at", UtcTime, nullable=False),
)
