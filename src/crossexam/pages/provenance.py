"""What made a page: enough to tell whether two copies should agree, and nothing private."""

import hashlib
import platform
from importlib.metadata import version
from typing import Any

import pandas as pd

from crossexam import store
from crossexam.pages.cases import Case

LIBRARIES = ("crossexam", "numpy", "scipy", "pandas", "formulaic", "matplotlib", "snakemake")
DIGITS = 12  # of each SHA-256


def versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES} | {"Python": platform.python_version()}


def record(case: Case, table: pd.DataFrame | None) -> dict[str, Any]:
    """A study has no one table: its settings fix every data set that it draws."""
    scenario, simulation = case.scenario, case.scenario.data.simulate
    config = scenario.model_dump_json() + (case.study.model_dump_json() if case.study else "")
    return {
        "name": case.name,
        "seed": scenario.seed,
        "data_seed": simulation.seed if simulation and not case.study else None,
        "config": hashlib.sha256(config.encode()).hexdigest()[:DIGITS],
        "data": None if table is None else _data_hash(scenario.data.file, table)[:DIGITS],
    }


def _data_hash(file: str | None, table: pd.DataFrame) -> str:
    if file:
        return store.digest(file)
    return hashlib.sha256(pd.util.hash_pandas_object(table).to_numpy().tobytes()).hexdigest()
