"""Draw a table from a scenario's expressions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crossexam.config.scenario import Simulation
from crossexam.errors import UserError, about, in_rows
from crossexam.formula.evaluate import BUILT_IN, Evaluator
from crossexam.formula.functions import bind
from crossexam.formula.parser import parse
from crossexam.formula.tree import Call, Node, show, spelt
from crossexam.formula.values import Factor, Value, categories, constant, numbers, picked
from crossexam.simulation.distributions import DISTRIBUTIONS, FROM_NOISE, PER, Random, per
from crossexam.simulation.recipes import check_simulation, row_count
from crossexam.simulation.rstream import RStream
from crossexam.streams import stream


@dataclass(kw_only=True)
class _Sampler(Evaluator):
    rng: Random

    def call(self, node: Call, needed: np.ndarray) -> Value:
        n = len(self.rows)
        if node.function == "per":  # a group's first row matters even where ifelse() discards it
            return self.explained(node, per, *self.arguments("", bind(node, PER), np.asarray(True)))
        if node.function in FROM_NOISE:
            function, method = FROM_NOISE[node.function]
            arguments = self.arguments("", bind(node, function.parameters), needed)
            return self.explained(node, function.apply, getattr(self.rng, method)(n), *arguments)
        if node.function not in DISTRIBUTIONS:
            return super().call(node, needed)
        distribution = DISTRIBUTIONS[node.function]
        quantile = distribution.quantile if isinstance(self.rng, RStream) else None
        u = self.rng.random(n) if quantile else None  # R draws these before the arguments
        nodes = bind(node, distribution.parameters)
        values = self.arguments("", nodes, needed)
        given = [self.explained(node, numbers, x) + 0.0 for x in values]  # numpy refuses -0.0
        conditions = distribution.allowed(*given), *map(np.isfinite, given)
        bad = ~np.all(np.broadcast_arrays(*conditions), axis=0)
        if np.any(bad & needed):
            where = f" (see {in_rows(self.rows[bad & needed])})" if bad.ndim else ""
            raise UserError(f"{show(node)}: {distribution.rule}{where}.")
        if bad.any():  # only in rows that ifelse() discards; 1 suits every parameter
            given = [np.where(bad, 1.0, x) for x in given]
        drawn = quantile(u, *given) if quantile else distribution.draw(self.rng, n, *given)
        return np.asarray(drawn, float)

    def branch(self, node: Node, needed: np.ndarray, taken: np.ndarray) -> Value:
        if isinstance(self.rng, RStream) and not taken.any():
            return constant(False)  # R draws nothing for a branch that no row takes
        return super().branch(node, needed, taken)


def simulate(simulation: Simulation, parameters: Mapping[str, float], seed: int) -> pd.DataFrame:
    check_simulation(simulation, parameters)
    seed = simulation.seed_or(seed)
    shared = RStream(seed) if simulation.stream == "r" else None
    n = row_count(simulation, parameters)
    rows = np.arange(1, n + 1)
    known: dict[str, Value] = {"row": rows.astype(float), "n": constant(float(n))}
    known |= {name: constant(value) for name, value in {**BUILT_IN, **parameters}.items()}
    columns = {}
    for name, recipe in simulation.columns.items():
        with about(f"columns.{name}"):
            if isinstance(recipe, list):
                known[name] = _repeated(recipe, n)
            else:
                rng = shared or stream(seed, "simulate", name)
                sampler = _Sampler(rows, lambda name, _: known[name], rng=rng)
                known[name] = sampler.column(parse(str(recipe)))
        columns[name] = _stored(known[name])
    table = pd.DataFrame(columns, index=pd.RangeIndex(1, n + 1), copy=False)
    return table.set_axis(pd.Index(columns, object), axis=1)  # as a file's table has


def _repeated(items: list, n: int) -> Value:
    positions = np.arange(n) % len(items)
    if all(type(item) in (int, float) for item in items):
        return np.array(items, float)[positions]
    return picked([spelt(item) for item in items], positions)


def _stored(value: Value) -> np.ndarray | pd.Categorical:
    if isinstance(value, Factor) or (isinstance(value, np.ndarray) and value.dtype == bool):
        factor = categories(value)
        return pd.Categorical.from_codes(np.array(factor.codes), pd.Index(factor.levels))
    return numbers(value) + 0.0  # round(-0.3) is 0, not -0
