"""Answers 304 to a dashboard that already has what it asks for."""

import hashlib

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Conditional:
    """Gives every JSON answer to a GET its ETag. No cache on the way may keep one."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            return await self._app(scope, receive, send)
        held: Message | None = None

        async def tagging(message: Message) -> None:
            nonlocal held
            if message["type"] == "http.response.start" and message["status"] == 200:
                kind = Headers(scope=message).get("content-type", "")
                if kind.endswith(("/json", "+json")):
                    held = message
                    return
            if held:
                headers = MutableHeaders(scope=held)
                headers["ETag"] = tag = f'"{hashlib.sha256(message["body"]).hexdigest()[:32]}"'
                headers["Cache-Control"] = "no-store"
                known = ",".join(Headers(scope=scope).getlist("if-none-match")).split(",")
                if {each.strip().removeprefix("W/") for each in known} & {tag, "*"}:
                    held["status"], message["body"] = 304, b""
                    del headers["content-length"], headers["content-type"]
                await send(held)
                held = None
            await send(message)

        await self._app(scope, receive, tagging)
