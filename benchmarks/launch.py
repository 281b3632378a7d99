"""Starts Painwatch in a process of its own, for the tests and the benchmarks alike."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

PAINWATCH = [sys.executable, "-m", "painwatch"]

_START_TIMEOUT_SECONDS = 60
_POLL_SECONDS = 0.01
# The comma shows that the whole URL has been written.
_ANNOUNCED_URL = re.compile(r"(http://[^\s,]+),")


def environment(**settings: object) -> dict[str, str]:
    """Returns this process's environment, with each setting added as a PAINWATCH_ variable."""
    variables = {f"PAINWATCH_{name.upper()}": str(value) for name, value in settings.items()}
    return os.environ | variables


@contextmanager
def server_process(
    log: Path,
    settings: Mapping[str, object],
    *,
    port: int = 0,
    program: Sequence[str] = PAINWATCH,
    grace_seconds: float = 0,
    ready: bool = True,
) -> Iterator[tuple[subprocess.Popen[bytes], str]]:
    """Runs `program serve` with its output in `log`, and yields it and its URL once it is ready.

    One that need not be `ready` may lack its database.
    Afterwards the server is killed. With `grace_seconds`, it first has that long to shut down.
    """
    command = [*program, "serve", "--port", str(port)]
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, env=environment(**settings), stdout=output, stderr=output
        ) as process,
    ):
        try:
            url = _wait_for_url(process, log)
            probe = f"{url}/readyz" if ready else f"{url}/healthz"
            httpx.get(probe, trust_env=False, timeout=_START_TIMEOUT_SECONDS).raise_for_status()
            yield process, url
        finally:
            _stop(process, grace_seconds)


def _wait_for_url(process: subprocess.Popen[bytes], log: Path) -> str:
    """Reads the server's URL from its log, since with port 0 only the server knows it."""
    deadline = time.monotonic() + _START_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        if process.poll() is not None:
            raise RuntimeError(f"The server exited as it started:\n{log.read_text()}")
        announced = _ANNOUNCED_URL.search(log.read_text())
        if announced:
            return announced[1]
        time.sleep(_POLL_SECONDS)
    raise TimeoutError(f"The server did not start in time:\n{log.read_text()}")


def _stop(process: subprocess.Popen[bytes], grace_seconds: float) -> None:
    if grace_seconds:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(grace_seconds)
    process.kill()
