"""Sends an HL7 message over MLLP, and reads its ACK."""

import asyncio
from urllib.parse import urlsplit

import hl7
from hl7.mllp import InvalidBlockError, open_hl7_connection

from painwatch.delivery.acm import oru_r40
from painwatch.delivery.message import TIMEOUT_SECONDS, Message, NotDeliveredError
from painwatch.store.destinations import Destination

_ACCEPTING_ACK_CODES = ("AA", "CA")


def check(url: str) -> None:
    """Raises ValueError unless the URL names a host and a port."""
    parts = urlsplit(url)
    if not parts.hostname or not parts.port:
        raise ValueError("an HL7 receiver's URL is like mllp://host:2575")


def send(destination: Destination, message: Message) -> None:
    """Sends a message once. Raises NotDeliveredError unless the receiver's ACK accepts it."""
    try:
        text = oru_r40(destination.url, message)
        answer = asyncio.run(_exchange(destination.url, text))
        ack = hl7.parse(answer.decode("latin-1"))
        code = ack["MSA.F1"]
        acknowledged_id = ack["MSA.F2"]
    except TimeoutError:
        raise NotDeliveredError(f"no ACK within {TIMEOUT_SECONDS:g} s") from None
    except (OSError, EOFError) as error:
        raise NotDeliveredError(f"no ACK: {type(error).__name__}") from None
    except (InvalidBlockError, hl7.HL7Exception, LookupError, ValueError):
        raise NotDeliveredError("the answer is not an HL7 ACK") from None
    if acknowledged_id != message.id:
        raise NotDeliveredError("the ACK is for another message")
    if code not in _ACCEPTING_ACK_CODES:
        raise NotDeliveredError(f"the ACK refuses it with {code[:2]}")


async def _exchange(url: str, text: str) -> bytes:
    """Sends one MLLP block on a new connection, and returns the block that answers it."""
    parts = urlsplit(url)
    tls = True if parts.scheme == "mllps" else None
    async with asyncio.timeout(TIMEOUT_SECONDS):
        reader, writer = await open_hl7_connection(parts.hostname, parts.port, ssl=tls)
        try:
            writer.writeblock(text.encode())
            return bytes(await reader.readblock())
        finally:
            writer.close()
