"""Painwatch: a bedside pain monitor. `painwatch.analyze` scores files and frames with no server."""

from typing import TYPE_CHECKING

__all__ = ["Results", "SourceError", "SourceWarning", "__version__", "analyze"]

if TYPE_CHECKING:
    from painwatch.analysis.library import Results, SourceError, SourceWarning, analyze

    __version__: str
else:

    def __getattr__(name):
        """Imports a name on its first use, as every command and worker imports this package."""
        if name == "__version__":
            from importlib.metadata import version

            return version("painwatch")
        if name in __all__:
            from painwatch.analysis import library

            return getattr(library, name)
        raise AttributeError(f"module 'painwatch' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
