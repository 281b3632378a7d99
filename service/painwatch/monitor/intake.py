"""Limits the event loop's time that goes on receiving frames which are then not scored."""

import asyncio

MOST_WASTED_BYTES_A_SECOND = 100e6
LEAST_BYTES = 200_000
"""Less than this is not worth a rest."""

# Shorter than the time for which a bed counts as streaming.
_LONGEST_REST_SECONDS = 2.0


class Intake:
    """Cameras whose frames go unscored share one rate. Others are never held back."""

    def __init__(self) -> None:
        self._resting = 0

    async def rest(self, wasted_bytes: int) -> None:
        """Waits before such a camera's next frame is read."""
        self._resting += 1
        try:
            seconds = wasted_bytes * self._resting / MOST_WASTED_BYTES_A_SECOND
            await asyncio.sleep(min(seconds, _LONGEST_REST_SECONDS))
        finally:
            self._resting -= 1
