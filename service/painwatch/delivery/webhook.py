"""Posts alarms as JSON, signed as the Standard Webhooks specification says."""

import ssl
from functools import cache
from urllib.parse import urlsplit

import httpx
from pydantic_core import to_json
from standardwebhooks.webhooks import Webhook

from painwatch.delivery.message import TIMEOUT_SECONDS, Message, NotDeliveredError
from painwatch.store.destinations import Destination
from painwatch.times import iso, now


def check(url: str) -> None:
    """Raises ValueError unless the URL is one that can be posted to."""
    if not _is_usable(url):
        raise ValueError("a webhook's URL is like https://host/path")


def _is_usable(url: str) -> bool:
    try:
        host = httpx.URL(url).host
    except httpx.InvalidURL:
        return False
    if not host:
        return False
    parts = urlsplit(url)
    return parts.port != 0 and parts.scheme in ("http", "https")


@cache
def client() -> httpx.Client:
    """Returns the shared HTTP client, which trusts the system's certificate authorities.

    It follows no redirect and uses no proxy, so that alarms go only where they were sent.
    """
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    verify = ssl.create_default_context()
    return httpx.Client(timeout=TIMEOUT_SECONDS, trust_env=False, limits=limits, verify=verify)


def send(destination: Destination, message: Message) -> None:
    """Posts a message once. Raises NotDeliveredError unless the receiver answers with 2xx."""
    body = _body(message)
    headers = _signed_headers(destination.secret, message.id, body)
    try:
        # Streamed, so that the answer's body is never read.
        with client().stream("POST", destination.url, content=body, headers=headers) as response:
            if not response.is_success:
                raise NotDeliveredError(f"the receiver answered {response.status_code}")
    except httpx.TimeoutException:
        raise NotDeliveredError(f"no answer within {TIMEOUT_SECONDS:g} s") from None
    except httpx.ConnectError as error:
        raise NotDeliveredError(f"no connection: {error}") from None
    except httpx.HTTPError as error:
        raise NotDeliveredError(f"the exchange failed: {type(error).__name__}") from None


def _body(message: Message) -> str:
    data = {}
    if message.alarm:
        data = message.alarm.model_dump(mode="json")
    event = {"type": message.type, "timestamp": iso(message.time), "data": data}
    return to_json(event).decode()


def _signed_headers(secret: str, message_id: str, body: str) -> dict[str, str]:
    sent_at = now()
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, sent_at, body),
    }
