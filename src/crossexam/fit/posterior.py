"""Posterior draws, with as much work as their measured quality calls for.

Without random terms most posteriors are nearly normal, so importance sampling from a t
distribution at the mode serves. Markov chains do the rest.
"""

from dataclasses import dataclass
from math import lgamma

import numpy as np

from crossexam.errors import Unfittable
from crossexam.families.base.variates import gamma, normal
from crossexam.fit.chains import Chains
from crossexam.fit.conjugate import Conjugate
from crossexam.fit.convergence import ess_and_r_hat
from crossexam.fit.model import Model
from crossexam.fit.newton import Mode, newton
from crossexam.fit.psis import psis

EFFICIENCY = 0.75  # the effective sample size that importance sampling must reach, per draw
CHEAP_CELLS = 1_000_000  # draws x rows that cost less than the chains would
MANY_ROWS, TRIAL = 500, 200  # and the draws that show whether those need weights at all
LEVEL_WEIGHTS = 0.04  # the log weights' SD, which bounds the error of any mean, in posterior SDs
CHAINS = 50
MOST_LEAPFROGS = 12_000
MOST_CELLS = 20_000_000  # draws x parameters


@dataclass(frozen=True)
class Posterior:
    draws: np.ndarray
    method: str  # "exact", "laplace", "importance", "metropolis" or "hamiltonian"
    ess: float  # effective sample size
    log_evidence: float | None = None  # up to the prior's constant
    r_hat: float | None = None
    divergences: int | None = None


def sample_posterior(
    model: Model, start: np.ndarray, rng: np.random.Generator, count: int
) -> Posterior:
    if count == 0:
        return Posterior(np.empty((0, len(start))), "none", 0)
    if model.conjugate:
        exact = Conjugate(model)
        return Posterior(exact.sample(rng, count), "exact", count, exact.log_evidence)
    mode = newton(model, start, model.inner)
    found = None
    if not model.random:
        found = laplace(model, mode, rng, count) or importance_sampling(model, mode, rng, count)
    return found or markov_chains(model, mode.theta, rng, count)


def laplace(model: Model, mode: Mode, rng: np.random.Generator, count: int) -> Posterior | None:
    """The normal at the mode, if a trial's weights show that it is as good as the posterior."""
    if len(model.y) < MANY_ROWS or count < 2 * TRIAL or model.family.bounds_eta:
        return None
    root = mode.cholesky.corner_inverse[0].T
    log_weight = propose(model, mode.theta, root, 1e5, rng, TRIAL)[1]
    if not (np.isfinite(log_weight).all() and log_weight.std() < LEVEL_WEIGHTS):
        return None
    draws = mode.theta + rng.standard_normal((count, len(root))) @ root.T
    return Posterior(draws, "laplace", count, log_weight.mean())


