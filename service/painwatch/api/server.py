"""Runs the application on uvicorn."""

import socket

import uvicorn

from painmodels.images import MAX_BYTES
from painwatch.api.app import create_app
from painwatch.api.service import Service

CLOSE_ABOVE_BYTES = 2 * MAX_BYTES
"""Up to here an oversized image gets an error; above, the stream closes with 1009."""


def listen(host: str, port: int) -> socket.socket:
    """Opens the listening socket, so that a port in use is reported before the start."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=2048)


class Server(uvicorn.Server):
    """uvicorn, set up for frames and for a quick shutdown."""

    def __init__(self, service: Service) -> None:
        self._service = service
        super().__init__(
            uvicorn.Config(
                create_app(lambda: service),
                ws_max_size=CLOSE_ABOVE_BYTES,
                ws_per_message_deflate=False,
                timeout_graceful_shutdown=1,
                log_config=None,
                access_log=False,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Ends the event streams first, as uvicorn waits for open responses."""
        self._service.hub.close()
        await super().shutdown(sockets)
