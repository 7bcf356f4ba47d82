"""What made a page: enough to tell whether two copies should agree, and nothing private."""

import hashlib
import json
import platform
from importlib.metadata import version
from typing import Any

import pandas as pd

from crossexam import store
from crossexam.config.scenario import Scenario
from crossexam.pages.cases import Case

LIBRARIES = ("crossexam", "numpy", "scipy", "pandas", "formulaic", "matplotlib", "snakemake")
DIGITS = 12  # of each SHA-256


def versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES} | {"Python": platform.python_version()}


def record(case: Case, table: pd.DataFrame | None) -> dict[str, Any]:
    """A study has no one table: its settings fix every data set that it draws."""
    scenario, simulation = case.scenario, case.scenario.data.simulate
    config = scenario.model_dump_json() + (case.study.model_dump_json() if case.study else "")
    config += "".join(map(store.digest, _files_named(scenario)))
    return {
        "name": case.name,
        "seed": scenario.seed,
        "data_seed": simulation.seed if simulation and not case.study else None,
        "config": _hash(config.encode()),
        "data": None if table is None else data_hash(scenario, table),
    }


def data_hash(scenario: Scenario, table: pd.DataFrame) -> str:
    if scenario.data.file:
        return store.digest(scenario.data.file)[:DIGITS]
    if scenario.data.values:
        return _hash(json.dumps(scenario.data.values, default=str).encode())
    return _hash(pd.util.hash_pandas_object(table).to_numpy().tobytes())


def _files_named(scenario: Scenario) -> list[str]:
    """Fits that were made elsewhere, and the user's own test quantities."""
    models = scenario.models.values()
    checks = [*(scenario.checks or {}).values(), *(c for m in models for c in m.checks.values())]
    return list(filter(None, [*(m.fitted for m in models), *(check.file for check in checks)]))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGITS]
