"""Answers 304 Not Modified to a dashboard that already has what it asks for."""

import hashlib

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_ETAG_HEX_DIGITS = 32


class Conditional:
    """Middleware that gives each JSON answer to a GET an ETag, and honours If-None-Match.

    It also forbids caches to keep these answers, as they are about patients.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            await self._app(scope, receive, send)
            return
        held_start: Message | None = None

        async def send_with_etag(message: Message) -> None:
            nonlocal held_start
            if _starts_json_answer(message):
                # The headers must wait for the body, from which the ETag is computed.
                held_start = message
                return
            if held_start:
                _apply_etag(scope, held_start, message)
                await send(held_start)
                held_start = None
            await send(message)

        await self._app(scope, receive, send_with_etag)


def _starts_json_answer(message: Message) -> bool:
    if message["type"] != "http.response.start" or message["status"] != 200:
        return False
    content_type = Headers(scope=message).get("content-type", "")
    return content_type.endswith(("/json", "+json"))


def _apply_etag(request: Scope, start: Message, body: Message) -> None:
    """Adds the ETag to an answer's two messages, and makes it a 304 if the client has it."""
    digest = hashlib.sha256(body["body"]).hexdigest()
    etag = f'"{digest[:_ETAG_HEX_DIGITS]}"'
    headers = MutableHeaders(scope=start)
    headers["ETag"] = etag
    headers["Cache-Control"] = "no-store"
    if _client_has(request, etag):
        start["status"] = 304
        body["body"] = b""
        del headers["content-length"]
        del headers["content-type"]


def _client_has(request: Scope, etag: str) -> bool:
    listed = ",".join(Headers(scope=request).getlist("if-none-match"))
    known = {each.strip().removeprefix("W/") for each in listed.split(",")}
    return etag in known or "*" in known
