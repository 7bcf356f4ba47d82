"""Refuse a summary at the foot of a table, which would be fitted as more observations."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from crossexam.errors import UserError

TOTAL = "(?:(?:sub)?totals?|sum|summe|gesamt)"
SUMMARIES: dict[str, Callable] = {
    TOTAL: np.sum,
    "mean|average|avg": np.mean,
    "median": np.median,
    "min|minimum": np.min,
    "max|maximum": np.max,
    "sd|std|stdev|deviation": partial(np.std, ddof=1),
}


def refuse_summaries(last: pd.DataFrame, table: pd.DataFrame) -> None:
    """`last` is the last rows' text."""
    numbers = [cells.to_numpy() for _, cells in table.items() if cells.dtype == float]
    for back, (row, cells) in zip(range(len(last), 0, -1), last.fillna("").iterrows(), strict=True):
        pairs = [(x[-back], x[:-back][np.isfinite(x[:-back])]) for x in numbers]
        pairs = [(x, above) for x, above in pairs if np.isfinite(x) and len(np.unique(above)) > 1]
        label = next((cell.strip() for cell in cells if cell.strip()), "")
        repeated = any((x == label).sum() > 1 for _, x in table.items() if x.dtype != float)
        total = back == 1 and re.fullmatch(f"(?i){TOTAL}:?", label)
        if pairs and not repeated and (total or _sums_up(label, pairs)):
            raise UserError(
                f"Row {row} under the header ({label[:40]!r}) sums up the rows above it. "
                "Delete the summary from the foot of the table."
            )


def _sums_up(label: str, pairs: list[tuple[float, np.ndarray]]) -> bool:
    """Each pair is a cell of the row, and the numbers above it."""
    for words, statistic in SUMMARIES.items():
        gaps = np.array([abs(x - statistic(above)) / above.std() for x, above in pairs])
        named, rounded = re.search(rf"(?i)\b(?:{words})\b", label), gaps < 0.05
        if statistic in (np.sum, np.mean):  # which a real row is unlikely to equal
            rows = min(np.count_nonzero(above) for _, above in pairs)
            if (named and rounded.any()) or (rows > 3 and len(gaps) > 1 and gaps.max() < 1e-4):
                return True
        elif named and rounded.all():  # Max may be a person
            return True
    return False
