"""A ward with ordinary tokens, which counts its alarms and notes how late each is heard."""

import time
from contextlib import ExitStack, contextmanager
from datetime import datetime

from receivers import Webhooks, listening
from scripted import grimace
from support import Client, eventually, streaming


class Timed(list):
    """Notes when each item came."""

    def __init__(self):
        self.with_times = []

    def append(self, item):
        self.with_times.append((time.time(), item))
        super().append(item)


class BadDay:
    def __init__(self, stack, admin, beds, last_event="0", **settings):
        self._stack = stack
        self.url = admin.url
        self.cameras = {}
        for bed in beds:
            admin.put(f"/v1/beds/{bed}", json=settings).raise_for_status()
            admin.make(f"/v1/beds/{bed}/admit", patient=f"P-{bed}")
            self.cameras[bed] = admin.token("camera", f"camera {bed}", bed=bed)
        self.nurse_token = admin.token("nurse", "Ana")
        self.nurse = stack.enter_context(Client(self.url, self.nurse_token))
        self.hook = stack.enter_context(Webhooks())
        self.hook.got = Timed()
        self.hook.subscribe(admin, kinds=["pain"], beds=list(beds))
        self.heard = Timed()
        listener = listening(self.url, token=self.nurse_token, heard=self.heard, last=last_event)
        stack.enter_context(listener)
        self.raised = set()
        eventually(lambda: admin.get(f"/v1/beds/{beds[0]}").json()["listening"])
        time.sleep(0.5)

    def show(self, bed, picture):
        """Connects a bed's camera for the rest of the day. Returns its answers."""
        return self._stack.enter_context(streaming(bed, picture, self.url, token=self.cameras[bed]))

    def alarm(self, bed):
        """Has a bed's camera connect and show pain, and returns the alarm once all have it."""
        started = time.monotonic()
        answers = self.show(bed, grimace)
        alarm = self.wait_for(bed)
        self.first_answer_seconds = answers[0][0] - started - 0.1
        return alarm

    def wait_for(self, bed):
        alarm = eventually(lambda: self.told("alarm.raised", bed))[0]
        eventually(lambda: alarm["uid"] in self._delivered())
        self.raised.add(alarm["uid"])
        return alarm

    def told(self, type, bed):
        """The pain alarms of the events of this type that the nurse's listener has had."""
        return [
            a for _, kind, a in self.heard if (kind, a["bed"], a["kind"]) == (type, bed, "pain")
        ]

    def stored(self):
        answers = [self.nurse.get(f"/v1/alarms?kind=pain&bed={bed}") for bed in self.cameras]
        pages = [answer.json()["items"] for answer in answers if answer.is_success]
        return {alarm["uid"] for page in pages for alarm in page}

    def _delivered(self):
        return {alarm["uid"] for alarm in self.hook.raised()}

    def close_books(self, name, **more):
        """Requires that every alarm was stored and delivered. `pytest -s` shows the figures."""
        eventually(lambda: self.stored() == self.raised, 60)
        assert self._delivered() == self.raised
        heard = _worst_delay([(at, event[2]) for at, event in self.heard.with_times], self.raised)
        sent = [(at, event["data"]) for at, event in self.hook.got.with_times]
        figures = {"listener": heard, "webhook": _worst_delay(sent, self.raised)} | more
        shown = ", ".join(f"{what} {value:.2f}" for what, value in figures.items())
        print(f"\n{name}: {len(self.raised)} raised, stored and delivered; {shown}")


def _worst_delay(arrivals, uids):
    """Seconds from the frame that raised an alarm until the first word of it."""
    delays = {}
    for at, alarm in arrivals:
        delays.setdefault(alarm["uid"], at - datetime.fromisoformat(alarm["time"]).timestamp())
    return max(delays[uid] for uid in uids)


@contextmanager
def bad_day(admin, beds="abc", **settings):
    with ExitStack() as stack:
        yield BadDay(stack, admin, beds, **settings)


def seconds_taken(call):
    started = time.monotonic()
    call().raise_for_status()
    return time.monotonic() - started
