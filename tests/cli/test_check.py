import sys

import pytest

from crossexam.cli.check import edited
from crossexam.pages.terminal import verdict_text


def test_check_prints_the_verdicts_and_leaves_a_folder_that_snakemake_knows(checked):
    assert checked.summary("analysis")["n"] == 342
    assert verdict_text(checked.summary("analysis"), "my birds.csv") in checked.said
    assert checked.said.endswith("Report: reports/analysis.html\n")
    assert sorted(checked.files("reports")) == ["analysis.html", "index.html"]
    assert checked.run([sys.executable, "-m", "snakemake"]) == "Everything is up to date.\n"


def test_an_edited_config_is_never_replaced(checked, tmp_path):
    project = checked.copy_to(tmp_path)
    assert not edited(project / "config.yaml")
    mine = (project / "config.yaml").read_text() + "# a note\n"
    project.configure(mine)
    said = project.crossexam("check", "my birds.csv", "year ~ 1", "--out", ".", ok=False)
    assert "config.yaml has been edited" in said
    assert (project / "config.yaml").read_text() == mine


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["y ~ x", "a.csv"], "There is no file y ~ x"),
        (["a.csv", "y ~ system(x)"], "system() is not an allowed function"),
        (["a.csv", "y ~ x", "--family", "poison"], "Did you mean 'poisson'?"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(project, arguments, message):
    project.write("a.csv", "y,x\n1,2\n")
    said = project.crossexam("check", *arguments, ok=False)
    assert message in said
    assert said.count("\n") == 1
    assert [path.name for path in project.folder.iterdir()] == ["a.csv"]
