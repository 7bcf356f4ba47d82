"""A scenario's rows as a file for the reader."""

import re

import pandas as pd

from crossexam.config.scenario import Scenario
from crossexam.data.rows import columns_used

MOST_CELLS = 50_000  # a page carries its downloads inside it


def to_csv(scenario: Scenario, rows: pd.DataFrame) -> str:
    """Empty if there are too many rows."""
    if not scenario.data.simulate:  # the columns that no model uses may be names or addresses
        rows = rows[columns_used(scenario.models.values(), list(rows.columns))]
    if rows.size > MOST_CELLS:
        return ""
    safe = rows.rename(columns=_inert)
    for column in safe.select_dtypes(exclude="number"):
        safe[column] = safe[column].astype(object).map(_inert)
    # The byte-order mark tells Excel that this is UTF-8; R and pandas skip it.
    return "\ufeff" + safe.to_csv(index=False, float_format=_exact, lineterminator="\r\n")


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless a quote comes first."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell


def _exact(number: float) -> str:
    return repr(float(number)).removesuffix(".0")
