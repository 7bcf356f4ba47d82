"""What every family provides. Only the density, the sampler and the SD have no default."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammaln

from crossexam.errors import UserError
from crossexam.families.base.links import LINKS, Link
from crossexam.parallel import in_parts

# Each parameter's linear predictor by name, and any "trials". All broadcast to draws x rows.
At = dict[str, np.ndarray]

LARGEST_LOG = 20  # of a size or precision: past it, differences of log-gammas are rounding


class Parameter(NamedTuple):
    name: str
    link: str = "log"
    formula: str | None = None  # the key of a model that may give it a formula
    # Without one, its prior is gamma(shape, rate), on exp(power * its linear predictor).
    shape: float = 1
    rate: float = 1
    power: float = 1


def inverse_dispersion(name: str) -> Parameter:
    """A prior on 1 / sqrt(it), which is like an SD, holds no large value down."""
    return Parameter(name, formula="spread", power=-0.5)


SIGMA = Parameter("sigma", formula="spread")


def are_counts(y: np.ndarray) -> np.ndarray:
    return (y >= 0) & (y == np.round(y))


SUPPORTS: dict[str, tuple[str, Callable[..., np.ndarray]]] = {
    "real": ("numbers", lambda y, n: np.isfinite(y)),
    "positive": ("numbers above zero", lambda y, n: y > 0),
    "proportion": ("numbers between 0 and 1, and not at either", lambda y, n: (y > 0) & (y < 1)),
    "counts": ("whole numbers of zero or more", lambda y, n: are_counts(y)),
    "trials": (
        "0 or 1, two text values, or whole numbers in cbind(successes, failures)",
        lambda y, n: are_counts(y) & are_counts(n - y),
    ),
    "ordinal": ("ordered levels", lambda y, n: np.isfinite(y)),
}


class Family(ABC):
    parameters: tuple[Parameter, ...]  # "mean" comes first
    support: str  # one of SUPPORTS
    other_links: tuple[str, ...] = ()
    glm = False  # its score is (y - mean) / variance, as in a generalised linear model
    scaled_errors = False  # R scales its standard errors by the Pearson dispersion
    least_squares = False
    log_concave = True  # nearly enough, in the mean
    bounds_eta = False  # its link may give a mean that it cannot have
    heavier: str | None = None  # the family to try when the data stray further than this allows
    atoms: tuple[float, ...] = ()  # values with a probability of their own, amid a density
    limits: tuple[float, ...] = ()  # at which it is censored

    @abstractmethod
    def log_density(self, y: np.ndarray, at: At) -> np.ndarray: ...

    @abstractmethod
    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        """Outcomes, as floats."""

    @abstractmethod
    def sd(self, at: At) -> np.ndarray: ...

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    def link(self) -> Link:
        return LINKS[self.parameters[0].link]

    @property
    def discrete(self) -> bool:
        return self.support in ("counts", "trials", "ordinal")

    @property
    def needs(self) -> str:
        return SUPPORTS[self.support][0]

    def allows(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return SUPPORTS[self.support][1](y, 1 if trials is None else trials)

    def values(self, at: At) -> list[np.ndarray]:
        """The parameters themselves, in order."""
        return [LINKS[each.link].inverse(at[each.name]) for each in self.parameters]

    def mean(self, at: At) -> np.ndarray:
        mean = self.link.inverse(at["mean"])
        return mean * at["trials"] if "trials" in at else mean

    def data_sets(self, rng: np.random.Generator, at: At, count: int, n: int) -> np.ndarray:
        blank = np.broadcast_to(0, (count, n))
        return in_parts(lambda cells, at: self.sample(rng, at, cells.shape), at, blank)

    def rough_mean(self, at: At) -> np.ndarray:
        """For residuals of many refits, where the mean itself would be slow."""
        return self.mean(at)

    def scores(self, y: np.ndarray, at: At) -> At:
        """Derivatives of the log density by each linear predictor. A closed form is quicker."""
        return derivatives(self, lambda moved: self.log_density(y, moved), at)

    def mean_score(self, y: np.ndarray, at: At) -> np.ndarray:
        """The first of those, for a family that can give it sooner alone."""
        return self.scores(y, at)["mean"]

    def cdf(self, y: np.ndarray, at: At) -> np.ndarray:
        raise UserError(f"censored: the {self.name} family cannot be censored.")

    def weight(self, at: At) -> np.ndarray:
        """The root of each row's Fisher information about the mean's linear predictor."""
        return np.abs(self.link.slope(at["mean"])) * at.get("trials", 1) / self.sd(at)

    def unit(self, at: At) -> np.ndarray | float:
        """What counts as a large change in the mean's linear predictor."""
        if self.support == "real":
            return 1 / self.weight(at)
        return np.abs(at["mean"]) if self.link.has_units else 1.0

    def start(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        """A rough linear predictor for each row's mean, to start the fit from."""
        if self.support == "trials":
            return self.link.forward((y + 0.5) / (2 if trials is None else trials + 1))
        return self.link.forward(y + 0.5 * self.discrete)

    def start_others(self, y: np.ndarray, mean: np.ndarray) -> dict[str, float]:
        """The same for the other parameters, given rough means. Any left out start at 0."""
        return {}

    def residuals(self, y: np.ndarray, pearson: np.ndarray, at: At) -> np.ndarray:
        """The residuals whose shape the checks look at."""
        return pearson

    def checks_shape(self, n: int) -> bool:
        """Whether checks of the residuals' shape are worth their share of the false alarms."""
        return True

    def suited(self, y: np.ndarray, levels: tuple[str, ...] | None, link: str | None) -> Self:
        """A family whose parameters depend on the outcome's levels makes them here."""
        return self

    def reported(self, coefficients: At, others: At) -> tuple[At, At]:
        """The mean's coefficients and the other parameters, as people read them."""
        return coefficients, others


@np.errstate(invalid="ignore")
def derivatives(family: Family, function: Callable[[At], np.ndarray], at: At) -> At:
    """Central differences of a function of each row's linear predictors."""
    found = {}
    for name in (each.name for each in family.parameters):
        h = 1e-4 * (family.unit(at) if name == "mean" else 1)
        up, down = (function(at | {name: at[name] + shift}) for shift in (h, -h))
        found[name] = (up - down) / (2 * h)
    return found


def log_choose(n: np.ndarray, y: np.ndarray) -> np.ndarray:
    return gammaln(n + 1) - gammaln(y + 1) - gammaln(n - y + 1)
