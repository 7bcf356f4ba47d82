"""Each row's log predictive density, from a posterior that has not seen it."""

from dataclasses import dataclass

import numpy as np

from crossexam.fit.conjugate import Conjugate
from crossexam.fit.fitting import Fit, Regression
from crossexam.fit.pareto import RELIABLE_K, smoothed
from crossexam.fit.posterior import Posterior, sample_posterior
from crossexam.parallel import blocks, each
from crossexam.streams import stream

EVEN = 0.7  # weights whose effective size is this share of the draws need no smoothing


@dataclass(frozen=True)
class HeldOut:
    elpd: np.ndarray  # of each row, on the scale of the formula's left side
    refits: list[tuple[np.ndarray, np.ndarray]]  # rows that were really left out, and the draws
    unreliable: np.ndarray  # rows that needed a refit, which an imported model cannot have


def leave_one_out(fit: Fit) -> HeldOut:
    """Reweight the posterior where that works, and refit where it does not."""
    if isinstance(fit, Regression) and fit.model.conjugate:
        elpd, hard = Conjugate(fit.model).leave_one_out()
    else:
        elpd, hard = importance_sampling(fit)
    if not isinstance(fit, Regression):
        return HeldOut(elpd, [], np.flatnonzero(hard))
    # Many rows leave the posterior close to normal, so few draws are needed where they cost most.
    count = int(np.clip(2e6 / len(elpd), 100, 1000))
    refits = []
    for row in np.flatnonzero(hard)[:, None]:
        without = refit(fit, row, count)
        elpd[row] = row_density(fit, without, row)
        refits.append((row, without.draws[:400]))
    return HeldOut(elpd, refits, np.empty(0, int))


def cross_validate(fit: Regression, folds: np.ndarray) -> HeldOut:
    """`folds` numbers each row's fold."""
    elpd, refits = np.empty(len(folds)), []
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        draws = (without := refit(fit, rows, len(fit.posterior.draws) // 2)).draws
        for block in blocks(len(rows), len(draws)):
            elpd[rows[block]] = held_out_density(fit, without, rows, rows[block])
        refits.append((rows, draws[:400]))
    return HeldOut(elpd, refits, np.empty(0, int))


def held_out_density(
    fit: Regression, without: Posterior, fold: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The likelihood's mean over draws. Where a few draws carry it, add the row back instead."""
    with np.errstate(all="ignore"):
        log_likelihood = fit.model.log_likelihood(without.draws, rows).T
    density, even = log_mean_exp(log_likelihood)
    for i in np.flatnonzero(even < 0.02):
        others = fold[fold != rows[i]]
        with_row = refit(fit, others, 1000) if len(others) else fit.posterior
        density[i] = row_density(fit, without, rows[i : i + 1], with_row)
    return density


def importance_sampling(fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    n = len(fit.design.y)
    if isinstance(fit, Regression):
        parts = fit.model.row_blocks(len(fit.posterior.draws))
    else:
        parts = [np.arange(n)[block] for block in blocks(n, len(fit.pointwise))]

    def of_block(rows: np.ndarray) -> np.ndarray:
        log_likelihood = fit.log_likelihood(rows).T
        inverse, even = log_mean_exp(-log_likelihood)
        elpd, k = -inverse, np.zeros(len(rows))
        if (uneven := even < EVEN).any():
            weights, k[uneven] = smoothed(-log_likelihood[uneven])
            with np.errstate(divide="ignore"):
                terms = np.log(weights * weights.shape[1]) + log_likelihood[uneven]
            elpd[uneven] = log_mean_exp(terms)[0]
        return np.array([elpd, (k > RELIABLE_K) | (even < 0.1)])

    result = np.empty((2, n))
    result[:, np.concatenate(parts)] = np.hstack(list(each(of_block, parts)))
    return result[0], result[1] > 0


def log_mean_exp(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row; also how evenly its terms share the total, from near 0 up to 1."""
    top = logs.max(axis=1)
    terms = logs - top[:, None]
    np.exp(terms, out=terms)
    mean = terms.mean(axis=1)
    return top + np.log(mean), mean**2 * logs.shape[1] / np.einsum("ij,ij->i", terms, terms)


def refit(fit: Regression, rows: np.ndarray, count: int) -> Posterior:
    rng = stream(fit.seed, "without", rows[0], len(rows))
    return sample_posterior(fit.model.without(rows), fit.posterior.draws.mean(axis=0), rng, count)


@np.errstate(all="ignore")
def row_density(
    fit: Regression, without: Posterior, row: np.ndarray, with_row: Posterior | None = None
) -> float:
    """The row's predictive density is the ratio of the evidence with it to that without it.

    Averaging its likelihood over draws that never saw it would miss where a far row is likely.
    """
    with_row = with_row or fit.posterior
    seen, unseen = (fit.model.log_likelihood(p.draws, row)[:, 0] for p in (with_row, without))
    overlap = np.quantile(unseen, 0.95) > np.quantile(seen, 0.25)
    if with_row.log_evidence is None or without.log_evidence is None:
        return bridge(seen, unseen)
    if overlap and not fit.model.conjugate:  # else every row shares one error in the evidence
        return bridge(seen, unseen)
    return with_row.log_evidence - without.log_evidence


def bridge(seen: np.ndarray, unseen: np.ndarray) -> float:
    """Bennett's (1976) estimate of that ratio, from the row's log-likelihood under both."""
    from scipy.optimize import brentq  # slow to import

    def imbalance(guess: float) -> float:
        sides = (-np.logaddexp(0, guess - unseen), -np.logaddexp(0, seen - guess))
        up, down = (log_mean_exp(side[None])[0][0] for side in sides)
        return up - down

    low, high = min(np.median(unseen), seen.min()) - 30, max(seen.max(), unseen.max()) + 30
    return float(brentq(imbalance, low, high, xtol=1e-4))
