"""Runs the application on uvicorn."""

import logging
import socket
import sys
from contextlib import suppress

import uvicorn

from painmodels.images import MAX_BYTES
from painwatch.api.app import create_app
from painwatch.api.service import Service

log = logging.getLogger(__name__)

CLOSE_ABOVE_BYTES = 2 * MAX_BYTES
"""Up to here an oversized image gets an error; above, the stream closes with 1009."""
_UNREAD_MILLISECONDS = 60_000
_MOST_DESCRIPTORS = 65_536


def listen(host: str, port: int) -> socket.socket:
    """Opens the listening socket, so that a port in use is reported before the start."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listening = socket.create_server((host, port), family=family, backlog=2048)
    if sys.platform == "linux":
        # Connections inherit it, so a client that stops reading gives its place up.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNREAD_MILLISECONDS)
    return listening


def allow_many_connections() -> None:
    """Raises this process's limit on descriptors, which is often 1,024, as far as it may."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _MOST_DESCRIPTORS if hard == resource.RLIM_INFINITY else hard
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class Server(uvicorn.Server):
    """uvicorn, set up for frames and for a quick shutdown."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self.is_stuck = False
        """Whether it has stopped because only a restart helps."""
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

    async def on_tick(self, counter: int) -> bool:
        """Stops a server that cannot score, as no supervisor restarts one that stays up."""
        if not self._service.watchdog.alive:
            log.critical("Scoring is stuck. The server exits, to be started again")
            self.is_stuck = True
        return self.is_stuck or await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Ends the event streams first, as uvicorn waits for open responses."""
        self._service.hub.close()
        await super().shutdown(sockets)
