"""Names for the arrays that pass between modules."""

from typing import Any

from numpy.typing import NDArray

Image = NDArray[Any]
"""Rows x columns x BGR, 8 bits a channel, as OpenCV has it."""

Array = NDArray[Any]
