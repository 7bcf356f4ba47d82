# What every rule shares: the config, `if_changed` among its inputs, and `run_script`.
import os
import re
from functools import cache
from pathlib import Path

from crossexam import store
from crossexam.build import SCRIPTS, folder, provenance
from crossexam.build.console import Console, plain_errors, subject
from crossexam.build.invocation import Invocation
from crossexam.build.provenance import CHANGED
from crossexam.build.workers import call_script, start_workers, worker_pool
from crossexam.validate import read_config

CALL = Invocation(workflow)
WORKERS = worker_pool(CALL.cores if CALL.main else 1)

with plain_errors():
    if CALL.builds or (CALL.main and not provenance.is_dated_ahead()):
        folder.lock_folder()
        provenance.date_ahead()
    NUMBERS_CODE, CODE = provenance.code_versions()
    CONFIG = read_config(CALL.configfiles, CALL.overrides)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    scenario=one_of(CONFIG.scenarios),
    study=one_of(CONFIG.studies),
    model="[^/]+",


@cache
def checksums(*files):
    """The user's files count by content, since one that is copied in may be older than results."""
    with plain_errors():
        return [(Path(file).name, store.digest(file)) for file in files if file]


def if_changed(name, also=lambda wildcards: False, **only_if):
    """An input that is newer than the rule's outputs if their provenance is not what it would be.

    `only_if` gives, for a param, a function of the wildcards that says whether its change matters.
    `also` gives any further reason to run the job.
    """

    def input_file(wildcards):
        ours = getattr(rules, name)
        params = {key: p(wildcards) if callable(p) else p for key, p in ours.params.items()}
        current = all(
            provenance.is_current(
                str(output).format(**wildcards),
                {"numbers_code": NUMBERS_CODE, **params},
                matters=lambda key: key not in only_if or only_if[key](wildcards),
            )
            for output in ours.output
        )
        return ancient(CHANGED) if current and not also(wildcards) else CHANGED

    return input_file


def run_script(name, input, output, params, wildcards, threads):
    """Have a worker call `main` in scripts/NAME.py, with the named inputs, outputs and params.

    The params `checksums` and `version` only decide whether the job is due.
    """
    arguments = {key: p for key, p in params.items() if key not in ("checksums", "version")}
    arguments |= {key: str(file) for key, file in [*input.items(), *output.items()]}
    sources = [str(file) for file in input if file != CHANGED]
    try:
        os.utime(CHANGED, (1, 1))  # Snakemake checks that a job's outputs are newer than its inputs
        with provenance.recording(output, sources, {"numbers_code": NUMBERS_CODE, **params}):
            job = WORKERS.submit(call_script, SCRIPTS / f"{name}.py", threads, arguments)
            for notice in job.result():
                CONSOLE.say_once(notice)
    except Exception as error:
        CONSOLE.report(error, subject(dict(wildcards.items())))
        raise


def before_building():
    """Unlike `onstart`, this also runs when no job is due."""
    with plain_errors():
        folder.remove_old_results(CONFIG)
        folder.remove_old_pages(PAGE_FILES)
    CALL.lift_rate_limit()


CONSOLE = Console(CALL.quiet, on_start=before_building)
if CALL.builds:
    CONSOLE.follow(logger, CALL.verbose)
