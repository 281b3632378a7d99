"""Whose face is scored, with the shipped models, in rooms put together from the demo's clips."""

import cv2
import numpy as np
import pytest

from footage import PAIN, Watched, calm, empty_bed, grimace, live, still
from painlab.data.camera import grey
from painmodels.batching import run_alone
from painmodels.bundle import Bundle
from painmodels.labels import Level
from painmodels.perception import Perception
from painmodels.region import Region
from painwatch.camera.video import Video
from support import shared

BED = (300, 190, 288)
WALL = (660, 100, 130)


@pytest.fixture
def bed(sessions):
    return Watched(sessions)


def room(*people):
    """Each person is (picture, left edge)."""
    scene = np.full((360, 800, 3), 150, np.uint8)
    for picture, left in people:
        scene[30:318, left : left + 288] = picture
    return live(scene)


def patient():
    return still("resting", 0)


def draw(scene, picture, place, border=False, rise=0.0):
    """Draws a picture with a border, or else a head that fades into the wall."""
    x, y, side = place
    cover = np.ones((288, 288), np.float32)
    if border:
        picture = cv2.rectangle(picture.copy(), (0, 0), (287, 287), (20, 30, 40), 24)
    else:
        cover = cv2.blur(cv2.circle(0 * cover, (144, 144), 120, 1, -1), (31, 31))
    scale = side / 288
    placing = np.array([[scale, 0, x - side / 2], [0, scale, y - side / 2 - rise]])
    picture, cover = (cv2.warpAffine(each, placing, (800, 380)) for each in (picture, cover))
    return cv2.blendLinear(picture, scene, cover, 1 - cover)


def ward(bed, in_bed=None, on_wall=None, place=WALL, border=True, breathes=True):
    """Returns a camera's view of whoever is in the bed, and of whatever hangs on the wall."""

    def view():
        scene = np.full((380, 800, 3), 150, np.uint8)
        if on_wall:
            scene = draw(scene, on_wall(), place, border)
        if in_bed is not None:
            scene = draw(scene, in_bed, BED, rise=breathes * np.sin(bed.at * 1.4))
        return live(scene)

    return view


def resting():
    return still("in-pain", 0.5)


def hurting():
    return still("in-pain", 5)


def levels(readings):
    return {reading.level for reading in readings}


def test_a_visitor_in_pain_is_never_scored_as_the_patient(bed):
    bed.watch(lambda: room((patient(), 0)), 1)
    both = bed.watch(lambda: room((patient(), 0), (grimace(), 480)), 4)
    alone = bed.watch(lambda: room((grimace(), 480)), 40, rate=1)
    back = bed.watch(lambda: room((patient(), 0), (grimace(), 480)), 1)
    assert {reading.level for reading in both + back} == {Level.NONE}
    assert {reading.status for reading in alone} == {"unclear"}


def test_a_visitor_who_walks_across_the_patient_does_not_take_the_track_along(bed):
    bed.watch(lambda: room((patient(), 256)), 1)
    for left in range(512, -1, -8):
        bed.watch(lambda left=left: room((patient(), 256), (grimace(), left)), 0.1, rate=10)
    assert bed.watch(lambda: room((patient(), 256), (grimace(), 0)), 1)[-1].level is Level.NONE
    assert bed.alarms == 0


def test_two_faces_from_the_start_are_unclear_until_a_region_is_set(sessions):
    both = room((patient(), 0), (grimace(), 480))
    both[30:318, :288] = cv2.resize(patient()[40:240, 44:244], (288, 288))
    assert Watched(sessions).see(both).status == "unclear"
    assert Watched(sessions, region=Region(right=0.5)).see(both).level is Level.NONE
    assert Watched(sessions, region=Region(left=0.5)).see(both).level in PAIN


def test_a_patient_who_moves_is_found_again(bed):
    bed.watch(lambda: room((calm(), 0)), 1)
    assert bed.watch(lambda: room((calm(), 400)), 0.2)[0].status == "ok"


def test_a_track_that_was_doubted_does_not_pass_to_a_visitor(bed, monkeypatch):
    def unconfirmed(*_):
        yield from ()
        return False

    bed.watch(lambda: room((patient(), 0), (empty_bed(), 480)), 1)
    monkeypatch.setattr("painmodels.tracker.still_a_head", unconfirmed)
    both = bed.watch(lambda: room((patient(), 0), (grimace(), 480)), 10)
    assert {reading.level for reading in both} == {Level.NONE}


