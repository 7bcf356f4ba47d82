"""What a test quantity is: a function that, given the observed fit, returns a Probe."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from crossexam.checks.residuals import Batch

LARGEST_RATIO = 1e6
Measure = Callable[["Batch"], np.ndarray]  # one number for each data set


@dataclass(frozen=True)
class Probe:
    statistic: Measure
    size: Measure | None = None  # the same feature in units that people know; None: the statistic
    upper: bool = False  # only large values speak against the model
    detail: dict[str, Any] = field(default_factory=dict)  # where the observed data stand out


@dataclass(frozen=True)
class Quantity:
    build: Callable[..., Probe | None]  # None: these data leave nothing to measure
    title: str
    size: str  # what Probe.size measures, as a noun phrase
    units: str | None = "outcome"  # of the size: "outcome", "rows", or None if unknown
    signed: bool = True  # the size rises when the statistic does
    remedy: str | None = None  # the kind of change worth trying after a failure


QUANTITIES: dict[str, Quantity] = {}


def quantity(title: str, size: str, **more: Any) -> Callable[[Callable], Callable]:
    def register(build: Callable) -> Callable:
        QUANTITIES[build.__name__.rstrip("_")] = Quantity(build, title, size, **more)
        return build

    return register


def rms(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(values, values) / values.shape[-1])


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Finite even for a replicate that has no scatter at all, as sparse counts may."""
    return top / np.maximum(bottom, np.abs(top) / LARGEST_RATIO + 1e-300)
