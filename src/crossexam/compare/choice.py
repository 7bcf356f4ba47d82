"""The course's rule: pass the checks, then predict best, then be simplest."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crossexam.compare.scoring import Scores
from crossexam.compare.stacking import stacking_weights

NEGLIGIBLE = 4  # a difference in score that never counts
TIE = 0.05
DRIVERS = 5


@dataclass(frozen=True)
class Candidate:
    scores: Scores
    cleared: bool  # checked, and passed
    parameters: float
    outcome: str
    kind: str  # "counts" have probabilities and "continuous" values densities, which do not mix


def compare(models: dict[str, Candidate], rows: np.ndarray) -> dict[str, Any]:
    """Models are ranked only against those that predict the same thing in the same terms."""
    groups: dict[tuple[str, str], dict[str, Candidate]] = {}
    for name, model in models.items():
        groups.setdefault((model.outcome, model.kind), {})[name] = model
    ranked = [rank(group, rows) for group in groups.values()]
    if len(ranked) == 1:
        return ranked[0] | {"incomparable": None, "groups": []}
    outcomes, kinds = map(set, zip(*groups, strict=True))
    reason = "outcomes" if len(outcomes) > 1 else "kinds" if "counts" in kinds else "scales"
    blank = {key: {} if isinstance(value, dict) else None for key, value in ranked[0].items()}
    return blank | {"models": list(models), "incomparable": reason, "groups": ranked}


def rank(models: dict[str, Candidate], rows: np.ndarray) -> dict[str, Any]:
    def top(names: list[str]) -> str | None:
        return max(names, key=lambda name: models[name].scores.elpd.sum(), default=None)

    def against(leader: str | None, names: list[str]) -> dict[str, Any]:
        if leader is None:
            return {}
        return {
            name: difference(models[name].scores, models[leader].scores, rows) for name in names
        }

    cleared = [name for name, model in models.items() if model.cleared]
    best, best_cleared = top(list(models)), top(cleared)
    among_cleared = against(best_cleared, cleared)
    comparable = [name for name in cleared if among_cleared[name]["comparable"]]
    weights = stacking_weights(np.array([model.scores.elpd for model in models.values()]))
    return {
        "models": list(models),
        "best": best,
        "choice": min(comparable, key=lambda name: models[name].parameters, default=None),
        "differences": against(best, list(models)),
        "best_cleared": best_cleared,
        "cleared_differences": among_cleared,
        "stacking": dict(zip(models, weights.tolist(), strict=True)),
    }


def difference(model: Scores, leader: Scores, rows: np.ndarray) -> dict[str, Any]:
    """Paired by row, with the rows that do most for either side."""
    pointwise = model.elpd - leader.elpd
    total, error = min(float(pointwise.sum()), 0), model.standard_error(pointwise)
    largest = np.argsort(-np.abs(pointwise), kind="stable")[:DRIVERS]
    tie = -total < TIE and error < 2 * TIE
    return {
        "elpd_diff": total,
        "se_diff": error,
        "comparable": -total < max(NEGLIGIBLE, 2 * error),
        "tie": tie,
        "rows_ahead": int((pointwise > 0).sum()),
        "drivers": []
        if tie
        else [{"row": int(rows[i]), "elpd_diff": pointwise[i]} for i in largest],
    }