def test_a_photo_on_the_wall_does_not_hide_a_real_patients_pain(sessions):
    bed = Watched(sessions).offline
    film = Video(str(shared("cases/wall-photo.mp4")))
    seen = [(at, *bed.see(picture, at)) for at, picture in film]
    assert not [at for at, _, face in seen if at >= 2 and face.box and face.box.x > 400]
    assert levels(reading for at, reading, _ in seen if at > 5) <= set(PAIN)
    assert len(bed.episodes) == 1


@pytest.mark.parametrize(
    ("hangs", "place", "border"),
    [
        ("photo", WALL, True),
        ("photo", (680, 90, 110), False),
        ("own photo", WALL, True),
        ("photo", (650, 190, 288), True),
        ("screen", WALL, True),
    ],
    ids=["photo", "cut-out", "the patient's photo", "poster", "screen"],
)
@pytest.mark.parametrize("is_first", [True, False], ids=["first", "later"])
def test_a_picture_is_not_scored_beside_the_patient_or_after_them(
    bed, hangs, place, border, is_first
):
    def picture():
        if hangs == "screen":
            return still("smiling", round(bed.at) % 7)
        return resting() if hangs == "own photo" else patient()

    wall = {"on_wall": picture, "place": place, "border": border}
    bed.watch(ward(bed, **wall) if is_first else ward(bed, resting()), 3)
    both = bed.watch(ward(bed, hurting(), **wall), 4)
    assert Level.NONE not in levels(both)
    assert (both[-1].level in PAIN, bed.alarms) == (True, 1)
    assert levels(bed.watch(ward(bed, **wall), 12, rate=3)) == {None}
    assert not bed.offline.state.has_face_in_question or hangs == "screen"
    assert bed.watch(ward(bed, hurting(), **wall), 1)[-1].level in PAIN


def test_the_patients_own_photo_is_not_scored_if_it_is_noticed_only_once_they_have_gone(
    bed, monkeypatch
):
    monkeypatch.setattr("painmodels.survey.SurveySchedule.turns_due", lambda *_: ())
    bed.watch(ward(bed, resting()), 1)
    bed.watch(ward(bed, resting(), resting), 1)
    assert levels(bed.watch(ward(bed, None, resting), 5)) == {None}
    assert bed.watch(ward(bed, hurting(), resting), 1)[-1].level in PAIN


def test_the_patient_does_not_inherit_a_photos_baseline(bed):
    bed.watch(ward(bed, on_wall=patient), 12, rate=3)
    assert bed.offline.state.watch.baseline.learned_seconds > 10
    assert bed.watch(ward(bed, resting(), patient), 3)[-1].status == "ok"
    assert bed.offline.state.watch.baseline.learned_seconds < 3


def test_the_patient_takes_over_from_their_mirror_image(bed):
    def mirror():
        return np.roll(resting()[:, ::-1], round(4 * np.sin(bed.at)), 0)

    bed.watch(ward(bed, on_wall=mirror, border=False), 3)
    view = ward(bed, resting(), mirror, border=False)
    bed.watch(view, 3)
    assert bed.offline.see(view(), bed.at + 0.1)[1].box.x < 400


@pytest.mark.parametrize("breathes", [True, False])
def test_a_sedated_patient_is_scored_when_alone_and_a_visitor_never(bed, breathes):
    def visitor():
        return np.roll(hurting(), round(8 * np.sin(2 * bed.at)), 1)

    asleep = still("asleep", 0)
    alone = ward(bed, asleep, breathes=breathes)
    assert levels(bed.watch(alone, 12, rate=3)) == {Level.NONE}
    visit = bed.watch(ward(bed, asleep, visitor, (640, 190, 320), False, breathes), 8)
    assert levels(visit) == ({Level.NONE} if breathes else {Level.NONE, None})
    assert bed.watch(alone, 6)[-1].level is Level.NONE


@pytest.mark.parametrize("gap", [0, 4, 60], ids=["at once", "soon", "after a lost camera"])
def test_the_next_person_in_the_bed_is_not_adopted_and_a_nurse_is_asked(bed, gap):
    bed.watch(ward(bed, patient()), 4)
    bed.watch(ward(bed), min(gap, 4))
    bed.at += gap
    learned = bed.offline.state.watch.baseline
    readings = bed.watch(ward(bed, resting()), 40, rate=3)
    assert {reading.status for reading in readings} == {"unclear"}
    assert bed.offline.state.has_face_in_question
    assert bed.offline.state.watch.baseline is learned
    assert bed.watch(ward(bed, patient()), 1)[-1].status == "ok"
    assert not bed.offline.state.has_face_in_question


