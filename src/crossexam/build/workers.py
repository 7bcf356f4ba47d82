"""Scripts run in processes that last the whole build, so that each import is paid for once."""

import gc
import multiprocessing
import os
import runpy
import signal
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import psutil

from crossexam.parallel import release_memory, set_threads

FORKS = sys.platform == "linux"  # elsewhere a forked process may crash in system libraries
LARGE_BYTES = 300e6  # the libraries alone take half of this


def worker_pool(size: int) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("fork" if FORKS else "spawn")
    return ProcessPoolExecutor(size, context, initializer=follow_parent)


def start_workers(pool: ProcessPoolExecutor, scripts: Iterable[Path]) -> None:
    """Do the scripts' imports here, once, for every worker to inherit."""
    gc.disable()  # imports make no garbage, and looking for it is a tenth of their time
    for script in scripts if FORKS else ():
        runpy.run_path(str(script))
    gc.freeze()
    gc.enable()
    pool.submit(int)


def follow_parent() -> None:
    """Stop when the build does, even if it is killed: a stray worker could spoil the next."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def call_script(script: Path, threads: int, arguments: dict[str, Any]) -> list[str]:
    """Call a script's `main`, and return the notices that it has for the user."""
    set_threads(threads)
    notices = runpy.run_path(str(script))["main"](**arguments) or []
    if psutil.Process().memory_info().rss > LARGE_BYTES:
        release_memory()  # else it would hold its largest job's, while the other workers work
    return notices
