import pytest

from painwatch.core.changes import Cause
from painwatch.core.reading import Status
from painwatch.core.technical import TechnicalRule
from painwatch.times import now


def changes(*script, rule=None):
    """`script` is (a status, "bad" for unreadable frames or None for silence, seconds) in turn."""
    rule, found, at = rule or TechnicalRule(), [], 0.0
    for what, seconds in script:
        for _ in range(int(seconds * 4)):
            at += 0.25
            if what:
                rule.arrived(at)
            if what and what != "bad":
                rule.read(at, Status(what))
            found += [(type(c).__name__, c.cause, round(at)) for c in rule.wait(at, now())]
    return found


@pytest.mark.parametrize(
    ("fault", "cause", "delay"),
    [
        (None, "camera_lost", 15),
        ("bad", "frames_not_scored", 20),
        ("frozen", "frozen", 10),
        *(
            (status, "face_out_of_sight", 120)
            for status in ("no_face", "covered", "dark", "unclear")
        ),
    ],
)
def test_one_fault_is_one_alarm_and_clears_by_itself(fault, cause, delay):
    assert changes(("ok", 10), (fault, 300), ("ok", 10)) == [
        ("Raised", cause, 10 + delay),
        ("Ended", cause, pytest.approx(310, abs=1)),
    ]


def test_a_bed_that_never_had_a_camera_is_silent():
    assert changes((None, 300)) == []


def test_a_stray_face_now_and_then_does_not_keep_the_alarm_away():
    found = changes(*[("no_face", 30), ("ok", 0.25)] * 10)
    assert [each[:2] for each in found] == [("Raised", "face_out_of_sight")]


def test_a_camera_that_keeps_dropping_out_does_not_hide_an_unseen_face():
    found = changes(*[("no_face", 5), (None, 10)] * 20)
    assert [each[:2] for each in found] == [("Raised", "face_out_of_sight")]


def test_a_restart_does_not_raise_an_open_alarm_again():
    rule = TechnicalRule()
    rule.resume(0, {Cause.CAMERA_LOST})
    assert changes((None, 200), ("ok", 5), rule=rule) == [("Ended", "camera_lost", 200)]


@pytest.mark.parametrize(("skipping", "causes"), [(True, ["overloaded"]), (False, [])])
def test_few_readings_mean_overload_only_when_frames_are_skipped(skipping, causes):
    rule, found = TechnicalRule(), []
    for at in range(1, 30):
        rule.arrived(at)
        if skipping:
            rule.skipped()
        rule.read(at, Status.OK)
        found += rule.wait(at, now())
    assert [change.cause for change in found] == causes
