"""The results as DataFrames. Columns have the names that summary.json gives them."""

from typing import Any

import pandas as pd

from crossexam.figures.titles import rankings
from crossexam.results import Results

PARAMETER = ["mean", "sd", "lower", "upper", "estimate", "se", "prior"]
CHECK = ["verdict", "p_adjusted", "observed", "p_upper", "close", "reason"]
NUMBERS = ["p_adjusted", "observed", "p_upper", "size", "size_expected"]
MISFIT = {"measure": "measure", "observed": "size", "expected": "size_expected", "small": "small"}


class Tables:
    summary: dict[str, Any]
    _results: Results
    _index: pd.Index

    @property
    def coefficients(self) -> pd.DataFrame:
        rows = [
            {"model": name, "term": term} | row
            for name, fit in self.summary["models"].items()
            for term, row in (fit["coefficients"] | fit["other_parameters"]).items()
        ]
        return frame(rows, ["model", "term"], PARAMETER).astype({"estimate": float, "se": float})

    @property
    def checks(self) -> pd.DataFrame:
        rows = []
        for name, fit in self.summary["models"].items():
            for key, check in fit["checks"].items():
                misfit = check["misfit"] or {}
                # With nothing to measure, there is no observed value or tail area either.
                facts = check if misfit else check | {"observed": None, "p_upper": None}
                size = {column: misfit.get(field) for field, column in MISFIT.items()}
                rows.append({"model": name, "check": key} | facts | size)
        table = frame(rows, ["model", "check"], [*CHECK, *MISFIT.values()])
        return table.astype(dict.fromkeys(NUMBERS, float))

    @property
    def comparison(self) -> pd.DataFrame:
        """Best first. Each difference is from the model named under `against`."""
        rows, fits = [], self.summary["models"]
        for group in rankings(self.summary):
            for name in sorted(group["models"], key=lambda name: -fits[name]["elpd"]):
                row = {"model": name, "against": group["best"], "chosen": name == group["choice"]}
                row["stacking"] = group["stacking"][name]
                rows.append(row | fits[name] | group["differences"][name])
        columns = ["chosen", "passed", "checked", "parameters", "elpd", "elpd_se", "against"]
        return frame(rows, ["model"], [*columns, "elpd_diff", "se_diff", "comparable", "stacking"])

    @property
    def accuracy(self) -> pd.DataFrame:
        rows = [
            {"model": name, "rows": where} | measures
            for name, fit in self.summary["models"].items()
            for where, measures in fit["accuracy"].items()
        ]
        return frame(rows, ["model", "rows"], ["mae", "mae_scaled", "within_50", "within_95"])

    @property
    def pointwise(self) -> pd.DataFrame:
        """By model, and then by the data's own index."""
        parts = {}
        for name, model in self._results.models.items():
            inside, outside = model.scores.in_sample, model.scores.out_of_sample
            assert inside and outside
            columns = {"row": self._results.data.index, "observed": model.fit.design.y}
            columns |= {"fitted": model.fit.fitted, "elpd": model.scores.elpd}
            columns |= {"pit": inside.pit, "loo_pit": outside.pit}
            parts[name] = pd.DataFrame(columns, self._index)
        return pd.concat(parts, names=["model"])


def frame(rows: list[dict[str, Any]], keys: list[str], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[*keys, *columns]).set_index(keys)
