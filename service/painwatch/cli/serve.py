"""`painwatch serve`."""

import gc
from contextlib import suppress
from typing import Annotated

import typer

from painwatch.cli.console import err, out, reporting, start_logging

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def address(host: str, port: int) -> str:
    """Returns a server's URL."""
    if ":" in host:
        return f"http://[{host}]:{port}"
    return f"http://{host}:{port}"


def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run the service."""
    from painwatch.api.server import Server, listen
    from painwatch.api.service import Service
    from painwatch.settings import Settings
    from painwatch.store.database import DatabaseError

    start_logging()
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
    with suppress(KeyboardInterrupt):
        server.run([socket])
