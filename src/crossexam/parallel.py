"""Work in cache-sized blocks, on several cores, with the same bytes however many there are."""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK_CELLS = 2**18
MANY_ROWS = 250_000  # past which even a few data sets outgrow a block

_threads = min(os.cpu_count() or 1, 4)  # each one holds a block's temporaries
_lock = threading.Lock()
_blas_limits: list[Any] = []

# glibc gives freed memory back to the system at once, up to twice the largest block yet freed
# (see M_MMAP_THRESHOLD in `man mallopt`). Each block of work would then start with page faults.
bytes(30_000_000)


def set_threads(count: int) -> None:
    global _threads
    _threads = max(1, min(count, 4))


def blocks(count: int, width: int, least: int = 1) -> list[slice]:
    """Cut `count` items of `width` cells each into runs that fit the processor's cache."""
    size = max(least, BLOCK_CELLS // max(width, 1))
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_parts(function: Callable, at: dict[str, np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    """`function(*arrays, at)`, which goes row by row. With many rows, a block of them at a time."""
    count, n = arrays[0].shape
    if n <= MANY_ROWS:
        return function(*arrays, at)
    whole = np.empty(0)
    for rows in blocks(n, count):
        own = {name: x[..., rows] if x.shape[-1] == n else x for name, x in at.items()}
        part = function(*(x[:, rows] for x in arrays), own)
        whole = whole if rows.start else np.empty((*part.shape[:-1], n), part.dtype)
        whole[..., rows] = part
    return whole


def each(
    function: Callable[[Item], Result], items: Sequence[Item], most: int = 4
) -> Iterator[Result]:
    """`map`, in order, on up to `most` threads where there is enough to share.

    Where a product's result is small, write np.dot: `@` would not let the other threads run.
    """
    if _threads == 1 or len(items) < 2:
        yield from map(function, items)
    else:
        with ThreadPoolExecutor(min(_threads, most)) as pool:
            yield from pool.map(function, items)


def release_memory() -> None:
    """glibc keeps what a thread has freed for that thread alone."""
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):  # it has an allocator of its own
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def reproducible() -> Iterator[None]:
    """Hold BLAS to one thread, since its thread count changes the last bits of a sum."""
    # Calls overlap across threads. Undoing limits newest first leaves the caller's own for last.
    with _lock:
        _blas_limits.append(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _blas_limits.pop().restore_original_limits()
