"""What a channel is given to send."""

import json
import zlib
from dataclasses import dataclass
from datetime import datetime

from painwatch.core.alarm import Alarm

TIMEOUT_SECONDS = 5.0
"""Seconds that a receiver has to answer."""


class NotDeliveredError(Exception):
    """Its text is shown to staff, so it never holds a URL or what the receiver sent."""


@dataclass(frozen=True)
class Message:
    """One event for one destination."""

    id: str
    """The same in every attempt, so that a receiver can drop repeats."""
    type: str
    time: datetime
    alarm: Alarm | None = None
    """None in a test message."""
    before: Alarm | None = None
    """The alarm as this destination last heard of it."""

    @classmethod
    def of(
        cls, event: str, kind: str, time: datetime, alarm: Alarm, before: Alarm | None
    ) -> "Message":
        """Returns the message for the event with this id.

        One that calls for a nurse has the same id whether or not it was stored yet.
        """
        if kind == "alarm.raised":
            return cls(alarm.uid, kind, time, alarm, before)
        if kind == "alarm.escalated":
            # The last step is taken again for a repeat, a higher level or another ward.
            occasion = (alarm.escalation, alarm.repeats, alarm.level, alarm.ward)
            event = f"step{zlib.crc32(json.dumps(occasion).encode()):08x}"
        return cls(f"{alarm.uid}-{event}", kind, time, alarm, before)
