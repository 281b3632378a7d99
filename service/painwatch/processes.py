"""Starts worker processes that never outlive the program, nor hold up its live work."""

import multiprocessing
import os
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

_LOWEST_PRIORITY = 19


def end_with_parent() -> None:
    """Has this worker exit when its parent does, even if that is killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def wait_and_exit() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()


def background_pool(workers: int) -> ProcessPoolExecutor:
    """Returns processes that get only the time which nothing else wants."""
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_in_background)


def _start_in_background() -> None:
    end_with_parent()
    if sys.platform != "win32":
        os.nice(_LOWEST_PRIORITY)
