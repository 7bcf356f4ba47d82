"""Get a scenario's table: simulated, typed in, or read from a file."""

import pandas as pd

from crossexam.config.scenario import DataSpec
from crossexam.data.cells import read_column
from crossexam.data.simulate import simulate


def load_table(spec: DataSpec, parameters: dict[str, float], seed: int) -> pd.DataFrame:
    if spec.simulate:
        return simulate(spec.simulate, parameters, seed)
    return tidy_table(pd.read_csv(spec.file) if spec.file else pd.DataFrame(spec.values))


def tidy_table(frame: pd.DataFrame) -> pd.DataFrame:
    columns = {str(name): read_column(cells, None).values for name, cells in frame.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(frame) + 1))
