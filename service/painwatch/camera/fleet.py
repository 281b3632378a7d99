"""Runs many cameras in one process, from a file that keeps their passwords off the command line."""

import logging
import re
import threading
import time
import tomllib
from collections import Counter
from fractions import Fraction
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from painmodels.images import BadImageError
from painwatch.camera.client import Camera, RefusedError, stream_url
from painwatch.camera.feed import DEFAULT_FPS, Feed
from painwatch.camera.source import is_live, parse_aspect
from painwatch.camera.video import VideoError

log = logging.getLogger(__name__)

_RETRY_SECONDS = 5
_BACKSLASH_CURE = (
    "between double quotes a backslash begins an escape, "
    r"so put a Windows path between single quotes, as in source = 'C:\videos\bed.mp4'"
)
_BAD_ESCAPE = re.compile("Invalid hex value|Unescaped '\\\\'|not a Unicode scalar value")


class ConfigError(Exception):
    """The file of cameras cannot be used. The text says why."""


class _Entry(BaseModel):
    """One `[[camera]]` table of the file."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    bed: str = Field(min_length=1)
    source: str = Field(min_length=1, repr=False)
    token: SecretStr | None = None
    fps: float = Field(DEFAULT_FPS, gt=0, le=120)
    loop: bool = False
    aspect: Fraction | None = None

    @field_validator("source", mode="before")
    @classmethod
    def _has_no_escapes(cls, source: object) -> object:
        r"""TOML reads the `\t` of `"C:\temp"` as a tab, without complaint."""
        if re.search(r"[\b\t\n\f\r\x1b]", str(source)):
            raise ValueError(_BACKSLASH_CURE)
        return source

    @field_validator("aspect", mode="before")
    @classmethod
    def _read_aspect(cls, aspect: object) -> Fraction:
        return parse_aspect(str(aspect))


class Fleet(BaseModel):
    """The cameras that a TOML file lists, and optionally their server."""

    model_config = ConfigDict(extra="forbid")

    url: str | None = None
    camera: list[_Entry] = Field(min_length=1)

    @classmethod
    def read(cls, path: Path) -> "Fleet":
        """Reads and checks the file. The paths of videos in it are relative to its folder."""
        fleet = cls._parse(path)
        cameras_by_bed = Counter(entry.bed for entry in fleet.camera)
        for bed, count in cameras_by_bed.items():
            if count > 1:
                raise ConfigError(f"{path} gives bed {bed!r} {count} cameras, and it takes one")
        for entry in fleet.camera:
            if not is_live(entry.source):
                entry.source = str(path.parent / entry.source)
        return fleet

    @classmethod
    def _parse(cls, path: Path) -> "Fleet":
        """Parses the file. No error quotes it, since any line of it may hold a password."""
        try:
            text = path.read_text(encoding="utf-8-sig")
            return cls.model_validate(tomllib.loads(text))
        except UnicodeDecodeError:
            raise ConfigError(f"{path} is not UTF-8 text") from None
        except tomllib.TOMLDecodeError as error:
            cure = f": {_BACKSLASH_CURE}" if _BAD_ESCAPE.search(str(error)) else ""
            raise ConfigError(f"{path} is not TOML: {error}{cure}") from None
        except ValidationError as error:
            first = error.errors()[0]
            why = first["msg"].removeprefix("Value error, ")
            raise ConfigError(f"{path}: {_place(first['loc'])}: {why}") from None

    def run(self, url: str, token: str | None) -> None:
        """Streams until every source has ended. `url` and `token` apply where the file has none.

        Each camera has its own thread, so that one camera's trouble never stops another.
        """
        threads = []
        for entry in self.camera:
            camera_token = _token_of(entry, default=token)
            camera_url = stream_url(self.url or url, entry.bed)
            arguments = (entry, camera_url, camera_token)
            threads.append(threading.Thread(target=_keep_streaming, args=arguments, daemon=True))
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def _place(location: tuple[int | str, ...]) -> str:
    """Words pydantic's location of an error, counting cameras from one: `camera 2 fps`."""
    words = []
    for part in location:
        if isinstance(part, int):
            words.append(str(part + 1))
        else:
            words.append(part)
    return " ".join(words)


def _token_of(entry: _Entry, default: str | None) -> str:
    token = default
    if entry.token:
        token = entry.token.get_secret_value()
    if not token:
        raise ConfigError(f"The camera of bed {entry.bed!r} has no token")
    return token


def _keep_streaming(entry: _Entry, url: str, token: str) -> None:
    """Streams one camera to its end, retrying even a refusal, which an admin may yet mend."""
    logged_failure = ""
    while True:
        try:
            feed = Feed(entry.source, entry.bed, entry.loop, entry.fps, entry.aspect)
            Camera(feed, url, token, lambda _: None).run()
            return
        except (RefusedError, VideoError, BadImageError) as error:
            if str(error) != logged_failure:
                logged_failure = str(error)
                log.error("Bed %s: %s; trying again", entry.bed, logged_failure)
            time.sleep(_RETRY_SECONDS)
