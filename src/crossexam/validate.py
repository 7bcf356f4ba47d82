"""The checks on a config that need the library: formulas, families, priors, quantities, files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crossexam.checks.plan import validate_check
from crossexam.config.load import load_config
from crossexam.config.project import Config
from crossexam.config.scenario import CheckSpec, ModelSpec, Scenario
from crossexam.data.syntax import about, check_formula, check_simulation
from crossexam.errors import UserError, did_you_mean
from crossexam.families import family_names
from crossexam.fit.priors import parse_prior


def read_config(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    return load_config(files, overrides, check_config)


def check_config(config: Config) -> None:
    for name, scenario in config.scenarios.items():
        if "@" not in name:  # an edition's copy differs only in its seeds
            check_scenario(scenario, f"scenarios.{name}.")
    for name, study in config.studies.items():
        scenario = config.scenarios[study.scenario]
        for parameter, values in study.grid.items():
            with about(f"studies.{name}.grid.{parameter}"):
                for value in values:
                    check_grid_value(scenario, parameter, value)


def check_scenario(scenario: Scenario, key: str = "") -> None:
    if scenario.data.simulate:
        with about(f"{key}data.simulate"):
            check_simulation(scenario.data.simulate, scenario.parameters)
    check_file(scenario.data.file, f"{key}data.file")
    check_checks(scenario.checks or {}, f"{key}checks")
    for name, model in scenario.models.items():
        check_model(model, f"{key}models.{name}")


def check_model(model: ModelSpec, key: str) -> None:
    with about(f"{key}.formula"):
        check_formula(model.formula)
    if model.spread is not None:
        with about(f"{key}.spread"):
            check_formula(model.spread, one_sided=True)
    if model.family not in family_names():
        hint = did_you_mean(model.family, family_names())
        raise UserError(f"{key}.family: there is no family '{model.family}'. {hint}")
    for term, prior in model.priors.items():
        with about(f"{key}.priors.{term}"):
            parse_prior(prior)
    check_file(model.fitted, f"{key}.fitted")
    check_checks(model.checks, f"{key}.checks")


def check_checks(checks: dict[str, CheckSpec], key: str) -> None:
    for name, check in checks.items():
        with about(f"{key}.{name}"):
            validate_check(name, check)
        check_file(check.file, f"{key}.{name}.file")


def check_grid_value(scenario: Scenario, parameter: str, value: float) -> None:
    simulation = scenario.data.simulate
    assert simulation
    if parameter in scenario.parameters:
        check_simulation(simulation, scenario.parameters | {parameter: value})
    else:
        check_simulation(simulation.model_copy(update={"n": repr(value)}), scenario.parameters)


def check_file(file: str | None, key: str) -> None:
    if file is not None and not os.path.isfile(file):
        raise UserError(f"{key}: there is no file '{file}'. Paths start from the project's folder.")
