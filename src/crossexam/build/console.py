"""What a build shows: a few plain lines, and its progress once it has taken a while."""

import errno
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from crossexam.errors import UserError

FULL_DISK = os.strerror(errno.ENOSPC)
WIPE = "\r\033[K"  # clears the progress line


def say(text: str) -> None:
    sys.stderr.write(f"{WIPE * sys.stderr.isatty()}{text}\n")
    sys.stderr.flush()


def explain(error: Exception) -> str:
    if FULL_DISK in str(error):
        return "The disk is full. Free some space, then run the command again."
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        name = f"{error.filename}: " if error.filename else ""
        return f"{name}{error.strerror or error}. Put that right, then run the command again."
    return "A step was interrupted or ran out of memory. Run again; --cores 1 needs the least."


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program on the user's mistake, or a full disk, with one line."""
    try:
        yield
    except BrokenPipeError:  # as after `| head`
        os._exit(1)
    except (UserError, OSError) as error:
        sys.exit(explain(error))


class Progress:
    """One line that is redrawn on a terminal, and repeated now and then in a log."""

    def __init__(self) -> None:
        self.done = self.total = 0
        self.running: list[str] = []
        self.said: set[str] = set()
        self.began = time.monotonic()
        self.stopped = threading.Event()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def say_once(self, text: str, start: str = "") -> None:
        """Several steps may meet one problem. The first reports it."""
        if text not in self.said:
            self.said.add(text)
            say(start + text)

    @contextmanager
    def doing(self, task: str) -> Iterator[None]:
        self.running.append(task)
        try:
            yield
        finally:
            self.running.remove(task)

    def line(self) -> str:
        task = "".join(self.running[:1])
        return f"[{self.done} of {self.total} steps, {self.seconds:.0f} s] {task}".rstrip()

    def start(self, total: int) -> None:
        self.total = total
        threading.Thread(target=self.tick, daemon=True).start()

    def tick(self) -> None:
        live = sys.stderr.isatty()
        while not self.stopped.wait(0.5 if live else max(10, self.seconds / 4)):
            if live:
                sys.stderr.write(WIPE + self.line()[: shutil.get_terminal_size().columns - 1])
                sys.stderr.flush()
            else:
                say(self.line())

    def stop(self) -> None:
        self.stopped.set()
        sys.stderr.write(WIPE * sys.stderr.isatty())
