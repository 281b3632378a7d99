"""Which channel a URL is for, and one attempt on any of them."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from painwatch import metrics
from painwatch.delivery import acm, phones, webhook
from painwatch.delivery.message import Message, NotDeliveredError
from painwatch.store.destinations import Channel, Destination

_SCHEMES: dict[str, Channel] = {
    "http": "webhook",
    "https": "webhook",
    "mllp": "hl7",
    "mllps": "hl7",
}
_CHECKS = {"webhook": webhook.check, "hl7": acm.check, "apprise": phones.check}
_SENDS = {"webhook": webhook.send, "hl7": acm.send, "apprise": phones.send}

AT_ONCE: dict[Channel, int] = {"webhook": 16, "hl7": 1, "apprise": 4}
"""Messages under way from one server. Many MLLP listeners take a single connection."""


def channel_of(url: str, only: Channel | None = None) -> Channel:
    """Raises ValueError, saying what is wrong with it."""
    scheme = url.partition("://")[0].lower()
    _CHECKS[channel := only or _SCHEMES.get(scheme, "apprise")](url)
    address = None
    with suppress(ValueError):
        address = ipaddress.ip_address(urlsplit(url).hostname or "")
    if address and address.is_link_local:
        raise ValueError("a link-local address is no receiver")
    return channel


def shown(destination: Destination) -> str:
    """Its URL without the parts that may be secret, which for a chat service is even the host."""
    if destination.channel == "apprise":
        return destination.url.partition("://")[0] + "://"
    parts = urlsplit(destination.url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def attempt(destination: Destination, message: Message) -> str | None:
    """Why it failed, if it did."""
    error = None
    try:
        _SENDS[destination.channel](destination, message)
    except NotDeliveredError as failure:
        error = str(failure)
    except Exception as failure:
        error = f"sending failed with {type(failure).__name__}"
    metrics.ATTEMPTS.labels(destination.channel, "failed" if error else "delivered").inc()
    return error
