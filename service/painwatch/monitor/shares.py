"""Decides whose frame is scored next, so that beds share the workers' time and not their turns."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

HEAVY_SECONDS = 0.06
"""A frame that takes this long is scored alone, and never on the last free thread."""

_HALF_LIFE_SECONDS = 2.0
_ACTIVE_SECONDS = 2.0
_FORGOTTEN_SECONDS = 60.0


@dataclass(slots=True)
class _Share:
    frame_seconds: float
    """What its frames have lately cost."""
    rank: float
    """The time that it has used, fading, on a log scale that needs no updating as time passes."""
    charged_at: float


class Shares:
    """Remembers how much of the workers' time each bed has used lately."""

    def __init__(self) -> None:
        self._shares: dict[Hashable, _Share] = {}
        self._light_bed_seen_at = -math.inf

    def charge(self, bed: Hashable, seconds: float, monotonic: float) -> None:
        """Notes what one frame has cost."""
        share = self._shares.setdefault(bed, _Share(seconds, -math.inf, monotonic))
        age = monotonic / _HALF_LIFE_SECONDS
        used = 2 ** (share.rank - age) + max(seconds, 1e-6)
        share.rank = math.log2(used) + age
        share.frame_seconds = (share.frame_seconds + seconds) / 2
        share.charged_at = monotonic
        if share.frame_seconds < HEAVY_SECONDS:
            self._light_bed_seen_at = monotonic

    def in_order(self, beds: Sequence[Hashable]) -> list[Hashable]:
        """Returns these beds, with the one that has used the least first."""
        new = _Share(0, -math.inf, 0)
        return sorted(beds, key=lambda bed: self._shares.get(bed, new).rank)

    def is_heavy(self, bed: Hashable) -> bool:
        """Whether its frames take long, or nothing is known of them yet."""
        share = self._shares.get(bed)
        return share is None or share.frame_seconds >= HEAVY_SECONDS

    def has_light_beds(self, monotonic: float) -> bool:
        """Whether any bed whose frames are quick is being scored."""
        return monotonic - self._light_bed_seen_at < _ACTIVE_SECONDS

    def forget_idle(self, monotonic: float) -> None:
        """Lets go of the beds that have sent nothing for a long time."""
        since = monotonic - _FORGOTTEN_SECONDS
        self._shares = {bed: each for bed, each in self._shares.items() if each.charged_at > since}
