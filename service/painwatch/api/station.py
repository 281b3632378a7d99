"""Keeps a nurses' station up to date over a WebSocket, which browsers do not ration among tabs.

Each message is the whole truth and not a change, so a page can never be left with a stale alarm.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field

from painwatch.api import parts
from painwatch.api.access import Reader, authorise, key_of_socket, refuse_socket
from painwatch.api.beds import BedState, BedStates
from painwatch.core.alarm import Alarm
from painwatch.delivery.listeners import TooManyError
from painwatch.store.credentials import Credential, Role
from painwatch.times import Time, now

router = APIRouter(tags=["beds"])

_BEDS_SECONDS = 1.0
_ALARMS_SECONDS = 0.1
_REPLY_SECONDS = 30.0
_SOUNDING_COUNTS_FOR_SECONDS = 4.0


class Station(BaseModel):
    """All that a station shows of the present."""

    time: Time
    beds: list[BedState]
    alarms: list[Alarm] = Field(description="The live ones that are not resolved")
    database_down: bool
    made_up: bool = Field(description="True in the demo")


@dataclass(frozen=True)
class _Present:
    """Reads the present from this server's memory."""

    ward: parts.Ward
    states: BedStates
    hub: parts.Hub
    health: parts.Health
    made_up: parts.MadeUp

    def alarms(self, viewer: Credential) -> list[Alarm]:
        """An alarm that is not committed is shown only once listeners have been told of it."""
        is_ahead = self.health.down or self.hub.has_unstored
        return [
            alarm
            for live in self.ward.beds.values()
            for alarm in (live.marked_alarms() if is_ahead else live.stored.alarms)
            if viewer.sees(alarm.ward) and not alarm.shadow
        ]

    def station(self, viewer: Credential) -> Station:
        """Returns what `viewer` may see."""
        beds = [live for live in self.ward.beds.values() if viewer.sees(live.bed.ward)]
        return Station(
            time=now(),
            beds=[self.states.of(live) for live in beds],
            alarms=self.alarms(viewer),
            database_down=self.health.down,
            made_up=self.made_up,
        )


async def _present(
    ward: parts.Ward, states: BedStates, hub: parts.Hub, health: parts.Health, made_up: parts.MadeUp
) -> _Present:
    return _Present(ward, states, hub, health, made_up)


Present = Annotated[_Present, Depends(_present)]


@router.get("/v1/station")
async def get_station(caller: Reader, present: Present) -> Station:
    """Every bed and open alarm. A WebSocket to this path is sent the same, again and again."""
    return present.station(caller)


@router.websocket("/v1/station")
async def follow_station(
    socket: WebSocket, keyring: parts.Keyring, listeners: parts.Listeners, present: Present
) -> None:
    """Sends the present each second and when an alarm changes, but only after each reply."""
    key = key_of_socket(socket, keyring)
    try:
        viewer = await authorise(keyring, key, Role.NURSE, Role.DASHBOARD)
        with listeners.counted(viewer), suppress(WebSocketDisconnect, TimeoutError, RuntimeError):
            await socket.accept()
            while keyring.recall(key) == viewer:
                station = present.station(viewer)
                async with asyncio.timeout(_REPLY_SECONDS):
                    await socket.send_text(station.model_dump_json())
                    reply = await socket.receive()
                if reply["type"] != "websocket.receive":
                    return
                # An admin who sets a ward up is not the one who answers its alarms.
                if reply.get("text") == "sounding" and viewer.role is not Role.ADMIN:
                    listeners.polled(viewer.wards, _SOUNDING_COUNTS_FOR_SECONDS)
                await _wait_for_news(present, viewer, station.alarms)
            await socket.close(4401, "this login has ended")
    except HTTPException as refusal:
        await refuse_socket(socket, refusal)
    except TooManyError as error:
        await refuse_socket(socket, HTTPException(429, str(error)))


async def _wait_for_news(present: _Present, viewer: Credential, sent: list[Alarm]) -> None:
    until = time.monotonic() + _BEDS_SECONDS
    while True:
        await asyncio.sleep(_ALARMS_SECONDS)
        if time.monotonic() >= until or present.alarms(viewer) != sent:
            return
