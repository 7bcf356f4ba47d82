"""What a formula makes of a table: arrays ready to fit, and the means to code new rows alike."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crossexam.formula.evaluate import Evaluator
from crossexam.formula.groups import Grouped
from crossexam.formula.matrix import Layout
from crossexam.formula.outcome import Outcome
from crossexam.formula.rows import Encoding
from crossexam.formula.serial import Serial
from crossexam.formula.smooths import Smooth
from crossexam.formula.tree import Node, names_in

RandomTerm = Grouped | Smooth | Serial


@dataclass(frozen=True)
class Matrix:
    """One formula's right side."""

    values: np.ndarray  # the fixed columns; finite and of full column rank
    names: tuple[str, ...]  # "Intercept" comes first, if there is one
    terms: tuple[str, ...]  # the formula term behind each column
    columns: tuple[str, ...]  # of the table, those of offsets and random terms included
    random: tuple[RandomTerm, ...]
    layout: Layout
    offsets: tuple[Node, ...]
    encoding: Encoding

    def at(self, rows: pd.DataFrame) -> np.ndarray:
        fixed = self.layout.at(self.encoding.evaluator(rows))
        lines = [term.unpenalised_at(rows) for term in self.random if isinstance(term, Smooth)]
        return np.hstack([fixed, *lines]) if lines else fixed

    def predictor_nodes(self) -> list[Node]:
        """The variables of its fixed and smooth terms."""
        calls = (term.call for term in self.random if isinstance(term, Smooth))
        return [*self.layout.variables.values(), *(node for each in calls for node in each.nodes())]

    def columns_in(self, nodes: list[Node]) -> list[str]:
        return [name for name in names_in(*nodes) if name in self.columns]

    def offset_at(self, rows: pd.DataFrame) -> np.ndarray:
        return total_offset(self.offsets, self.encoding.evaluator(rows))


def total_offset(offsets: tuple[Node, ...], evaluator: Evaluator) -> np.ndarray:
    return sum(map(evaluator.numbers, offsets), np.zeros(len(evaluator.rows)))


@dataclass(frozen=True)
class Design:
    outcome: str  # "weight" for log(weight); the first argument of cbind()
    transform: str | None  # "log", "log1p" or "sqrt"
    y: np.ndarray  # floats on the outcome's own scale, before the transform
    trials: np.ndarray | None  # from cbind(yes, no), or the model's `trials`
    success: str | None  # of two text values, the one coded 1
    levels: tuple[str, ...] | None  # of an ordinal outcome, lowest first
    mean: Matrix
    others: dict[str, Matrix]  # by the model's key: "spread", "inflation" or "hurdle"
    offset: np.ndarray  # zeros if there is none
    predictors: tuple[str, ...]  # the table's columns in the mean's fixed and smooth terms
    rows: np.ndarray  # row numbers as the user counts them
    left_side: Outcome

    @property
    def spread(self) -> Matrix | None:
        return self.others.get("spread")

    def outcome_at(self, rows: pd.DataFrame) -> tuple[np.ndarray | None, np.ndarray | None]:
        """`y` and `trials`: None if their columns are absent, and NaN where those are blank."""
        return replace(self.left_side, transform=None).at(rows, self.mean.encoding)
