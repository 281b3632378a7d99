"""Who is trained on, and who is tested."""

import numpy as np
from numpy.random import Generator
from sklearn.model_selection import GroupKFold, KFold, train_test_split

from painlab.datasets.records import DataError
from painlab.datasets.unbc import UNSEEN
from painlab.experiments.choices import Choices
from painmodels.arrays import Array

Split = tuple[Array, Array]


def by_subject(subjects: Array, folds: int, seed: int) -> list[Split]:
    """With fewer subjects than folds, each subject is a fold."""
    if (count := len(set(subjects))) < 2:
        raise DataError("Folds by subject need two subjects or more")
    dealer = GroupKFold(min(folds, count), shuffle=True, random_state=seed)
    return list(dealer.split(subjects, groups=subjects))


def balanced(labels: Array, among: Array, total: int, rng: Generator) -> Array:
    """An equal share of `total` from each class, or all that a class has."""
    classes = np.unique(labels[among])
    each = [rng.permutation(among[labels[among] == c])[: total // len(classes)] for c in classes]
    return np.sort(np.concatenate(each))


def of_frames(subjects: Array, labels: Array, choices: Choices) -> list[Split]:
    """`10-fold` and `70-30` are the paper's, and put one person's frames on both sides."""
    rng, everything = np.random.default_rng(choices.seed), np.arange(len(labels))
    unseen = subjects == (choices.unseen or UNSEEN)
    if choices.protocol == "subjects":
        folds = by_subject(subjects, choices.folds, choices.seed)
        return [(balanced(labels, train, choices.frames, rng), test) for train, test in folds]
    if unseen.all() or (choices.protocol == "unseen" and not unseen.any()):
        some = ", ".join(np.unique(subjects)[:10])
        raise DataError(f"Name one of several subjects with --set unseen=NAME. There are: {some}")
    chosen = balanced(labels, everything[~unseen], choices.frames, rng)
    if choices.protocol == "unseen":
        return [(chosen, everything[unseen])]
    if choices.protocol == "70-30":
        train, test = train_test_split(chosen, test_size=0.3, random_state=choices.seed)
        return [(train, test)]
    dealer = KFold(10, shuffle=True, random_state=choices.seed)
    return [(chosen[train], chosen[test]) for train, test in dealer.split(chosen)]
