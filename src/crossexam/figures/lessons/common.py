"""What the lessons' figures share."""

import numpy as np

from crossexam.figures.names import Names
from crossexam.figures.shared import chosen, column_label
from crossexam.results import Examined, Results


def first_model(results: Results) -> tuple[str, Examined]:
    return next(chosen(results, "first"))


def horizontal(results: Results, names: Names, model: Examined) -> tuple[np.ndarray, str]:
    """What to plot the outcome against, and its label: the one predictor, if there is one."""
    predictors = model.fit.design.predictors or predictors_used(results)
    if len(predictors) == 1 and results.data[predictors[0]].dtype.kind == "f":
        return results.data[predictors[0]].to_numpy(), column_label(results, names, predictors[0])
    if model.fit.design.predictors:
        return model.fit.fitted, "Fitted value"
    return results.data.index.to_numpy(float), "Row"


def predictors_used(results: Results) -> list[str]:
    every = (name for model in results.models.values() for name in model.fit.design.predictors)
    return list(dict.fromkeys(every))


def replicates_of(model: Examined, count: int) -> np.ndarray:
    """The first few, on the outcome's own scale."""
    return model.fit.own_scale(model.replicates.kept[:count])


def measured(model: Examined) -> list[str]:
    """The checks that have a histogram."""
    return [key for key, each in model.checks.items() if each.facts["reason"] != "nothing_left"]
