"""Deals examples out in epochs, so that a run can be resumed at any step."""

import math
from dataclasses import dataclass

import numpy as np

from painmodels.arrays import Array


@dataclass(frozen=True)
class Epochs:
    """Each epoch shows every example once, in an order of its own."""

    examples: Array
    batch_size: int
    seed: int

    @property
    def steps(self) -> int:
        """Those of one epoch."""
        return math.ceil(len(self.examples) / self.batch_size)

    def batch(self, step: int) -> Array:
        """Returns the examples of a step, counted from 1.

        An epoch's last batch is filled up from its first, as batch norm needs several examples.
        """
        epoch, place = divmod(step - 1, self.steps)
        order = np.random.default_rng([self.seed, epoch]).permutation(self.examples)
        places = place * self.batch_size + np.arange(self.batch_size)
        return order.take(places, mode="wrap")


def evened(examples: Array, labels: Array) -> Array:
    """Returns the examples, with those of each smaller class repeated to match the largest."""
    classes = [examples[labels == label] for label in np.unique(labels)]
    largest = max(map(len, classes))
    return np.concatenate([np.resize(members, largest) for members in classes])
