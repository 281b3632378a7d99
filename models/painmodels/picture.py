"""A camera's picture, of which no more pixels are decoded than are looked at.

Boxes are always in pixels of the full picture, whichever of its layers they are cut from.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

import cv2
import numpy as np

from painmodels.arrays import Image
from painmodels.crop import Box, crop
from painmodels.images import BadImageError, Header, decode, divisor_for, read_header, reduced
from painmodels.inset import InsetFrame, has_inset

# Beside an inset, the overview serves only to see what moves in the room.
_ROOM_SIDE = 320


class _Layer(NamedTuple):
    """Pixels that show the picture or a part of it."""

    pixels: Image
    step: float = 1
    """Pixels of the full picture for each of these."""
    left: int = 0
    top: int = 0

    def local(self, box: Box) -> Box:
        x = (box.x - self.left + 0.5) / self.step - 0.5
        y = (box.y - self.top + 0.5) / self.step - 0.5
        return Box(x, y, box.side / self.step, box.angle)

    def margin(self, box: Box) -> float:
        """Returns how far the box's centre is inside, in the box's reach from its centre."""
        rows, columns = self.pixels.shape[:2]
        local = self.local(box)
        reach = local.side * (abs(math.cos(box.angle)) + abs(math.sin(box.angle))) / 2
        return min(local.x, local.y, columns - 1 - local.x, rows - 1 - local.y) / reach


class Picture:
    """A small overview of the whole, and detail from an inset or from decoding it in full."""

    def __init__(
        self,
        shape: tuple[int, ...],
        overview: _Layer,
        full: Callable[[], _Layer] | None = None,
        inset: _Layer | None = None,
        quantisation: object = None,
    ) -> None:
        self.shape = shape
        """The full picture's rows and columns."""
        self.overview = overview.pixels
        self.layout = (shape, overview.pixels.shape)
        """Equal for two pictures whose pixels can be compared."""
        self.quantisation = quantisation
        """A JPEG's tables, which say how much it was compressed."""
        self._overview = overview
        self._inset = inset
        self._read_full = full
        self._full: _Layer | None = None

    @classmethod
    def of(cls, pixels: Image, enough: int = 0) -> Self:
        """Wraps decoded pixels. The overview is what it would be of their JPEG."""
        step = divisor_for(max(pixels.shape[:2]), enough)
        return cls(pixels.shape[:2], _Layer(reduced(pixels, enough), step), partial(_Layer, pixels))

    def at_least(self, width: float) -> Image:
        """Returns the whole picture, with that width or more if it has that much detail."""
        if self.overview.shape[1] >= width:
            return self.overview
        return self._finest().pixels

    def crop(self, box: Box, size: int) -> Image:
        """Cuts `box` out upright, from the first layer that has `size` pixels across it."""
        inset = self._inset
        if inset and inset.margin(box) >= 1:
            return crop(inset.pixels, inset.local(box), size)
        layer = self._overview
        if box.side < size * layer.step:
            layer = self._finest()
        cut = crop(layer.pixels, layer.local(box), size)
        if inset and inset.margin(box) > -1:
            cover = np.full(inset.pixels.shape[:2], 255, np.uint8)
            is_sharp = crop(cover, inset.local(box), size, cv2.BORDER_CONSTANT) >= 128
            cv2.copyTo(crop(inset.pixels, inset.local(box), size), is_sharp.view(np.uint8), cut)
        return cut

    def whole(self) -> Image:
        """Returns every pixel at the full size, for a person to look at."""
        if self._inset is None:
            return self._finest().pixels
        pixels = cv2.resize(self._finest().pixels, (self.shape[1], self.shape[0]))
        rows, columns = self._inset.pixels.shape[:2]
        pixels[self._inset.top :, self._inset.left :][:rows, :columns] = self._inset.pixels
        return pixels

    def _finest(self) -> _Layer:
        if self._read_full and self._full is None:
            self._full = self._read_full()
        return self._full or self._overview


def _later(data: bytes, header: Header, step: float = 1) -> Callable[[], _Layer]:
    """Returns a function that decodes every pixel of an image."""
    return lambda: _Layer(decode(data, header), step)


class Decoder:
    """Reads one camera's frames. Their headers seldom change, so it keeps the last ones."""

    def __init__(self) -> None:
        self._headers: dict[str, Header] = {}

    def read(self, data: bytes, enough: int = 0) -> Picture:
        """Returns a frame whose overview has a long side of `enough` or more; 0 for all of it."""
        if has_inset(data):
            return self._read_with_inset(InsetFrame.unpack(data))
        header = self._header("whole", data)
        pixels = decode(data, header, enough)
        step = header.divisor_for(enough)
        shape = pixels.shape[:2]
        if step > 1:
            # Its EXIF may have turned it.
            is_upright = shape[0] == math.ceil(header.rows / step)
            shape = (header.rows, header.columns) if is_upright else (header.columns, header.rows)
        full = _later(data, header) if step > 1 else None
        return Picture(shape, _Layer(pixels, step), full, quantisation=header.quantisation)

    def _read_with_inset(self, frame: InsetFrame) -> Picture:
        header = self._header("room", frame.room)
        room = decode(frame.room, header, _ROOM_SIDE)
        inset = decode(frame.inset, self._header("inset", frame.inset))
        rows, columns = inset.shape[:2]
        if frame.left + columns > frame.width or frame.top + rows > frame.height:
            raise BadImageError("bad_image", "the inset does not lie inside the picture")
        step = max(frame.width, frame.height) / max(header.columns, header.rows)
        divisor = header.divisor_for(_ROOM_SIDE)
        misfit = np.divide((frame.height, frame.width), step * divisor) - room.shape[:2]
        if step < 1 or np.abs(misfit).max() > 2:
            raise BadImageError("bad_image", "the room's image is not the picture at a small size")
        return Picture(
            (frame.height, frame.width),
            _Layer(room, step * divisor),
            full=_later(frame.room, header, step) if divisor > 1 else None,
            inset=_Layer(inset, 1, frame.left, frame.top),
            quantisation=header.quantisation,
        )

    def _header(self, part: str, data: bytes) -> Header:
        if part not in self._headers or not self._headers[part].fits(data):
            self._headers[part] = read_header(data)
        return self._headers[part]
