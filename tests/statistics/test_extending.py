"""The examples in docs/extending.md."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import yaml

import crossexam
from crossexam import families
from crossexam.checks import probe
from crossexam.figures import registry

MANUAL = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, code in re.findall(r"(?s)```python\n# (\S+)\n(.+?)```", MANUAL):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(code)
    return tmp_path


def test_a_users_quantity(examples, analyse, rng):
    y = rng.normal(np.repeat([0, 100], 200))
    settings = yaml.safe_load(re.search(r"(?s)```yaml\n(.+?)```", MANUAL)[1])
    model = analyse({"y": y}, "y ~ 1", **settings).summary["models"]["a"]
    assert model["checks"]["widest_gap"]["verdict"] == "fail"


def test_a_new_quantity_family_and_figure_reach_the_report(examples, monkeypatch, rng):
    monkeypatch.setattr(families, "__path__", [*families.__path__, str(examples / "families")])
    monkeypatch.setitem(probe.QUANTITIES, "iqr", None)  # so that it is removed afterwards
    monkeypatch.setitem(registry.KINDS, "misses", None)
    runpy.run_path("checks/quantities.py")
    runpy.run_path("figures/misses.py")
    y = rng.exponential(5, 80)
    model = {"formula": "y ~ 1", "family": "exponential", "checks": {"iqr": {}}}
    result = crossexam.check({"values": {"y": y.tolist()}}, model, "y ~ 1")
    facts = result.summary["models"]["model_1"]
    assert facts["coefficients"]["Intercept"]["estimate"] == pytest.approx(np.log(y.mean()))
    assert facts["checks"]["iqr"]["observed"] == pytest.approx(np.ptp(np.quantile(y, [0.25, 0.75])))
    assert result.choice == "model_1"
    assert "exponential" in str(result)
    assert result.figures("distribution")
    assert "Fitted value" in result.figures("misses")["model_1"].svg
