"""Which action units move together, in pain and in the things that only look like it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS, UNIT, pspi

PSPI_BANDS = (2.0, 6.0, 10.0)
"""A pain expression is low, moderate and severe from these PSPI values on."""


def units(**strengths: float) -> Array:
    vector = np.zeros(len(ACTION_UNITS), np.float32)
    for name, strength in strengths.items():
        vector[UNIT[name]] = strength
    return vector


@dataclass(frozen=True)
class Expression:
    kind: str
    units: Array

    @property
    def levels(self) -> tuple[int, int]:
        """Its lowest and highest possible level. Look-alikes have none, whatever their PSPI."""
        band = int(np.searchsorted(PSPI_BANDS, pspi(self.units), "right"))
        if self.kind == "pain":
            return band, band
        if self.kind == "mix":
            return 0, band
        return 0, 0

    def at(self, share: float) -> "Expression":
        """The same expression, on its way from rest."""
        return Expression(self.kind, np.clip(self.units * share, 0, 1))


def _maybe(rng: Generator, chance: float, low: float, high: float) -> float:
    return rng.uniform(low, high) if rng.random() < chance else 0.0


def grimace(rng: Generator, strength: float) -> Expression:
    """One person's way to show pain, with about 15 x `strength` PSPI points."""
    u = rng.uniform
    mouth = [
        units(AU24=u(0, 1), AU14=u(0, 0.5), AU17=u(0, 0.6), AU20=u(0, 0.6)),
        units(AU15=u(0.4, 1.1), AU17=u(0.3, 1.1), AU20=u(0, 0.5)),
        units(AU10=u(0.6, 1.2), AU20=u(0.5, 1.2), AU25=u(0.6, 1.2), AU15=u(0, 0.7)),
        units(AU10=u(0.4, 1.1), AU20=u(0, 1), AU25=u(0.5, 1), AU26=u(0.1, 0.7), AU15=u(0, 0.8)),
        units(AU10=u(0.4, 1.1), AU12=u(0.1, 0.6), AU20=u(0.3, 1), AU25=u(0.5, 1.2), AU26=u(0, 0.2)),
        # Bared teeth, and a scream.
        units(AU10=u(0.9, 1.4), AU20=u(0.9, 1.4), AU25=u(1, 1.4), AU12=u(0, 0.4)),
        units(AU10=u(0.5, 1.2), AU20=u(0.2, 1), AU25=u(0.7, 1.2), AU26=u(0.7, 1.3)),
    ][rng.integers(7)]
    upper = units(
        AU1=_maybe(rng, 0.4, 0.2, 1), AU4=u(0.75, 1.35), AU6=u(0.5, 1.15), AU7=u(0.7, 1.25),
        AU9=u(0.4, 1.15),
    )  # fmt: skip
    shut = strength > 0.33 and rng.random() < 0.1 + 0.6 * strength
    vector = (upper + mouth) * strength + units(AU43=1 if shut else _maybe(rng, 0.3, 0, 0.5))
    return Expression("pain", np.clip(vector, 0, 1))


def _rest(rng: Generator) -> Array:
    return units(AU43=_maybe(rng, 0.25, 0, 0.7), AU25=_maybe(rng, 0.2, 0, 0.3))


def _smile(rng: Generator) -> Array:
    u = rng.uniform
    teeth = _maybe(rng, 0.6, 0.2, 0.8)
    mouth = units(AU12=1, AU6=u(0.1, 0.8), AU7=u(0, 0.6), AU25=teeth, AU10=teeth * u(0, 0.5))
    return mouth * u(0.25, 1) + units(AU43=_maybe(rng, 0.15, 0.5, 1.3))


def _laugh(rng: Generator) -> Array:
    u = rng.uniform
    return units(
        AU12=u(0.7, 1.1), AU6=u(0.5, 1.1), AU7=u(0.3, 1), AU25=u(0.5, 1), AU26=u(0, 0.6),
        AU10=u(0.1, 0.7), AU9=_maybe(rng, 0.35, 0, 0.45), AU43=_maybe(rng, 0.4, 0.6, 1.4),
        AU1=_maybe(rng, 0.3, 0, 0.5), AU2=_maybe(rng, 0.3, 0, 0.5), AU4=_maybe(rng, 0.2, 0, 0.15),
    )  # fmt: skip


