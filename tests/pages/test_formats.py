import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crossexam.config.scenario import Scenario
from crossexam.pages.downloads import offer, to_csv
from crossexam.pages.environment import environment
from crossexam.pages.helpers import formats
from crossexam.pages.helpers.formats import num, percent, pvalue, sig, signed
from crossexam.pages.text import to_plain


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (num(-1234.567), "−1,234.57"),
        (num(-0.001), "0.00"),
        (num(None), "n/a"),
        (num(3.96, 1, apart=4), "3.96"),
        (num(4, 1, apart=4), "4.0"),
        (num(2.5e15), "2.5e+15"),
        (sig(0.0012345), "0.00123"),
        (sig(123456.7), "123,457"),
        (sig(-3.2e-12), "−3.2e−12"),
        (sig(3.0), "3"),
        (signed(7.44), "+7.4"),
        (signed(0.01), "0.0"),
        (signed(-0.01), "0.0"),
        (percent(0.468), "47%"),
        (percent(0.9996), "99.96%"),
        (percent(1 / 4000), "0.03%"),
        (percent(0), "0%"),
        (percent(0.0502, apart=0.05), "5.02%"),
        (pvalue(0.4682), "0.47"),
        (pvalue(0.0502), "0.0502"),
        (pvalue(0.0002), "0.0002"),
        (pvalue(0.9998), "0.9998"),
        (formats.plural(1, "row"), "1 row"),
        (formats.plural(1200, "quantity", "quantities"), "1,200 quantities"),
        (formats.series("abc", "or"), "a, b or c"),
        (formats.series([]), ""),
    ],
)
def test_examples(shown, expected):
    assert shown == expected


def test_a_p_value_is_never_shown_on_the_wrong_side_of_a_threshold():
    rng = np.random.default_rng(1)
    for limit in (0, 0.05, 0.95, 1):
        for p in np.clip(limit + rng.normal(size=300) * 10 ** rng.uniform(-12, -1, 300), 0, 1):
            shown = float(pvalue(p).replace("−", "-"))
            assert np.sign(shown - limit) == np.sign(p - limit)
            assert abs(shown - p) <= 0.005


def test_a_download_keeps_every_digit_and_holds_no_formula():
    groups = pd.Categorical(["=1+1", "@a", "größe"])
    rows = pd.DataFrame({"y": [-0.1 - 0.2, 3.0, 1e-9], "g": groups, "=x": [1.0, 2.0, np.nan]})
    text = to_csv(rows)
    back = pd.read_csv(io.BytesIO(text.encode()), dtype=str)
    assert list(back.columns) == ["y", "g", "'=x"]
    assert list(map(float, back.y)) == rows.y.tolist()
    assert back.g.tolist() == ["'=1+1", "'@a", "größe"]


def test_a_download_of_a_users_file_leaves_out_the_columns_that_no_model_uses():
    rows = pd.DataFrame({"name": pd.Categorical(["Ann"]), "y": [1.0], "g": [2.0]})
    scenario = Scenario(data={"file": "class.csv"}, models={"m": {"formula": "y ~ g"}})
    offered = offer(scenario, rows)
    assert list(offered.columns) == ["y", "g"] and "Ann" not in offered.csv


def test_the_manuals_filters_give_what_it_says():
    manual = (Path(__file__).parents[2] / "docs/templates.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `.*` \| (`.*\\\|.*`) \| (.+) \|$", manual)
    assert len(rows) > 8
    for examples, gives in rows:
        text = re.sub("`(.+?)`", r"{{ \1 }}", examples.replace("\\|", "|"))
        assert to_plain(environment().from_string(text).render()) == gives.split(", since")[0]
