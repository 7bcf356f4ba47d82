"""The whole recipe for one scenario, and what it leaves for figures and pages."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from crossexam.check.checking import run_checks
from crossexam.compare.scoring import score_model
from crossexam.config.scenario import Scenario
from crossexam.data.rows import columns_used, shared_rows
from crossexam.data.syntax import about
from crossexam.fit.fitting import Fit, fit_model
from crossexam.replicate import replicate
from crossexam.summary import Examined, summarise

__all__ = ["Examined", "Results", "examine"]


@dataclass(frozen=True)
class Results:
    data: pd.DataFrame  # the rows that the models share
    models: dict[str, Examined]
    summary: dict[str, Any]


def examine(
    scenario: Scenario,
    table: pd.DataFrame,
    fits: dict[str, Fit] | None = None,
    predictions: bool = True,
) -> Results:
    """`fits` are models that are fitted already, such as ArviZ objects."""
    data = shared_rows(table, columns_used(scenario.models.values(), table.columns.tolist()))
    models = {}
    for name, spec in scenario.models.items():
        with about(f"Model '{name}'"):
            fit = (fits or {}).get(name) or fit_model(spec, data, scenario.seed)
            replicates = replicate(fit, scenario.draws, scenario.replicates)
            checks = run_checks(fit, replicates, data, scenario.checks, spec.checks)
            scores = score_model(fit, data, scenario.validation, predictions)
        models[name] = Examined(fit, replicates, checks, scores)
    return Results(data, models, summarise(table, data, models))
