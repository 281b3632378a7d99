"""A made-up ward. Its clips are rendered from AI-generated portraits that no model trained on."""
