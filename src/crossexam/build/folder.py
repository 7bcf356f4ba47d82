"""Keeping a project's folder sound: one build at a time, and no damaged or leftover results."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from crossexam import store
from crossexam.build.console import say
from crossexam.config.project import Config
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


def discard_leftovers(config: Config) -> None:
    """A removed study's batches stay: they may have taken hours, and it may be put back."""
    for mark in [*Path("results").glob("*/rows.settings")]:  # which shows that the folder is ours
        if mark.parent.name not in config.scenarios:
            shutil.rmtree(mark.parent)
    for name, scenario in config.scenarios.items():
        for mark in [*Path("results", name).glob("models/*/fit.settings")]:
            if mark.parent.name not in scenario.models:
                shutil.rmtree(mark.parent)
    for summary in Path("results/_studies").glob("*/summary.json"):
        if summary.parent.name not in config.studies:
            summary.unlink()


def from_the_future(path: Path) -> bool:
    """As after unzipping in another time zone. Such a file would look up to date for hours."""
    return path.stat().st_mtime > time.time() + CLOCK_SLACK
