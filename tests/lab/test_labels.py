"""The table of model-labelled FairFace photos, and what `synth` takes from it."""

from pathlib import Path

import numpy as np

from painlab.synth.build import pain_free
from painlab.synth.grimaces import GRIMACING, Look, read_labels
from painlab.synth.photos import Photo


def test_grimaces_train_as_pain_laughs_as_none_and_held_out_photos_not_at_all():
    labels = list(read_labels())
    photos = [
        (Photo(Path(label.file), label.file, label.file.startswith("val/")), np.zeros((68, 3)))
        for label in labels
    ]
    training = [label for label in labels if not label.held_out]
    laughs = {label.file for label in training if label.expression == Look.LAUGH}
    grimaces = {label.file for label in training} - laughs

    assert len({label.file for label in labels}) == len(labels)
    assert {label.expression for label in labels if label.held_out} == set(Look)
    assert all(label.file.startswith("train/") for label in training)
    assert grimaces == GRIMACING
    assert {photo.person for photo, _ in pain_free(photos, held_out=False)} == laughs
    assert not pain_free(photos, held_out=True)
