"""A term adds its columns, times its coefficients, to one parameter's linear predictor."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from crossexam.formula.design import Matrix

Rows = slice | np.ndarray
ALL = slice(None)


@dataclass(frozen=True)
class Term:
    parameter: str
    values: np.ndarray  # rows x columns
    kind = "fixed"

    @property
    def width(self) -> int:
        """Its number of coefficients."""
        return self.values.shape[1]

    def predictor(self, coefficients: np.ndarray, rows: Rows) -> np.ndarray:
        values = self.values[rows]
        if long_side_is_draws(coefficients, len(values)):
            return (values @ coefficients.T).T
        return coefficients @ values.T

    def totals(self, scores: np.ndarray) -> np.ndarray:
        """The transpose of `predictor`: from a value for each row to one for each coefficient."""
        return np.dot(scores, self.values)

    def crossed(self, other: "Term", weights: np.ndarray) -> np.ndarray:
        """X.T @ diag(weights) @ Z, for its own matrix and the other's."""
        return other.totals(self.values.T * weights)

    def without(self, rows: np.ndarray) -> Self:
        return replace(self, values=np.delete(self.values, rows, axis=0))


def long_side_is_draws(coefficients: np.ndarray, rows: int) -> bool:
    """numpy is quickest with the longer side contiguous."""
    return coefficients.ndim == 2 and len(coefficients) > rows


@dataclass(frozen=True)
class Constant(Term):
    """A parameter with no formula."""

    def predictor(self, coefficients: np.ndarray, rows: Rows) -> np.ndarray:
        return coefficients

    def at(self, rows: pd.DataFrame, coefficients: np.ndarray) -> np.ndarray:
        return coefficients


@dataclass(frozen=True)
class Fixed(Term):
    """Coefficients on an orthonormal basis, so that no step suffers from predictors' units."""

    matrix: Matrix  # without its rows, which the design holds
    means: np.ndarray  # of the columns, if there is an intercept to take them up
    to_centred: np.ndarray  # from these coefficients to those of the centred columns

    @classmethod
    def of(cls, parameter: str, matrix: Matrix) -> Self:
        means = np.zeros(len(matrix.names))
        if matrix.names[0] == "Intercept":
            means[1:] = matrix.values[:, 1:].mean(axis=0)
        basis, change = orthonormal(matrix.values - means)
        return cls(parameter, basis, replace(matrix, values=matrix.values[:0]), means, change)

    @property
    def to_raw(self) -> np.ndarray:
        """To the coefficients of the user's own columns."""
        change = self.to_centred.copy()
        change[0] -= self.means @ self.to_centred
        return change

    def at(self, rows: pd.DataFrame, coefficients: np.ndarray) -> np.ndarray:
        basis = (self.matrix.at(rows) - self.means) @ self.to_centred
        return coefficients @ basis.T + self.matrix.offset_at(rows)


def qr(spare: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A large matrix is overwritten, since numpy would make four copies of it."""
    if spare.size < 2_000_000:
        return np.linalg.qr(spare)
    from scipy import linalg  # slow to import

    return linalg.qr(spare, overwrite_a=True, mode="economic", check_finite=False)


def orthonormal(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthogonal columns of mean square 1, and the matrix that makes them from `values`."""
    basis, triangle = qr(values)
    scale = np.sqrt(len(values)) * np.sign(np.diag(triangle))
    basis *= scale
    return basis, np.linalg.inv(triangle) * scale


@dataclass(frozen=True)
class Levelled(Term):
    """Each row uses one level's coefficients, so the matrix is sparse."""

    index: np.ndarray  # each row's level
    levels: int

    transposed: Any = field(init=False, repr=False)  # its matrix, sparse
    members: Any = field(init=False, repr=False)  # levels x rows: which rows each level has

    def __post_init__(self) -> None:
        from scipy.sparse import csc_array  # slow to import

        (n, k), starts = self.values.shape, np.arange(len(self.index) + 1)
        cells = self.values.ravel(), self.positions().ravel(), k * starts
        object.__setattr__(self, "transposed", csc_array(cells, (self.width, n)))
        object.__setattr__(
            self, "members", csc_array((np.ones(n), self.index, starts), (self.levels, n))
        )

    @property
    def width(self) -> int:
        return self.levels * self.values.shape[1]

    def positions(self, rows: Rows = ALL) -> np.ndarray:
        """Which coefficients each row uses."""
        k = self.values.shape[1]
        return self.index[rows, None] * k + np.arange(k)

    def predictor(self, coefficients: np.ndarray, rows: Rows) -> np.ndarray:
        total = None
        for used, x in zip(self.positions(rows).T, self.values[rows].T, strict=True):
            by_column = long_side_is_draws(coefficients, len(x))
            part = coefficients.T[used].T if by_column else coefficients.take(used, axis=-1)
            if (x != 1).any():  # an intercept needs no product
                part *= x
            total = part if total is None else np.add(total, part, out=total)
        assert total is not None
        return total

    def totals(self, scores: np.ndarray) -> np.ndarray:
        return (self.transposed @ scores.T).T

    def crossed(self, other: Term, weights: np.ndarray) -> np.ndarray:
        if not isinstance(other, Levelled):
            return other.crossed(self, weights).T
        cells = self.positions()[:, :, None] * other.width + other.positions()[:, None]
        products = (self.values * weights[:, None])[:, :, None] * other.values[:, None]
        sums = np.bincount(cells.ravel(), products.ravel(), self.width * other.width)
        return sums.reshape(self.width, other.width)

    def band(self, weights: np.ndarray) -> np.ndarray:
        """`crossed` with itself, which is block diagonal."""
        k, positions = self.values.shape[1], self.positions()
        weighted = self.values * weights[:, None]
        below = (
            (positions[:, : k - d], weighted[:, : k - d] * self.values[:, d:]) for d in range(k)
        )
        return np.transpose([np.bincount(j.ravel(), x.ravel(), self.width) for j, x in below])

    def without(self, rows: np.ndarray) -> Self:
        return replace(
            self, values=np.delete(self.values, rows, 0), index=np.delete(self.index, rows)
        )