def _speech(rng: Generator) -> Array:
    brows = _maybe(rng, 0.3, 0, 0.8)
    return units(
        AU25=rng.uniform(0.1, 0.9), AU26=rng.uniform(0, 0.45), AU18=_maybe(rng, 0.3, 0, 0.9),
        AU20=_maybe(rng, 0.35, 0, 0.6), AU10=_maybe(rng, 0.35, 0, 0.45), AU1=brows, AU2=brows,
        AU12=_maybe(rng, 0.3, 0, 0.4), AU43=_maybe(rng, 0.2, 0, 1.3),
    )  # fmt: skip


def _sleep(rng: Generator) -> Array:
    slack = _maybe(rng, 0.4, 0, 1)
    return units(AU43=1, AU25=0.4 * slack, AU26=0.35 * slack, AU15=_maybe(rng, 0.3, 0, 0.4))


def _yawn(rng: Generator) -> Array:
    u = rng.uniform
    return units(
        AU26=u(0.7, 1.1), AU25=u(0.3, 0.8), AU43=u(0.4, 1.5), AU7=u(0, 0.7), AU6=u(0, 0.3),
        AU1=u(0, 0.6), AU2=u(0, 0.5), AU4=_maybe(rng, 0.4, 0, 0.3), AU10=u(0, 0.35),
    )  # fmt: skip


def _other(rng: Generator) -> Array:
    """Surprise, sadness, a thoughtful frown, a squint, or one unit alone."""
    u = rng.uniform
    alone = np.eye(len(ACTION_UNITS), dtype=np.float32)[rng.integers(len(ACTION_UNITS))]
    alone[[UNIT["AU4"], UNIT["AU9"]]] *= 0.5
    return [
        units(AU1=u(0.3, 1), AU2=u(0.3, 1), AU5=u(0.2, 1), AU25=u(0, 0.5), AU26=u(0, 0.5)),
        units(AU1=u(0.2, 0.9), AU15=u(0.2, 1), AU17=u(0, 0.9), AU4=u(0, 0.2)),
        units(AU4=u(0.15, 0.5), AU5=_maybe(rng, 0.4, 0, 0.7), AU24=_maybe(rng, 0.4, 0, 0.8)),
        units(AU7=u(0.2, 0.8), AU6=u(0, 0.3)),
        alone * u(0.3, 1),
        alone * u(0.3, 1),
    ][rng.integers(6)]


def _mix(rng: Generator) -> Array:
    """Unrelated units at once, so that none can be told from the company it keeps."""
    count = len(ACTION_UNITS)
    return rng.uniform(0.1, 1, count) * (rng.random(count) < 0.2)


# Kind: how often it is drawn, and how.
_KINDS: dict[str, tuple[float, Callable[[Generator], Array]]] = {
    "pain": (0.40, lambda rng: grimace(rng, rng.uniform(0.2, 1.0)).units),
    "rest": (0.10, _rest),
    "smile": (0.04, _smile),
    "laugh": (0.09, _laugh),
    "speech": (0.04, _speech),
    "sleep": (0.09, _sleep),
    "yawn": (0.03, _yawn),
    "other": (0.09, _other),
    "mix": (0.12, _mix),
}


_ASIDES = [UNIT[u] for u in ("AU1", "AU2", "AU5", "AU14", "AU15", "AU18", "AU24", "AU28", "smirk")]
# Wide lids and pressed lips are drawn more often, as most expressions rule them out.
_ASIDE_SHARES = (0.08, 0.08, 0.25, 0.08, 0.08, 0.08, 0.18, 0.08, 0.1)


def with_asides(expression: Expression, rng: Generator) -> Expression:
    """Adds units that have no bearing on pain, and that would otherwise be too rare to learn."""
    vector = expression.units.copy()
    added = rng.uniform(0.35, 1, len(_ASIDES)) * (rng.random(len(_ASIDES)) < _ASIDE_SHARES)
    vector[_ASIDES] = np.maximum(vector[_ASIDES], added)
    # Lids cannot be wide and narrow at once, nor lips pressed and apart.
    vector[UNIT["AU5"]] *= vector[[UNIT["AU7"], UNIT["AU43"]]].max() < 0.25
    vector[UNIT["AU24"]] *= vector[[UNIT["AU25"], UNIT["AU26"]]].max() < 0.25
    return Expression(expression.kind, vector)


def draw(rng: Generator, kind: str | None = None) -> Expression:
    kind = kind or str(rng.choice(list(_KINDS), p=[share for share, _ in _KINDS.values()]))
    return Expression(kind, np.clip(_KINDS[kind][1](rng), 0, 1).astype(np.float32))
