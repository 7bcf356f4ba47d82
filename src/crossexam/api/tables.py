"""The results as DataFrames. Columns have the names that summary.json gives them."""

from typing import Any

import pandas as pd

from crossexam.results import Results

Summary = dict[str, Any]
PARAMETER = ["mean", "sd", "lower", "upper", "estimate", "se", "prior"]
CHECK = ["verdict", "p_adjusted", "observed", "p_upper", "close", "reason"]
MISFIT = {"measure": "measure", "observed": "size", "expected": "size_expected", "small": "small"}


def coefficients(summary: Summary) -> pd.DataFrame:
    rows = [
        {"model": name, "term": term} | row
        for name, fit in summary["models"].items()
        for term, row in (fit["coefficients"] | fit["other_parameters"]).items()
    ]
    return frame(rows, ["model", "term"], PARAMETER).astype({"estimate": float, "se": float})


def checks(summary: Summary) -> pd.DataFrame:
    rows = []
    for name, fit in summary["models"].items():
        for key, check in fit["checks"].items():
            misfit = check["misfit"] or {}
            # With nothing to measure, there is no observed value or tail area either.
            facts = check if misfit else check | {"observed": None, "p_upper": None}
            size = {column: misfit.get(field) for field, column in MISFIT.items()}
            rows.append({"model": name, "check": key} | facts | size)
    numbers = dict.fromkeys(["p_adjusted", "observed", "p_upper", "size", "size_expected"], float)
    return frame(rows, ["model", "check"], [*CHECK, *MISFIT.values()]).astype(numbers)


def comparison(summary: Summary) -> pd.DataFrame:
    """Best first. Each difference is from the model named under `against`."""
    rows = []
    for group in summary["comparison"]["groups"] or [summary["comparison"]]:
        for name in sorted(group["models"], key=lambda name: -summary["models"][name]["elpd"]):
            standing = {"against": group["best"], "chosen": name == group["choice"]}
            standing["stacking"] = group["stacking"][name]
            rows.append(
                {"model": name} | summary["models"][name] | group["differences"][name] | standing
            )
    columns = ["chosen", "passed", "checked", "parameters", "elpd", "elpd_se", "against"]
    return frame(rows, ["model"], [*columns, "elpd_diff", "se_diff", "comparable", "stacking"])


def accuracy(summary: Summary) -> pd.DataFrame:
    rows = [
        {"model": name, "rows": where} | measures
        for name, fit in summary["models"].items()
        for where, measures in fit["accuracy"].items()
    ]
    return frame(rows, ["model", "rows"], ["mae", "mae_scaled", "within_50", "within_95"])


def pointwise(results: Results, index: pd.Index) -> pd.DataFrame:
    parts = {}
    for name, model in results.models.items():
        inside, outside = model.scores.in_sample, model.scores.out_of_sample
        assert inside and outside
        columns = {"row": results.data.index, "observed": model.fit.design.y}
        columns |= {"fitted": model.fit.fitted, "elpd": model.scores.elpd}
        parts[name] = pd.DataFrame(columns | {"pit": inside.pit, "loo_pit": outside.pit}, index)
    return pd.concat(parts, names=["model"])


def frame(rows: list[dict[str, Any]], keys: list[str], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[*keys, *columns]).set_index(keys)
