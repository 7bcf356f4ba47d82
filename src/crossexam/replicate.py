"""Step 3: data sets that the fitted model could have produced, at the observed predictors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crossexam.fit.fitting import Fit
from crossexam.parallel import MANY_ROWS, blocks, each, release_memory, reproducible
from crossexam.streams import stream

KEPT_CELLS = 320_000
SHOWN_CELLS, LEAST_SHOWN = 2_000_000, 20  # enough for a lineup


@dataclass(frozen=True)
class Replicates:
    """Large batches keep only their start. Keyed streams give the rest again when it is needed."""

    draws: str  # "posterior" or "plugin"
    count: int
    kept: np.ndarray  # replicates x rows, before `fit.own_scale`

    def block(self, fit: Fit, block: slice) -> np.ndarray:
        return (
            self.kept[block] if block.stop <= len(self.kept) else simulate(fit, self.draws, block)
        )

    @reproducible()
    def first(self, fit: Fit, most: int) -> np.ndarray:
        """Large data get fewer, since each one says more."""
        n = len(fit.design.y)
        values = np.empty((min(most, self.count, max(LEAST_SHOWN, SHOWN_CELLS // n)), n))
        for block in (b for b in replicate_blocks(self.count, fit) if b.start < len(values)):
            values[block] = self.block(fit, block)[: len(values) - block.start]
        return values

    def summarise(self, fit: Fit, summary: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Apply `summary` to every replicate, and stack the results."""
        return by_block(lambda b: summary(self.block(fit, b)), self.count, fit)


@reproducible()
def replicate(fit: Fit, draws: str, count: int) -> Replicates:
    (draws, count), n = fit.replication(draws, count), len(fit.design.y)
    first = (block for block in replicate_blocks(count, fit) if block.stop * n <= KEPT_CELLS)
    kept = np.concatenate([np.empty((0, n)), *(simulate(fit, draws, block) for block in first)])
    return Replicates(draws, count, kept)


def simulate(fit: Fit, draws: str, block: slice) -> np.ndarray:
    return fit.replicates(stream(fit.seed, "replicate", block.start), draws, block)


def replicate_blocks(count: int, fit: Fit) -> list[slice]:
    """Matrix products are slow on a few replicates, so take more for as long as memory allows."""
    n, plug_in = len(fit.design.y), fit.plug_in()
    # Each of a family's parameters has a score for every cell.
    scores = len(plug_in[0].family.parameters) if plug_in and not plug_in[0].conjugate else 1
    at_least = np.clip(4_000_000 // (n * scores), 1, 4)
    return blocks(count, n, least=int(np.clip(1_000_000 // n, at_least, 32)))


def by_block(function: Callable[[slice], np.ndarray], count: int, fit: Fit) -> np.ndarray:
    """Stack the function's results over blocks of `count` data sets."""
    if len(fit.design.y) <= MANY_ROWS:
        return np.concatenate(list(each(function, replicate_blocks(count, fit))))
    release_memory()
    results = list(each(function, replicate_blocks(count, fit), 2))  # each thread holds many copies
    release_memory()
    return np.concatenate(results)
