"""What a build shows: a few plain lines, and its progress once it has taken a while."""

import errno
import logging
import os
import shutil
import sys
import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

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
    if isinstance(error, MemoryError | BrokenExecutor):
        return "A step was interrupted or ran out of memory. Run again; --cores 1 needs the least."
    return f"A fault in crossexam.\n{error.__cause__ or ''.join(traceback.format_exception(error))}"


def subject(wildcards: Mapping[str, str]) -> str:
    """What a job is about, as in "scenario clinic, model line"."""
    kinds = [k for k in ("scenario", "study", "assignment", "page", "model") if k in wildcards]
    return ", ".join(f"{kind} {wildcards[kind]}" for kind in kinds).removeprefix("page ")


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program on the user's mistake, or a full disk, with one line."""
    try:
        yield
    except BrokenPipeError:  # as after `| head`
        os._exit(1)
    except (UserError, OSError) as error:
        sys.exit(explain(error))


class Console(logging.Handler):
    """Follows a build by Snakemake's log events, and shows one line of progress in their place.

    The line is redrawn on a terminal, and repeated now and then in a file.
    """

    def __init__(self, quiet: Collection[str], on_start: Callable[[], None]) -> None:
        super().__init__()
        self.quiet, self.on_start = set(quiet), on_start
        self.started = self.failed = self.explained = False
        self.due: dict[str, int] = {}  # how many jobs each rule has, and the "total"
        self.done = 0
        self.files: set[str] = set()  # that the jobs read or write
        self.running: dict[int, str] = {}
        self.said: set[str] = set()
        self.stopped = threading.Event()

    def follow(self, logger: logging.Logger, verbose: bool) -> None:
        logging.raiseExceptions = False  # else a full disk gives a traceback for each line of log
        for handler in logger.handlers:
            if getattr(handler, "stream", None) in (sys.stderr, sys.stdout) and not verbose:
                handler.addFilter(self.worth_showing)
        logger.addHandler(self)

    def emit(self, record: Any) -> None:
        self.failed |= record.levelno >= logging.ERROR
        match getattr(record, "event", None):
            case LogEvent.WORKFLOW_STARTED:
                self.started = True
                self.on_start()
            case LogEvent.RUN_INFO:
                self.due = record.stats
                if not self.quiet & {"progress", "all"}:
                    threading.Thread(target=self.tick, daemon=True).start()
            case LogEvent.JOB_INFO:
                self.files.update(record.input, record.output)
                task = f"{record.rule_name.replace('_', ' ')}: {subject(record.wildcards)}"
                self.running[record.jobid] = task.strip(": ")
            case LogEvent.JOB_FINISHED:
                self.running.pop(record.job_id, None)
            case LogEvent.PROGRESS:
                self.done = record.done

    def worth_showing(self, record: logging.LogRecord) -> bool:
        """Snakemake's full account of the build is in .snakemake/log, and shown with --verbose."""
        if record.levelno >= logging.ERROR and shutil.disk_usage(".").free < 2**16:
            self.report(OSError(FULL_DISK))
        return record.levelno > logging.INFO and not self.explained

    def report(self, error: Exception, where: str = "") -> None:
        self.explained = True
        self.say_once(explain(error), f"Error in {where}: " if where else "Error: ")

    def say_once(self, text: str, start: str = "") -> None:
        """Several jobs may meet one problem. The first reports it."""
        if text not in self.said:
            self.said.add(text)
            say(start + text)

    def sign_off(self, text: str) -> None:
        self.stopped.set()
        if not self.quiet & {"rules", "all"}:
            say(text)

    def close(self) -> None:
        """Snakemake has no hook for a run with nothing to do, but it does close its handlers."""
        if self.started and not (self.due or self.failed or self.stopped.is_set()):
            self.sign_off("Everything is up to date.")
        self.stopped.set()
        sys.stderr.write(WIPE * sys.stderr.isatty())
        super().close()

    def tick(self) -> None:
        live, began, seconds = sys.stderr.isatty(), time.monotonic(), 0.0
        while not self.stopped.wait(0.5 if live else max(10, seconds / 4)):
            seconds, task = time.monotonic() - began, "".join([*self.running.values()][:1])
            line = f"[{self.done} of {self.due['total']} steps, {seconds:.0f} s] {task}".rstrip()
            if live:
                sys.stderr.write(WIPE + line[: shutil.get_terminal_size().columns - 1])
                sys.stderr.flush()
            else:
                say(line)
