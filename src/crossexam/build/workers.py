"""Scripts run in processes that last the whole build, so that each import is paid for once."""

import multiprocessing
import os
import runpy
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any


def worker_pool(size: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(size, initializer=follow_parent)


def follow_parent() -> None:
    """Stop when the build does, even if it is killed: a stray worker could spoil the next."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def run_script(script: Path, threads: int, arguments: dict[str, Any]) -> list[str]:
    """Call a script's `main`, and return the notices that it has for the user."""
    from crossexam.parallel import set_threads

    set_threads(threads)
    return runpy.run_path(str(script))["main"](**arguments) or []
