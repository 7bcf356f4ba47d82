"""Each step's share of the config: all that it uses and nothing else, so edits rerun little."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from crossexam import store
from crossexam.config.scenario import CheckSpec, ModelSpec, Scenario
from crossexam.errors import UserError

Share = dict[str, Any]


def scenario_shares(scenario: Scenario) -> Iterator[tuple[str, Share]]:
    """Each settings file under results/NAME, and what goes in it."""
    source = scenario.data
    yield (
        "settings/data.json",
        {
            "data": source,
            "parameters": scenario.parameters if source.simulate else {},
            "seed": scenario.seed if source.simulate else 0,
            "files": digests(source.file),
        },
    )
    yield "settings/replicate.json", {"draws": scenario.draws, "count": scenario.replicates}
    yield "settings/score.json", {"validation": scenario.validation}
    yield "settings/compare.json", {"models": list(scenario.models)}
    for name, model in scenario.models.items():
        bare = model.model_dump(exclude={"title", "checks"})
        yield (
            f"models/{name}/settings/fit.json",
            {"model": bare, "seed": scenario.seed, "files": digests(model.fitted)},
        )
        yield (
            f"models/{name}/settings/quantities.json",
            {
                "checks": None if scenario.checks is None else untitled(scenario.checks),
                "extra": untitled(model.checks),
                "files": digests(*check_files(scenario, model)),
            },
        )


def formulas_share(scenario: Scenario) -> Share:
    models = scenario.models.values()
    return {"models": [model.model_dump(include={"formula", "spread"}) for model in models]}


def same_rows(folder: Path, formulas: Share) -> bool:
    """Would these formulas leave the models the rows that they shared at the last build?

    Only columns with blanks can drop a row, and the data step has noted which those are.
    """
    try:
        before = store.load_json(folder / "settings/formulas.json")
        blanks = store.load_json(folder / "blanks.json")
        if before["models"] == formulas["models"] or not any(blanks.values()):
            return True
        return blanks_used(before, blanks) == blanks_used(formulas, blanks)
    except (OSError, UserError, KeyError):
        return False


def blanks_used(formulas: Share, blanks: dict[str, bool]) -> set[str]:
    from crossexam.data.rows import columns_used

    used = []
    for model in formulas["models"]:
        with suppress(UserError):  # a misspelt column is for that model's own step to report
            used += columns_used([ModelSpec(**model)], list(blanks))
    return {name for name in used if blanks[name]}


def study_share(scenario: Scenario, point: dict[str, float]) -> Share:
    """The whole scenario, but for its wording and what the study sets for itself."""
    checks = {"__all__": {"title"}}
    unused: Any = {
        "title": True,
        "labels": True,
        "replicates": True,
        "checks": checks,
        "models": {"__all__": {"title": True, "checks": checks}},
    }
    files = [file for model in scenario.models.values() for file in check_files(scenario, model)]
    used = scenario.model_dump(exclude=unused)
    used["parameters"] = {name: point.get(name, was) for name, was in scenario.parameters.items()}
    return {"scenario": used, "point": point, "files": digests(*files)}


def untitled(checks: dict[str, CheckSpec]) -> Share:
    return {name: check.model_dump(exclude={"title"}) for name, check in checks.items()}


def check_files(scenario: Scenario, model: ModelSpec) -> list[str | None]:
    return [check.file for check in ((scenario.checks or {}) | model.checks).values()]


def digests(*files: str | None) -> dict[str, str]:
    """By content, because a file that is copied in may be older than the results."""
    return {file: store.digest(file) for file in files if file is not None}
