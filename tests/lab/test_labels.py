"""What `synth` takes to be true of untouched photos."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from painlab.synth import photos
from painlab.synth.natural import LABELS, Look, labelled, taught_units
from painlab.synth.photos import Photo
from painlab.synth.teacher import Lesson
from painmodels.labels import UNIT


def lesson(brow=0.0, smile=0.0, bowed=0.0):
    landmarks = np.zeros((68, 3))
    landmarks[[51, 8], 1] = 50, 100
    landmarks[8, 2] = bowed
    blendshapes = np.zeros(52)
    blendshapes[[1, 2]] = brow
    blendshapes[[44, 45]] = smile
    return Lesson(landmarks, blendshapes)


def adult(name, age="20-29"):
    return Photo(Path(name), name, name.startswith("val/"), (age, "Male", "White"))


def test_grimaces_train_as_pain_laughs_as_none_and_held_out_photos_not_at_all():
    found = {n.photo.person: n for n in labelled([(adult(file), lesson()) for file in LABELS])}
    assert {label.expression for label in LABELS.values() if label.held_out} == set(Look)
    assert set(found) == {file for file, label in LABELS.items() if not label.held_out}
    assert all(file.startswith("train/") for file in found)
    for file, natural in found.items():
        label = LABELS[file]
        assert natural.levels[0] == (label.expression != Look.LAUGH) + label.strong


def test_the_hardest_frowns_of_each_age_count_as_low_unless_they_smile_or_look_down():
    crowd = [
        (adult(f"{age} {number}", age), lesson(brow=heavy + number / 250))
        for age, heavy in (("20-29", 0), ("60-69", 0.4))
        for number in range(98)
    ]
    crowd += [(adult("smiles"), lesson(0.8, smile=0.6)), (adult("bows"), lesson(0.8, bowed=60))]
    found = {natural.photo.person: natural.levels for natural in labelled(crowd)}
    low = {name for name, levels in found.items() if levels == (1, 1)}
    assert low == {f"{age} {number}" for age in ("20-29", "60-69") for number in (95, 96, 97)}
    assert (found["smiles"], found["bows"]) == ((0, 0), (0, 1))
    assert Counter(found.values())[0, 1] == 14 + 13


def test_the_teacher_gives_only_the_units_that_it_has():
    units = taught_units(lesson(brow=0.85, smile=0.55))
    assert units[[UNIT["AU4"], UNIT["AU12"], UNIT["AU43"]]] == pytest.approx([1, 0.5, 0])
    assert np.isnan(units[[UNIT["AU6"], UNIT["AU9"]]]).all()


def test_a_london_profile_has_the_units_of_its_front_and_people_from_124_are_held_out(tmp_path):
    for expression in ("neutral", "smiling"):
        for view in ("front", "left_3quarter", "right_3quarter", "left_profile", "right_profile"):
            (tmp_path / f"{expression}_{view}").mkdir()
            for person in ("123", "124"):
                (tmp_path / f"{expression}_{view}" / f"{person}_01.jpg").touch()
    unread = Lesson(np.full((68, 3), np.nan), np.full(52, np.nan))
    seen = [
        (p, lesson(smile=0.55 * (p.expression == "smiling")) if p.view == "front" else unread)
        for p in photos.london(tmp_path)
    ]
    for natural in labelled(seen):
        photo = natural.photo
        assert photo.held_out == (photo.person == "london/124")
        if photo.view.endswith("profile"):
            smile = 0.5 * (photo.expression == "smiling")
            assert natural.units[UNIT["AU12"]] == pytest.approx(smile)
