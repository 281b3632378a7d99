"""The parts of the running server, as types that a route's parameters can ask for."""

from collections.abc import Awaitable, Callable
from operator import attrgetter
from typing import Annotated, Any

from fastapi import Depends
from fastapi.requests import HTTPConnection

from painmodels import sessions
from painwatch.api import keyring, watchdog
from painwatch.delivery import courier, hub, listeners
from painwatch.monitor import answers, coordinator, engine, health, intake, snapshots, ward, workers
from painwatch.pilot import reporter, tuner
from painwatch.store import store


def _part(name: str) -> Any:
    part_of = attrgetter(name)

    async def get(connection: HTTPConnection) -> object:
        return part_of(connection.app.state.service)

    return Depends(get)


Answers = Annotated[answers.Answers, _part("answers")]
Coordinator = Annotated[coordinator.Coordinator, _part("coordinator")]
Courier = Annotated[courier.Courier, _part("courier")]
Engine = Annotated[engine.Engine, _part("engine")]
Health = Annotated[health.DatabaseHealth, _part("health")]
History = Annotated[store.Store, _part("lanes.history")]
Hub = Annotated[hub.Hub, _part("hub")]
Intake = Annotated[intake.Intake, _part("intake")]
KeepOnDisk = Annotated[Callable[[], Awaitable[None]], _part("keep_on_disk")]
Keyring = Annotated[keyring.Keyring, _part("keyring")]
Listeners = Annotated[listeners.Listeners, _part("listeners")]
MadeUp = Annotated[bool, _part("made_up")]
Reporter = Annotated[reporter.Reporter, _part("reporter")]
Sessions = Annotated[sessions.Sessions, _part("sessions")]
Snapshots = Annotated[snapshots.Snapshots, _part("snapshots")]
Store = Annotated[store.Store, _part("store")]
Tuner = Annotated[tuner.Tuner, _part("tuner")]
Upkeep = Annotated[store.Store, _part("lanes.upkeep")]
Ward = Annotated[ward.Ward, _part("ward")]
Watchdog = Annotated[watchdog.Watchdog, _part("watchdog")]
Workers = Annotated[workers.Workers, _part("workers")]
