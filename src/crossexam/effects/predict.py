"""Predictions for new rows. Every row meets the same random numbers, so equal rows agree."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp, ndtri

from crossexam.effects.means import OutcomeMean
from crossexam.errors import UserError
from crossexam.families.base import At, Family
from crossexam.families.base.censored import Censored
from crossexam.fit.interface import Fit
from crossexam.fit.transforms import TRANSFORMS
from crossexam.formula.design import Design
from crossexam.formula.groups import Grouped
from crossexam.formula.rows import column
from crossexam.formula.serial import Serial
from crossexam.parallel import each, reproducible
from crossexam.streams import stream

COLUMNS = ["mean", "lower", "upper", "new_lower", "new_upper"]
BLOCK_CELLS = 1_000_000  # large, because coding a block's rows has a cost of its own
BOUNDED = ("binary", "trials", "proportion", "ordinal")


@reproducible()
def predict(fit: Fit, rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` is a table as `files.load` gives it."""
    if (theta := fit.theta(slice(None))) is None:
        raise UserError("It was fitted elsewhere, so its predictions must be made there.")
    design, count = fit.design, min(len(theta), max(40_000_000 // (len(rows) + 1), 1000))
    filled = np.ones(len(rows), bool)
    for name in needed_columns(design, rows):
        filled &= (
            column(rows, name, as_labels=name in design.mean.encoding.levels).notna().to_numpy()
        )
    # An outcome that has no log is no mistake here: the model just gives it no density.
    y, trials = design.outcome_at(rows)
    if design.trials is not None and trials is None:
        trials = np.full(len(rows), np.nan)
    predictive, rows = Predictive(fit, count), for_blocks(design, rows)
    text = rows.select_dtypes("category").columns

    def of_block(places: np.ndarray) -> pd.DataFrame:
        block = rows.iloc[places]
        for name in text:
            block[name] = block[name].cat.remove_unused_categories()
        found = fit.predictors_at(block, slice(count))
        assert found
        at, unseen = found
        at |= {} if trials is None else {"trials": trials[places]}
        new = np.zeros(len(places), bool)
        for sd in unseen.values():
            new |= sd.any(axis=0)
        tables = []
        for part, sds in ((~new, {}), (new, unseen)):
            if part.any():
                outcome = None if y is None else y[places[part]]
                values = predictive.describe(some_rows(at, part), some_rows(sds, part), outcome)
                tables.append(pd.DataFrame(values, rows.index[places[part]]))
        return pd.concat(tables)

    places, size = np.flatnonzero(filled), BLOCK_CELLS // count // len(design.levels or [0])
    tables = list(each(of_block, [places[i : i + size] for i in range(0, len(places), size)]))
    names = COLUMNS + ["log_density"] * (y is not None) + level_columns(design)
    table = pd.concat(tables) if tables else pd.DataFrame(dtype=float)
    return table.reindex(index=rows.index, columns=names)


def level_columns(design: Design) -> list[str]:
    return [f"p[{level}]" for level in design.levels or ()]


def needed_columns(design: Design, rows: pd.DataFrame) -> list[str]:
    """Rows need not name their groups, or their times in a series."""
    names: list[str] = []
    for matrix in (design.mean, *design.others.values()):
        nodes = [*matrix.predictor_nodes(), *matrix.offsets]
        for term in matrix.random:
            if isinstance(term, Grouped):
                nodes += term.layout.variables.values()
            elif isinstance(term, Serial) and set(term.columns) <= set(rows.columns):
                nodes.append(term.time)
        names += matrix.columns_in(nodes)
    return list(dict.fromkeys(names))


def for_blocks(design: Design, rows: pd.DataFrame) -> pd.DataFrame:
    """The columns in use, with labels such as 007 read once and not again for each block."""
    used = {name for matrix in (design.mean, *design.others.values()) for name in matrix.columns}
    rows, encoding = rows[[name for name in rows if name in used]], design.mean.encoding
    typed, needed = dict(rows.attrs.get("labels", {})), needed_columns(design, rows)
    for name in [name for name in rows if name in typed]:
        if name in encoding.levels and (name in encoding.text or name not in needed):
            rows[name] = column(rows, str(name), as_labels=True)
            del typed[name]
    rows.attrs["labels"] = typed
    return rows


def some_rows(at: At, rows: np.ndarray | slice) -> At:
    return {name: x if x.shape[-1] == 1 else x[..., rows] for name, x in at.items()}


def first_draws(at: At, count: int) -> At:
    return {name: x[:count] if x.ndim == 2 else x for name, x in at.items()}


def interval(draws: np.ndarray) -> np.ndarray:
    """The central 95% of each column, as two of its values. Sorting beats numpy's quantile."""
    outside = len(draws) // 40
    return np.sort(np.ascontiguousarray(draws.T))[:, [outside, -1 - outside]].T


class Predictive:
    """The posterior predictive distribution, from `count` draws."""

    def __init__(self, fit: Fit, count: int) -> None:
        self.fit, self.count, self.mean = fit, count, OutcomeMean(fit)
        self.family: Family = self.mean.family
        if fit.design.transform == "sqrt" and self.family.support == "real":
            low, high = self.mean.limits  # a root under zero stands for zero
            self.family = Censored(self.mean.uncensored, max(low, 0), high)

    def uniform(self, purpose: str) -> np.ndarray:
        """One for each draw, evenly spread, which leaves less noise than a random sample."""
        order = stream(self.fit.seed, "predict", purpose).permutation(self.count)
        return (order[:, None] + 0.5) / self.count

    @np.errstate(all="ignore")
    def describe(self, at: At, unseen: At, y: np.ndarray | None) -> dict[str, np.ndarray]:
        drawn = at | {k: at[k] + sd * ndtri(self.uniform(k)) for k, sd in unseen.items()}
        at, sd = drawn | {"mean": at["mean"]}, unseen.get("mean")
        means = self.mean(first_draws(drawn, 400) if self.mean.costly else drawn)
        lower, upper = interval(means)
        if sd is not None and not self.mean.costly:
            means = self.mean(at) if self.mean.linear else self.integrated(self.mean, at, sd)
        if self.fit.support not in BOUNDED:  # or a few wild draws could make the whole average
            means = np.clip(means, *((lower, upper) if sd is None else interval(means)))
        found = [means.mean(axis=0), lower, upper, *self.new_outcomes(drawn)]
        table = dict(zip(COLUMNS, found, strict=True))
        if y is not None:
            table["log_density"] = self.log_density(y, at, sd)
        if names := level_columns(self.fit.design):
            ordinal: Any = self.family
            below = self.integrated(lambda x: np.array(ordinal.cumulative(x)), at, sd).mean(axis=1)
            table |= zip(names, np.diff(below, axis=0, prepend=0, append=1), strict=True)
        return table

    def integrated(self, function: Callable, at: At, sd: np.ndarray | None) -> np.ndarray:
        """Over an unseen effect, by the trapezoid rule. Each draw shifts the grid its own way."""
        if sd is None:
            return function(at)
        nodes = np.arange(-6, 8)[:, None, None] + self.uniform("grid")
        weights = np.exp(-nodes * nodes / 2)
        rule = zip(nodes, weights / weights.sum(axis=0), strict=True)
        return sum((w * function(at | {"mean": at["mean"] + sd * z}) for z, w in rule), np.zeros(1))

    def new_outcomes(self, at: At) -> np.ndarray:
        if self.mean.normal:
            base, z = self.mean.uncensored, ndtri(self.uniform("scatter"))
            ends = interval(base.mean(at) + base.sd(at) * z)
            return self.fit.own_scale(np.clip(ends, *self.mean.limits))
        rng, values = stream(self.fit.seed, "predict"), np.full(at["mean"].T.shape, np.nan)
        trials, start = at.get("trials", np.ones(len(values))), rng.bit_generator.state
        for i in np.flatnonzero(np.isfinite(trials)):
            rng.bit_generator.state = start
            row = some_rows(at, slice(i, i + 1))
            values[i] = self.family.sample(rng, row, (self.count, 1))[:, 0]
        return self.fit.own_scale(interval(values.T)) / trials

    def log_density(self, y: np.ndarray, at: At, sd: np.ndarray | None) -> np.ndarray:
        """Of the outcome on its own scale."""
        transform, family = TRANSFORMS[self.fit.design.transform], self.family
        z = transform.forward(y)
        possible = np.isfinite(z) & family.allows(z, at.get("trials"))
        found = np.where(np.isnan(y), np.nan, -np.inf)
        if possible.any():
            y, z, at = y[possible], z[possible], some_rows(at, possible)
            sd = None if sd is None else some_rows({"mean": sd}, possible)["mean"]
            draws = family.log_density(z, at) if sd is None else self.over_effect(z, at, sd)
            change = np.where(np.isin(z, family.atoms), 0, transform.log_jacobian(y))
            found[possible] = logsumexp(draws, axis=0) - np.log(self.count) + change
        return found

    def over_effect(self, y: np.ndarray, at: At, sd: np.ndarray) -> np.ndarray:
        """Each draw's log density, with an unseen effect integrated out.

        Where the outcome all but fixes that effect, draws from the effect's own distribution
        would miss it. So as many come from near its mode, and they are weighted as one mixture.
        """
        if self.mean.normal and self.mean.linear:
            sigma = np.log(np.hypot(self.family.sd(at), sd))
            return self.family.log_density(y, at | {"sigma": sigma})
        centre, sd = at["mean"], np.maximum(sd, 1e-9 * np.abs(at["mean"]) + 1e-100)
        mode, width = self.effect_mode(y, at, sd)
        total = np.full(centre.shape, -np.inf)
        for u in (self.uniform("density") + np.arange(2)[:, None, None]) / 2:
            t = (2 * u - 1) / np.sqrt(2 * u * (1 - u))  # with 2 degrees of freedom
            for eta in (centre + sd * ndtri(u), mode + width * t):
                own = -(((eta - centre) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))
                near = -1.5 * np.log(2 + ((eta - mode) / width) ** 2) - np.log(width)
                density = self.family.log_density(y, at | {"mean": eta})
                weighted = density - np.logaddexp(0, near - own) - np.log(2)
                total = np.fmax(total, np.logaddexp(total, weighted))  # a far node may overflow
        return total

    def effect_mode(self, y: np.ndarray, at: At, sd: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The linear predictor's mode and SD given the outcome, by ever finer grids."""
        typical = {name: x.mean(axis=0) if x.ndim == 2 else x for name, x in at.items()}
        mode = centre = typical["mean"]
        spread = np.sqrt(at["mean"].var(axis=0) + np.mean(sd * sd, axis=0))
        for step in 0.25 * 0.05 ** np.arange(4):
            grid = mode + step * spread * np.arange(-40, 41)[:, None]
            height = self.family.log_density(y, typical | {"mean": grid})
            height = np.fmax(height - ((grid - centre) / spread) ** 2 / 2, -np.inf)
            mode = grid[height.argmax(axis=0), np.arange(len(y))]
        weight = np.nan_to_num(self.family.weight(typical | {"mean": mode}))
        return mode, 1 / np.hypot(weight, 1 / spread)
