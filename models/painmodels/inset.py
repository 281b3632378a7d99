"""A frame in two JPEGs: the whole room at a small size, and the part around the head in detail."""

import struct
from typing import NamedTuple, Self

from painmodels.images import BadImageError, check_pixels

_MAGIC = b"PWIN"
# Width, height, left, top, and the bytes of the first JPEG.
_HEADER = struct.Struct(">4s4HI")


def has_inset(data: bytes) -> bool:
    """Whether a frame's bytes are of this kind."""
    return data.startswith(_MAGIC)


class InsetFrame(NamedTuple):
    """Its numbers are pixels of the full picture, of which `inset` is an unscaled part."""

    width: int
    height: int
    left: int
    top: int
    room: bytes
    inset: bytes

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        """Splits a frame's bytes, without decoding either JPEG."""
        if len(data) < _HEADER.size:
            raise BadImageError("bad_image", "the frame with an inset is truncated")
        _, width, height, left, top, room_bytes = _HEADER.unpack_from(data)
        check_pixels(width, height)
        end = _HEADER.size + room_bytes
        return cls(width, height, left, top, data[_HEADER.size : end], data[end:])

    def pack(self) -> bytes:
        """Returns the bytes that a camera sends."""
        header = _HEADER.pack(_MAGIC, self.width, self.height, self.left, self.top, len(self.room))
        return header + self.room + self.inset
