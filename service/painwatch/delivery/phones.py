"""Sends alarms to phones, mail and chat, through Apprise.

These messages leave the hospital, so they name the bed and never the patient.
"""

import logging
from importlib.util import find_spec
from typing import TYPE_CHECKING

from painwatch.delivery.message import TIMEOUT_SECONDS, Message, NotDeliveredError
from painwatch.store.destinations import Destination

if TYPE_CHECKING:
    from apprise import Apprise

# Apprise's log messages can quote a URL with its password.
logging.getLogger("apprise").propagate = False


def check(url: str) -> None:
    """Raises ValueError unless Apprise is installed and understands the URL."""
    if not find_spec("apprise"):
        raise ValueError("phones, mail and chat need Apprise: pip install 'painwatch[notify]'")
    _notifier(url)


def send(destination: Destination, message: Message) -> None:
    """Sends a message once. Raises NotDeliveredError unless the service accepts it."""
    title, body = _title_and_body(message)
    notifier = _notifier(destination.url)
    # Declaring plain text makes Apprise escape it for the services that take HTML or Markdown.
    accepted = notifier.notify(body, title, "warning", body_format="text")
    if not accepted:
        raise NotDeliveredError("the service did not accept it")


def _notifier(url: str) -> "Apprise":
    from apprise import Apprise

    service = Apprise.instantiate(url)
    if not service:
        raise ValueError("it is not an http, https, mllp, mllps or Apprise URL that can be used")
    for timeout in ("socket_connect_timeout", "socket_read_timeout"):
        # The URL's own `cto` and `rto` are set on the service, and the defaults on its class.
        if timeout not in vars(service):
            setattr(service, timeout, TIMEOUT_SECONDS)
    notifier = Apprise()
    notifier.add(service)
    return notifier


def _title_and_body(message: Message) -> tuple[str, str]:
    alarm = message.alarm
    if alarm is None:
        return "Painwatch test message", "This is a test. There is no alarm."
    place = f"bed {alarm.bed}"
    if alarm.ward:
        place += f", ward {alarm.ward}"
    title = f"{alarm.words}: {place}"
    body = f"{alarm.words} in {place}, since {alarm.time:%Y-%m-%d %H:%M:%S} UTC."
    if alarm.escalation:
        body += " Nobody has answered it yet."
    return title, body
