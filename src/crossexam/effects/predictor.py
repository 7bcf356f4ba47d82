"""One predictor, and what a model's linear predictors become when it is set to other values."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crossexam.fit.model import Model
from crossexam.fit.random import Group, Smooth
from crossexam.fit.terms import Fixed
from crossexam.formula import smooths
from crossexam.formula.design import Design, total_offset
from crossexam.formula.edit import TESTS
from crossexam.formula.functions import FACTORS
from crossexam.formula.matrix import Layout
from crossexam.formula.rows import column
from crossexam.formula.tree import Call, Name, Node, names_in, walk

STEPS = {*TESTS, *FACTORS, "%in%", "%%", "%/%", "floor", "ceiling", "round", "sign", "ifelse"}
LOGS = ("log", "log2", "log10")


class Part(NamedTuple):
    """Columns that the predictor enters, in one parameter's linear predictor."""

    parameter: str
    nodes: list[Node]
    columns: Callable[[pd.DataFrame], np.ndarray]
    coefficients: np.ndarray  # a row for each theta
    by_group: bool = False


def predictors_of(design: Design) -> list[str]:
    """Those of the mean, and of the chance of a zero."""
    names = list(design.predictors)
    for key, matrix in design.others.items():
        if key != "spread":
            names += matrix.columns_in(matrix.predictor_nodes())
    return list(dict.fromkeys(names))


class Predictor:
    def __init__(
        self, name: str, design: Design, model: Model, thetas: np.ndarray, rows: pd.DataFrame,
        places: np.ndarray,
    ) -> None:  # fmt: skip
        """`thetas` starts with the estimate. `rows` are the fitted ones; only `places` are used."""
        self.name, self.encoding = name, design.mean.encoding
        self.parts = list(self.find_parts(model, thetas, places))
        nodes = [node for part in self.parts for node in part.nodes]
        calls = [n for node in nodes for n in walk(node) if isinstance(n, Call)]
        factors = [call for call in calls if call.function in FACTORS and bare(call) == Name(name)]
        self.stepped = any(c.function in STEPS and name in names_in(c) for c in calls)
        self.logged = any(c.function in LOGS and c.arguments[0] == Name(name) for c in calls)
        self.alone = names_in(*nodes) == [name] and not any(part.by_group for part in self.parts)
        shared = (p.nodes for p in self.parts if p.parameter == "mean" and not p.by_group)
        self.partners = [each for each in names_in(*chain(*shared)) if each != name]
        self.levels: dict[str, Any] = {}  # if it has any: each one's value, the reference first
        rows = rows.take(np.flatnonzero(rows.columns.isin(names_in(*nodes))), axis=1)
        if factors or name in self.encoding.text:
            if name in (typed := rows.attrs.get("labels", {})):  # labels go by row, not by value
                rows = rows.assign(**{name: column(rows, name, as_labels=True)})
                rows.attrs["labels"] = {key: typed[key] for key in typed if key != name}
            self.levels = self.find_levels(design, rows)
        self.observed, self.rows = (
            rows[name],
            rows.iloc[places] if len(places) < len(rows) else rows,
        )

    def find_levels(self, design: Design, rows: pd.DataFrame) -> dict[str, Any]:
        factor = self.encoding.labels(rows, self.name, fitting=False)
        codes, first = np.unique(factor.codes, return_index=True)
        values = {
            factor.levels[c]: rows[self.name].iloc[i] for c, i in zip(codes, first, strict=True)
        }
        layout = design.mean.layout
        orders = (
            x for i, x in layout.levels.items() if bare(layout.variables[i]) == Name(self.name)
        )
        return {level: values[level] for level in next(orders, values)}

    def columns(self, values: Any = None) -> list[np.ndarray]:
        """Each part's, with the predictor at one value, at one for each row, or as observed."""
        rows = self.rows
        if values is not None:
            rows = rows.iloc[:1] if self.alone and np.ndim(values) == 0 else rows.copy(deep=False)
            rows[self.name] = pd.Series(values, rows.index, self.observed.dtype)
        return [part.columns(rows) for part in self.parts]

    def find_parts(self, model: Model, thetas: np.ndarray, places: np.ndarray) -> Iterator[Part]:
        for term, where in model.terms:
            theta = thetas[:, where]
            if isinstance(term, Fixed) and self.name in term.matrix.columns:
                yield from self.fixed_parts(term, theta)
            elif isinstance(term, Smooth) and self.name in term.source.columns:
                smooth = term.source
                nodes = list(smooth.call.nodes())
                yield Part(term.parameter, nodes, lambda r, s=smooth: s.at(r)[1], theta)  # type: ignore[misc]
            elif isinstance(term, Group) and (used := self.entered(term.source.layout)):
                yield self.group_part(term, used, theta[0], places, len(thetas))

    def fixed_parts(self, term: Fixed, theta: np.ndarray) -> Iterator[Part]:
        matrix, to_raw = term.matrix, term.to_raw
        if used := self.entered(matrix.layout):
            layout = narrowed(matrix.layout, used)
            nodes = list(layout.variables.values())
            yield Part(term.parameter, nodes, self.coded(layout), theta @ to_raw[used].T)
        for smooth in matrix.random:
            if isinstance(smooth, smooths.Smooth) and self.name in smooth.columns:
                used = [matrix.names.index(name) for name, _ in smooth.unpenalised]
                nodes, line = list(smooth.call.nodes()), smooth.unpenalised_at
                yield Part(term.parameter, nodes, line, theta @ to_raw[used].T)
        if self.name in names_in(*matrix.offsets):

            def offset(rows: pd.DataFrame) -> np.ndarray:
                return total_offset(matrix.offsets, self.encoding.evaluator(rows))[:, None]

            yield Part(term.parameter, list(matrix.offsets), offset, np.ones((len(theta), 1)))

    def group_part(
        self, term: Group, used: list[int], estimate: np.ndarray, places: np.ndarray, count: int
    ) -> Part:
        """Groups' own slopes stay at their estimates, so an interval is for all such groups.

        Their draws would offset those of the common slope, and leave an interval for these alone.
        """
        layout = narrowed(term.source.layout, used)
        slopes = (estimate.reshape(term.levels, -1) @ term.change[used].T)[term.index[places]]

        def columns(rows: pd.DataFrame) -> np.ndarray:
            return np.vecdot(self.coded(layout)(rows), slopes)[:, None]

        nodes = list(layout.variables.values())
        return Part(term.parameter, nodes, columns, np.ones((count, 1)), by_group=True)

    def entered(self, layout: Layout) -> list[int]:
        own = {i for i, node in layout.variables.items() if self.name in names_in(node)}
        return [j for j, product in enumerate(layout.products) if any(i in own for i, _ in product)]

    def coded(self, layout: Layout) -> Callable[[pd.DataFrame], np.ndarray]:
        return lambda rows: layout.at(self.encoding.evaluator(rows))


def narrowed(layout: Layout, columns: list[int]) -> Layout:
    products = tuple(layout.products[j] for j in columns)
    variables = {i: layout.variables[i] for product in products for i, _ in product}
    return replace(layout, products=products, variables=variables)


def bare(node: Node) -> Node:
    """What is inside any factor() and relevel()."""
    return bare(node.arguments[0]) if isinstance(node, Call) and node.function in FACTORS else node
