"""Runs the core on a server: frames go through perception to it, and its events to the store."""
