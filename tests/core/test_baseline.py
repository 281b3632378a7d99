"""Each patient is judged against their own face."""

import numpy as np
import pytest

from bedside import Bedside
from painmodels.labels import UNIT
from painwatch.core import actions
from scripted import face

SMOOTH = face(-7)
LINED = face(3, -3, AU4=0.4, AU7=0.4)
"""Reads as low pain while simply at rest."""
SLIGHT = face(5, -2, AU4=0.5, AU7=0.5, AU9=0.3)
WORSE = face(8, 0.5, -3, AU4=0.8, AU7=0.8, AU9=0.5)
STRONG = face(9, 6, -1, AU4=0.9, AU7=0.9, AU9=0.7)
SEVERE = face(9, 8, 5, AU4=1, AU7=1, AU9=0.9)
SMILE = face(-8, AU12=0.8, AU25=0.5)
ASLEEP = face(-3, AU43=0.9)


def between(first, last, share):
    """The face that is `share` of the way from one to the other, in its log odds and its units."""
    logs = np.log([first.probabilities, last.probabilities])
    mixed = np.exp(logs[0] + (logs[1] - logs[0]) * share)
    units = first.units + (last.units - first.units) * share
    return first._replace(probabilities=(mixed / mixed.sum()).tolist(), units=units)


def resting_brow(bed):
    return bed.state.watch.resting_units[UNIT["AU4"]]


@pytest.mark.parametrize("calm", [SMOOTH, SMILE, ASLEEP, face(-0.5, -5)])
@pytest.mark.parametrize("rate", [3, 30])
def test_a_calm_face_settles_by_itself_within_20_s(calm, rate):
    bed = Bedside()
    assert bed.show(calm, 20, rate).level == "none"
    assert (bed.state.standing(), bed.asks, bed.alarms) == ("settled", False, [])


def test_a_face_that_has_only_looked_tense_asks_and_neither_alarms_nor_claims_no_pain():
    bed = Bedside()
    wavering = [face(odds, -3, AU4=0.4) for odds in (1.2, 0.4, -0.2, 0.9)]
    levels = {bed.show(each, 0.5, vas=8).level for _ in range(60) for each in wavering[:2]}
    levels |= {bed.show(each, 0.5, vas=8).level for _ in range(60) for each in wavering}
    assert (levels, bed.asks, bed.alarms) == ({"low"}, True, [])


def test_a_tense_face_that_gets_worse_alarms_before_anybody_answers():
    bed = Bedside()
    bed.show(LINED, 30)
    bed.show(WORSE, 3)
    assert (len(bed.alarms), bed.asks) == (1, False)
    bed.show(LINED, 20)
    assert (bed.alarms[0].end_reason, bed.alarms[0].level_now, bed.asks) == ("relaxed", "low", True)


def test_a_tense_face_that_relaxes_settles_and_is_pain_when_it_returns():
    bed = Bedside()
    bed.show(SLIGHT, 600, rate=3)
    bed.show(SMOOTH, 10)
    assert (bed.state.standing(), bed.asks) == ("settled", False)
    assert resting_brow(bed) == pytest.approx(0.1, abs=0.06)
    bed.show(SLIGHT, 3)
    assert [alarm.level for alarm in bed.alarms] == ["low"]


def test_yes_makes_the_tense_face_the_resting_one():
    bed = Bedside()
    bed.show(LINED, 20)
    bed.declare()
    assert (bed.show(LINED, 60).level, bed.asks, bed.alarms) == ("none", False, [])
    assert resting_brow(bed) == pytest.approx(0.4)


def test_no_makes_the_tense_face_pain_and_the_bed_does_not_ask_again():
    bed = Bedside()
    bed.show(LINED, 20)
    bed.do(actions.DenyRestingFace)
    bed.show(LINED, 120)
    assert ([alarm.ended_at for alarm in bed.alarms], bed.asks) == ([None], False)
    bed.show(SMOOTH, 20)
    assert (bed.alarms[0].end_reason, bed.state.standing()) == ("relaxed", "settled")


def test_a_strong_grimace_alarms_from_the_first_frame():
    bed = Bedside()
    bed.show(STRONG, 1)
    assert [alarm.level for alarm in bed.alarms] == ["moderate"]


@pytest.mark.parametrize(("before", "held"), [(SMOOTH, SLIGHT), (SMOOTH, STRONG), (STRONG, STRONG)])
def test_a_grimace_that_is_held_for_an_hour_is_never_learned(before, held):
    bed = Bedside(remind_seconds=14_400)
    bed.show(before, 5)
    assert bed.show(held, 3600, rate=0.5).level != "none"
    assert [alarm.ended_at for alarm in bed.alarms if alarm.kind == "pain"] == [None]
    assert resting_brow(bed) <= 0.1 + 1e-6


