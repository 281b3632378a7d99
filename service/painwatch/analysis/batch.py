"""Scores many files on several cores, and gives their rows in the order of the files."""

import math
import multiprocessing
import signal
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from ctypes import c_bool
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from painmodels.bundle import Bundle
from painmodels.sessions import Device
from painwatch.analysis import neutral, parts
from painwatch.analysis.errors import SourceError
from painwatch.analysis.options import Options
from painwatch.analysis.parts import Parts
from painwatch.analysis.rows import Row
from painwatch.analysis.scorer import Scorer, Task
from painwatch.core.resting import RestingFace
from painwatch.files import IMAGES
from painwatch.processes import end_with_parent
from painwatch.settings import usable_cores

# Starting a worker takes about as long as scoring this many pictures.
_PICTURES_A_WORKER = 40
# Each worker holds its own copy of the networks in the GPU's memory.
_MOST_GPU_WORKERS = 4
# How far the others may run ahead while one worker has a long file.
_FILES_AHEAD_A_WORKER = 128

_Saved = tuple[Path, SourceError | None]
"""Where a file's rows are, and the failure that ended them."""

_worker: tuple[Scorer, c_bool]


def tasks_for(
    files: Sequence[str], resting: RestingFace | None, baseline_name: str | None
) -> list[Task]:
    """Gives each file its baseline: one face for all, or the files of a name in its folder."""
    if baseline_name is None:
        return [Task(file, resting or ()) for file in files]
    return list(map(Task, files, neutral.beside(files, baseline_name)))


class Batch:
    """Iterating gives each file's name with its rows, which may end in a SourceError."""

    def __init__(
        self, scorer: Scorer, tasks: Sequence[Task], jobs: int | None, folder: Path | None = None
    ) -> None:
        """`jobs` is the most processes, or None for one a core. A `folder` keeps finished files."""
        self._scorer = scorer
        self._tasks = tasks
        self._folder = folder
        left = list(tasks)
        if folder:
            saved = Parts(folder, scorer)
            left = [task for task in tasks if not parts.is_done(task, saved.path(task))]
        self.resumed = len(tasks) - len(left)
        """How many files an earlier run has finished."""
        self._workers = min(jobs or _usual_jobs(scorer, left), len(left))

    def __iter__(self) -> Generator[tuple[str, Iterator[Row]], None, None]:
        if self._workers <= 1:
            for task in self._tasks:
                yield task.source, self._here(task)
        elif self._folder:
            yield from self._in_workers(self._folder)
        else:
            with TemporaryDirectory(prefix="painwatch-") as folder:
                yield from self._in_workers(Path(folder))

    def _here(self, task: Task) -> Iterator[Row]:
        if self._folder is None:
            return self._scorer.rows(task)
        part = Parts(self._folder, self._scorer).path(task)
        if parts.is_done(task, part):
            return parts.read(part)
        return parts.saving(self._scorer.rows(task), part, parts.draft_of(part))

    def _in_workers(self, folder: Path) -> Iterator[tuple[str, Iterator[Row]]]:
        saved = Parts(folder, self._scorer)
        waiting: deque[tuple[str, Future[_Saved]]] = deque()
        with _pool(self._scorer, self._workers) as pool:
            for number, task in enumerate(self._tasks):
                part = saved.path(task) if self._folder else folder / str(number)
                waiting.append((task.source, pool.submit(_work, task, part)))
                if len(waiting) >= _FILES_AHEAD_A_WORKER * self._workers:
                    source, future = waiting.popleft()
                    yield source, self._collect(future)
            for source, future in waiting:
                yield source, self._collect(future)

    def _collect(self, future: Future[_Saved]) -> Iterator[Row]:
        path, failure = future.result()
        yield from parts.read(path)
        if self._folder is None:
            path.unlink()
        if failure:
            raise failure


def _usual_jobs(scorer: Scorer, tasks: Sequence[Task]) -> int:
    """Returns one for each core, unless there is too little work to pay for starting them."""
    pictures = sum(Path(task.source).suffix.lower() in IMAGES for task in tasks)
    useful = len(tasks) - pictures + math.ceil(pictures / _PICTURES_A_WORKER)
    if scorer.sessions.device == "cuda":
        useful = min(useful, _MOST_GPU_WORKERS)
    return min(useful, usable_cores())


@contextmanager
def _pool(scorer: Scorer, workers: int) -> Iterator[ProcessPoolExecutor]:
    """Yields worker processes, which stop within a frame when the block is left."""
    # ONNX Runtime does not survive a fork.
    context = multiprocessing.get_context("spawn")
    stop = context.RawValue(c_bool, False)
    setup = (scorer.bundle, scorer.sessions.device, scorer.options, stop)
    pool = ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=setup)
    try:
        yield pool
    finally:
        stop.value = True
        pool.shutdown(cancel_futures=True)


def _start_worker(bundle: Bundle, device: Device, options: Options, stop: c_bool) -> None:
    global _worker
    # Ctrl-C reaches every process, and the parent answers it for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    cv2.setNumThreads(1)
    _worker = (Scorer(bundle, device, options, reads_ahead=False), stop)


def _work(task: Task, part: Path) -> _Saved:
    scorer, stop = _worker
    if parts.is_done(task, part):
        return part, None
    draft = parts.draft_of(part)
    try:
        for _ in parts.saving(scorer.rows(task), part, draft):
            if stop.value:
                break
    except SourceError as error:
        return draft, error
    return part, None
