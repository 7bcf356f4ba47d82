"""The predictive-checks page, on the penguins and on data that tell another story."""

import re
from pathlib import Path

import pytest

PAGE = "predictive-checks"


def test_the_penguins(teach, config):
    lesson = teach(config, PAGE)
    assert lesson.notices == []
    assert "We have 342 rows" in lesson.text and "We have 333 rows" in lesson.text
    assert "−5,780.8" in lesson.text and "394.3" in lesson.text  # as lm() gives them
    assert "0.759² = 0.576" in lesson.text
    assert "So the evidence is against **L**, while" in lesson.text
    assert "posterior predictive" not in lesson.text
    facts = lesson.cases["line"].figures["agreement"]["all"].facts
    assert facts["real"]["mean"] == pytest.approx(0.759**2, abs=0.005)
    assert facts["ideal"]["mean"] == pytest.approx(0.759**2, abs=0.005)


@pytest.mark.parametrize(
    ("outcome", "letter"),
    [
        ("normal(x + 0.3 * x^2, 1)", "L"),
        ("x + ar1(0.7, 1)", "I"),
        ("x + exponential(1)", "N"),
        ("normal(x, 2 + 0.3 * x)", "E"),
    ],
)
def test_each_broken_condition_is_named(teach, config, outcome, letter):
    columns = {"x": "uniform(-3, 3)", "y": outcome}
    checks = {key: {} for key in ("curvature", "autocorrelation", "skewness", "spread_ratio")}
    own = {"data": {"simulate": {"n": 300, "columns": columns}}, "checks": checks}
    own |= {"models": {"m": {"formula": "y ~ x"}}, "replicates": 200}
    pages = {PAGE: {"template": PAGE, "scenarios": {"line": "own"}}}
    lesson = teach({"scenarios": {"own": own}, "pages": pages}, PAGE)
    against, surviving = re.search(
        r"evidence is against (.*?), while (.*?)\.", lesson.text
    ).groups()
    assert f"**{letter}**" in against and f"**{letter}**" not in surviving
    assert "penguin" not in lesson.text.lower()


def test_a_line_that_passes_is_reported_to_the_instructor(teach, config):
    config["pages"][PAGE]["scenarios"] = {"line": "study_hours", "rivals": "overfitting"}
    lesson = teach(config, PAGE)
    assert "the evidence is against" not in lesson.text
    assert "**Independent.** No check here looks at this condition." in lesson.text
    assert [notice.split("`")[1] for notice in lesson.notices] == ["line", "rivals"]


def test_a_file_that_replaces_the_penguins_is_private(teach, config, tmp_path):
    assert 'download="penguins.csv"' in teach(config, PAGE).text
    rows = Path("data/penguins.csv").read_text().splitlines(keepends=True)
    (tmp_path / "penguins.csv").write_text("".join(rows[:60]))
    config["scenarios"]["penguins"]["data"]["file"] = str(tmp_path / "penguins.csv")
    lesson = teach(config, PAGE)
    assert 'download="penguins.csv"' not in lesson.text and "Run it yourself" not in lesson.text
