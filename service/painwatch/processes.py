"""Keeps worker processes from outliving the program that started them."""

import multiprocessing
import os
import threading


def end_with_parent() -> None:
    """Has this worker exit when its parent does, even if that is killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def wait_and_exit() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