def importance_sampling(
    model: Model, mode: Mode, rng: np.random.Generator, count: int
) -> Posterior | None:
    """If the weights are uneven, the t is fitted to them and tried again. None if they stay so."""
    centre, root = mode.theta, mode.cholesky.corner_inverse[0].T
    df = np.clip(len(model.y) / len(centre), 7, 60) + len(centre) / 2
    most = max(8 * count, CHEAP_CELLS // len(model.y))
    size = max(count, min(200 * len(centre), most // 8))  # enough to refit the t to
    for _ in range(4):
        draws, log_weight = propose(model, centre, root, df, rng, size)
        if not np.isfinite(log_weight.max()):
            break
        weight = np.exp(log_weight - log_weight.max())
        log_evidence = log_weight.max() + np.log(weight.mean())
        weight /= weight.sum()
        weighted_ess = 1 / (weight @ weight)
        # Turning weights into whole numbers of copies adds a little noise of its own.
        part = count * weight % 1
        ess = 1 / (1 / weighted_ess + part @ (1 - part) / count**2)
        light_tail = weighted_ess > 0.8 * size or psis(log_weight[None])[1][0] < 0.6
        if ess >= EFFICIENCY * count and light_tail:
            return Posterior(resample(draws, weight, rng, count), "importance", ess, log_evidence)
        if weighted_ess < max(0.64 * count * size / most, 5 * len(centre)):
            break
        centre = weight @ draws
        root = np.transpose(np.linalg.qr((draws - centre) * np.sqrt(weight)[:, None], mode="r"))
        size, df = min(int(1.1 * count * size / weighted_ess), most), df if light_tail else 4
    return None


def propose(
    model: Model, centre: np.ndarray, root: np.ndarray, df: float, rng: np.random.Generator, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """Draws from a multivariate t, and the log of posterior over proposal at each."""
    d = len(centre)
    t = normal(rng, (d, n)) / np.sqrt(gamma(rng, np.array(df / 2), (n,)) * (2 / df))
    constant = lgamma((df + d) / 2) - lgamma(df / 2) - d / 2 * np.log(df * np.pi)
    density = constant - (df + d) / 2 * np.log1p((t * t).sum(axis=0) / df)
    draws = centre + (root @ t).T
    return draws, model.log_posterior(draws) - density + np.linalg.slogdet(root)[1]


def resample(draws: np.ndarray, weight: np.ndarray, rng: np.random.Generator, n: int) -> np.ndarray:
    """Systematic resampling, which repeats draws as little as the weights allow."""
    picks = np.searchsorted(np.cumsum(weight)[:-1], (rng.random() + np.arange(n)) / n)
    return draws[rng.permutation(picks)]


def effort(model: Model) -> float:
    """The share of the usual work that a model of this size can afford, from 0 to 1."""
    dense = model.size - model.banded
    nanoseconds = model.size * (dense**2 / 15 + 100) + (0 if model.linear else 200 * len(model.y))
    return min(2.5e6 / nanoseconds, 1) if model.random else 1


@np.errstate(all="ignore")
def markov_chains(
    model: Model, mode: np.ndarray, rng: np.random.Generator, count: int
) -> Posterior:
    """Chains whose effective sample size is too small run twice as long, and then again."""
    affordable = CHAINS * effort(model)
    chains = Chains(model, mode, rng, max(int(affordable), 4))
    brief = model.linear and affordable < 2  # so many rows that the first proposal is near exact
    if brief:
        chains.run(4)
    else:
        chains.warm_up(15)
    length, thin = 40 if brief else max(count // CHAINS, 20), 1
    states = length * chains.count
    copies = max(min(count, MOST_CELLS // len(mode)) // states, 1) if model.linear else 1
    wanted = max((0.1 if model.random else 0.3) * states, 30)
    while True:
        if model.random and not model.linear:
            chains.recentre()
        if not brief:
            chains.warm_up(15)
        chains.leapfrogs = chains.divergences = 0
        draws = chains.run(length, thin, copies)
        ess, r_hat = ess_and_r_hat(draws[:, ::copies, model.effects :])
        factor = 2 if ess > wanted / 5 else 4
        thin *= factor
        if ess >= wanted or thin > 16 or factor * chains.leapfrogs > MOST_LEAPFROGS:
            break
    if not ess >= wanted / 3:
        tied = not model.family.discrete and len(np.unique(model.y)) < len(model.y) / 4
        cause = (
            "so many tied outcomes"
            if tied
            else "a far-out row, a tiny group or one with no scatter"
        )
        raise Unfittable(
            f"The posterior could not be sampled reliably: {cause} can leave some parameter "
            "almost free. Drop one of the model's terms, or narrow its `priors:`."
        )
    draws = np.asfortranarray(rng.permutation(draws.reshape(-1, len(mode)))[:count])
    if model.linear:
        return Posterior(draws, "metropolis", ess, r_hat=r_hat)
    return Posterior(draws, "hamiltonian", ess, r_hat=r_hat, divergences=chains.divergences)
