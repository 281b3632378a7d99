"""Scores files and arrays with no server, through the server's own steps.

`recording` scores one, `rows` and `summary` tabulate it, and `batch` does so for many files.
"""

from painwatch.analysis.recording import Analysis

__all__ = ["Analysis"]
