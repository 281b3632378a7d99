"""Tells the operator when this server's alarms would reach nobody, and when it is well."""

import asyncio
import logging

import httpx
from pydantic import HttpUrl

from painwatch import metrics
from painwatch.delivery import webhook
from painwatch.delivery.listeners import Listeners
from painwatch.monitor.health import DatabaseHealth
from painwatch.monitor.ward import Ward
from painwatch.monitor.workers import Workers
from painwatch.times import now

log = logging.getLogger(__name__)


class Watchdog:
    """Watches the server itself."""

    def __init__(
        self,
        ward: Ward,
        workers: Workers,
        health: DatabaseHealth,
        listeners: Listeners,
        heartbeat_url: HttpUrl | None,
    ) -> None:
        self._ward = ward
        self._workers = workers
        self._health = health
        self._listeners = listeners
        self._heartbeat_url = heartbeat_url
        self._unheard: set[str] = set()

    @property
    def alive(self) -> bool:
        """False when only a restart helps."""
        return not self._workers.stuck

    @property
    def ready(self) -> bool:
        """Whether it can both score and store."""
        return self.alive and not self._health.down

    async def warn_of_unheard_beds(self) -> None:
        """Logs each watched bed once, when nobody would get its alarms."""
        watched = [each.bed for each in self._ward.streaming() if each.bed.is_watched(now())]
        live = [bed for bed in watched if not bed.in_shadow]
        metrics.IN_SHADOW.set(len(watched) - len(live))
        unheard = {bed.name for bed in live if not self._listeners.would_hear(bed)}
        new = sorted(unheard - self._unheard)
        if new:
            log.warning("Nobody is listening for the alarms of bed %s", ", ".join(new[:20]))
        self._unheard = unheard
        metrics.UNHEARD.set(len(unheard))

    async def fetch_heartbeat_url(self) -> None:
        """Tells the operator's monitoring that the server is ready. A dead one cannot tell."""
        if self._heartbeat_url is None or not self.ready:
            return
        try:
            response = await asyncio.to_thread(webhook.client().get, str(self._heartbeat_url))
            response.raise_for_status()
        except httpx.HTTPError as error:
            log.warning("The heartbeat did not get through: %s", type(error).__name__)
