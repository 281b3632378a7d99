"""Standard Webhooks."""

import ssl
from functools import cache
from urllib.parse import urlsplit

import httpx
from pydantic_core import to_json
from standardwebhooks.webhooks import Webhook

from painwatch.delivery.message import PATIENCE, Message, NotDeliveredError
from painwatch.store.destinations import Destination
from painwatch.times import iso, now


def check(url: str) -> None:
    try:
        usable = httpx.URL(url).host and urlsplit(url).port != 0
    except httpx.InvalidURL:
        usable = False
    if not usable or urlsplit(url).scheme not in ("http", "https"):
        raise ValueError("a webhook's URL is like https://host/path")


@cache
def client() -> httpx.Client:
    """It follows no redirect, uses no proxy of the environment, and trusts the system's CAs."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    verify = ssl.create_default_context()
    return httpx.Client(timeout=PATIENCE, trust_env=False, limits=limits, verify=verify)


def send(destination: Destination, message: Message) -> None:
    data = message.alarm.model_dump(mode="json") if message.alarm else {}
    event = {"type": message.type, "timestamp": iso(message.time), "data": data}
    body, sent = to_json(event).decode(), now()
    headers = {
        "content-type": "application/json",
        "webhook-id": message.id,
        "webhook-timestamp": str(int(sent.timestamp())),
        "webhook-signature": Webhook(destination.secret).sign(message.id, sent, body),
    }
    try:
        with client().stream("POST", destination.url, content=body, headers=headers) as response:
            if not response.is_success:
                raise NotDeliveredError(f"the receiver answered {response.status_code}")
    except httpx.TimeoutException:
        raise NotDeliveredError(f"no answer within {PATIENCE:g} s") from None
    except httpx.ConnectError as error:
        raise NotDeliveredError(f"no connection: {error}") from None
    except httpx.HTTPError as error:
        raise NotDeliveredError(f"the exchange failed: {type(error).__name__}") from None
