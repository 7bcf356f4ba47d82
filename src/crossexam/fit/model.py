"""A regression as a function of one parameter vector, theta.

Theta holds the mean's coefficients, then those of each extra parameter's log. Coefficients are
kept on an orthonormal basis, so that no step suffers from the units or overlap of predictors.
"""

from dataclasses import dataclass, replace

import numpy as np

from crossexam.families import Family, Linear
from crossexam.fit.priors import JointPrior
from crossexam.parallel import blocks, each

Rows = slice | np.ndarray
ALL = slice(None)


@dataclass(frozen=True)
class Model:
    family: Family
    y: np.ndarray  # after any transform
    offset: np.ndarray
    trials: np.ndarray | None
    bases: tuple[np.ndarray | None, ...]  # the mean's, then each extra's; None if it is constant
    prior: JointPrior

    @property
    def parts(self) -> list[slice]:
        """Where each basis's coefficients are in theta."""
        parts, start = [], 0
        for basis in self.bases:
            parts.append(slice(start, start := start + (1 if basis is None else basis.shape[1])))
        return parts

    @property
    def conjugate(self) -> bool:
        return self.family.least_squares and self.bases[1] is None

    def basis(self, index: int, rows: Rows = ALL) -> np.ndarray:
        basis = self.bases[index]
        return np.ones((len(self.y[rows]), 1)) if basis is None else basis[rows]

    def at(self, theta: np.ndarray, rows: Rows = ALL) -> Linear:
        """The linear predictors for one theta, or for each row of a matrix of draws."""
        eta, *extras = (
            theta[..., part] if basis is None else _combine(theta[..., part], basis[rows])
            for basis, part in zip(self.bases, self.parts, strict=True)
        )
        if (offset := self.offset[rows]).any():
            eta += offset
        return Linear(eta, tuple(extras), None if self.trials is None else self.trials[rows])

    def log_likelihood(self, theta: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """Of each row, under each draw."""
        return self.family.log_density(self.y[rows], self.at(theta, rows))

    def row_blocks(self, draws: int) -> list[np.ndarray]:
        """Rows with equal counts go together, since they share costly terms."""
        order = np.argsort(self.y) if self.family.discrete else np.arange(len(self.y))
        return [order[block] for block in blocks(len(order), draws)]

    def log_posterior(self, draws: np.ndarray) -> np.ndarray:
        """Up to a constant. A draw so wild that it overflows has no density."""

        @np.errstate(all="ignore")
        def block_total(rows: np.ndarray) -> np.ndarray:
            return self.log_likelihood(draws, rows).sum(axis=-1)

        with np.errstate(all="ignore"):
            total = sum(each(block_total, self.row_blocks(len(draws))))
            total = total + self.prior.log_density(draws)
        return np.where(np.isfinite(total), total, -np.inf)

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        """Of the log posterior."""
        total = self.prior.gradient(theta)
        for rows in blocks(len(self.y), len(np.atleast_2d(theta))):
            scores = self.family.scores(self.y[rows], self.at(theta, rows))
            for index, part in enumerate(self.parts):
                total[..., part] += scores[index] @ self.basis(index, rows)
        return total

    def without(self, rows: np.ndarray) -> "Model":
        """The same columns and priors on fewer rows. A level that is gone keeps its prior."""

        def cut(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else np.delete(values, rows, axis=0)

        return replace(
            self,
            y=np.delete(self.y, rows),
            offset=np.delete(self.offset, rows),
            trials=cut(self.trials),
            bases=tuple(map(cut, self.bases)),
        )


def _combine(coefficients: np.ndarray, basis: np.ndarray) -> np.ndarray:
    # The same product either way; numpy is quickest with the longer side contiguous.
    if coefficients.ndim == 2 and len(coefficients) > len(basis):
        return (basis @ coefficients.T).T
    return coefficients @ basis.T
