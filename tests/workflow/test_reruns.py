"""An edit reruns what it affects and nothing else, and never leaves a stale result."""

import os
import shutil
import sys
from pathlib import Path

import pytest

import crossexam

STEPS = ("fit", "replicates", "checks", "scores")


def edit(project, old, new, file="config.yaml"):
    text = (project / file).read_text()
    assert old in text
    project.write(file, text.replace(old, new))


def rerun(project, *arguments):
    return {name.removeprefix("results/") for name in project.remade_by(*arguments)}


def steps_of(model):
    return {f"s/models/{model}/{step}.pickle" for step in STEPS}


def test_wording_reruns_nothing_and_loads_no_heavy_library(copy):
    for words in ("Before", "Hours", "Skew", "A line"):
        edit(copy, words, "Changed")
    (copy / "data.csv").touch()
    said = copy.run([sys.executable, "-X", "importtime", *copy.command()[1:]])
    assert "Everything is up to date." in said
    lines = [line.rpartition("|")[2].strip() for line in said.splitlines()]
    ours = set(lines[lines.index("snakemake.cli") :])  # before that, a plugin may load pandas
    assert "crossexam.validate" in ours
    assert not ours & {"pandas", "scipy.special", "scipy.linalg", "matplotlib"}


def test_a_formula_a_model_and_a_grid_point_rerun_only_themselves(copy, built):
    edit(copy, "formula: y ~ x\n", "formula: y ~ x + z\n")
    edit(copy, "      other:", "      added: {formula: y ~ 1}\n      other:")
    edit(copy, "[1, 2]", "[1, 1.5, 2]")
    made = rerun(copy)
    batches = {name for name in made if "/points/" in name}
    summaries = {"s/summary.json", "_studies/power/summary.json"}
    assert made - batches == steps_of("line") | steps_of("added") | summaries
    assert len(batches) == 1
    assert copy.summary("s")["models"]["other"] == built.summary("s")["models"]["other"]


def test_a_formula_that_drops_rows_reruns_its_rivals(copy):
    edit(copy, "formula: y ~ x\n", "formula: y ~ x + gappy\n")
    assert rerun(copy) >= steps_of("other")
    assert (copy.summary("s")["n"], copy.summary("s")["dropped_rows"]) == (18, 2)


def test_a_quantity_file_reruns_only_the_checks_that_use_it(copy, built):
    edit(copy, "y.max() - y.min()", "2 * (y.max() - y.min())", "mine.py")
    assert rerun(copy) == {"s/models/other/checks.pickle", "s/summary.json"}
    now, before = (p.summary("s")["models"]["other"]["checks"]["span"] for p in (copy, built))
    assert now["observed"] == 2 * before["observed"]


def test_an_older_data_file_is_noticed_without_snakemakes_records(copy, built, project):
    edit(copy, "\n3,0,", "\n30,0,", "data.csv")
    os.utime(copy / "data.csv", (1e9, 1e9))
    shutil.rmtree(copy / ".snakemake")
    assert not any(name.startswith(("small/", "_studies/")) for name in rerun(copy))
    assert copy.summary("s") != built.summary("s")

    for name in ("config.yaml", "data.csv", "mine.py"):
        shutil.copy(copy / name, project / name)
    project.snakemake("--cores", "1")  # the copy was built on two
    assert copy.files("results") == project.files("results")


def test_a_study_outlasts_edits_that_it_does_not_use_and_its_own_removal(copy):
    config = (copy / "config.yaml").read_text()
    copy.configure(config.replace("  power:", "  renamed:"))
    copy.snakemake("results/small/summary.json")
    assert not (copy / "results/_studies/power/summary.json").exists()
    copy.configure(config.replace("{sd: 1}", "{sd: 5}").replace("200", "300"))
    assert "rule study_batch:" not in copy.snakemake("--dry-run")


