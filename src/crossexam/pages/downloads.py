"""Which rows a page may give its readers, as a file or typed into a listing."""

import re
from typing import Any

import pandas as pd

from crossexam.config.scenario import Scenario
from crossexam.data.rows import columns_used
from crossexam.pages.cases import Download
from crossexam.pages.plan import Sheet
from crossexam.pages.provenance import data_hash

MOST_CELLS = 50_000  # a page carries its downloads inside it
MOST_TYPED = 200  # rows; beyond this a listing reads the file


def offer(sheet: Sheet, scenario: Scenario, rows: pd.DataFrame) -> Download | None:
    """Public data are known by their hash, so that whatever takes their place is private."""
    simulated = scenario.data.simulate
    if not (simulated or sheet.downloads or data_hash(scenario, rows) in sheet.public):
        return None
    used = rows[columns_used(scenario.models.values(), list(rows.columns))]
    given = rows if simulated else used  # a column that no model uses may hold names or addresses
    if given.size > MOST_CELLS:
        return Download("", {})
    return Download(to_csv(given), {name: _describe(used[name]) for name in used.columns})


def _describe(column: pd.Series) -> dict[str, Any]:
    return {
        "halves": column.dtype.kind == "f" and column.median() > column.min(),
        "levels": column.nunique(),
        "cells": column.tolist() if len(column) <= MOST_TYPED else None,
    }


def to_csv(rows: pd.DataFrame) -> str:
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
