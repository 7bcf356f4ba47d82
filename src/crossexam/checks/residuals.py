"""Residuals of many data sets at once, and the observed fit that they are measured against."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from crossexam.checks.predictors import predictors_of, varies_freely
from crossexam.checks.quantity import Measure, standard
from crossexam.dependence import Dependence, find_dependence, time_values
from crossexam.errors import UserError
from crossexam.families.base import At
from crossexam.fit.fitting import Fit
from crossexam.fit.model import Model
from crossexam.fit.terms import ALL, qr
from crossexam.fit.transforms import TRANSFORMS
from crossexam.formula.rows import column
from crossexam.parallel import in_parts
from crossexam.streams import stream


class Setting(NamedTuple):
    """The rows, and the columns along which they may be dependent."""

    data: pd.DataFrame
    dependence: Dependence
    coordinates: list[str] | None = None
    custom: bool = False  # some check is the user's own


@dataclass
class Batch:
    """Data sets, one to a row. Without residuals, it serves only quantities of the outcome."""

    fit: Fit
    values: np.ndarray  # on the scale of the formula's left side
    pearson: np.ndarray = field(init=False)
    sd: np.ndarray = field(init=False)  # by which those were divided
    residuals: np.ndarray = field(init=False)  # as near normal as the family can make them
    squares: np.ndarray = field(init=False)  # of those
    scores: np.ndarray = field(init=False)  # by the mean's linear predictor, over their SD
    at: At = field(init=False)
    weight: np.ndarray | None = None  # the root of each row's information, if each has its own
    shift: np.ndarray | None = None  # how each would move the mean's coefficients
    z: np.ndarray | None = None  # of all score tests, once one has been asked for

    @property
    def y(self) -> np.ndarray:
        return self.fit.own_scale(self.values)

    @property
    def raw(self) -> np.ndarray:
        """Observed less fitted, on the scale of the formula's left side."""
        return self.pearson * self.sd

    @property
    def response(self) -> np.ndarray:
        """Observed less fitted, in the outcome's own units."""
        return self.y - self.fit.own_scale(self.values - self.raw)


