"""Keeps tokens and patients' data out of the log, whichever library writes to it."""

import logging
import re
import traceback
from typing import Any

from pydantic import ValidationError

_SECRETS = re.compile(r"(?i)(bearer[. ]|pw_|whsec_)[^\s'\",]+|(\?)\S*=\S*")
_DATABASE_PACKAGES = ("psycopg", "sqlalchemy", "sqlite3")


def start() -> None:
    """Logs warnings and errors to stderr, each with its time."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    guard()


def guard() -> None:
    """Has every record cleaned as it is made, so that any handler gets it clean."""
    # It logs each URL, and a webhook's is a secret.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    logging.setLogRecordFactory(_CleanRecord)


class _CleanRecord(logging.LogRecord):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.exc_info and self.exc_info[1]:
            self.exc_text = _without_secrets(_traceback(self.exc_info[1]))
            self.exc_info = None

    def getMessage(self) -> str:
        return _without_secrets(super().getMessage())


def _without_secrets(text: str) -> str:
    return _SECRETS.sub(r"\1\2[hidden]", text)


def _traceback(error: BaseException) -> str:
    """Says where an error and its causes arose, without the values that they quote."""
    inner: list[BaseException] = []
    if isinstance(error, BaseExceptionGroup):
        inner += error.exceptions
    if error.__cause__:
        inner.append(error.__cause__)
    own = "".join(traceback.format_tb(error.__traceback__))
    own = f"Traceback (most recent call last):\n{own}{type(error).__name__}: {_text(error)}"
    return "\n".join([*map(_traceback, inner), own])


def _text(error: BaseException) -> str:
    if isinstance(error, ValidationError):
        return "; ".join(f"{each['loc']}: {each['type']}" for each in error.errors())
    if type(error).__module__.startswith((*_DATABASE_PACKAGES, "fastapi")):
        return str(error).partition("\n")[0]
    return str(error)
