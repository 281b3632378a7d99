"""Takes MLLP connections from the configured senders, and answers their blocks in order."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from painwatch.adt.config import FeedConfig
from painwatch.settings import SettingsError

log = logging.getLogger(__name__)

Answer = Callable[[bytes, str], Awaitable[bytes | None]]

MOST_BYTES = 2**20
MOST_CONNECTIONS = 16
_START = b"\x0b"
_END = b"\x1c\r"
# A feed that catches up after a break must leave the event loop to the frames.
_REST_SECONDS = 0.002


class Listener:
    """Opens its port at once, so that one in use is reported before the start."""

    def __init__(self, config: FeedConfig, shares_port: bool) -> None:
        self.config = config
        self._connections: list[asyncio.StreamWriter] = []
        self._tls = None
        family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
        try:
            if config.certificate:
                self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
                self._tls.load_cert_chain(config.certificate)
            address = (config.host, config.port)
            self._socket = socket.create_server(address, family=family, reuse_port=shares_port)
        except OSError as error:
            raise SettingsError(f"PAINWATCH_ADT_FILE: the feed cannot listen: {error}") from None

    async def serve(self, answer: Answer) -> None:
        """Serves until it is cancelled."""
        server = await asyncio.start_server(
            partial(self._connect, answer), sock=self._socket, ssl=self._tls, limit=MOST_BYTES
        )
        try:
            await asyncio.Future()
        finally:
            server.close()
            for writer in self._connections:
                writer.transport.abort()

    async def _connect(
        self, answer: Answer, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        address = writer.get_extra_info("peername")[0]
        if not any(sender.is_at(address) for sender in self.config.senders):
            log.warning("%s is no sender of the ADT feed, and is hung up on", address)
            writer.transport.abort()
            return
        if len(self._connections) >= MOST_CONNECTIONS:
            # The longest idle is most likely one that a firewall has dropped.
            self._connections.pop(0).transport.abort()
        self._connections.append(writer)
        try:
            with suppress(OSError, asyncio.IncompleteReadError):
                await self._converse(answer, reader, writer, address)
        except asyncio.LimitOverrunError:
            log.warning("%s sent an ADT block of over %d bytes", address, MOST_BYTES)
        finally:
            with suppress(ValueError):
                self._connections.remove(writer)
            writer.close()

    async def _converse(
        self, answer: Answer, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, peer: str
    ) -> None:
        while writer in self._connections:
            framed = await reader.readuntil(_END)
            self._connections.sort(key=lambda other: other is writer)
            ack = await answer(framed.removesuffix(_END).rpartition(_START)[2], peer)
            if ack and not writer.is_closing():
                writer.write(_START + ack + _END)
                await writer.drain()
            await asyncio.sleep(_REST_SECONDS)
