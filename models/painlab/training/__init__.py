"""Trains the networks and writes them as a bundle."""
