"""Prints for the commands: results on stdout, everything else on stderr."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer
from rich.console import Console

# Paths and names are users' text, and must not be read as Rich's markup.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def fail(message: object) -> NoReturn:
    """Prints an error, and ends the command with exit status 1."""
    err.print(f"Error: {message}", style="red")
    raise typer.Exit(1)


@contextmanager
def reporting(*expected: type[Exception]) -> Iterator[None]:
    """Turns the failures that a user can mend into one line, with no traceback.

    Those are bad settings, bundles, devices and files, and any of the `expected` types.
    """
    from painmodels.bundle import BundleError, DeviceError
    from painwatch.settings import SettingsError

    mendable: tuple[type[Exception], ...] = (
        SettingsError,
        BundleError,
        DeviceError,
        OSError,
        *expected,
    )
    try:
        yield
    except (typer.Exit, BrokenPipeError):
        # Typer ends the command quietly for both.
        raise
    except mendable as error:
        fail(error)


def start_logging() -> None:
    """Logs warnings and errors to stderr, each with its time."""
    from painwatch import logs

    logs.start()


def operator() -> str:
    """Returns how the audit log names whoever runs a command."""
    return f"{getpass.getuser()} (command line)"
