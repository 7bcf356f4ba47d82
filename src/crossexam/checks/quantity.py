"""A test quantity is a function that is given the observed fit, and returns a Statistic."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from crossexam.checks.residuals import Batch

LARGEST_RATIO = 1e6
Measure = Callable[["Batch"], np.ndarray]  # one number for each data set

CONTINUOUS = ("real", "positive", "proportion")
EVERY = (*CONTINUOUS, "counts", "trials", "binary", "ordinal")


@dataclass(frozen=True)
class Statistic:
    value: Measure
    size: Measure | None = None  # the same feature in units that people know; None: the value
    upper: bool = False  # only large values speak against the model
    detail: dict[str, Any] = field(default_factory=dict)  # where the observed data stand out
    expected: Measure | None = None  # what each data set's own fit expects of the value


@dataclass(frozen=True)
class Quantity:
    build: Callable[..., Statistic | None]  # None: these data leave nothing to measure
    title: str
    size: str  # what Statistic.size measures, as a noun phrase
    statistic: str | None = None  # the value's name in a paper; None: the title
    default_for: tuple[str, ...] = ()  # the kinds of outcome that get it unasked
    units: str | None = "outcome"  # of the size: "outcome", "rows", or None for any other
    signed: bool = True  # the size rises when the value does
    of_outcome: bool = False  # it needs no residuals
    of_shape: bool = False  # it looks at the residuals' distribution
    remedy: str | None = None  # the kind of change worth trying after a failure


QUANTITIES: dict[str, Quantity] = {}


def quantity(title: str, size: str, **more: Any) -> Callable[[Callable], Callable]:
    def register(build: Callable) -> Callable:
        QUANTITIES[build.__name__.rstrip("_")] = Quantity(build, title, size, **more)
        return build

    return register


def rms(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(values, values) / values.shape[-1])


def typical(values: np.ndarray) -> np.ndarray:
    """The size in an ordinary row, which one large value does not move."""
    ordered, n = np.sort(np.abs(values)), values.shape[-1]  # thrice as quick as np.median
    return (ordered[..., (n - 1) // 2] + ordered[..., n // 2]) / 2


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Finite even for a replicate that has no scatter at all, as sparse counts may."""
    return top / np.maximum(bottom, np.abs(top, dtype=float) / LARGEST_RATIO + 1e-300)


def skew(values: np.ndarray, squares: np.ndarray) -> np.ndarray:
    first, second = values.mean(axis=1), squares.mean(axis=1)
    third = np.vecdot(squares, values) / values.shape[1] - first * (3 * second - 2 * first**2)
    variance = np.maximum(second - first**2, 1e-12)
    return ratio(third, variance * np.sqrt(variance)).round(12)


def standard(x: np.ndarray) -> np.ndarray:
    """Mean 0 and SD 1. A blank counts as the mean."""
    mean = x.mean()
    centred = np.nan_to_num(x - np.nanmean(x)) if np.isnan(mean) else x - mean
    return centred / (np.sqrt(centred @ centred / len(x)) or 1)
