"""Moves a fitted head by action units."""

import numpy as np
from numpy.random import Generator

from painlab.synth.head import Head, eye_gap, lip_gap
from painlab.synth.rig import SHAPE, SHAPES, Part, Rig
from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS, UNIT

TEETH_GAP = 0.7
"""Lips further apart than this, in centimetres, show the photo's own teeth."""

_MOVES = {
    "AU1": {"browInnerUp": 0.85, "browOblique": 0.9},
    "AU2": {"browOuterUp": 1.3},
    "AU4": {"browDown": 1.0, "browKnit": 1.1},
    "AU5": {"eyeWide": 1.3},
    "AU6": {"cheekSquint": 0.8, "cheekRaiser": 0.6, "eyeSqueeze": 0.45},
    "AU7": {"eyeSquint": 0.7, "eyeSqueeze": 0.3},
    "AU9": {"noseSneer": 0.9, "mouthUpperUp": -0.4},
    "AU10": {"mouthUpperUp": 0.65, "noseSneer": 0.1},
    "AU12": {"mouthSmile": 0.75, "mouthStretch": 0.3},
    "AU14": {"mouthDimple": 1.2},
    "AU15": {"mouthFrown": 1.4},
    "AU17": {"mouthShrugLower": 0.6, "mouthShrugUpper": 0.7},
    "AU18": {"mouthPucker": 0.9, "mouthFunnel": 0.1},
    "AU20": {"mouthStretch": 1.2, "mouthDimple": 0.2},
    "AU24": {"mouthPress": 1.6, "mouthRollLower": 0.35, "mouthRollUpper": 0.3},
    "AU25": {"mouthLowerDown": 0.9, "jawOpen": 0.03},
    "AU26": {"jawOpen": 0.8},
    "AU28": {"mouthRollLower": 1.05, "mouthRollUpper": 1.05},
}
_TABLE = np.array([[_MOVES.get(u, {}).get(s, 0) for s in SHAPES] for u in ACTION_UNITS])


class Muscles:
    """One person's muscles: no two people move the same way for the same action units."""

    def __init__(self, rig: Rig, head: Head, rng: Generator) -> None:
        self._rig, self._head = rig, head
        self._table = _TABLE * rng.uniform(0.8, 1.2, _TABLE.shape)
        self._table[UNIT["AU4"], SHAPE["browDown"]] *= rng.uniform(0.5, 1.2)
        self._table[UNIT["AU4"], SHAPE["browOblique"]] = rng.uniform(-0.2, 0.6)
        side = np.tanh(rig.neutral[:, :1] / 2) * rng.choice([-1, 1])
        self._lopsided = (1 + abs(rng.normal(0, 0.12)) * side).astype(np.float32)
        corner = 1.1 * rig.shapes[SHAPE["mouthSmile"]] + 0.7 * rig.shapes[SHAPE["mouthDimple"]]
        self._smirk = corner * (0.45 + 0.55 * side).astype(np.float32)
        self._eyes = rig.part == Part.EYE
        self._open = eye_gap(head.vertices[rig.landmarks])
        self.shows_teeth = lip_gap(head.vertices[rig.landmarks]) > TEETH_GAP

    def move(self, units: Array) -> tuple[Array, float]:
        """The moved vertices, and how far the upper lids came down, from 0 to 1."""
        rig, head = self._rig, self._head
        weights = units @ self._table
        if self.shows_teeth:
            # The photo's teeth and folds are better than drawn ones: keep the mouth about as open.
            for name in ("jawOpen", "mouthUpperUp", "mouthLowerDown"):
                weights[SHAPE[name]] = 0.3 * weights[SHAPE[name]] + 0.9 * head.shown[SHAPE[name]]
            weights -= head.shown
        else:
            weights[SHAPE["mouthSmile"]] -= 0.7 * head.shown[SHAPE["mouthSmile"]] * units.max()
        moves = np.tensordot(weights.astype(np.float32), rig.shapes, 1) * self._lopsided
        moves += units[UNIT["smirk"]] * self._smirk
        moves[self._eyes] = 0
        vertices = head.vertices + moves

        if not self.shows_teeth and units[[UNIT["AU25"], UNIT["AU26"], UNIT["AU10"]]].max() < 0.02:
            lift = rig.shapes[SHAPE["mouthShrugLower"]]
            parted = max(lip_gap(vertices[rig.landmarks]) - 0.05, 0)
            vertices -= lift * np.float32(parted / lip_gap(lift[rig.landmarks]))

        au5, au6, au7, au43 = (units[UNIT[f"AU{n}"]] for n in (5, 6, 7, 43))
        wanted = (self._open + 0.55 * au5) * (1 - 0.25 * au6) * (1 - 0.7 * au7) * (1 - 1.08 * au43)
        closing = (wanted - eye_gap(vertices[rig.landmarks])) / eye_gap(head.blink[rig.landmarks])
        lowered = float(np.clip(closing, -0.6, 1.3))
        return vertices + np.float32(lowered) * head.blink, max(lowered, 0)
