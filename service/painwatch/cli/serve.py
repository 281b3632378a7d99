"""`painwatch serve`."""

import faulthandler
import gc
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from painwatch.cli.console import err, out, reporting, start_logging

if TYPE_CHECKING:
    from painwatch.api.server import Server

_STUCK_STATUS = 70
_FROZEN_SECONDS = 60
_SWITCH_THREADS_SECONDS = 0.0005

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def address(host: str, port: int) -> str:
    """Returns a server's URL."""
    if ":" in host:
        return f"http://[{host}]:{port}"
    return f"http://{host}:{port}"


def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run the service."""
    from painwatch.api.server import Server, allow_many_connections, listen
    from painwatch.api.service import Service
    from painwatch.settings import Settings
    from painwatch.store.database import DatabaseError

    start_logging()
    allow_many_connections()
    with reporting(DatabaseError):
        service = Service(Settings.from_environment())
        socket = listen(host, port)
    token = service.first_admin_token()
    if token:
        out.print(f"Admin token, shown only this once: {token}", soft_wrap=True)
    sessions = service.sessions
    url = address(host, socket.getsockname()[1])
    err.print(f"Painwatch is at {url}, with bundle {sessions.manifest.id} on {sessions.device}")
    server = Server(service)
    gc.freeze()  # Or each full collection walks every library, and stops all beds for 50 ms.
    # Or a thread that sums up history makes each step of scoring wait 5 ms for the interpreter.
    sys.setswitchinterval(_SWITCH_THREADS_SECONDS)
    _exit_if_frozen(server)
    with suppress(KeyboardInterrupt):
        server.run([socket])
    if server.is_stuck:
        os._exit(_STUCK_STATUS)  # An orderly exit may wait for the very call that hangs.


def _exit_if_frozen(server: "Server") -> None:
    """Ends the process with each thread's stack if the event loop stands still for a minute."""

    async def wind_up() -> None:
        faulthandler.dump_traceback_later(_FROZEN_SECONDS, exit=True)

    server.config.callback_notify = wind_up
    server.config.timeout_notify = 5
