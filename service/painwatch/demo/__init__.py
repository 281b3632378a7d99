"""A made-up ward. Its clips are rendered from AI-generated portraits that no model trained on."""

from pathlib import Path

CLIPS = Path(__file__).parent / "clips"
