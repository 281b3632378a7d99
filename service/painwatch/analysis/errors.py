"""What can go wrong with one source, while the others are still scored."""

from collections.abc import Iterator
from contextlib import contextmanager

from painmodels.images import BadImageError
from painwatch.camera.video import VideoError


class SourceError(Exception):
    """A file cannot be scored to its end, or cannot serve as a baseline."""

    def __init__(self, source: str, reason: str, code: str = "unreadable") -> None:
        super().__init__(source, reason, code)
        self.source = source
        self.reason = reason
        self.code = code

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"


class SourceWarning(UserWarning):
    """Rows of a source are missing or empty, for a reason that can be mended."""


@contextmanager
def reading_from(source: str) -> Iterator[None]:
    """Turns a failure to read a file into a SourceError that names it."""
    try:
        yield
    except (BadImageError, VideoError, OSError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise SourceError(source, reason, getattr(error, "code", "unreadable")) from None
