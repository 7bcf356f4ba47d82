"""Normal, gamma and Poisson variates, by methods that work on whole arrays.

numpy makes them one at a time, which would be most of an analysis. These are 2 to 7 times as quick.
"""

from functools import cache
from math import prod

import numpy as np
from scipy.special import gammaln, xlogy

Shape = tuple[int, ...]

FEW = 2000  # variates, for which numpy is as quick
RATES, SLOTS = 256, 2048  # the rows and columns of a table of Poisson quantiles
FINE = 1 / 8  # the step between its rates. A second table's step is the whole range of the first


def bits(rng: np.random.Generator, count: int, kind: type) -> np.ndarray:
    """Random unsigned integers, of 32 bits or fewer."""
    words = rng.integers(2**64, size=count * np.dtype(kind).itemsize // 8 + 1, dtype=np.uint64)
    return words.view(kind)[:count]


def uniform(rng: np.random.Generator, count: int) -> np.ndarray:
    """In single precision. Unlike numpy's they go down to 1e-10, so their logs have a long tail."""
    return (bits(rng, count, np.uint32).astype(np.float32) + 0.5) * 2**-32


def normal(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """Box and Muller's (1958), in single precision. They reach 6.7, or one chance in 1e11."""
    u, v = uniform(rng, (prod(shape) + 1) // 2 * 2).reshape(2, -1)
    radius, angle = np.sqrt(-2 * np.log(u)), 2 * np.pi * v
    pairs = np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])
    return pairs[: prod(shape)].reshape(shape)


def gamma(rng: np.random.Generator, a: np.ndarray, shape: Shape) -> np.ndarray:
    """With scale 1, by Marsaglia and Tsang's (2000) method. numpy redraws those it rejects."""
    if prod(shape) < FEW or not a.max() < 1e6:  # where single precision would show
        return rng.standard_gamma(a, shape)
    small = a < 1  # the method cannot make those, but can make gamma(a + 1)
    d, z = (a + small - 1 / 3).astype(np.float32), normal(rng, shape)
    t = z * (9 * d) ** -0.5
    with np.errstate(all="ignore"):
        log_chance = z * z / 2 + d * (3 * np.log1p(t) - t * (3 + t * (3 + t)))
    rejected = np.flatnonzero(~(np.log(uniform(rng, z.size)).reshape(shape) < log_chance))
    t += 1
    drawn = (d * t * t * t).astype(float)
    drawn.flat[rejected] = rng.standard_gamma(np.broadcast_to(a + small, shape).flat[rejected])
    return drawn * rng.random(shape) ** (small / a) if small.any() else drawn


def poisson(rng: np.random.Generator, rate: np.ndarray, shape: Shape) -> np.ndarray:
    """Poisson variates add, so a rate is split into two parts that tables hold, and the rest."""
    if prod(shape) < FEW or not (top := rate.max() / FINE) < RATES**2:
        return rng.poisson(np.minimum(rate, 1e18), shape).astype(float)  # numpy's largest rate
    exact = np.broadcast_to(rate * (1 / FINE), shape).ravel()
    steps = exact.astype(np.int32)
    if top < RATES:
        counts = tabulated(rng, steps, FINE)
    else:
        coarse = steps // RATES
        counts = tabulated(rng, coarse, FINE * RATES) + tabulated(rng, steps - coarse * RATES, FINE)
    # The rest by thinning: scatter events at the rate FINE, and keep each cell's share of them.
    events = rng.integers(len(steps), size=rng.poisson(FINE * len(steps)))
    kept = uniform(rng, len(events)) < exact.take(events) - steps.take(events)
    np.add.at(counts, events, kept.astype(counts.dtype))
    return counts.astype(float).reshape(shape)


def tabulated(rng: np.random.Generator, steps: np.ndarray, step: float) -> np.ndarray:
    """Poisson variates whose rates are `steps * step`, by inverting the CDF."""
    quantiles, starts, values, cdf = poisson_table(step)
    slots = steps * SLOTS + (bits(rng, len(steps), np.uint16) & (SLOTS - 1))
    counts = quantiles.take(slots)
    split = slots[several := np.flatnonzero(counts < 0)]
    u, place = (split + rng.random(len(split))) / SLOTS, starts.take(split)
    place += cdf.take(place) < u  # most such slots have two values
    further = np.flatnonzero(cdf.take(place) < u)
    place[further] = np.searchsorted(cdf, u[further])
    counts[several] = values.take(place)
    return counts


@cache
def poisson_table(step: float) -> tuple[np.ndarray, ...]:
    """Each rate's quantile in each slot of probability, or -1 if the slot has several.

    Then where each slot starts among all the rates' values, those values, and their CDFs. Each
    CDF is raised by its row's number, so that one search serves them all.
    """
    rows = np.arange(RATES)[:, None]
    rate, reach = rows * step, 8 * np.sqrt(step * RATES)
    k = np.maximum(rate - 8 * np.sqrt(rate), 0).astype(int) + np.arange(2 * int(reach))
    chance = np.exp(xlogy(k, rate) - rate - gammaln(k + 1))
    kept = chance > 1e-13
    total = (chance * kept).cumsum(axis=1)
    values, cdf = k[kept].astype(np.int16), (rows + total / total[:, -1:])[kept]
    edges = np.arange(RATES * SLOTS + 1) / SLOTS
    starts = np.searchsorted(cdf, edges[:-1], "right").astype(np.int32)
    return np.where(cdf[starts] >= edges[1:], values[starts], -1), starts, values, cdf
