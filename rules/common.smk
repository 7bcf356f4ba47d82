# What every rule shares: the config, `settings` to record its share of it, `step` to run it.
from crossexam.build.console import Progress, explain, plain_errors
from crossexam.build.settings import code_versions, write_settings
from crossexam.build.workers import run_script, worker_pool
from crossexam.config.load import load_config
from crossexam.errors import UserError

MAIN = workflow.is_main_process
DRY_RUN = workflow.output_settings.dryrun
NUMBERS_CODE, CODE = code_versions(ROOT / "scripts")
WORKERS = worker_pool(workflow.resource_settings.cores or 1)
PROGRESS = Progress()

with plain_errors():
    CONFIG = load_config(
        [Path("config.yaml"), *workflow.overwrite_configfiles], workflow.config_settings.config
    )


def settings(path, value, code=CODE, touch=True):
    if MAIN:
        write_settings(path, {**value, "code": code}, touch=touch)


def step(script, wildcards, threads, /, **arguments):
    arguments = {k: list(v) if isinstance(v, list) else v for k, v in arguments.items()}
    try:
        job = WORKERS.submit(run_script, ROOT / "scripts" / f"{script}.py", threads, arguments)
        for notice in job.result():
            PROGRESS.say_once(notice)
    except (UserError, OSError) as error:
        PROGRESS.say_once(explain(error))
        raise


onstart:
    WORKERS.submit(int)
