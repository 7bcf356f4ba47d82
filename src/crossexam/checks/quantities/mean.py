"""Score tests for a pattern that the mean's formula has left out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from crossexam.checks.quantities.scatter import MOST_PREDICTORS
from crossexam.checks.quantity import EVERY, Measure, Statistic, quantity, typical

if TYPE_CHECKING:
    from crossexam.checks.predictors import Predictor
    from crossexam.checks.residuals import Baseline, Batch

Candidates = list[tuple[np.ndarray | None, dict[str, Any]]]  # directions, and what each is

SHIFT = "the median change that fitting it would make to a fitted value"
COSINES = 7
QUANTILES = np.linspace(0.1, 0.9, 9)
FAR = 2  # times the range of a predictor's other values


@quantity(
    "Curvature",
    SHIFT,
    statistic="z for a squared term",
    default_for=EVERY,
    signed=False,
    remedy="curve",
)
def curvature(fit: Baseline, by: str | None = None) -> Statistic | None:
    """How far the residuals bend upward (or, if negative, downward), in standard errors."""
    direction = fit.bend(fit.eta if by is None else fit.along(by), 2)
    if direction is None:
        return None
    z = fit.score_test([direction])
    return Statistic(lambda data: z(data)[:, 0], shift(fit, direction))


@quantity(
    "Bend along a predictor",
    SHIFT,
    statistic="largest z for a square or cube",
    default_for=EVERY,
    remedy="term",
)
def bends(fit: Baseline) -> Statistic | None:
    """The strongest U or S shape along any predictor that has no smooth."""
    candidates: Candidates = []
    for each in may_bend(fit)[:MOST_PREDICTORS]:
        base = each.text[1:] if each.text.startswith("I(") else each.text
        terms = []
        for power in (2, 3):
            if (direction := fit.bend(each.values, power)) is not None:
                terms.append(f"I({base}^{power})")  # a cube needs the square beside it
                candidates.append((direction, each.detail | {"term": " + ".join(terms)}))
    return strongest(fit, candidates)


@quantity(
    "Interaction",
    SHIFT,
    statistic="largest z for a product of predictors",
    default_for=EVERY,
    remedy="term",
)
def interaction(fit: Baseline) -> Statistic | None:
    """The strongest sign that one predictor's effect depends on another."""
    leading = fit.predictors[: 10 if fit.n <= 20_000 else 5]  # each pair holds a column in memory
    candidates: Candidates = []
    for a, b in combinations(leading, 2):
        if a.columns.isdisjoint(b.columns):
            detail = {"predictors": [a.text, b.text], "term": f"{a.text}:{b.text}"}
            detail["columns"] = [min(a.columns), min(b.columns)]
            candidates.append((fit.residualise(a.standard() * b.standard()), detail))
    return strongest(fit, candidates)


@quantity(
    "Far-out predictor value",
    SHIFT,
    statistic="z for the rows with that value",
    default_for=EVERY,
    remedy="outlier",
)
def high_leverage(fit: Baseline) -> Statistic | None:
    """A value such as -999 drags the fit through its own row, whose residual then looks small."""
    candidates: Candidates = []
    design = fit.fit.design
    for name in (x for x in design.predictors if fit.data[x].dtype.kind == "f"):
        x = fit.data[name].to_numpy()
        for value, rest in ((end, x[x != end]) for end in (x.min(), x.max())):
            if len(rest) < 0.8 * fit.n or np.abs(rest - value).min() <= FAR * np.ptp(rest):
                continue
            if len(np.unique(np.quantile(rest, QUANTILES))) >= 4:  # else it is one of a usual few
                row = (x == value).argmax()
                detail = {"predictor": name, "column": name, "value": float(value)}
                detail |= {"row": int(design.rows[row]), "outcome": float(design.y[row])}
                candidates.append((fit.residualise(x == value), detail))
    return strongest(fit, candidates)


