"""Phones, mail and chat, through Apprise. These leave the hospital, so they say the least."""

import logging
from importlib.util import find_spec
from typing import TYPE_CHECKING

from painwatch.delivery.message import PATIENCE, Message, NotDeliveredError
from painwatch.store.destinations import Destination

if TYPE_CHECKING:
    from apprise import Apprise

# Its messages can quote a URL with its password.
logging.getLogger("apprise").propagate = False


def _service(url: str) -> "Apprise":
    from apprise import Apprise

    services = Apprise()
    if not (service := Apprise.instantiate(url)):
        raise ValueError("it is not an http, https, mllp, mllps or Apprise URL that can be used")
    service.socket_connect_timeout = service.socket_read_timeout = PATIENCE
    services.add(service)
    return services


def check(url: str) -> None:
    if not find_spec("apprise"):
        raise ValueError("phones, mail and chat need the `notify` extra")
    _service(url)


def send(destination: Destination, message: Message) -> None:
    title, body = "Painwatch test message", "This is a test. There is no alarm."
    if alarm := message.alarm:
        place = f"bed {alarm.bed}" + (f", ward {alarm.ward}" if alarm.ward else "")
        title = f"{alarm.words}: {place}"
        unanswered = " Nobody has answered it yet." if alarm.escalation else ""
        body = f"{alarm.words} in {place}, since {alarm.time:%Y-%m-%d %H:%M:%S} UTC.{unanswered}"
    # Said to be plain text, it is escaped for the services that take HTML or Markdown.
    if not _service(destination.url).notify(body, title, "warning", body_format="text"):
        raise NotDeliveredError("the service did not accept it")
