"""A made-up ward. Its clips are rendered from AI-generated portraits that no model trained on."""

from pathlib import Path

import cv2

from painmodels.arrays import Image

CLIPS = Path(__file__).parent / "clips"


def widened(picture: Image, width: int, height: int) -> Image:
    """Returns a clip's square picture at a camera's size."""
    margin = (width - height) // 2
    square = cv2.resize(picture, (height, height))
    return cv2.copyMakeBorder(square, 0, 0, margin, margin, cv2.BORDER_REPLICATE)
