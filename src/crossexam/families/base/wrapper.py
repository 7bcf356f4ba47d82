"""A family built around another, and the simplest such: the same family with another link."""

import numpy as np

from crossexam.families.base.family import At, Family


class Wrapper(Family):
    def __init__(self, base: Family) -> None:
        self.base, self.parameters, self.support = base, base.parameters, base.support
        self.heavier, self.log_concave = base.heavier, base.log_concave
        self.bounds_eta = base.bounds_eta

    @property
    def name(self) -> str:
        return self.base.name

    def unit(self, at: At) -> np.ndarray | float:
        return self.base.unit(at)

    def start(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return self.base.start(y, trials)

    def start_others(self, y: np.ndarray, mean: np.ndarray) -> dict[str, float]:
        return self.base.start_others(y, mean)

    def checks_shape(self, n: int) -> bool:
        return self.base.checks_shape(n)


class Linked(Wrapper):
    """Each family is written for its usual link. This translates from any other."""

    def __init__(self, base: Family, link: str) -> None:
        super().__init__(base)
        self.parameters = (base.parameters[0]._replace(link=link), *base.parameters[1:])
        self.glm, self.scaled_errors = base.glm, base.scaled_errors
        self.bounds_eta = link not in ("probit", "cloglog")

    @np.errstate(all="ignore")
    def usual(self, at: At) -> At:
        """NaN where the link gives a mean that the family cannot have."""
        return at | {"mean": self.base.link.forward(self.link.inverse(at["mean"]))}

    def possible(self, at: At) -> At:
        """A new row or a wild draw can leave the family's range, and is held at its edge."""
        mean = self.link.inverse(at["mean"])
        if self.support != "real":
            mean = np.clip(mean, 1e-12, 1 - 1e-12 if self.support == "trials" else np.inf)
        return at | {"mean": self.base.link.forward(mean)}

    def log_density(self, y: np.ndarray, at: At) -> np.ndarray:
        density = self.base.log_density(y, self.usual(at))
        return np.where(np.isnan(density), -np.inf, density)

    def scores(self, y: np.ndarray, at: At) -> At:
        usual = self.usual(at)
        scores = self.base.scores(y, usual)
        chain = self.link.slope(at["mean"]) / self.base.link.slope(usual["mean"])
        return scores | {"mean": scores["mean"] * chain}

    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        return self.base.sample(rng, self.possible(at), shape)

    def mean(self, at: At) -> np.ndarray:
        return self.base.mean(self.possible(at))

    def sd(self, at: At) -> np.ndarray:
        return self.base.sd(self.possible(at))

    def cdf(self, y: np.ndarray, at: At) -> np.ndarray:
        return self.base.cdf(y, self.possible(at))

    def residuals(self, y: np.ndarray, pearson: np.ndarray, at: At) -> np.ndarray:
        return self.base.residuals(y, pearson, self.possible(at))

    def unit(self, at: At) -> np.ndarray | float:
        return np.minimum(Family.unit(self, at), np.abs(at["mean"]) if self.link.has_units else 1)

    def start(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        if self.support == "real":
            y = np.maximum(y, 0.1 * np.abs(y).mean())  # its other links need a mean above zero
        return Family.start(self, y, trials)
