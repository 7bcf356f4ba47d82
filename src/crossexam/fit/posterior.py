"""Posterior draws, with as much work as their measured quality calls for.

Most regression posteriors are nearly normal, so weighted draws from a t distribution at the
peak serve. If the weights are uneven, the t is refitted; if they stay so, Hamiltonian chains
take over.
"""

from dataclasses import dataclass
from math import lgamma

import numpy as np

from crossexam.fit.conjugate import Conjugate
from crossexam.fit.hamiltonian import hamiltonian
from crossexam.fit.model import Model
from crossexam.fit.pareto import smoothed
from crossexam.fit.peak import climb

EFFICIENCY = 0.75  # the effective sample size to reach, as a share of the draws


@dataclass(frozen=True)
class Posterior:
    draws: np.ndarray
    method: str  # "exact", "importance" or "hamiltonian"
    ess: float  # effective sample size
    log_evidence: float | None  # up to the prior's constant; None where it cannot be trusted


def sample_posterior(
    model: Model, start: np.ndarray, rng: np.random.Generator, count: int
) -> Posterior:
    if count == 0:
        return Posterior(np.empty((0, len(start))), "none", 0, None)
    if model.conjugate:
        exact = Conjugate(model)
        return Posterior(exact.sample(rng, count), "exact", count, exact.log_evidence)

    centre, root, _ = climb(model, start)
    df = np.clip(len(model.y) / len(centre), 7, 60) + len(centre) / 2
    size = count
    for _ in range(3):
        draws, log_weight = propose(model, centre, root, df, rng, size)
        if not np.isfinite(log_weight.max()):
            break
        weight = np.exp(log_weight - log_weight.max())
        log_evidence = log_weight.max() + np.log(weight.mean())
        weight /= weight.sum()
        even = 1 / (weight @ weight)
        # Turning weights into whole numbers of copies adds a little noise of its own.
        part = count * weight % 1
        ess = 1 / (1 / even + part @ (1 - part) / count**2)
        if ess >= EFFICIENCY * count and (even > 0.8 * size or tail_shape(log_weight) < 0.6):
            return Posterior(resample(draws, weight, rng, count), "importance", ess, log_evidence)
        if even < max(0.08 * size, 5 * len(centre)):
            break
        centre = weight @ draws
        root = root_of(draws - centre, weight)
        size = int(count * min(1.1 * size / even, 8))
    draws, ess = hamiltonian(model, centre, root, rng, count)
    return Posterior(draws, "hamiltonian", ess, None)


def propose(
    model: Model, centre: np.ndarray, root: np.ndarray, df: float, rng: np.random.Generator, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """Draws from a multivariate t, and the log of posterior over proposal at each."""
    d = len(centre)
    t = rng.standard_normal((n, d)) / np.sqrt(rng.chisquare(df, (n, 1)) / df)
    constant = lgamma((df + d) / 2) - lgamma(df / 2) - d / 2 * np.log(df * np.pi)
    density = constant - (df + d) / 2 * np.log1p((t * t).sum(axis=1) / df)
    draws = centre + t @ root.T
    return draws, model.log_posterior(draws) - density + np.linalg.slogdet(root)[1]


def tail_shape(log_weight: np.ndarray) -> float:
    return smoothed(log_weight[None])[1][0]


def root_of(deviations: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return np.transpose(np.linalg.qr(deviations * np.sqrt(weight)[:, None], mode="r"))


def resample(draws: np.ndarray, weight: np.ndarray, rng: np.random.Generator, n: int) -> np.ndarray:
    """Evenly spaced picks, which repeat draws as little as the weights allow."""
    picks = np.searchsorted(np.cumsum(weight)[:-1], (rng.random() + np.arange(n)) / n)
    return draws[rng.permutation(picks)]
