"""Natural stills played as stays: a minute at rest, and then a grimace, a smile or a turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from painlab.evaluation.bench import Bench
from painlab.evaluation.photos import group_members, labelled_files
from painlab.evaluation.statistics import share
from painlab.evaluation.stay import PlayedStay
from painlab.synth import photos
from painlab.synth.natural import LABELS, Look
from painmodels.arrays import Image
from painmodels.bundle import Result
from painmodels.images import shrunk
from painmodels.sessions import Sessions

AT_REST = "Natural people at rest for a minute"
THEN = "Natural people, after their minute at rest"
_FROM_ADMISSION = "Held-out natural expressions, for 5 s from admission"

_REST_SECONDS = 60
# Just above the rate that raises `too_few_frames`, as a minute of a thousand people takes long.
_REST_RATE = 3
_RATE = 6
_GRIMACE_SECONDS = 3
_HELD_SECONDS = 8
_FAIRFACE_PEOPLE = 1000
_LONGEST_SIDE = 480


@dataclass(frozen=True)
class Script:
    """What one person's camera shows."""

    person: str
    rest: Path | None
    then: tuple[Path, ...] = ()
    """Each of these is held for some seconds, with the resting face between them."""
    seconds: float = 5
    declares: bool = False
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    share_scored: float = 0.0
    alarmed_at_rest: bool = False
    asked: bool = False
    delay: float = np.inf
    """From the end of the rest until the next alarm."""
    vas: float = 0.0


def _read(path: Path) -> Image:
    return shrunk(photos.read(path), _LONGEST_SIDE)


def play(sessions: Sessions, script: Script) -> Outcome:
    """Plays one stay."""
    stay = PlayedStay(sessions, seed=sum(script.person.encode()))
    outcome = Outcome()
    if script.rest:
        readings = stay.hold(_read(script.rest), _REST_SECONDS, _REST_RATE)
        scored = float(np.mean([reading.level is not None for reading in readings]))
        outcome = Outcome(scored, bool(stay.alarms), stay.asks)
    if script.declares:
        stay.declare_resting_face()
    began = stay.seconds
    vas = 0.0
    for path in script.then:
        readings = stay.hold(_read(path), script.seconds, _RATE)
        vas = max(vas, *(reading.vas or 0 for reading in readings))
        if script.rest and path != script.then[-1]:
            stay.hold(_read(script.rest), script.seconds, _REST_RATE)
    delay = min((at - began for at in stay.alarms if at > began), default=np.inf)
    return replace(outcome, delay=delay, vas=vas)


def _labelled_pairs(folder: Path) -> Iterator[tuple[str, Script]]:
    """A person's files agree up to the last underscore, and the resting one ends in `_rest`."""
    files = defaultdict(list)
    for label, file in labelled_files(folder, "pain", "no_pain"):
        files[Path(file).stem.rsplit("_", 1)[0]].append((label, Path(file)))
    for person, own in files.items():
        rest = next((path for _, path in own if path.stem.endswith("_rest")), None)
        for label, path in own if rest else ():
            if path != rest:
                yield label, Script(person, rest, (path,))


def _london(folder: Path) -> Iterator[tuple[str, Script]]:
    people: dict[str, dict[tuple[str, str], Path]] = defaultdict(dict)
    for photo in photos.london(folder):
        if photo.held_out:
            people[photo.person][photo.expression, photo.view] = photo.path
    for person, paths in people.items():
        rests = {view: path for (looks, view), path in paths.items() if looks == "neutral"}
        for view, rest in rests.items():
            if view != "front" and ("smiling", view) in paths:
                yield "side", Script(person, rest, (paths["smiling", view],))
        if "front" in rests:
            yield "turn", Script(person, rests.pop("front"), tuple(rests.values()))


def _fairface(folder: Path) -> Iterator[tuple[str, Script]]:
    """All who are over 60 and a fixed sample of the others, but for those labelled as grimacing."""
    adults = [photo for photo in photos.fairface(folder, "val") if not _grimaces(photo.person)]
    shuffled = [adults[index] for index in np.random.default_rng(0).permutation(len(adults))]
    shuffled.sort(key=lambda photo: photo.age not in photos.OVER_60)
    for photo in shuffled[:_FAIRFACE_PEOPLE]:
        yield "rest", Script(photo.person, photo.path, groups=photo.groups)
    for photo in (*photos.fairface(folder, "train"), *photos.fairface(folder, "val")):
        label = LABELS.get(photo.person)
        if label and label.held_out and (label.strong or label.expression is Look.LAUGH):
            yield "strong" if label.strong else "laugh", Script(photo.person, None, (photo.path,))


def _grimaces(person: str) -> bool:
    return person in LABELS and LABELS[person].expression is not Look.LAUGH


def scripts(
    faces: Path | None, portraits: Path | None, london: Path | None, fairface: Path | None
) -> Iterator[tuple[str, Script]]:
    """Yields each stay that this material allows, with the name of its sort."""
    for label, script in _labelled_pairs(faces) if faces else ():
        if label == "pain":
            yield label, replace(script, seconds=_HELD_SECONDS)
            yield "declared", replace(script, seconds=_HELD_SECONDS, declares=True)
        else:
            yield label, script
    for photo in photos.portraits(portraits) if portraits else ():
        if photo.held_out:
            yield "rest", Script(photo.person, photo.path)
    yield from _london(london) if london else ()
    yield from _fairface(fairface) if fairface else ()


def natural_stays(bench: Bench, planned: Sequence[tuple[str, Script]]) -> Iterator[Result]:
    """Plays the stays, and measures who alarms."""
    if not planned:
        return
    outcomes = bench.each(play, [script for _, script in planned], "Playing stays", a_job=25)
    sort = np.array([name for name, _ in planned])
    people = np.array([script.person for _, script in planned])
    alarmed = np.array([outcome.alarmed_at_rest for outcome in outcomes])
    delay = np.array([outcome.delay for outcome in outcomes])

    resting = np.isin(sort, ("rest", "pain", "no_pain"))
    members = group_members([script.groups for _, script in planned])
    for name, member in members.items():
        chosen = resting & member
        yield from share(AT_REST, f"Alarmed, {name}", alarmed[chosen], people[chosen])
    for measure, flags in (
        ("Asked about", np.array([outcome.asked for outcome in outcomes])),
        ("Scored for half of it", np.array([outcome.share_scored >= 0.5 for outcome in outcomes])),
    ):
        for name in ("all", "over 60"):
            chosen = resting & members[name]
            yield from share(AT_REST, f"{measure}, {name}", flags[chosen], people[chosen])

    in_time = delay <= _GRIMACE_SECONDS
    high_vas = np.array([outcome.vas >= 3 for outcome in outcomes])
    any_alarm = np.isfinite(delay)
    for data, measure, name, flags in (
        (THEN, "A grimace alarms in 3 s", "pain", in_time),
        (THEN, "A grimace alarms in 3 s, with a declaration", "declared", in_time),
        (THEN, "A held grimace reaches VAS 3", "pain", high_vas),
        (THEN, "A held grimace reaches VAS 3, with a declaration", "declared", high_vas),
        (THEN, "A smile, laugh or speech alarms, frontal", "no_pain", any_alarm),
        (THEN, "A smile alarms, from the side", "side", any_alarm),
        (THEN, "Turning the head alarms", "turn", any_alarm),
        (_FROM_ADMISSION, "A strong grimace alarms", "strong", any_alarm),
        (_FROM_ADMISSION, "A hard laugh alarms", "laugh", any_alarm),
    ):
        yield from share(data, measure, flags[sort == name], people[sort == name])
