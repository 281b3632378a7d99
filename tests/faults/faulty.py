"""`painwatch`, with the fault that is named first switched on and off by SIGUSR1."""

import runpy
import signal
import sys
import time
from pathlib import Path

from painmodels.runtime import Session

fault, on = sys.argv.pop(1), []
signal.signal(signal.SIGUSR1, lambda *_: on.pop() if on else on.append(fault))
true_run, true_time = Session.run, time.time


def run(*arguments):
    if "hang" in on:
        time.sleep(3600)
    if "throw" in on:
        raise RuntimeError("the device is lost")
    return true_run(*arguments)


Session.run = run
time.time = lambda: true_time() + 7200 * ("jump" in on)
runpy.run_path(str(Path(__file__).parents[1] / "scripted.py"), run_name="__main__")
