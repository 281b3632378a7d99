"""Picks the channel for a URL (webhook, HL7 or Apprise), and sends a message over it."""

import ipaddress
from urllib.parse import urlsplit

from painwatch import metrics
from painwatch.delivery import mllp, phones, webhook
from painwatch.delivery.message import Message, NotDeliveredError
from painwatch.store.destinations import Channel, Destination

_CHANNELS_BY_SCHEME: dict[str, Channel] = {
    "http": "webhook",
    "https": "webhook",
    "mllp": "hl7",
    "mllps": "hl7",
}
_URL_CHECKS = {"webhook": webhook.check, "hl7": mllp.check, "apprise": phones.check}
_SENDERS = {"webhook": webhook.send, "hl7": mllp.send, "apprise": phones.send}

AT_ONCE: dict[Channel, int] = {"webhook": 16, "hl7": 1, "apprise": 4}
"""How many messages a server sends to a destination at once. Many MLLP listeners take only one."""


def channel_of(url: str, only: Channel | None = None) -> Channel:
    """Returns the channel for a URL's scheme, which must be `only` if that is given.

    Raises ValueError, saying what is wrong, if that channel cannot use the URL.
    """
    channel = _CHANNELS_BY_SCHEME.get(_scheme(url).lower(), "apprise")
    if only not in (None, channel):
        raise ValueError(f"this is no URL of the channel {only}")
    check_url = _URL_CHECKS[channel]
    check_url(url)
    if _is_link_local(url):
        raise ValueError("a link-local address is no receiver")
    return channel


def attempt(destination: Destination, message: Message) -> str | None:
    """Sends a message once, and returns why that failed, or None if it was delivered."""
    error = None
    try:
        send = _SENDERS[destination.channel]
        send(destination, message)
    except NotDeliveredError as failure:
        error = str(failure)
    except Exception as failure:
        # Only the type, since the text of an unknown error may quote the URL.
        error = f"sending failed with {type(failure).__name__}"
    outcome = "failed" if error else "delivered"
    metrics.ATTEMPTS.labels(destination.channel, outcome).inc()
    return error


def _scheme(url: str) -> str:
    scheme, _, _ = url.partition("://")
    return scheme


def _is_link_local(url: str) -> bool:
    try:
        address = ipaddress.ip_address(urlsplit(url).hostname or "")
    except ValueError:
        return False
    return address.is_link_local
