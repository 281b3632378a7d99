"""Renders labelled faces: a 3D rig is fitted to a portrait and posed with known action units."""