@quantity(
    "Basis size of a smooth",
    SHIFT,
    statistic="largest z for a finer basis",
    default_for=EVERY,
    remedy="knots",
)
def smoothness(fit: Baseline) -> Statistic | None:
    """Whether the next few basis functions past a smooth's k, or all of them, would help."""
    from crossexam.formula.smooths import Smooth  # checking a config must not load pandas

    smooths = [
        term for term in fit.fit.design.mean.random if fit.model and isinstance(term, Smooth)
    ]
    about = ({"predictor": t.columns[0], "column": t.columns[0], "term": t.name} for t in smooths)
    return smooth_test(fit, zip((term.finer().T for term in smooths), about, strict=True), 1)


@quantity(
    "Non-linearity in a predictor",
    SHIFT,
    statistic="largest z for a smooth",
    default_for=EVERY,
    remedy="term",
)
def wiggles(fit: Baseline) -> Statistic | None:
    """Steps and waves, which no square or cube resembles: cosines of a predictor's ranks."""
    bases = []
    for each in may_bend(fit)[: 3 if fit.n <= 20_000 else 1]:
        _, place, ties = np.unique(each.values, return_inverse=True, return_counts=True)
        if len(ties) >= 2 * COSINES and fit.n >= fit.span.shape[1] + 4 * COSINES:
            share = ((np.cumsum(ties) - ties / 2) / fit.n)[place]
            bases.append((cosines(share), each.detail | {"term": f"s({each.text})"}))
    return smooth_test(fit, bases, 3)


def cosines(share: np.ndarray) -> Iterator[np.ndarray]:
    return (np.cos(np.pi * k * share) for k in range(2, 2 + COSINES))


def may_bend(fit: Baseline) -> list[Predictor]:
    return [x for x in fit.predictors if x.curved and not x.smooth]


def smooth_test(
    fit: Baseline, bases: Iterable[tuple[Iterable[np.ndarray], dict[str, Any]]], fewest: int
) -> Statistic | None:
    """Neyman's: the chi-square of each basis's first few functions, for the best such number."""
    from crossexam.fit.terms import qr  # checking a config must not load pandas

    found = []
    for functions, detail in bases:
        left = [direction for x in functions if (direction := fit.residualise(x)) is not None]
        if len(left) >= fewest:
            found.append((qr(np.transpose(left))[0].T, detail))
    tests = [fit.score_test(basis) for basis, _ in found]

    def z(data: Batch) -> np.ndarray:
        best = []
        for squares in (test(data).T ** 2 for test in tests):
            df = np.arange(fewest, len(squares) + 1)[:, None]
            # Wilson and Hilferty's cube root makes a chi-square nearly normal.
            root = np.cbrt((np.arange(len(squares)) < df) / df @ squares)
            best.append(((root - (1 - 2 / (9 * df))) * np.sqrt(4.5 * df)).max(axis=0))
        return np.transpose(best)

    if not found:
        return None
    basis, detail = found[z(fit.observed).argmax()]
    return Statistic(lambda data: z(data).max(axis=1), shift(fit, basis), True, detail)


def strongest(fit: Baseline, candidates: Candidates) -> Statistic | None:
    """The largest z among several directions, and which one that is in the observed data."""
    found = [(direction, detail) for direction, detail in candidates if direction is not None]
    if not found:
        return None
    z = fit.score_test([direction for direction, _ in found])
    direction, detail = found[np.abs(z(fit.observed)).argmax()]
    return Statistic(lambda data: np.abs(z(data)).max(axis=1), shift(fit, direction), True, detail)


def shift(fit: Baseline, directions: np.ndarray) -> Measure:
    directions = np.atleast_2d(directions)

    def size(data: Batch) -> np.ndarray:
        moved = fit.mean + (data.pearson @ directions.T) @ directions * fit.sd
        return typical(fit.fit.own_scale(moved) - fit.fit.own_scale(fit.mean))

    return size
