"""A ward as it really is: with empty beds, visitors, and faces that are lost and come back."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, cycle, groupby
from statistics import fmean
from typing import Literal, NamedTuple

import cv2
import numpy as np

from painmodels.arrays import Image
from rig import Answer, Footage, Load, Rows, Server, patients, percentile, served, textured, wired

_RATE = 10
_BEDS = 100
_LEAST_BEDS = 9
# With a visitor there from the first frame, nobody is scored until the patient has moved.
_SETTLING_SECONDS = 15
_PRECISION_BEDS = 4
_LEAST_SHARE_SCORED = 0.999
_MOST_LATENCY_SECONDS = 0.1
_COMPARED_BEDS = 20
_HIDDEN_FRAMES = range(30, 70)
"""Of a clip's 96, which play to and fro. So a face is gone for 4 s, twice in 19 s."""
_VISITOR_PIXELS = 200
_MOVE_PIXELS = 70

Clip = Sequence[Image]
_Kind = Literal["steady", "lost", "empty"]


def _stirring(clip: Clip) -> Clip:
    """No face, and everything moves in every frame."""
    room = cv2.GaussianBlur(textured(640, 480), (0, 0), 1)
    return [np.roll(room, (17 * number, 23 * number), (0, 1)) for number in range(len(clip))]


def _visited(clip: Clip, visitor: Clip) -> Clip:
    """A second, smaller face walks up and down beside the patient."""
    side = _VISITOR_PIXELS
    pictures = []
    for number, (picture, other) in enumerate(zip(clip, visitor, strict=True)):
        shown = np.roll(picture, -_MOVE_PIXELS, 1)
        shown[2 * number : 2 * number + side, -side:] = cv2.resize(other[:, 80:-80], (side, side))
        pictures.append(shown)
    return pictures


def _lost(clip: Clip) -> Clip:
    """The face is hidden for a while by something that moves, and comes back elsewhere."""
    cover = _stirring(clip)
    pictures = []
    for number, picture in enumerate(clip):
        shift = _MOVE_PIXELS if number < _HIDDEN_FRAMES.start else -_MOVE_PIXELS
        pictures.append(cover[number] if number in _HIDDEN_FRAMES else np.roll(picture, shift, 1))
    return pictures


def _processor_ms(server: Server, load: Load, run: Callable[[], object]) -> float:
    """Returns the server's processor time for each frame that was sent."""
    before = sum(server.process.cpu_times()[:2])
    run()
    return 1000 * (sum(server.process.cpu_times()[:2]) - before) / load.written


def empty(seconds: float) -> Rows:
    """Each kind of bed has a server of its own, twice, in turns."""
    kinds = {
        "a face in view": [wired(clip) for clip in patients()],
        "no face, and everything moving": [wired(_stirring(patients()[0]))],
    }
    costs: dict[str, list[float]] = {name: [] for name in kinds}
    for name, clips in 2 * list(kinds.items()):
        with served() as server:
            load = Load(seconds)
            run = partial(load.run, server.url, clips, _COMPARED_BEDS, _COMPARED_BEDS * _RATE)
            costs[name].append(_processor_ms(server, load, run))
    for name, each in costs.items():
        yield f"A frame of a bed with {name}", f"{np.mean(each):.2f} ms of a core"


def _waits(answers: Sequence[Answer]) -> list[float]:
    """Returns the seconds from each return of one bed's face until it was scored."""
    in_order = sorted(answers, key=lambda answer: answer.sent)
    spells = groupby(in_order, lambda answer: answer.place in _HIDDEN_FRAMES)
    waits = []
    for is_hidden, spell in [(is_hidden, list(spell)) for is_hidden, spell in spells][1:-1]:
        if not is_hidden:
            scored = [answer.heard for answer in spell if answer.status == "ok"]
            waits.append(min(scored, default=np.inf) - spell[0].sent)
    return waits


class _Outcome(NamedTuple):
    """How a ward was served."""

    share_scored: float
    """Of the frames of the beds whose face stays in view."""
    latencies: list[float]
    waits: list[float]
    megabytes: float

    @property
    def is_held(self) -> bool:
        is_prompt = np.percentile(self.latencies, 99) < _MOST_LATENCY_SECONDS
        return bool(is_prompt and self.share_scored >= _LEAST_SHARE_SCORED)

    def __str__(self) -> str:
        return (
            f"{self.share_scored:.2%} of faces' frames scored; p99 {percentile(self.latencies)}; "
            f"{self.megabytes:.0f} MB; a face that comes back is scored after "
            f"{percentile(self.waits, 50)}, at worst {percentile(self.waits, 100)}"
        )


def _serve_ward(ward: Mapping[_Kind, Footage], beds: int, seconds: float) -> _Outcome:
    kinds = [kind for kind, clips in ward.items() for _ in clips]
    with served() as server:
        load = Load(seconds, settling=_SETTLING_SECONDS, is_staggered=True)
        load.run(server.url, list(chain(*ward.values())), beds, beds * _RATE)
        megabytes = server.peak_megabytes()
    steady: list[Answer] = []
    waits: list[float] = []
    for bed, kind in zip(range(beds), cycle(kinds)):
        answers = [answer for answer in load.answers if answer.bed == bed]
        if kind == "lost":
            waits += _waits(answers)
        elif kind == "steady":
            steady += answers
    scored = fmean(answer.status == "ok" for answer in steady)
    latencies = [answer.heard - answer.sent for answer in load.answers if answer.status]
    return _Outcome(scored, latencies, waits, megabytes)


def mixed(seconds: float) -> Rows:
    """Of every nine beds, three have no face, one has a visitor, and one loses its face.

    It begins with 100 beds, and if they are not held, finds how many are.
    """
    clips = patients()
    ward: dict[_Kind, Footage] = {
        "steady": [wired(clip) for clip in (*clips, _visited(clips[1], clips[2]))],
        "lost": [wired(_lost(clips[1]))],
        "empty": 3 * [wired(_stirring(clips[0]))],
    }
    held = 0
    too_many = _BEDS + 1
    beds = _BEDS
    while too_many - held > _PRECISION_BEDS and beds >= _LEAST_BEDS:
        outcome = _serve_ward(ward, beds, 2 * seconds)
        yield f"{beds} mixed beds: {'held' if outcome.is_held else 'not held'}", str(outcome)
        if outcome.is_held:
            held = beds
        else:
            too_many = beds
        beds = (held + too_many) // 2
