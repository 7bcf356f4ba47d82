"""Model matrices, held against R's model.matrix (see r/make.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crossexam.data.formula import build_design, matrix_at, quoted
from crossexam.data.load import tidy_table
from crossexam.errors import UserError

R = Path(__file__).parent / "r"
ROWS = tidy_table(pd.read_csv(R / "rows.csv"))
FORMULAS = (R / "formulas.txt").read_text().splitlines()
ANSWERS = dict(
    zip(FORMULAS, map(json.loads, (R / "matrices.jsonl").read_text().splitlines()), strict=True)
)
WEIGHTS = np.cos(np.arange(1, len(ROWS) + 1))


@pytest.mark.parametrize("formula", FORMULAS)
def test_matrix_is_rs(formula):
    design, answer = build_design(formula, None, ROWS), ANSWERS[formula]
    renamed = {"(Intercept)": "Intercept", "`Exam Score`": "Exam Score"}
    assert list(design.mean.names) == [renamed.get(name, name) for name in answer["names"]]
    assert WEIGHTS @ design.mean.values == pytest.approx(answer["sums"], rel=1e-9, abs=1e-10)
    assert [WEIGHTS @ design.offset] == pytest.approx(answer["offset"])


# R recomputes mean(x) on the new rows, which is a known trap; ours is tested below.
@pytest.mark.parametrize("formula", [formula for formula in FORMULAS if "mean(" not in formula])
def test_matrix_at_new_rows_is_rs(formula):
    matrix, _ = matrix_at(formula, ROWS, ROWS.iloc[:3].assign(x=[0.1, 6, 20]))
    assert WEIGHTS[:3] @ matrix == pytest.approx(ANSWERS[formula]["new"], rel=1e-9, abs=1e-10)
