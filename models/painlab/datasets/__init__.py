"""Readers for the papers' data sets and for a site's own recordings."""
