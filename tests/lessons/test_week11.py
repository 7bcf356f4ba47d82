"""Week 11 says what its results say, whatever they are."""

import re

import pytest
from scipy import stats

PASSED = "This pass means something"
FAILED = "data like these would be a surprise"
CAUGHT = "this model would have walked free"
MISSED = "These checks found nothing wrong"


def well_formed(lesson):
    for source in (lesson.source, lesson.printed):
        prose = re.sub(r"^```(r|python)\n.*?^```", "", source, flags=re.S | re.M)
        assert not re.search(r"\b(None|nan|inf|True|False)\b| [.,] |\.\.(?!\.)", prose)
        assert not re.search(r"[^\n]\n#{2,3} (?!How this page)", prose), (
            "a heading needs its blank line"
        )


def test_the_shipped_lesson_tells_its_story(teach, config):
    lesson = teach(config)
    well_formed(lesson)
    assert lesson.notices == []
    assert f"= {stats.chi2.sf(38, 38):.3f}$" in lesson.section("Example 1")
    assert "This check cannot fail" in lesson.section("Example 1")
    assert "a failure, and its repair" in lesson.section("Example 2")
    assert "the checks decide, not the score" in lesson.section("How to choose")
    assert "busy hours let it through" in lesson.section("One day")
    assert "A pass is always provisional" in lesson.section("A fortnight")
    assert "that is overfitting" in lesson.section("Example 4")
    assert "Blackboard" in lesson.section("graded work")


def test_swapping_the_data_swaps_the_sentences(teach, config):
    before = teach(config)
    del config["studies"], config["pages"]["clinic-days"], config["pages"]["fanning-out"]
    one, other = config["scenarios"]["study_hours"], config["scenarios"]["fanning"]
    for key in ("data", "parameters"):
        one[key], other[key] = other[key], one[key]
    after = teach(config)
    well_formed(after)

    for lesson, first, second in ((before, PASSED, CAUGHT), (after, FAILED, MISSED)):
        assert {s for s in (PASSED, FAILED) if s in lesson.section("Example 1")} == {first}
        assert {s for s in (CAUGHT, MISSED) if s in lesson.section("Example 2")} == {second}
    fanned = "The observed value is 1.88."  # in the alt text as well as in the prose
    assert fanned in before.section("Example 2") and fanned not in before.section("Example 1")
    assert fanned in after.section("Example 1") and fanned not in after.section("Example 2")
    assert "Spread ratio fails." in after.section("Example 1")
    assert [notice.split("`")[1] for notice in after.notices] == ["passing", "failing"]


@pytest.mark.parametrize("seed", range(6))
def test_no_sentence_contradicts_its_numbers_on_other_seeds(teach, config, seed):
    config |= {"editions": {"other": {"seed": seed}}, "replicates": 200}
    # Faint faults and few rows, so that the seeds land on both sides of each sentence.
    config["scenarios"]["fanning"]["parameters"]["fan"] = 0.2
    config["scenarios"]["clinic_fortnight"]["parameters"]["days"] = 1 + seed % 3
    config["scenarios"]["overfitting"]["data"]["simulate"]["n"] = 12 + 4 * (seed % 2)
    lesson = teach(config, edition="other")
    well_formed(lesson)
    models = {role: case.summary["models"] for role, case in lesson.cases.items()}
    warned = " ".join(lesson.notices)

    passed = models["passing"]["line"]["passed"]
    assert (PASSED in lesson.text) == passed == ("`passing`" not in warned)
    line, repair = models["failing"].values()
    assert (MISSED in lesson.text) == line["passed"] == (CAUGHT not in lesson.text)
    mended = repair["passed"] and not line["passed"]
    assert ("and its repair" in lesson.text) == mended == ("`failing`" not in warned)
    slope = repair["other_parameters"]["spread:hours"]
    assert ("the scatter widens" in lesson.text) == (slope["lower"] > 0)
    provisional = not models["long"]["quadratic"]["passed"]
    assert ("always provisional" in lesson.text) == provisional

    wiggly = lesson.cases["overfitting"].summary["comparison"]["differences"]["degree_9"]
    clear = -wiggly["elpd_diff"] >= max(4, 2 * wiggly["se_diff"])
    assert ("that is overfitting" in lesson.text) == clear == ("`overfitting`" not in warned)
    assert ("no sign of overfitting" in lesson.text) == (wiggly["elpd_diff"] == 0)


def test_a_flexible_truth_is_not_called_overfitting(teach, config):
    simulation = config["scenarios"]["overfitting"]["data"]["simulate"]
    simulation |= {
        "n": 80,
        "columns": {"hours": "uniform(0, 12)", "score": "normal(9 * sin(1.4 * hours), 1)"},
    }
    lesson = teach(config)
    assert "no sign of overfitting" in lesson.text and "that is overfitting" not in lesson.text
    assert lesson.notices == [
        "The most flexible model of `overfitting` (overfitting) has the best score."
    ]


