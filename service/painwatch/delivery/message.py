"""What a channel is given to send."""

from dataclasses import dataclass
from datetime import datetime

from painwatch.core.alarm import Alarm

TIMEOUT_SECONDS = 5.0
"""Seconds that a receiver has to answer."""


class NotDeliveredError(Exception):
    """Its text is shown to staff, so it never holds a URL or what the receiver sent."""


@dataclass(frozen=True)
class Message:
    id: str
    """The same in every attempt, and whether or not the alarm was stored yet."""
    type: str
    time: datetime
    alarm: Alarm | None = None
    """None in a test message."""

    @classmethod
    def of(cls, event: int | None, kind: str, time: datetime, alarm: Alarm) -> "Message":
        return cls(
            alarm.uid if kind == "alarm.raised" else f"{alarm.uid}-{event}", kind, time, alarm
        )
