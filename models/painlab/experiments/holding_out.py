"""Keeps some people out of training, and judges a trained bundle on them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from painlab.datasets import memory
from painlab.datasets.records import DataError, Dataset, Recording
from painlab.evaluation.findings import Report
from painmodels.bundle import Bundle

LEAST_PEOPLE = 8
LEAST_RECORDINGS = 24
"""With labels, for each network that is trained."""

_HELD_OUT_SHARE = 0.25
_LEAST_HELD_OUT = 3
_DEALS = 200
_LABELS = {"safepa": "levels", "painnet": "VAS"}
# With fewer different labels than these on either side, there is nothing to learn or to judge.
_LEAST_DIFFERENT = {"safepa": 2, "painnet": 3}


@dataclass(frozen=True)
class Comparison:
    """One measure on the people who were held out."""

    measure: str
    start: float
    trained: float
    constant: float
    """That of always giving the one answer that is best for them."""
    higher_is_better: bool
    counts: bool
    """Whether the network that it is about was trained."""

    @property
    def fault(self) -> str | None:
        """Says why it speaks against the trained bundle, if it does."""
        sign = 1 if self.higher_is_better else -1
        if self.counts and sign * self.trained < sign * self.start:
            return f"its {self.measure} is worse than its starting bundle's"
        if self.counts and sign * self.trained <= sign * self.constant:
            return f"its {self.measure} is no better than one answer for everybody"
        return None


def labels_for(network: str, recording: Recording) -> set[int]:
    """Returns the different labels that a recording has for a network to learn."""
    if network == "painnet":
        return {round(recording.ratings["vas"])} if "vas" in recording.ratings else set()
    return {each for each in recording.frame_labels or [recording.label] if each is not None}


def split(data: Dataset, networks: Collection[str], start: Bundle, seed: int) -> list[Dataset]:
    """Returns the part to train on, and that to hold out. Raises DataError for too little data."""
    for network in networks:
        _check_enough(network, data.recordings)
    subjects = {recording.subject for recording in data.recordings}
    # People whom the starting bundle has learned would flatter both bundles.
    fresh = sorted(subjects - memory.subjects_in(start.manifest.memory, data.recordings))
    count = max(round(_HELD_OUT_SHARE * len(subjects)), _LEAST_HELD_OUT)
    if len(fresh) < _LEAST_HELD_OUT:
        raise DataError(
            f"It takes {_LEAST_HELD_OUT} people to hold out whom the starting bundle was not "
            f"trained on, and there are {len(fresh)}. Add people, or start from `shipped`"
        )
    random = np.random.default_rng(seed)
    for _ in range(_DEALS):
        held_out = set(random.permutation(fresh)[:count].tolist())
        sides = [
            [each for each in data.recordings if (each.subject in held_out) == is_held_out]
            for is_held_out in (False, True)
        ]
        if all(_is_varied(network, side) for network in networks for side in sides):
            return [replace(data, recordings=side) for side in sides]
    raise DataError(
        "The labels vary too little. Both the people to train on and those to hold out need "
        + " and ".join(f"{_LEAST_DIFFERENT[n]} different {_LABELS[n]} values" for n in networks)
    )


def _check_enough(network: str, recordings: Sequence[Recording]) -> None:
    labelled = [each for each in recordings if labels_for(network, each)]
    people = len({each.subject for each in labelled})
    if people < LEAST_PEOPLE or len(labelled) < LEAST_RECORDINGS:
        raise DataError(
            f"Too little data: learning {_LABELS[network]} takes at least {LEAST_RECORDINGS} "
            f"labelled recordings that show a face, of {LEAST_PEOPLE} people. There are "
            f"{len(labelled)}, of {people}"
        )


def _is_varied(network: str, recordings: Sequence[Recording]) -> bool:
    labels = {label for each in recordings for label in labels_for(network, each)}
    return len(labels) >= _LEAST_DIFFERENT[network]


def compare(start: Report, trained: Report, networks: Collection[str]) -> list[Comparison]:
    """Returns how two bundles did on the same recordings."""
    before = {result.measure: result.value for result in start.results}
    after = {result.measure: result.value for result in trained.results}
    found = []
    if "Macro F1" in before and "Macro F1" in after:
        values = (before["Macro F1"], after["Macro F1"], after["Macro F1 of the majority class"])
        found.append(Comparison("macro F1 of the levels", *values, True, "safepa" in networks))
    if trained.ratings and "VAS MAE" in before and "VAS MAE" in after:
        truth = np.array(trained.ratings.truth)
        constant = round(float(np.abs(truth - np.median(truth)).mean()), 4)
        values = (before["VAS MAE"], after["VAS MAE"], constant)
        found.append(Comparison("mean error of the VAS", *values, False, "painnet" in networks))
    if sum(each.counts for each in found) < len(networks):
        raise DataError("The faces of the people who were held out show too little to judge by")
    return found