def test_plugin_replicates_are_never_called_posterior(teach, config):
    for scenario in config["scenarios"].values():
        scenario["draws"] = "plugin"
    lesson = teach(config)
    assert "4,000 plug-in replicates" in lesson.text
    assert not re.search("posterior predictive replicate|draws from the posterior", lesson.text)
    assert "posterior" not in str(lesson.widgets).lower()


def test_an_instructors_own_example_leaves_no_trace_of_ours(teach):
    columns = {"dose": "uniform(1, 5)", "plot": ["a", "b"], "yield kg": "normal(3 * dose, 2)"}
    crop = {
        "data": {"simulate": {"n": 30, "columns": columns}},
        "models": {
            "m1": {"formula": "`yield kg` ~ dose + plot"},
            "m2": {"formula": "`yield kg` ~ 1"},
        },
    }
    roles = dict.fromkeys(("passing", "failing", "short", "long", "overfitting"), "crop")
    pages = {"week11": {"template": "week11", "scenarios": roles}}
    lesson = teach(
        {"replicates": 200, "scenarios": {"crop": crop}, "pages": pages}, instructor=True
    )
    well_formed(lesson)
    assert not re.search("hours|exam score|clinic|walk.in|Blackboard", lesson.text, re.I)
    assert "from `normal(3 * dose, 2)` to `normal(3 * dose, 5)`" in lesson.text


@pytest.mark.parametrize(
    "model",
    [
        {"formula": "y ~ x", "family": "negative_binomial"},
        {"formula": "y > 3 ~ x", "family": "binomial"},
        {"formula": "log1p(y) ~ 1"},
    ],
)
@pytest.mark.parametrize("checks", [None, {}, {"mean": {}}])
def test_any_one_model_can_play_every_role(teach, model, checks):
    data = {"simulate": {"n": 25, "columns": {"x": "uniform(0, 2)", "y": "poisson(2 + 2 * x)"}}}
    one = {"data": data, "models": {"m": model}, "checks": checks, "replicates": 100}
    roles = {
        "week11": ("passing", "failing", "short", "long", "overfitting"),
        "predictive-checks": ("line", "rivals"),
    }
    pages = {p: {"template": p, "scenarios": dict.fromkeys(r, "one")} for p, r in roles.items()}
    for page in pages:
        lesson = teach({"scenarios": {"one": one}, "pages": pages}, page, page == "week11")
        well_formed(lesson)
        assert "one model, so nothing is compared" in " ".join(lesson.notices)
        if checks == {}:
            assert "is unchecked" in lesson.text and PASSED not in lesson.text


def test_examples_that_are_left_out_go_quietly_and_the_rest_renumber(teach, config):
    del config["studies"]
    config["scenarios"] = {"overfitting": config["scenarios"]["overfitting"]}
    config["pages"] = {"week11": {"template": "week11"}}
    lesson = teach(config, instructor=True)
    well_formed(lesson)
    assert re.findall("## Example.*", lesson.source) == ["## Example 1: the price of flexibility"]
    assert len(lesson.notices) == 1 and "`passing`" in lesson.notices[0]


def test_the_answer_to_question_4_is_what_the_student_gets(teach, config):
    students, instructors = teach(config), teach(config, instructor=True)
    assert "Answer" not in students.text + students.printed
    assert instructors.text.count('kind="answer"') == 6
    assert "--config 'scenarios={study_hours: {parameters: {sd: 20}}}'" in students.text

    config["scenarios"]["study_hours"]["parameters"]["sd"] = 20
    wider = teach(config).cases["passing"].summary["models"]["line"]["checks"]["residual_sd"]
    assert wider["observed"] == pytest.approx(8.9828524 * 20 / 8)  # R's, at a spread of 8
    assert f"9.0 → {wider['observed']:.1f} | 0.50 → {wider['p_upper']:.2f}" in instructors.text


def test_data_typed_over_ours_are_private_until_the_config_says_otherwise(teach, config):
    assert "4, 3, 3, 8, 9, 8, 12" in teach(config).text
    config["scenarios"]["clinic_day"]["data"]["values"]["walk_ins"][0] = 5
    lesson, typed = teach(config), "5, 3, 3, 8, 9, 8, 12"
    assert typed not in lesson.text + lesson.printed and "clinic_day.csv" not in lesson.text
    config["pages"]["week11"]["downloads"] = True
    assert typed in teach(config).text


def test_data_too_large_to_download_say_so(teach, config, monkeypatch):
    monkeypatch.setattr("crossexam.pages.downloads.MOST_CELLS", 400)
    config["pages"]["week11"]["downloads"] = True
    lesson = teach(config)
    well_formed(lesson)
    assert "too large to offer as a download." in lesson.section("A fortnight")
    assert lesson.notices == ["clinic_fortnight has too many rows for a download."]


def test_a_model_of_another_family_is_not_taken_for_the_earlier_choice(teach, config):
    config["scenarios"]["clinic_fortnight"]["models"]["quadratic"]["family"] = "gaussian"
    section = teach(config | {"replicates": 200}).section("A fortnight")
    assert "Three more models" in section and "This was our choice" not in section
