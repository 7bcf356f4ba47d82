"""Zero inflation and hurdles, around any family that suits them."""

from abc import abstractmethod

import numpy as np

from crossexam.errors import UserError
from crossexam.families.base.family import At, Family, Parameter
from crossexam.families.base.links import logistic, softplus
from crossexam.families.base.wrapper import Wrapper

ZERO = np.zeros(1)


class ZeroMixture(Wrapper):
    """A zero with some chance. Otherwise a draw from the family, which a hurdle keeps above 0."""

    key: str

    def __init__(self, base: Family) -> None:
        super().__init__(base)
        self.parameters = (*base.parameters, Parameter(self.key, "logit", self.key))

    def share(self, at: At) -> np.ndarray:
        """The chance of any value above zero, over the family's own chance of it."""
        return logistic(-at[self.key])

    def mean(self, at: At) -> np.ndarray:
        return self.share(at) * self.base.mean(at)

    def sd(self, at: At) -> np.ndarray:
        share, mean = self.share(at), self.base.mean(at)
        variance = share * (self.base.sd(at) ** 2 + (1 - share) * mean**2)
        return np.sqrt(np.maximum(variance, 1e-200))

    def weight(self, at: At) -> np.ndarray:
        whole, lost = self.base.weight(at) ** 2, 0
        if self.discrete:
            lost = self.hidden(at) * self.base.scores(ZERO, at)["mean"] ** 2
        return np.sqrt(self.share(at) * np.maximum(whole - lost, 1e-6 * whole))

    @abstractmethod
    def hidden(self, at: At) -> np.ndarray:
        """How much of a zero's squared score is lost to the mean's information."""


class Inflated(ZeroMixture):
    key = "inflation"

    def __init__(self, base: Family) -> None:
        if base.support not in ("counts", "trials"):
            raise UserError(f"inflation: is for counts, not for the {base.name} family.")
        super().__init__(base)

    def log_density(self, y: np.ndarray, at: At) -> np.ndarray:
        own, odds = self.base.log_density(y, at), at[self.key]
        return np.where(y == 0, odds + softplus(own - odds), own) - softplus(odds)

    def scores(self, y: np.ndarray, at: At) -> At:
        # The chance that a row is an extra zero, given its outcome.
        extra = (y == 0) * logistic(at[self.key] - self.base.log_density(ZERO, at))
        scores = {name: (1 - extra) * score for name, score in self.base.scores(y, at).items()}
        return scores | {self.key: extra - logistic(at[self.key])}

    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        return self.base.sample(rng, at, shape) * (rng.random(shape) < self.share(at))

    def hidden(self, at: At) -> np.ndarray:
        log_zero = self.base.log_density(ZERO, at)
        return np.exp(log_zero) * logistic(at[self.key] - log_zero)

    def start_others(self, y: np.ndarray, mean: np.ndarray) -> dict[str, float]:
        return self.base.start_others(y, mean) | {self.key: -1.0}


class Hurdle(ZeroMixture):
    key = "hurdle"

    def __init__(self, base: Family) -> None:
        if base.support not in ("counts", "positive"):
            raise UserError(f"hurdle: is for counts and gamma, not for the {base.name} family.")
        super().__init__(base)
        self.atoms = () if base.discrete else (0.0,)

    @property
    def needs(self) -> str:
        return self.base.needs.replace("above zero", "of zero or more")

    def allows(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return (y == 0) | self.base.allows(y, trials)

    def above_zero(self, at: At) -> np.ndarray:
        """The family's own chance of clearing the hurdle."""
        if not self.discrete:
            return np.ones(1)
        return np.maximum(-np.expm1(self.base.log_density(ZERO, at)), 1e-300)

    def share(self, at: At) -> np.ndarray:
        return super().share(at) / self.above_zero(at)

    def log_density(self, y: np.ndarray, at: At) -> np.ndarray:
        own = self.base.log_density(np.where(y == 0, 1, y), at) - np.log(self.above_zero(at))
        return np.where(y == 0, at[self.key], own) - softplus(at[self.key])

    def scores(self, y: np.ndarray, at: At) -> At:
        scores = self.base.scores(np.where(y == 0, 1, y), at)
        if self.discrete:
            odds, at_zero = self.hidden(at), self.base.scores(ZERO, at)
            scores = {name: score + odds * at_zero[name] for name, score in scores.items()}
        scores = {name: (y > 0) * score for name, score in scores.items()}
        return scores | {self.key: (y == 0) - logistic(at[self.key])}

    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        y, clears = self.base.sample(rng, at, shape), rng.random(shape) >= logistic(at[self.key])
        if (redo := clears & (y == 0)).any():
            cells = {name: np.broadcast_to(each, shape)[redo] for name, each in at.items()}
            y[redo] = self.quantile(1 - rng.random(redo.sum()) * self.above_zero(cells), cells)
        return y * clears

    def quantile(self, p: np.ndarray, at: At) -> np.ndarray:
        """The least count above zero whose CDF reaches p: by doubling, and then bisection."""
        low, high, left = np.zeros(len(p)), np.full(len(p), 2.0**40), np.arange(len(p))
        while len(left):
            guess = np.minimum(2 * low[left] + 1, (low[left] + high[left]) // 2)
            enough = self.base.cdf(guess, {name: x[left] for name, x in at.items()}) >= p[left]
            high[left[enough]], low[left[~enough]] = guess[enough], guess[~enough]
            left = left[high[left] - low[left] > 1]
        return high

    def hidden(self, at: At) -> np.ndarray:
        return 1 / self.above_zero(at) - 1

    def residuals(self, y: np.ndarray, pearson: np.ndarray, at: At) -> np.ndarray:
        """Amounts are judged apart from the zeros, which would swamp their shape."""
        if self.discrete:
            return pearson
        own = (y - self.base.mean(at)) / self.base.sd(at)
        return (y > 0) * self.base.residuals(y, own, at)

    def start(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return self.base.start(np.where(y > 0, y, np.median(y[y > 0])), trials)

    def start_others(self, y: np.ndarray, mean: np.ndarray) -> dict[str, float]:
        return self.base.start_others(y[y > 0], mean[y > 0])
