# What every rule shares: the config, `record` to keep its share of it, `step` to run it.
import atexit
import logging
import os
import re
import threading
from concurrent.futures.process import BrokenProcessPool
from contextlib import chdir, suppress

from crossexam.build import folder
from crossexam.build.console import FULL_DISK, Progress, explain, plain_errors, say
from crossexam.build.settings import code_versions, restore_settings, write_settings
from crossexam.build.workers import run_script, start_workers, worker_pool
from crossexam.errors import UserError
from crossexam.validate import read_config

MAIN = workflow.is_main_process  # false inside a job on a cluster
DRY_RUN = workflow.output_settings.dryrun
HOME = os.getcwd()
CORES = workflow.resource_settings.cores or 1
WORKERS = worker_pool(CORES if MAIN else 1)
PROGRESS = Progress()
QUIET = {str(topic) for topic in workflow.output_settings.quiet or ()}

with plain_errors():
    if MAIN:
        folder.lock_folder()
        folder.expire_damaged()
    NUMBERS_CODE, CODE = code_versions(ROOT / "scripts")
    CONFIG = read_config(
        [Path("config.yaml"), *workflow.overwrite_configfiles], workflow.config_settings.config
    )


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    scenario=one_of(CONFIG.scenarios),
    study=one_of(CONFIG.studies),
    model="[^/]+",


def record(shares, code):
    if MAIN:
        with plain_errors():
            for share in shares:
                write_settings(share, code)


class Explained(Exception):
    """A failure that the user has been told about."""


def step(script, wildcards, threads, /, settings, **files):
    """Call `main` in scripts/SCRIPT.py, with the arguments in `settings` and the files' names."""
    settings = [settings] if isinstance(settings, str) else list(settings)
    kinds = [kind for kind in ("scenario", "study", "sheet", "model") if kind in wildcards.keys()]
    subject = ", ".join(f"{kind} {wildcards[kind]}".removeprefix("sheet ") for kind in kinds)
    try:
        with PROGRESS.doing(f"{script.replace('_', ' ')}: {subject}".strip(": ")):
            path = ROOT / f"scripts/{script}.py"
            notices = WORKERS.submit(run_script, path, threads, settings, files).result()
    except (UserError, OSError, MemoryError, BrokenProcessPool) as error:
        PROGRESS.say_once(explain(error), f"Error in {subject}: " if subject else "Error: ")
        raise Explained(error) from error
    except Exception as error:
        raise RuntimeError(f"A fault in crossexam, at {subject}:{error.__cause__}") from error
    for notice in notices:
        PROGRESS.say_once(notice)


def sign_off(text):
    if MAIN and not QUIET & {"rules", "all"}:
        say(text)


def worth_showing(entry):
    """Snakemake's full account of the build is in .snakemake/log, and shown with --verbose."""
    if hasattr(entry, "done"):
        PROGRESS.done, PROGRESS.total = entry.done, entry.total
    text = str(entry.msg)
    if text.startswith("Nothing to be done"):
        sign_off("Everything is up to date.")
    if FULL_DISK in text:
        PROGRESS.say_once(explain(OSError(FULL_DISK)), "Error: ")
        return False
    routine = r"Explained in file|^(Error in rule|Ignore corrupted)|Exiting because|At least one job"
    return entry.levelno > logging.INFO and not (MAIN and re.search(routine, text))


if not (DRY_RUN or workflow.output_settings.verbose):
    logging.raiseExceptions = False  # else a full disk gives a traceback for each line of the log
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(worth_showing)


def outputs(jobs):
    return [str(file) for job in jobs for file in job.output]


def finish():
    PROGRESS.stop()
    folder.record_sizes(outputs(workflow.dag.finished_jobs), finished=True)
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):  # Snakemake's rate limiter would delay the exit
            thread.cancel()


def tidy():
    folder.discard_leftovers(CONFIG)
    shelf.sweep(PAGE_FILES)


@atexit.register
def leave():
    """Only now is it known whether this was a build, or a look such as -n, --dag or --summary."""
    with suppress(OSError), chdir(HOME):
        if not workflow.execution_settings or workflow.dryrun or workflow.touch:
            restore_settings()
        elif MAIN:
            tidy()  # even if nothing was due


onstart:
    if workflow.touch:
        raise SystemExit("--touch would pass old results off as new. Run `snakemake` without it.")
    tidy()
    due = {job.rule.name for job in workflow.dag.needrun_jobs() if job.is_local}
    start_workers(WORKERS, [s for s in sorted(ROOT.glob("scripts/*.py")) if s.stem in due])
    folder.record_sizes(outputs(workflow.dag.needrun_jobs()), finished=False)
    if not QUIET & {"progress", "all"}:
        PROGRESS.start(total=len(workflow.dag))


onsuccess:
    finish()
    pages = sorted(file for file in outputs(workflow.dag.jobs) if file.startswith("reports/"))
    first = [page for page in pages if page == "reports/index.html"] + pages
    sign_off(f"Done. Open {os.path.relpath(first[0], workflow.workdir_init)}" if first else "Done.")


onerror:
    finish()
