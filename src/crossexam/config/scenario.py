"""The settings of one scenario: its data, models and checks."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Simulation(Settings):
    n: int | str  # a number, or an expression of the parameters
    seed: int | None = None
    stream: Literal["numpy", "r"] = "numpy"
    columns: dict[str, str | float | list[Any]]


class DataSpec(Settings):
    """Exactly one of `simulate`, `values` and `file`."""

    simulate: Simulation | None = None
    values: dict[str, list[Any]] | None = None
    file: str | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None  # settles a cell such as 1,200


class CheckSpec(Settings):
    quantity: str | None = None  # left out: the check's own key
    by: str | None = None
    threshold: float | None = None
    file: str | None = None  # a Python file that defines `quantity`
    title: str | None = None


class ModelSpec(Settings):
    formula: str
    family: str = "gaussian"
    spread: str | None = None
    priors: dict[str, str] = {}  # term -> "normal(0, 1)"; sigma, shape, size -> "exponential(1)"
    fitted: str | None = None  # an ArviZ file; `formula` then only names outcome and predictors
    checks: dict[str, CheckSpec] = {}
    title: str | None = None


class Validation(Settings):
    """Leave-one-out, unless `folds` (K-fold) or `group` (leave a group out) is given."""

    folds: int | None = None
    group: str | None = None


class Scenario(Settings):
    title: str | None = None
    parameters: dict[str, float] = {}
    data: DataSpec
    labels: dict[str, str] = {}
    draws: Literal["posterior", "plugin"] = "posterior"
    models: dict[str, ModelSpec]
    checks: dict[str, CheckSpec] | None = None  # None: each family's default set
    validation: Validation = Validation()
    # Loading a config fills these two from its top level.
    seed: int = 11
    replicates: int = 4000


class Study(Settings):
    scenario: str
    grid: dict[str, list[float]]  # the scenario's parameters, or `n`
    repetitions: int = 200
    title: str | None = None
    labels: dict[str, str] = {}
