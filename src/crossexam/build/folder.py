"""Keeping a project's folder sound: one build at a time, and no damaged or leftover results."""

import os
import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from crossexam import store
from crossexam.build.console import say
from crossexam.errors import UserError

LEDGER = Path("results/.sizes.json")  # each finished output, and its size
CLOCK_SLACK = 300  # seconds by which a file server's clock may be ahead


@cache
def lock_folder() -> BaseFileLock:
    """Held until the process ends, when the system releases it, even after a kill."""
    lock = FileLock(Path(".snakemake/crossexam.lock").absolute())
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say("Another build is running in this folder. Waiting for it to finish.")
        lock.acquire()
    return lock


def expire_damaged() -> None:
    """Back-date outputs that are no longer as their step left them, so that they are made again."""
    for name, size in read_ledger().items():
        path = Path(name)
        if path.exists() and (path.stat().st_size != size or from_the_future(path)):
            os.utime(path, (1, 1))


def record_sizes(outputs: Iterable[str], *, finished: bool) -> None:
    changed = set(outputs)
    sizes = {n: size for n, size in read_ledger().items() if n not in changed and os.path.exists(n)}
    with suppress(OSError):  # a full disk is reported by the step that meets it
        if finished:
            sizes |= {name: os.path.getsize(name) for name in changed}
        store.save_json(LEDGER, dict(sorted(sizes.items())))


def read_ledger() -> dict[str, int]:
    with suppress(OSError, UserError):
        return store.load_json(LEDGER)
    return {}


def discard_others(folder: str, keep: Collection[str], mark: str) -> None:
    """Remove the subfolders that are ours, as the file `mark` shows, but not in the config."""
    for found in list(Path(folder).glob(f"*/{mark}")):
        if found.parent.name not in keep:
            shutil.rmtree(found.parent)


def from_the_future(path: Path) -> bool:
    """As after unzipping in another time zone. Such a file would look up to date for hours."""
    return path.stat().st_mtime > time.time() + CLOCK_SLACK
