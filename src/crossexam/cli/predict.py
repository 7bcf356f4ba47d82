"""`crossexam predict`: from a folder that `crossexam check` made, and new rows, to a CSV table."""

import sys
import warnings
from argparse import ArgumentParser
from contextlib import chdir, redirect_stdout
from pathlib import Path

from crossexam import store
from crossexam.build.console import say
from crossexam.build.folder import lock_folder
from crossexam.cli.check import add_file_options
from crossexam.cli.launch import build
from crossexam.config.scenario import DataSpec
from crossexam.errors import UserError, listed, require
from crossexam.validate import read_config


def add_arguments(predict: ArgumentParser) -> None:
    add = predict.add_argument
    add("folder", type=Path, metavar="DIR", help="the folder that `crossexam check` wrote")
    add("rows", type=Path, metavar="ROWS", help="a file of new rows, of any kind that it reads")
    about = "a name, or `repaired`; default: the choice, else that, else the best available"
    add("--model", help=about)
    add("--scenario", help="if the folder has several")
    add_file_options(predict)


def run(folder: Path, rows: Path, model: str | None, scenario: str | None, **how: str) -> None:
    if not (folder / "config.yaml").is_file():
        raise UserError(f"{folder} has no config.yaml. Give the folder first, then the rows.")
    if not rows.is_file():
        raise UserError(f"There is no file {rows}.")
    with chdir(folder), redirect_stdout(sys.stderr):
        lock_folder()
        names = list(read_config([Path("config.yaml")]).scenarios)
        if scenario is None and len(names) > 1:
            raise UserError(f"Give --scenario, one of: {listed(names, 20)}.")
        require(scenario := scenario or names[0], names, "There is no scenario")
        # The config, the data or crossexam itself may have changed since the last build.
        if build([f"results/{scenario}/summary.json"], progress=False) is None:
            sys.exit(1)
        results = store.load_results(Path("results", scenario))

    from crossexam.api.predicting import predictions

    with warnings.catch_warnings(record=True) as caught:
        table = predictions(results, DataSpec.model_validate({"file": str(rows)} | how), model)
    say(f"Predictions are from the model '{table.attrs['model']}'.")
    for warning in caught:
        say(str(warning.message))
    sys.stdout.buffer.writelines(
        table.iloc[i : i + 10_000].to_csv(header=not i, lineterminator="\n").encode()
        for i in range(0, len(table), 10_000)
    )