def test_of_two_at_the_start_a_visitor_is_not_chosen_when_the_patient_is_covered(bed):
    def visitor():
        return np.roll(patient(), round(8 * np.sin(2 * bed.at)), 1)

    chair = {"on_wall": visitor, "place": (660, 190, 288), "border": False}
    readings = bed.watch(ward(bed, resting(), **chair), 3) + bed.watch(ward(bed, **chair), 3)
    assert {reading.status for reading in readings} == {"unclear"}
    assert bed.watch(ward(bed, resting()), 1)[-1].status == "ok"


def masked():
    return cv2.ellipse(resting().copy(), (144, 196), (62, 46), 0, 0, 360, (225, 190, 130), -1)


@pytest.mark.parametrize("change", [masked, hurting, lambda: grey(resting(), (0, 0.1, 0.95))])
@pytest.mark.parametrize("unseen_seconds", [0, 4])
def test_a_patient_who_looks_different_is_not_locked_out(bed, change, unseen_seconds):
    bed.watch(ward(bed, resting()), 2)
    bed.watch(ward(bed), unseen_seconds)
    assert {reading.status for reading in bed.watch(ward(bed, change()), 2)} == {"ok"}


def test_natural_people_are_known_again_in_their_first_grimace_or_laugh(sessions):
    for rest in shared("faces").glob("*/synpain_*_rest.jpg"):
        person = rest.stem.removesuffix("_rest")
        (then,) = (path for path in shared("faces").glob(f"*/{person}_*") if path != rest)
        first, second = (cv2.resize(cv2.imread(str(path)), (300, 400)) for path in (rest, then))
        bed = Watched(sessions)
        bed.watch(lambda first=first: live(first), 1)
        bed.watch(lambda first=first: live(np.full_like(first, 150)), 2)
        learned = bed.offline.state.watch.baseline
        readings = bed.watch(lambda second=second: live(second), 1)
        assert {reading.status for reading in readings} == {"ok"}, person
        if bed.offline.see(live(second), bed.at + 0.1)[1].is_a_guess:
            assert bed.offline.state.watch.baseline is learned


class Confirmed:
    """Perception alone, with a nurse's word."""

    def __init__(self, sessions, may_choose=True):
        self.at = 0.0
        self.perception = Perception(Bundle.open().manifest, may_choose=may_choose)
        self._run = sessions.run

    def watch(self, view, seconds=1):
        for _ in range(seconds * 5):
            self.at += 0.2
            seen = run_alone(
                self._run, self.perception.observe(view(), self.at, np.zeros(20, "f4"))
            )
        return seen


def test_a_confirmed_face_is_the_patients_and_so_is_the_earlier_one(sessions):
    bed = Confirmed(sessions)
    bed.watch(ward(bed, patient()))
    assert bed.watch(ward(bed, resting()), 2).sees_stranger
    bed.perception.confirm_patient()
    seen = [bed.watch(ward(bed, face), 2) for face in (resting(), patient())]
    assert [(each.status, each.person) for each in seen] == [("ok", 0), ("ok", 0)]


def test_a_nurse_who_was_taken_for_the_patient_is_given_up_with_her_baseline(sessions):
    bed = Confirmed(sessions)
    nurse = {"on_wall": lambda: still("smiling", round(bed.at) % 7), "place": (640, 190, 400)}
    bed.watch(ward(bed, **nurse, border=False), 3)
    bed.watch(ward(bed, resting(), **nurse, border=False), 3)
    assert bed.watch(ward(bed, resting()), 6).sees_stranger
    bed.perception.confirm_patient()
    seen = bed.watch(ward(bed, resting()), 2)
    assert (seen.status, seen.person) == ("ok", 1)


def test_a_face_that_was_in_question_before_a_restart_is_not_chosen_unasked(sessions):
    bed = Confirmed(sessions, may_choose=False)
    assert bed.watch(ward(bed, resting())).sees_stranger
    bed.perception.confirm_patient()
    assert bed.watch(ward(bed, resting()), 2).status == "ok"
