"""The models worth trying next, in forms that can be pasted."""

import shlex
import sys
import textwrap
from itertools import count
from typing import Any

import yaml

from crossexam.figures.titles import rankings
from crossexam.pages.helpers.verdicts import having

Facts = dict[str, Any]
SETTINGS = ("formula", "family", "spread")
WIDE_PRIOR = "exponential(0.001)"


def repairs(summary: Facts, model: str) -> list[Facts]:
    """Each change that the model's failed checks suggest: its `settings`, the `checks` behind it,
    and the model that has `tried` it already, if any."""
    fit = summary["models"][model]
    found: dict[tuple[str, ...], Facts] = {}
    known = {_key(each): name for name, each in reversed(summary["models"].items())}
    for name, check in fit["checks"].items():
        if settings := check["advice"]:
            blank = {"settings": settings, "checks": [], "tried": known.get(_key(settings))}
            found.setdefault(_key(settings), blank)["checks"].append(name)

    def promise(repair: Facts) -> tuple[bool, bool, int]:
        # Counts that are too scattered fail nearly every check, so their family comes first.
        checks = [fit["checks"][name] for name in repair["checks"]]
        scattered = any(check["quantity"] == "dispersion" for check in checks)
        return not all(check["misfit"]["small"] for check in checks), scattered, len(checks)

    return sorted(found.values(), key=promise, reverse=True)


def worst_first(fit: Facts) -> list[str]:
    """The failed checks: sizeable misfits first, then the surest. Row order may mean nothing."""

    def place(name: str) -> tuple[bool, bool, float, bool]:
        check = fit["checks"][name]
        surprise = max(check["p_adjusted"], 0.005)  # smaller ones differ only by chance
        sweeping = check["quantity"] in ("dispersion", "largest_residual")  # these trip the others
        return check["misfit"]["small"], check["remedy"] == "order", surprise, not sweeping

    return sorted(having(fit["checks"], "verdict", "fail"), key=place)


def to_repair(summary: Facts) -> list[str]:
    """Of each ranking, the failed model with the top score, unless a sound one does as well."""
    fits, chosen, found = summary["models"], summary["comparison"]["choice"], []
    for group in (each for each in rankings(summary) if chosen in (None, each["choice"])):
        failed = [name for name in group["models"] if not fits[name]["passed"]]
        choice = group["choice"]
        outscored = group["best"] in failed and choice
        if not choice or (outscored and not group["differences"][choice]["comparable"]):
            found += sorted(failed, key=lambda name: -fits[name]["elpd"])[:1]
    return found


def stray_rows(summary: Facts) -> list[tuple[int, float]]:
    """The rows that lie too far out for the models under repair, with their outcomes."""
    checks = (c for m in to_repair(summary) for c in summary["models"][m]["checks"].values())
    strays = (check["detail"] for check in checks if check["remedy"] == "outlier")
    return sorted({(stray["row"], stray["outcome"]) for stray in strays})


def next_models(summary: Facts) -> dict[str, Facts]:
    """The repairs that are new, under names that are free. Each says what it is a repair `of`."""
    taken = {name.casefold() for name in summary["models"]}
    names = (name for number in count(1) if (name := f"try_{number}") not in taken)
    new: dict[tuple[str, ...], Facts] = {}
    for model in to_repair(summary):
        for repair in repairs(summary, model):
            if not repair["tried"]:
                new.setdefault(_key(repair["settings"]), repair | {"of": model})
    freed = {_key(fit) for fit in summary["models"].values() if not fit["prior_cost"]}
    for model, fit in summary["models"].items():
        if fit["prior_cost"] and _key(fit) not in freed:
            priors = dict.fromkeys(fit["other_parameters"], WIDE_PRIOR)
            settings = {"formula": fit["formula"], "family": fit["family"], "priors": priors}
            new[_key(fit)] = {"settings": settings, "checks": [], "of": model}
    return dict(zip(names, new.values(), strict=False))


def as_config(suggested: dict[str, Facts]) -> str:
    """Indented to go under a scenario's `models:`."""
    models = {name: repair["settings"] for name, repair in suggested.items()}
    text = yaml.safe_dump(models, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    return textwrap.indent(text, " " * 6).rstrip()


def as_commands(summary: Facts, suggested: dict[str, Facts], file: str) -> list[str]:
    """One command for each family, beside the model under repair. None can set anything else."""
    formulas: dict[str, dict[str, None]] = {}
    for repair in suggested.values():
        new, old = repair["settings"], summary["models"][repair["of"]]
        if new.keys() == {"formula", "family"}:
            both = [old, new] if old["family"] == new["family"] else [new]
            formulas.setdefault(new["family"], {}).update({each["formula"]: None for each in both})
    start = ["crossexam", "check", f"./{file}" if file.startswith("-") else file]
    return [
        shlex.join([*start, *each, *([] if family == "gaussian" else ["--family", family])])
        for family, each in formulas.items()
    ]


def _key(model: Facts) -> tuple[str, ...]:
    return tuple("".join((model.get(key) or "").split()) for key in SETTINGS)
