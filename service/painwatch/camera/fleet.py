"""Many cameras in one process, from a file that keeps their passwords off the command line."""

import logging
import threading
import time
import tomllib
from collections import Counter
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError

from painmodels.images import BadImageError
from painwatch.camera.client import Camera, RefusedError, stream_url
from painwatch.camera.feed import RATE, Feed
from painwatch.camera.video import VideoError, is_live

log = logging.getLogger(__name__)


class ConfigError(Exception):
    pass


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    bed: str = Field(min_length=1)
    source: str = Field(min_length=1, repr=False)
    token: SecretStr | None = None
    fps: float = Field(RATE, gt=0, le=120)
    loop: bool = False


class Fleet(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: str | None = None
    camera: list[_Entry] = Field(min_length=1)

    @classmethod
    def read(cls, path: Path) -> "Fleet":
        """No message quotes the file, since any line of it may hold a password."""
        try:
            fleet = cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except UnicodeDecodeError:
            raise ConfigError(f"{path} is not UTF-8 text") from None
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(f"{path} is not TOML: {error}") from None
        except ValidationError as error:
            first = error.errors()[0]
            where = " ".join(str(p + 1 if isinstance(p, int) else p) for p in first["loc"])
            raise ConfigError(f"{path}: {where}: {first['msg']}") from None
        for bed, count in Counter(entry.bed for entry in fleet.camera).items():
            if count > 1:
                raise ConfigError(f"{path} gives bed {bed!r} {count} cameras, and it takes one")
        for entry in fleet.camera:
            entry.source = (
                entry.source if is_live(entry.source) else str(path.parent / entry.source)
            )
        return fleet

    def run(self, url: str, token: str | None) -> None:
        """Until every source has ended. One camera's trouble never stops another."""
        work = []
        for entry in self.camera:
            if not (own := entry.token.get_secret_value() if entry.token else token):
                raise ConfigError(f"The camera of bed {entry.bed!r} has no token")
            work.append((entry, stream_url(self.url or url, entry.bed), own))
        threads = [threading.Thread(target=_keep_up, args=each, daemon=True) for each in work]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def _keep_up(entry: _Entry, url: str, token: str) -> None:
    reported = ""
    while True:
        try:
            feed = Feed(entry.source, entry.bed, entry.loop, entry.fps)
            return Camera(feed, url, token, lambda _: None).run()
        except (RefusedError, VideoError, BadImageError) as error:
            if str(error) != reported:
                log.error("Bed %s: %s; trying again", entry.bed, reported := str(error))
            time.sleep(5)
