"""Training data: how it lies on disk, and how it is varied on the way to a network."""