@pytest.mark.parametrize(("rest", "peak"), [(SMOOTH, SLIGHT), (LINED, WORSE)])
def test_pain_that_builds_over_30_minutes_alarms(rest, peak):
    bed = Bedside()
    bed.show(rest, 20)
    for step in range(180):
        reading = bed.show(between(rest, peak, step / 179), 10, rate=0.5)
    assert reading.level != "none"
    assert [alarm.ended_at for alarm in bed.alarms if alarm.kind == "pain"] == [None]


@pytest.mark.parametrize("interlude", [(SMILE, 8), (ASLEEP, 8), (SMOOTH, 1)])
def test_a_smile_a_doze_or_a_glitch_does_not_turn_a_lined_face_into_pain(interlude):
    bed = Bedside()
    for _ in range(10):
        bed.show(LINED, 20)
        bed.show(*interlude)
    assert bed.alarms == []


def test_each_side_of_the_face_has_its_own_rest():
    bed = Bedside()
    for _ in range(3):
        bed.show(face(-1.5, -6, AU4=0.3), 20)
        bed.show(face(-8, yaw=70), 60)
    assert bed.show(face(0.5, -5, AU4=0.3), 30).level == "none"
    bed.show(face(2, -4, yaw=70, AU4=0.4, AU7=0.4), 15)
    assert len(bed.alarms) == 1


def test_pain_that_begins_with_a_turn_of_the_head_is_not_learned_as_that_side():
    bed = Bedside()
    bed.show(SMOOTH, 20)
    bed.show(SMOOTH._replace(yaw=-60), 0.2)
    assert bed.show(SLIGHT._replace(yaw=-60), 120).level == "low"
    assert [alarm.ended_at for alarm in bed.alarms] == [None]


@pytest.mark.parametrize(
    ("vouched", "stronger"), [(LINED, WORSE), (WORSE, STRONG), (STRONG, SEVERE)]
)
@pytest.mark.parametrize("how", ["declared", "false alarm"])
def test_a_nurses_word_quiets_that_face_and_never_a_stronger_one(vouched, stronger, how):
    bed = Bedside()
    bed.show(SMOOTH, 5)
    bed.show(vouched, 10)
    bed.acknowledge()
    if how == "declared":
        bed.declare()
    else:
        bed.judge(bed.alarms[0], "false_alarm")
    bed.show(SMOOTH, 30)
    assert (bed.show(vouched, 30).level, len(bed.alarms)) == ("none", 1)
    assert resting_brow(bed) == pytest.approx(vouched.units[UNIT["AU4"]])
    bed.show(stronger, 2)
    assert len(bed.alarms) == 2


def test_a_laugh_that_was_marked_false_does_not_hide_a_frown():
    bed = Bedside()
    bed.show(SMOOTH, 5)
    bed.show(face(7, 0, AU6=0.8, AU7=0.8, AU10=0.7, AU12=0.8), 5)
    bed.acknowledge()
    bed.judge(bed.alarms[0], "false_alarm")
    bed.show(SMOOTH, 20)
    bed.show(SLIGHT, 3)
    assert len(bed.alarms) == 2


def test_a_changed_verdict_and_a_false_alarm_of_severe_pain_correct_nothing():
    bed = Bedside()
    bed.show(SMOOTH, 5)
    bed.show(SLIGHT, 5)
    bed.acknowledge()
    bed.judge(bed.alarms[0], "false_alarm")
    bed.judge(bed.alarms[0], "true_alarm")
    assert bed.show(SLIGHT, 1).level == "low"
    bed.show(SEVERE, 1)
    bed.judge(bed.alarms[1], "false_alarm")
    assert bed.show(SEVERE, 1).level == "severe"


def test_another_bundles_numbers_are_not_applied():
    bed = Bedside()
    bed.show(LINED, 5)
    old = bed.state.resting_face(bed.seconds).model_copy(update={"bundle": "another"})
    bed.do(actions.DeclareRestingFace, "Ana", old, bed.bed.stay_id)
    assert (bed.show(LINED, 20).level, bed.asks) == ("low", True)
    assert bed.bed.resting.declared_by == "Ana"


def test_the_next_patient_inherits_nothing():
    bed = Bedside()
    bed.show(SMOOTH, 5)
    bed.show(SLIGHT, 5)
    (alarm,) = bed.alarms
    bed.judge(alarm, "false_alarm")
    bed.do(actions.Discharge)
    bed.do(actions.Admit, "P-2")
    bed.show(SMOOTH, 5)
    assert bed.show(SLIGHT, 1).level == "low"
