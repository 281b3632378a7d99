"""The hospital's side, on loopback: other people's listeners and parsers, and an event stream."""

import email
import email.policy
import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from aiosmtpd.controller import Controller
from hl7apy.mllp import AbstractErrorHandler, AbstractHandler, MLLPServer
from hl7apy.parser import parse_message
from standardwebhooks.webhooks import Webhook

from support import ADMIN, Client, free_port


class Receiver:
    """`mood` is "accept", "refuse" or "hang". `got` holds what it accepted."""

    def __init__(self):
        self.port, self.mood, self.got, self.tries = free_port(), "accept", [], []
        self.seconds_each = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.mood = "accept"
        self.stop()

    def start(self):
        self._server = self._listen()
        self._server.daemon_threads = True
        self._server.handle_error = lambda *_: None  # A sender that gave up, or was killed.
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def takes(self, message):
        self.tries.append(time.monotonic())
        time.sleep(self.seconds_each)
        mood = self.mood
        while self.mood == "hang":
            time.sleep(0.05)
        if mood == "accept":
            self.got.append(message)
        return mood == "accept"


class Webhooks(Receiver):
    def subscribe(self, client, **audience):
        made = client.make("/v1/webhooks", url=f"http://127.0.0.1:{self.port}/hook", **audience)
        self.id, self.secret = made["id"], made["secret"]
        return self

    def raised(self):
        return [each["data"] for each in self.got if each["type"] == "alarm.raised"]

    def _listen(receiver):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                event = Webhook(receiver.secret).verify(body, dict(self.headers))
                taken = receiver.takes(event | {"id": self.headers["webhook-id"]})
                self.send_response_only(204 if taken else 503)
                self.end_headers()

            def do_GET(self):
                receiver.takes(self.path)
                self.send_response_only(204)
                self.end_headers()

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        return Server(("127.0.0.1", receiver.port), Handler)


class Hl7(Receiver):
    def subscribe(self, client, **audience):
        url = f"mllp://127.0.0.1:{self.port}"
        self.id = client.make("/v1/destinations", url=url, **audience)["id"]
        return self

    def parsed(self, index):
        return parse_message(self.got[index], find_groups=False)

    def _listen(receiver):
        class Handler(AbstractHandler):
            def reply(self):
                code = "AA" if receiver.takes(self.incoming_message) else "AE"
                about = self.incoming_message.split("|")[9]
                ack = f"MSH|^~\\&|||||20270101||ACK^R40^ACK|1|P|2.6\rMSA|{code}|{about}\r"
                return f"\x0b{ack}\x1c\r"

        class Otherwise(AbstractErrorHandler):
            def reply(self):
                return ""

        handlers = {"ORU^R40^ORU_R40": (Handler,), "ERR": (Otherwise,)}
        return MLLPServer("127.0.0.1", receiver.port, handlers)


class Mail(Receiver):
    def subscribe(self, client, **audience):
        url = f"mailto://127.0.0.1:{self.port}?from=monitor@ward.example&to=nurse@ward.example"
        self.id = client.make("/v1/destinations", url=url, **audience)["id"]
        return self

    def start(self):
        self._server = Controller(self, "127.0.0.1", self.port, server_hostname="localhost")
        self._server.start()

    def stop(self):
        self._server.stop()

    async def handle_DATA(self, server, session, envelope):
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        return "250 OK" if self.takes(letter) else "451 Later"


def events(response):
    """Each as (id or None, type, alarm)."""
    fields = {}
    for line in response.iter_lines():
        name, _, value = line.partition(": ")
        fields[name] = value
        if not line:
            if "event" in fields:
                yield fields.get("id"), fields["event"], json.loads(fields["data"])
            fields = {}


@contextmanager
def listening(*urls, each_time=None, token=ADMIN, heard=None, last="0"):
    """Collects every event. After a break, or `each_time` events, it asks the next URL."""
    heard = [] if heard is None else heard
    over = threading.Event()

    def listen(last):
        turn = 0
        while not over.wait(0.02):
            turn += 1
            with (
                suppress(httpx.HTTPError),
                Client(urls[turn % len(urls)], token) as client,
                client.stream("GET", "/v1/events", headers={"Last-Event-ID": last}) as response,
            ):
                for count, event in enumerate(events(response), 1):
                    heard.append(event)
                    last = event[0] or last
                    if count == each_time:
                        break

    threading.Thread(target=listen, args=[last], daemon=True).start()
    try:
        yield heard
    finally:
        over.set()
