"""Settings, from environment variables that start with PAINWATCH_."""

import difflib
import os
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from painmodels.bundle import DEFAULT_BUNDLE

_PREFIX = "PAINWATCH_"


class SettingsError(Exception):
    pass


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True)

    data_dir: Path = Field(
        default_factory=lambda: user_data_path("painwatch"), description="Holds the SQLite database"
    )
    database_url: SecretStr | None = Field(None, description="A sqlite:// or postgresql:// URL")
    bundle: Path = Field(DEFAULT_BUNDLE, description="The folder of models to serve")
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int = Field(
        default_factory=lambda: min(_cores(), 4),
        ge=1,
        le=64,
        description="Threads that score frames",
    )
    admin_token: SecretStr | None = Field(None, description="Accepted as an admin; never stored")
    token: SecretStr | None = Field(None, description="The credential of `painwatch camera`")
    picture_days: float = Field(7, gt=0, le=36_500, description="How long a picture is kept")
    reading_days: float = Field(30, gt=0, le=36_500, description="Likewise readings and events")
    proxy_secret: SecretStr | None = Field(
        None, min_length=16, description="What a sign-on proxy sends as X-Painwatch-Proxy"
    )
    proxy_header: str = Field("X-Forwarded-User", description="Where that proxy names the user")
    heartbeat_url: HttpUrl | None = Field(None, description="Fetched while the server is ready")

    @field_validator("database_url")
    @classmethod
    def _supported(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("sqlite:///", "postgres")):
            raise ValueError("must start with sqlite:/// or postgresql://")
        return url

    @classmethod
    def from_environment(cls) -> "Settings":
        known = [_PREFIX + name.upper() for name in cls.model_fields]
        for name in os.environ:
            if name.upper().startswith(_PREFIX) and name.upper() not in known:
                nearest = difflib.get_close_matches(name.upper(), known, 1, cutoff=0)[0]
                raise SettingsError(f"{name} is not a setting. The nearest is {nearest}.")
        try:
            return cls()
        except ValidationError as error:
            wrong = (f"{_PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
            raise SettingsError("; ".join(wrong)) from None
