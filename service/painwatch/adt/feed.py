"""Carries out each message of the feed, and answers it once that is committed."""

import logging

from painwatch import metrics
from painwatch.adt import events
from painwatch.adt.config import FeedConfig
from painwatch.adt.message import Fault, Message, RefusedError, ack
from painwatch.monitor.health import DatabaseHealth
from painwatch.monitor.ward import Ward
from painwatch.store import admissions
from painwatch.store.database import UNAVAILABLE
from painwatch.store.errors import NoSuchBedError
from painwatch.store.store import Store

log = logging.getLogger(__name__)

_UNAVAILABLE = "the database is not available: send it again"


class Feed:
    """Turns a block from a sender's connection into changes of beds, and an ACK."""

    def __init__(
        self, config: FeedConfig, store: Store, ward: Ward, health: DatabaseHealth
    ) -> None:
        self._config = config
        self._store = store
        self._ward = ward
        self._health = health

    async def answer(self, block: bytes, address: str) -> bytes | None:
        """Returns the ACK, unless the message asks for none."""
        message = None
        refusal = None
        try:
            message = Message(block)
            await self._carry_out(message, address)
        except RefusedError as refused:
            log.warning("An ADT message from %s is refused: %s", address, refused)
            refusal = refused
        except Exception:
            log.exception("An ADT message from %s failed", address)
            refusal = RefusedError(Fault.INTERNAL, "the server failed on it", is_rejected=True)
        metrics.ADT_MESSAGES.labels("refused" if refusal else "accepted").inc()
        return ack(message, refusal)

    async def _carry_out(self, message: Message, address: str) -> None:
        sender = events.sender_of(message, self._config, address)
        news = events.news_of(message, self._config)
        if not news:
            return
        # After an outage, the alarms that waited are stored before any discharge.
        if not self._health.settled:
            raise RefusedError(Fault.INTERNAL, _UNAVAILABLE, is_rejected=True)
        who = f"{sender.application} (ADT feed)"
        digest = events.digest_of(message, news)
        try:
            outcome = await self._store.write(admissions.apply, who, digest, news)
        except NoSuchBedError as missing:
            raise RefusedError(Fault.UNKNOWN_KEY, str(missing)) from None
        except UNAVAILABLE:
            raise RefusedError(Fault.INTERNAL, _UNAVAILABLE, is_rejected=True) from None
        self._ward.load(outcome.beds)
        if outcome.conflict:
            raise RefusedError(Fault.LOCKED, outcome.conflict)
