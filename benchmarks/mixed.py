"""A ward as it really is: with empty beds, visitors, and faces that are lost and come back."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

import cv2
import numpy as np

from painmodels.arrays import Image
from rig import Answer, Load, Rows, Server, patients, percentile, served, textured, wired

_RATE = 10
_BEDS = 100
_COMPARED_BEDS = 40
_HIDDEN_FRAMES = range(30, 70)
"""Of a clip's 96, which play to and fro. So a face is gone for 4 s, twice in 19 s."""
_VISITOR_PIXELS = 200
_MOVE_PIXELS = 70

Clip = Sequence[Image]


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


def mixed(seconds: float) -> Rows:
    """Of every nine beds, three have no face, one has a visitor, and one loses its face."""
    clips = patients()
    watched = [wired(clip) for clip in clips]
    nobody = wired(_stirring(clips[0]))
    visited = wired(_visited(clips[1], clips[2]))
    lost = wired(_lost(clips[1]))
    ward = [*watched, visited, lost, nobody, nobody, nobody]
    with served() as server:
        load = Load(3 * seconds, settling=8, is_staggered=True)
        load.run(server.url, ward, _BEDS, _BEDS * _RATE)
        megabytes = server.peak_megabytes()
    by_bed = [[answer for answer in load.answers if answer.bed == bed] for bed in range(_BEDS)]
    kinds = [ward[bed % len(ward)] for bed in range(_BEDS)]
    steady: list[Answer] = []
    waits: list[float] = []
    for answers, kind in zip(by_bed, kinds, strict=True):
        if kind is lost:
            waits += _waits(answers)
        elif kind is not nobody:
            steady += answers
    scored = np.mean([answer.status == "ok" for answer in steady])
    latencies = [answer.heard - answer.sent for answer in load.answers if answer.status]
    yield "100 mixed beds: frames with a face that were scored", f"{scored:.2%} of {len(steady)}"
    yield "100 mixed beds: sent to answered, p99", percentile(latencies)
    yield (
        "100 mixed beds: a face that comes back is scored after: median; worst",
        f"{percentile(waits, 50)}; {percentile(waits, 100)} of {len(waits)}",
    )
    yield "100 mixed beds: the server's peak memory", f"{megabytes:.0f} MB"