class Baseline:
    """What stays fixed while the data sets vary. As it stands, it suits a fit made elsewhere."""

    model: Model | None = None
    precision: type = np.float64  # of residuals
    draws_effects = False  # whether verdicts rest on new group and serial effects

    def __init__(self, fit: Fit, setting: Setting) -> None:
        self.fit, (self.data, self.dependence, self.coordinates, _) = fit, setting
        self.n = len(self.data)
        self.mean, self.eta, sd, weight, basis = self.moments()
        self.sd = np.broadcast_to(np.maximum(sd, 1e-6 * np.median(sd) + 1e-100), self.n)
        self.weight = np.broadcast_to(np.maximum(weight, 1e-100), self.n)
        self.span = qr(basis * self.weight[:, None])[0]
        self.predictors = predictors_of(fit, self.data, self.eta)
        self.directions: np.ndarray = np.empty((0, self.n), np.float32)  # of all score tests

    def moments(self) -> tuple[np.ndarray, ...]:
        """Each row's mean, linear predictor, SD and weight; and the columns that were fitted."""
        mean = TRANSFORMS[self.fit.design.transform].forward(self.fit.fitted)
        sd = self.fit.simulate(stream(self.fit.seed), ALL).std(axis=0)
        return mean, mean, sd, np.ones(1), np.ones((self.n, 1))

    @property
    def observed(self) -> Batch:
        if "_observed" not in vars(self):
            self._observed = self.batch(self.fit.y[None])
        return self._observed

    def null_counts(self) -> tuple[int, ...]:
        """How many data sets a verdict rests on, and how many more if it is then unsettled."""
        return (self.fit.replication("posterior", 10**6)[1],)

    def null(self, rng: np.random.Generator, block: slice) -> Batch:
        """Data sets for which the model is right."""
        return self.batch(self.fit.replicates(rng, "posterior", block))

    def batch(self, values: np.ndarray) -> Batch:
        batch = Batch(self.fit, values)
        batch.sd, batch.pearson = self.sd, (values - self.mean) / self.sd
        batch.scores = batch.residuals = batch.pearson
        batch.squares = batch.pearson**2
        return batch

    def nuisance(self, batch: Batch) -> np.ndarray:
        """How each data set would move the estimates."""
        return np.empty((len(batch.values), 0))

    def rounded(self, function: Callable, at: At, *arrays: np.ndarray) -> np.ndarray:
        return in_parts(lambda *parts: np.asarray(function(*parts), self.precision), at, *arrays)

    def scores(self, batch: Batch, parameters: list[str]) -> np.ndarray:
        """Parameters x data sets x rows."""

        def chosen(values: np.ndarray, at: At) -> list[np.ndarray]:
            assert self.model
            found = self.model.family.scores(values, at)
            return [found[name] for name in parameters]

        return self.rounded(chosen, batch.at, batch.values)

    def regressors(self, nuisance: np.ndarray) -> np.ndarray:
        """What to regress each statistic on, from every data set's `nuisance`."""
        return nuisance

    def along(self, by: str | None) -> np.ndarray:
        """A column as numbers (text by its order, blanks as NaN), or else the fitted values."""
        if by is None:
            # Equal fitted values must stay equal, whatever rounding did to them.
            grain = 1e-9 * np.median(self.sd)
            return np.round((self.mean - self.mean.min()) / grain) * grain
        values = column(self.data, by, as_labels=by in self.dependence.groups)
        if values.isna().all():
            raise UserError(f"Column '{by}' is blank in every row used.")
        if isinstance(values.dtype, pd.CategoricalDtype):
            return values.cat.codes.where(values.notna()).to_numpy(float)
        return values.to_numpy(float)

    def labels(self, by: str) -> np.ndarray:
        """A number for each of a column's values, and NaN for a blank."""
        codes = column(self.data, by, as_labels=True).factorize(sort=True)[0]
        return np.where(codes < 0, np.nan, codes)

    def series_along(self, by: str) -> tuple[np.ndarray, list[str]]:
        """A column as times, and the columns that tell apart the series that share them."""
        known, design = self.dependence, self.fit.design
        with suppress(UserError):  # it need not be a time: any column gives an order
            if by != known.time:
                known = find_dependence(
                    self.data, [design.outcome], design.predictors, known.groups, by
                )
            return time_values(self.data, by), known.series
        return self.along(by), []

    def is_label(self, by: str | None) -> bool:
        """Whether a column only tells groups apart."""
        if by is None or by in self.dependence.groups:
            return by is not None
        return isinstance(column(self.data, by).dtype, pd.CategoricalDtype)

    def residualise(self, pattern: np.ndarray, *besides: np.ndarray) -> np.ndarray | None:
        """The unit vector along what the model could not have fitted of a pattern in the mean."""
        vectors: list[np.ndarray | None] = []
        for values in (*besides, pattern):
            vector = values * self.weight
            whole = np.linalg.norm(vector)
            vector = vector - self.span @ (vector @ self.span)
            for earlier in vectors:
                vector = vector if earlier is None else vector - earlier * (earlier @ vector)
            length = np.linalg.norm(vector)
            vectors.append(vector / length if length > 1e-7 * whole else None)
        return None if vectors[-1] is None else vectors[-1].astype(self.precision)

    def score_test(self, directions: Collection[np.ndarray]) -> Measure:
        """For patterns from `residualise`: each one's z in each data set."""
        part = slice(len(self.directions), len(self.directions) + len(directions))
        self.directions = np.vstack([self.directions, *directions])

        def z(data: Batch) -> np.ndarray:
            if data.z is None or data.z.shape[1] < part.stop:  # one product serves every check
                scores = data.scores.astype(self.directions.dtype, copy=False)
                data.z = np.dot(self.directions, scores.T).T.astype(float)
            return data.z[:, part]

        return z

    def new_to_spread(self, x: np.ndarray) -> np.ndarray | None:
        """What `spread:` could not have fitted of a standardised column, standardised again."""
        return standard(x) if x.std() > 1e-7 else None

    def bend(self, x: np.ndarray, power: int) -> np.ndarray | None:
        """What x to this power adds to the model and to x's lower powers."""
        x = standard(x)
        lower = [np.ones(self.n), x, x * x][:power]
        return self.residualise(lower[-1] * x, *lower) if varies_freely(x) else None
