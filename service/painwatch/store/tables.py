"""The schema. A change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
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
    false,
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
_Json = JSON(none_as_null=True)
metadata = MetaData()

beds = Table(
    "beds",
    metadata,
    Column("name", String, primary_key=True),
    Column("ward", String),
    Column("options", JSON, nullable=False),
    Column("resting", _Json),
    Column("version", BigInteger, nullable=False, server_default="1"),
    Column("stay", BigInteger),
    Column("pause", _Json),
    Column("owner", String),
    Column("claim", String),
    Column("claimed_at", UtcTime),
    Column("vacant", Boolean, nullable=False, server_default=false()),
    Column("stay_limits", _Json),
    Column("corrections", _Json),
    Column("baseline_revision", Integer, nullable=False, server_default="0"),
    Column("whose_face", _Json),
    Column("charting", _Json),
)

wards = Table(
    "wards",
    metadata,
    Column("name", String, primary_key=True),
    Column("rules", JSON, nullable=False),
)

stays = Table(
    "stays",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("bed", ForeignKey("beds.name"), nullable=False),
    Column("ward", String),
    Column("patient", String),
    Column("admitted_at", UtcTime, nullable=False),
    Column("discharged_at", UtcTime),
    Column("recorded_at", UtcTime, nullable=False),
    Column("moved_at", UtcTime),
    Index("stays_by_bed", "bed", "id"),
    Index("stays_by_patient", "patient"),
    sqlite_autoincrement=True,
)

placements = Table(
    "placements",
    metadata,
    Column("stay", BigInteger, primary_key=True),
    Column("since", UtcTime, primary_key=True),
    Column("bed", String, nullable=False),
    Column("ward", String),
)

readings = Table(
    "readings",
    metadata,
    Column("stay", BigInteger, primary_key=True),
    Column("second", BigInteger, primary_key=True),
    Column("status", String, nullable=False),
    Column("level", SmallInteger),
    Column("score", Float),
    Column("vas", Float),
    Column("frames", Integer, nullable=False),
    Column("scored", Integer, nullable=False),
    sqlite_with_rowid=False,
)

features = Table(
    "features",
    metadata,
    Column("stay", BigInteger, primary_key=True),
    Column("second", BigInteger, primary_key=True),
    Column("bundle", String, nullable=False),
    Column("packed", LargeBinary, nullable=False),
    Column("cues", LargeBinary),
    sqlite_with_rowid=False,
)

margins = Table(
    "margins",
    metadata,
    Column("stay", BigInteger, primary_key=True),
    Column("second", BigInteger, primary_key=True),
    Column("limits", LargeBinary, nullable=False),
    Column("frames", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

quarters = Table(
    "quarters",
    metadata,
    Column("stay", BigInteger, primary_key=True),
    Column("quarter", BigInteger, primary_key=True),
    Column("seconds_seen", Double, nullable=False),
    sqlite_with_rowid=False,
)

gaps = Table(
    "gaps",
    metadata,
    Column("stay", BigInteger, primary_key=True),
    Column("since", UtcTime, primary_key=True),
    Column("until", UtcTime),
    Column("reason", String, nullable=False),
    Index("gaps_by_end", "stay", "until"),
    sqlite_with_rowid=False,
)

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("stay", BigInteger, primary_key=True),
    Column("bundle", String, primary_key=True),
    Column("bed", String, nullable=False),
    Column("claim", String, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("baseline", JSON, nullable=False),
    Column("sight", JSON, nullable=False),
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
    Column("uid", String),
    Column("stay", BigInteger),
    Column("patient", String),
    Column("detail", String),
    Column("signs", _Json),
    Column("escalation", Integer, nullable=False, server_default="0"),
    Column("escalates_at", UtcTime),
    Column("silenced_until", UtcTime),
    Column("note", String),
    Column("verdict", String),
    Column("nurse_score", Integer),
    Column("level_now", String),
    Column("repeats", Integer, nullable=False, server_default="0"),
    Column("end_reason", String),
    Column("findings_by", _Json),
    Column("face", _Json),
    Column("shadow", Boolean, nullable=False, server_default=false()),
    Index("alarms_by_uid", "uid", unique=True),
    Index("alarms_by_stay", "stay", "id"),
    Index("alarms_by_kind", "kind", "id"),
    Index("alarms_by_bed", "bed", "id"),
    Index("alarms_by_ward", "ward", "id"),
    Index("alarms_by_state", "state", "id"),
    Index("alarms_by_time", "time"),
    Index("alarms_going_on", "ended_at", "bed"),
    sqlite_autoincrement=True,
)

episodes = Table(
    "episodes",
    metadata,
    Column("alarm", BigInteger, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("time", UtcTime, nullable=False),
    Column("frame", BigInteger),
    Column("level", String, nullable=False),
    Column("level_lately", String, nullable=False),
    Column("vas", Float),
    Column("ended_at", UtcTime),
    Column("end_reason", String),
    sqlite_with_rowid=False,
)

assessments = Table(
    "assessments",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("stay", BigInteger),
    Column("alarm", BigInteger),
    Column("by", String, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("recorded_at", UtcTime, nullable=False),
    Column("scale", String),
    Column("score", Integer),
    Column("verdict", String),
    Column("note", String),
    Column("clears", JSON, nullable=False),
    Column("blind", Boolean, nullable=False, server_default=false()),
    Column("taken_back_at", UtcTime),
    Column("taken_back_by", String),
    Index("assessments_by_stay", "stay", "id"),
    Index("assessments_by_alarm", "alarm"),
    Index("assessments_by_time", "time", "id"),
    sqlite_autoincrement=True,
)

interventions = Table(
    "interventions",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("stay", BigInteger, nullable=False),
    Column("by", String, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("recorded_at", UtcTime, nullable=False),
    Column("what", String, nullable=False),
    Column("reassess_minutes", Double),
    Column("taken_back_at", UtcTime),
    Column("taken_back_by", String),
    Index("interventions_by_stay", "stay", "id"),
    sqlite_autoincrement=True,
)

tunings = Table(
    "tunings",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("ward", String, nullable=False),
    Column("by", String, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("since", UtcTime, nullable=False),
    Column("until", UtcTime, nullable=False),
    Column("seen", Double, nullable=False),
    Column("progress", Double, nullable=False),
    Column("error", String),
    Column("result", _Json),
    sqlite_autoincrement=True,
)

adjustments = Table(
    "adjustments",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("ward", String, nullable=False),
    Column("by", String, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("tuning", BigInteger, nullable=False),
    Column("limits", JSON, nullable=False),
    Column("fit", _Json),
    Column("before", JSON, nullable=False),
    Column("undone_at", UtcTime),
    Column("undone_by", String),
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
    Column("alarm", BigInteger),
    Column("time", UtcTime),
    Column("former_ward", String),
    Index("events_by_alarm", "alarm"),
    Index("events_by_time", "time"),
    sqlite_autoincrement=True,
)

credentials = Table(
    "credentials",
    metadata,
    Column("name", String, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("role", String, nullable=False),
    Column("bed", String),
    Column("wards", _Json),
    Column("created_at", UtcTime, nullable=False),
)

session_keys = Table("session_keys", metadata, Column("key", String, primary_key=True))

ended_sessions = Table(
    "ended_sessions",
    metadata,
    Column("id", String, primary_key=True),
    Column("ended_at", UtcTime, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("time", UtcTime, nullable=False),
    Column("who", String, nullable=False),
    Column("action", String, nullable=False),
    Column("bed", String),
    Column("ward", String),
    Column("detail", JSON, nullable=False),
    sqlite_autoincrement=True,
)

servers = Table(
    "servers",
    metadata,
    Column("id", String, primary_key=True),
    Column("seen", Double, nullable=False),
    Column("report", String, nullable=False),
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    Column("bed", String, nullable=False),
    Column("asked_at", Double, nullable=False),
    Column("sealed", LargeBinary),
)

recorders = Table(
    "recorders",
    metadata,
    Column("server", String, primary_key=True),
    Column("committed", BigInteger, nullable=False),
)

adt_messages = Table(
    "adt_messages",
    metadata,
    Column("digest", String, primary_key=True),
    Column("time", UtcTime, nullable=False),
    Column("named_stay", BigInteger),
)

expected_patients = Table(
    "expected_patients",
    metadata,
    Column("bed", String, primary_key=True),
    Column("patient", String, nullable=False),
    Column("since", UtcTime, nullable=False),
)

destinations = Table(
    "destinations",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("name", String),
    Column("channel", String, nullable=False),
    Column("url", String, nullable=False),
    Column("secret", String, nullable=False),
    Column("wards", _Json),
    Column("beds", _Json),
    Column("kinds", _Json),
    Column("step", Integer, nullable=False),
    Column("failing_since", Double),
    Column("deleted_at", UtcTime),
    sqlite_autoincrement=True,
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("destination", _Id, ForeignKey("destinations.id"), primary_key=True),
    Column("event", _Id, ForeignKey("events.id"), primary_key=True),
    Column("alarm", BigInteger, nullable=False),
    Column("due", Double),
    Column("server", String),
    Column("attempts", Integer, nullable=False),
    Column("error", String),
    Column("delivered_at", UtcTime),
    Index("deliveries_due", "destination", "due"),
    Index("deliveries_by_alarm", "alarm"),
    Index("deliveries_by_event", "event"),
    Index("deliveries_waiting", "delivered_at", "destination"),
)
