"""Checks an installation. Each finding says what is wrong, and the cure."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime
from sqlalchemy.exc import DBAPIError

from painmodels import sessions
from painmodels.bundle import Bundle, BundleError, DeviceError, Network
from painwatch.settings import Settings, SettingsError
from painwatch.store import destinations, outbox, servers
from painwatch.store.database import Database, DatabaseError
from painwatch.times import now

_LEAST_FREE, _LITTLE_FREE = 100e6, 2e9


@dataclass(frozen=True)
class Finding:
    part: str
    state: Literal["ok", "warning", "fault"]
    text: str


def examine() -> Iterator[Finding]:
    try:
        settings = Settings.from_environment()
    except SettingsError as error:
        yield Finding("settings", "fault", f"{error} Correct or unset it.")
        return
    checks: tuple[Callable[[Settings], Iterator[Finding]], ...] = (_models, _database, _disk)
    for check in checks:
        yield from check(settings)


def _models(settings: Settings) -> Iterator[Finding]:
    try:
        loaded = sessions.Sessions(bundle := Bundle.open(settings.bundle), "cpu")
    except BundleError as error:
        cure = "Copy or build it again, or unset PAINWATCH_BUNDLE for the shipped one."
        yield Finding("bundle", "fault", f"{error}. {cure}")
        return
    yield Finding("bundle", "ok", f"{bundle.manifest.id} loads")
    gpu = partial(Finding, "gpu")
    if settings.device == "cpu":
        yield gpu("ok", "not used, as PAINWATCH_DEVICE is cpu")
        return
    try:
        cuda = sessions.Sessions(bundle, "cuda")
    except DeviceError:
        state: Literal["ok", "warning"] = "warning"
        if not sessions.has_driver():
            state, why = (
                "ok",
                "No NVIDIA driver answers (`nvidia-smi` must work; in Docker, `--gpus`)",
            )
        elif sessions.CUDA not in onnxruntime.get_available_providers():
            why = (
                "This ONNX Runtime has no CUDA: uninstall onnxruntime, and install onnxruntime-gpu"
            )
        else:
            why = "CUDA's libraries do not load: install the `cuda` extra, or a newer driver"
        if settings.device == "cuda":
            yield gpu("fault", f"{why}. Or set PAINWATCH_DEVICE=cpu.")
        else:
            yield gpu(state, f"{why}. The CPU is used.")
        return
    size = bundle.manifest.safepa_size
    pictures = np.random.default_rng(0).integers(256, size=(4, size, size, 3), dtype=np.uint8)
    one, other = (each.run(Network.SAFEPA, pictures)[0] for each in (cuda, loaded))
    if np.allclose(one, other, atol=0.15):
        yield gpu("ok", "CUDA runs, and agrees with the CPU")
    else:
        yield gpu("fault", "CUDA's results differ from the CPU's. Set PAINWATCH_DEVICE=cpu.")


def _database(settings: Settings) -> Iterator[Finding]:
    try:
        with closing(Database(settings)) as database, database.write() as connection:
            skew = now().timestamp() - servers.clock(connection)
            running, waiting = len(servers.alive(connection)), outbox.waiting(connection)
            failing = [d for d in destinations.everyone(connection) if d.failing_since is not None]
            intact = connection.dialect.name != "sqlite" or (
                connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
            )
    except (SettingsError, DatabaseError, DBAPIError, OSError) as error:
        cure = "Check PAINWATCH_DATABASE_URL and PAINWATCH_DATA_DIR, or restore a backup."
        yield Finding("database", "fault", f"{str(getattr(error, 'orig', error)).strip()}. {cure}")
        return
    if intact:
        yield Finding("database", "ok", f"takes writes; {running} servers are running on it")
    else:
        yield Finding("database", "fault", "The file is damaged. Restore a backup.")
    if abs(skew) > 2:
        yield Finding("clock", "warning", f"{skew:+.0f} s from the database's. Run NTP on both.")
    for each in failing:
        text = f"{each.label} is failing, with {waiting.get(each.id, 0)} waiting. Send it a test."
        yield Finding("delivery", "warning", text)


def _disk(settings: Settings) -> Iterator[Finding]:
    url = settings.database_url.get_secret_value() if settings.database_url else ""
    if url.startswith("postgres"):
        return
    folder = (Path(url.removeprefix("sqlite:///")).parent if url else settings.data_dir).absolute()
    free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
    text, cure = (
        f"{free / 1e9:.1f} GB free in {folder}",
        "Free some, or lower PAINWATCH_READING_DAYS.",
    )
    if free < _LITTLE_FREE:
        yield Finding("disk", "fault" if free < _LEAST_FREE else "warning", f"Only {text}. {cure}")
    else:
        yield Finding("disk", "ok", text)