def test_a_library_edit_reruns_every_step(copy, tmp_path, monkeypatch):
    library = shutil.copytree(Path(crossexam.__file__).parent, tmp_path / "crossexam", True)
    with (library / "streams.py").open("a") as source:
        source.write("# edited\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    plan = copy.snakemake("--dry-run")
    assert plan.count("rule fit:") == 3
    assert plan.count("rule study_batch:") == 2


def test_a_failed_edit_keeps_failing_until_it_is_put_right(copy, built):
    edit(copy, "formula: y ~ x\n", "formula: y ~ xx\n")
    for _ in range(2):
        said = copy.snakemake("results/s/summary.json", ok=False)
        assert said.startswith("Error in scenario s, model line: ")
        assert said.endswith("Did you mean 'x'?\n")
        assert said.count("\n") == 1
    edit(copy, "y ~ xx\n", "y ~ x\n")
    assert rerun(copy) == steps_of("line") | {"s/summary.json"}
    assert copy.files("results") == built.files("results")


def test_one_command_changes_a_parameter_and_removed_results_go(copy, built):
    copy.write("results/notes/mine.txt", "not a result")
    edit(copy, "  s:\n", "  renamed:\n")
    copy.snakemake(
        "results/small/summary.json", "--config", "scenarios={small: {parameters: {sd: 20}}}"
    )
    now, before = (p.summary("small")["models"]["mean"]["sigma"] for p in (copy, built))
    assert round(now / before, 9) == 20
    assert not (copy / "results/s").exists()
    assert (copy / "results/notes/mine.txt").exists()


def test_a_config_mistake_stops_everything_with_one_line(project):
    project.configure("scenarios: {s: {data: {values: {y: [1]}}, modles: {}}}")
    said = project.snakemake(ok=False)
    assert said == "config.yaml: scenarios.s: unknown key 'modles'. Did you mean 'models'?\n"
    assert not (project / "results").exists()


@pytest.mark.parametrize("look", ["--dry-run", "--summary"])
def test_a_look_at_another_config_changes_nothing(copy, built, look):
    other = {"small": {"data": {"values": {"y": [1, 2, 4]}}, "models": {"m": {"formula": "y ~ 1"}}}}
    copy.write("other.yaml", {"scenarios": other, "pages": {}})
    os.truncate(copy / "results/small/columns.json", 1)
    before = {path: path.stat().st_ctime_ns for path in (copy / "results").rglob("*")}
    assert "small" in copy.snakemake(look, "--configfile", "other.yaml")
    assert {path: path.stat().st_ctime_ns for path in (copy / "results").rglob("*")} == before
    shutil.copy2(built / "results/small/columns.json", copy / "results/small")
    assert copy.snakemake() == "Everything is up to date.\n"


def test_a_dry_run_touches_no_file_and_sees_an_edit(copy):
    def dates():
        files = (path for path in (copy / ".").rglob("*") if path.is_file())
        return {p: p.stat().st_ctime_ns for p in files if p.parent.name != "iocache"}  # Snakemake's

    edit(copy, "{sd: 1}", "{sd: 2}")
    copy.snakemake()
    edit(copy, "{sd: 2}", "{sd: 3}")
    before = dates()
    assert copy.snakemake("--dry-run").count("rule fit:") == 1
    assert dates() == before


def test_old_results_cannot_be_passed_off_as_new(copy, built):
    edit(copy, "{sd: 1}", "{sd: 5}")
    assert "--touch would" in copy.snakemake("--touch", ok=False)
    assert "small/summary.json" in rerun(copy)


def test_a_half_finished_build_is_not_misread_after_a_copy_that_loses_dates(copy, built):
    edit(copy, "formula: y ~ x\n", "formula: y ~ x + z\n")
    copy.snakemake("results/s/models/line/fit.pickle")
    shutil.rmtree(copy / ".snakemake")
    for path in (copy / "results").rglob("*"):
        os.utime(path, (1e9, 1e9))
    assert rerun(copy) == steps_of("line") - {"s/models/line/fit.pickle"} | {"s/summary.json"}


def test_a_course_made_by_version_0_1_builds_and_reruns(copy, built):
    shutil.copytree(Path(__file__).with_name("course_0_1"), copy.folder, dirs_exist_ok=True)
    for record in [*(copy / "results").rglob("*.record")]:  # that version wrote none
        record.unlink()
    copy.write("results/small/summary.json", "{}")
    copy.shell("snakemake")
    assert copy.files("results") == built.files("results")
    edit(copy, "{sd: 1}", "{sd: 20}")
    copy.shell("snakemake")
    now, before = (p.summary("small")["models"]["mean"]["sigma"] for p in (copy, built))
    assert round(now / before, 9) == 20
