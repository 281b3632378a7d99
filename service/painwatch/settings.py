"""Reads the settings from environment variables that start with PAINWATCH_."""

import difflib
import os
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from painmodels.bundle import DEFAULT_BUNDLE

_PREFIX = "PAINWATCH_"
_MAX_DEFAULT_THREADS = 4
_MAX_RETENTION_DAYS = 36_500


class SettingsError(Exception):
    """An environment variable is unknown or has a bad value. The text names it."""


def usable_cores() -> int:
    """Returns how many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _default_threads() -> int:
    return min(usable_cores(), _MAX_DEFAULT_THREADS)


class Settings(BaseSettings):
    """The settings of one process. The field `data_dir` is PAINWATCH_DATA_DIR, and so on."""

    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True)

    data_dir: Path = Field(
        default_factory=lambda: user_data_path("painwatch"),
        description="Holds the SQLite database and the standby file",
    )
    database_url: SecretStr | None = Field(None, description="A sqlite:// or postgresql:// URL")
    bundle: Path = Field(DEFAULT_BUNDLE, description="The folder of models to serve")
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int = Field(
        default_factory=_default_threads, ge=1, le=64, description="Threads that score frames"
    )
    admin_token: SecretStr | None = Field(None, description="Accepted as an admin; never stored")
    token: SecretStr | None = Field(None, description="The credential of `painwatch camera`")
    picture_days: float = Field(
        7, gt=0, le=_MAX_RETENTION_DAYS, description="How long a picture is kept"
    )
    reading_days: float = Field(
        30, gt=0, le=_MAX_RETENTION_DAYS, description="How long readings and events are kept"
    )
    proxy_secret: SecretStr | None = Field(
        None, min_length=16, description="What a sign-on proxy sends as X-Painwatch-Proxy"
    )
    proxy_header: str = Field("X-Forwarded-User", description="Where that proxy names the user")
    heartbeat_url: HttpUrl | None = Field(None, description="Fetched while the server is ready")
    adt_file: Path | None = Field(None, description="Turns on the hospital's feed of admissions")

    @field_validator("database_url")
    @classmethod
    def _check_database_kind(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("sqlite:///", "postgres")):
            raise ValueError("must start with sqlite:/// or postgresql://")
        return url

    @classmethod
    def from_environment(cls) -> "Settings":
        """Reads the settings. Raises SettingsError for an unknown name or a bad value."""
        cls._reject_unknown_variables()
        try:
            return cls()
        except ValidationError as error:
            raise SettingsError(_describe(error)) from None

    @classmethod
    def _reject_unknown_variables(cls) -> None:
        """Raises for a misspelt variable, which would otherwise be ignored in silence."""
        known = [_variable_name(field) for field in cls.model_fields]
        for name in os.environ:
            if name.upper().startswith(_PREFIX) and name.upper() not in known:
                nearest = difflib.get_close_matches(name.upper(), known, n=1, cutoff=0)[0]
                raise SettingsError(f"{name} is not a setting. The nearest is {nearest}.")


def _variable_name(field: str) -> str:
    return _PREFIX + field.upper()


def _describe(error: ValidationError) -> str:
    """Says what is wrong with each variable, without its value, which may be a secret."""
    problems = []
    for problem in error.errors():
        field = str(problem["loc"][0])
        problems.append(f"{_variable_name(field)}: {problem['msg']}")
    return "; ".join(problems)
