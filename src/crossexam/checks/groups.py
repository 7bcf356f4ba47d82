"""Sums over groups of rows, for many data sets at once."""

import numpy as np

MOST_VALUES = 30  # a column of numbers with more, few of them repeated, is cut into bins
BINS = 10


class Groups:
    def __init__(self, labels: np.ndarray) -> None:
        """Rows whose label is NaN belong to no group."""
        self.order = np.argsort(labels, kind="stable")[: np.count_nonzero(~np.isnan(labels))]
        self.labels, self.starts, self.sizes = np.unique(
            labels[self.order], return_index=True, return_counts=True
        )
        few = len(self.labels) <= BINS or len(self.labels) * len(labels) < 5000
        self.members = (labels == self.labels[:, None]).astype(np.float32) if few else None

    def sums(self, values: np.ndarray) -> np.ndarray:
        if self.members is not None:  # a matrix product is much quicker than gathering
            if len(self.members) == 2:  # and for halves, two products with a vector quicker still
                return np.array([np.dot(values, half) for half in self.members], float).T
            return np.dot(self.members, values.T).T.astype(float)
        ordered = values.take(self.order, axis=1)
        alone = len(self.starts) == len(self.order)
        return ordered if alone else np.add.reduceat(ordered, self.starts, axis=1)

    def sds(self, values: np.ndarray, squares: np.ndarray) -> np.ndarray:
        scatter = self.sums(squares) - self.sums(values) ** 2 / self.sizes
        return np.sqrt(np.maximum(scatter, 0) / np.maximum(self.sizes - 1, 1))


def groups_of(x: np.ndarray, bin_if_many: bool = False) -> Groups:
    known = x[~np.isnan(x)]
    if bin_if_many and len(np.unique(known)) > max(MOST_VALUES, len(known) / 3):
        edges = np.quantile(known, np.arange(1, BINS) / BINS)
        x = np.where(np.isnan(x), np.nan, np.searchsorted(edges, x))
    return Groups(x)


def halves(x: np.ndarray) -> Groups:
    """Below the median, then from it upward; or above it, if it is also the least value."""
    middle = np.nanmedian(x)
    high = x > middle if middle == np.nanmin(x) else x >= middle
    return Groups(np.where(np.isnan(x), np.nan, high))
