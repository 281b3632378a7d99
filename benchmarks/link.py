"""A slow link to a server on this machine, for the tests and the benchmarks alike."""

import asyncio
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

_PACKET_BYTES = 1400


class Link:
    """Passes connections on to `url`, with a limited rate each way and a delay."""

    def __init__(self, url: str, bits_a_second: float = math.inf, round_trip: float = 0) -> None:
        self.bits_a_second = bits_a_second
        self.bytes_sent = 0
        """Towards the server."""
        self._port = urlsplit(url).port
        self._delay_seconds = round_trip / 2

    @contextmanager
    def opened(self) -> Iterator[str]:
        """Yields the URL that reaches the server through the link."""
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._connect, "127.0.0.1", 0))
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()
            loop.run_until_complete(_cancel_other_tasks())
            loop.close()

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
            try:
                await asyncio.gather(
                    self._carry(reader, far_writer, counts=True),
                    self._carry(far_reader, writer, counts=False),
                )
            finally:
                far_writer.close()
        writer.close()

    async def _carry(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, counts: bool
    ) -> None:
        """Packets queue without limit, as they do in the worst routers."""
        loop = asyncio.get_running_loop()
        free_at = 0.0
        while packet := await reader.read(_PACKET_BYTES):
            self.bytes_sent += len(packet) * counts
            # The least step keeps packets in their order.
            seconds = max(8 * len(packet) / self.bits_a_second, 1e-6)
            free_at = max(free_at, loop.time()) + seconds
            loop.call_at(free_at + self._delay_seconds, _write_if_open, writer, packet)
        await asyncio.sleep(free_at + self._delay_seconds - loop.time())
        writer.close()


def _write_if_open(writer: asyncio.StreamWriter, packet: bytes) -> None:
    if not writer.is_closing():
        writer.write(packet)


async def _cancel_other_tasks() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
