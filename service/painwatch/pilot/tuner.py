"""Runs tunings in processes of the lowest priority, so that they never delay a live alarm."""

import logging
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import closing, suppress
from typing import Any

from painwatch.pilot import replaying, tuning
from painwatch.pilot.replaying import Changes, Replayed
from painwatch.processes import background_pool
from painwatch.settings import Settings
from painwatch.store import tunings
from painwatch.store.database import OUT_OF_REACH, UNAVAILABLE, Database, OutOfReachError, reason
from painwatch.store.placements import Placement

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 0.5
_REPLAY_SHARE = 0.95
_NOTHING_STORED = "no features are stored for this time: no face was seen, or they have expired"


class _StoppedError(Exception):
    """The server is stopping."""


class Tuner:
    """Starts each tuning on a thread, which only waits for the processes and notes the progress."""

    def __init__(self, database: Database, settings: Settings, bundle: str) -> None:
        self._database = database
        self._settings = settings
        self._bundle = bundle
        self._stopping = threading.Event()

    def start(self, id: int, placements: Sequence[Placement], changes: Sequence[Changes]) -> None:
        """Works out a stored tuning: first with nothing changed, then with each of `changes`."""
        arguments = (id, placements, [{}, *changes])
        threading.Thread(target=self._run, args=arguments, name="tuning", daemon=True).start()

    def close(self) -> None:
        """Gives up the tuning that is running."""
        self._stopping.set()

    def _run(self, id: int, placements: Sequence[Placement], settings: Sequence[Changes]) -> None:
        workers = min(self._settings.threads, len(placements))
        pool = background_pool(workers)
        try:
            self._note(id, **self._work(pool, id, placements, settings))
        except _StoppedError:
            pass
        except (OutOfReachError, *OUT_OF_REACH) as error:
            log.error("Tuning %d cannot read the database: %s", id, reason(error))
            self._note(id, error="the database was not available: start it again")
        except Exception:
            log.exception("Tuning %d failed", id)
            self._note(id, error="it failed, and the server's log says why")
        finally:
            pool.shutdown(cancel_futures=True)

    def _work(
        self,
        pool: ProcessPoolExecutor,
        id: int,
        placements: Sequence[Placement],
        settings: Sequence[Changes],
    ) -> dict[str, object]:
        """Returns the fields that end the tuning."""
        total = sum(each.until - each.since for each in placements)
        shares = {}
        for each in placements:
            job = pool.submit(_replay, self._settings, each, settings, self._bundle)
            shares[job] = _REPLAY_SHARE * (each.until - each.since) / total
        self._follow(id, shares, 0)
        replayed = [each for each in (job.result() for job in shares) if each]
        if not replayed:
            return {"error": _NOTHING_STORED}
        summing_up = pool.submit(tuning.conclude, replayed, settings, self._bundle)
        self._follow(id, {summing_up: 0}, _REPLAY_SHARE)
        return {"result": summing_up.result().model_dump(mode="json"), "progress": 1}

    def _follow(self, id: int, shares: Mapping[Future[Any], float], before: float) -> None:
        """Waits for jobs, and stores the share of the work that is done."""
        waiting = set(shares)
        while waiting:
            done, waiting = wait(shares, _PROGRESS_SECONDS)
            if self._stopping.is_set():
                raise _StoppedError
            self._note(id, progress=round(before + sum(shares[job] for job in done), 3))

    def _note(self, id: int, **fields: object) -> None:
        """If nothing can be stored for long, the tuning shows as cut short."""
        with suppress(*UNAVAILABLE), self._database.write(locked=False) as connection:
            tunings.update(connection, id, **fields)


def _replay(
    server: Settings, placement: Placement, settings: Sequence[Changes], bundle: str
) -> Replayed | None:
    with closing(Database(server, create=False, migrate=False)) as database:
        return replaying.replay(database, placement, settings, bundle)
