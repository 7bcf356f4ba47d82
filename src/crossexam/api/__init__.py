"""The analysis as one call from Python. Nothing heavy is imported until it is made."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Mapping
    from os import PathLike

    import pandas as pd

    from crossexam.api.analysis import Analysis

    Model = str | Mapping[str, Any]


def check(
    data: pd.DataFrame | str | PathLike[str] | Mapping[str, Any],
    *formulas: Model,
    family: str = "gaussian",
    models: Mapping[str, Model] | None = None,
    **settings: Any,
) -> Analysis:
    """Fit each model to the data, check it, and compare it with the others.

    data: a DataFrame, a file's path, or what a scenario's `data:` holds, as a dict.
    formulas: models, named model_1, model_2 and so on. Each is a formula as R types it, or a dict
        with `formula` and any of `family`, `spread`, `priors`, `checks`, `title` and `fitted`.
        `fitted` is an ArviZ object or file, for a model that was fitted elsewhere.
    family: for every model that does not give its own.
    models: more models, by name.
    settings: a scenario's other keys: `checks`, `validation`, `seed`, `replicates`, `draws`,
        `labels`, `title` and `parameters`.

    A mistake in any of them raises `crossexam.UserError`.
    """
    from crossexam.api.running import analyse

    return analyse(data, formulas, family, models or {}, settings)
