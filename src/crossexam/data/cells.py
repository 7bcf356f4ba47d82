"""Decide what a column of cells holds."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from crossexam.data.tree import spelt
from crossexam.data.values import in_order


class Cells(NamedTuple):
    values: np.ndarray | pd.Categorical
    fault: str = ""
    is_date: bool = False


def read_column(cells: pd.Series, decimal: str | None) -> Cells:
    cells = cells.infer_objects()
    if cells.dtype.kind in "fiu":
        return Cells(cells.to_numpy(float, na_value=np.nan))
    text = cells.map(lambda x: spelt(x) if isinstance(x, bool) else str(x), na_action="ignore")
    return Cells(pd.Categorical(text, in_order(text.dropna())))
