"""Checks an installation. Each finding says what is wrong, and the cure."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from painmodels import cuda
from painmodels.bundle import Bundle, BundleError, DeviceError
from painmodels.sessions import Sessions
from painwatch import gpu_check
from painwatch.adt.config import FeedConfig
from painwatch.settings import Settings, SettingsError
from painwatch.store import destinations, outbox, schema, servers
from painwatch.store.database import UNAVAILABLE, Database, DatabaseError, reason
from painwatch.times import now

_LEAST_FREE_BYTES = 100e6
_LITTLE_FREE_BYTES = 2e9

State = Literal["ok", "warning", "fault"]


@dataclass(frozen=True)
class Finding:
    """The result of one check."""

    part: str
    state: State
    text: str


def examine() -> Iterator[Finding]:
    """Checks the settings, the bundle, the GPU, the database, the disk and the ADT file."""
    try:
        settings = Settings.from_environment()
    except SettingsError as error:
        yield Finding("settings", "fault", f"{error} Correct or unset it.")
        return
    checks: tuple[Callable[[Settings], Iterator[Finding]], ...] = (_models, _database, _disk, _adt)
    for check in checks:
        yield from check(settings)


def _models(settings: Settings) -> Iterator[Finding]:
    try:
        bundle = Bundle.open(settings.bundle)
        on_cpu = Sessions(bundle, "cpu")
    except BundleError as error:
        cure = "Copy or build it again, or unset PAINWATCH_BUNDLE for the shipped one."
        yield Finding("bundle", "fault", f"{error}. {cure}")
        return
    yield Finding("bundle", "ok", f"{bundle.manifest.id} loads")
    yield _gpu(settings, bundle, on_cpu)


def _gpu(settings: Settings, bundle: Bundle, on_cpu: Sessions) -> Finding:
    if settings.device == "cpu":
        return Finding("gpu", "ok", "not used, as PAINWATCH_DEVICE is cpu")
    try:
        on_cuda = Sessions(bundle, "cuda")
    except DeviceError as error:
        if settings.device == "cuda":
            return Finding("gpu", "fault", f"{error}. Or set PAINWATCH_DEVICE=cpu.")
        state: State = "warning" if cuda.driver_version() else "ok"
        return Finding("gpu", state, f"{error}. The CPU is used.")
    agreement = gpu_check.agreement(on_cuda, on_cpu, gpu_check.films())
    if agreement.is_good:
        return Finding("gpu", "ok", "CUDA runs, and agrees with the CPU")
    text = f"CUDA disagrees with the CPU: {agreement}. Set PAINWATCH_DEVICE=cpu."
    return Finding("gpu", "fault", text)


def _database(settings: Settings) -> Iterator[Finding]:
    try:
        with closing(Database(settings, migrate=False)) as database:
            found = database.schema()
            if found not in (None, schema.latest()):
                text = f"has schema {found}, and the next start migrates it. Back it up first."
                yield Finding("database", "warning", text)
                return
            database.migrate()
            with database.write() as connection:
                skew = now().timestamp() - servers.clock(connection)
                running = len(servers.alive(connection))
                waiting = outbox.waiting(connection)
                receivers = destinations.find_all(connection)
            intact = database.is_intact()
    except (SettingsError, DatabaseError, OSError, *UNAVAILABLE) as error:
        cure = "Check PAINWATCH_DATABASE_URL and PAINWATCH_DATA_DIR, or restore a backup."
        yield Finding("database", "fault", f"{reason(error)}. {cure}")
        return
    if intact:
        yield Finding("database", "ok", f"takes writes; {running} servers are running on it")
    else:
        yield Finding("database", "fault", "The file is damaged. Restore a backup.")
    if abs(skew) > 2:
        yield Finding("clock", "warning", f"{skew:+.0f} s from the database's. Run NTP on both.")
    for receiver in receivers:
        if receiver.failing_since is not None:
            count = waiting.get(receiver.id, 0)
            text = f"{receiver.label} is failing, with {count} waiting. Send it a test."
            yield Finding("delivery", "warning", text)


def _adt(settings: Settings) -> Iterator[Finding]:
    if settings.adt_file is None:
        return
    try:
        config = FeedConfig.read(settings.adt_file)
    except SettingsError as error:
        yield Finding("adt", "fault", str(error))
        return
    senders = ", ".join(sender.application for sender in config.senders)
    yield Finding("adt", "ok", f"{len(config.beds)} locations, from {senders}")


def _disk(settings: Settings) -> Iterator[Finding]:
    folder = settings.data_dir
    if settings.database_url:
        url = settings.database_url.get_secret_value()
        if url.startswith("postgres"):
            return
        folder = Path(url.removeprefix("sqlite:///")).parent
    folder = folder.absolute()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    free = shutil.disk_usage(existing).free
    text = f"{free / 1e9:.1f} GB free in {folder}"
    if free >= _LITTLE_FREE_BYTES:
        yield Finding("disk", "ok", text)
        return
    text = f"Only {text}. Free some, or lower PAINWATCH_READING_DAYS."
    yield Finding("disk", "fault" if free < _LEAST_FREE_BYTES else "warning", text)
