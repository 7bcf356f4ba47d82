"""The models worth trying next, in forms that can be pasted."""

import shlex
import sys
import textwrap
from itertools import count
from typing import Any

import yaml

from crossexam.pages.helpers import helper
from crossexam.pages.helpers.verdicts import having

Facts = dict[str, Any]
SETTINGS = ("formula", "family", "spread")


@helper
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


@helper
def worst_first(fit: Facts) -> list[str]:
    """The failed checks: sizeable misfits first, then the surest. Row order may mean nothing."""

    def place(name: str) -> tuple[bool, bool, float, bool]:
        check = fit["checks"][name]
        surprise = max(check["p_adjusted"], 0.005)  # smaller ones differ only by chance
        sweeping = check["quantity"] in ("dispersion", "largest_residual")  # these trip the others
        return check["misfit"]["small"], check["remedy"] == "order", surprise, not sweeping

    return sorted(having(fit["checks"], "verdict", "fail"), key=place)


@helper
def to_repair(summary: Facts) -> list[str]:
    """Of each ranking, the failed model with the top score, unless a sound one does as well."""
    whole, fits, found = summary["comparison"], summary["models"], []
    for group in whole["groups"] or [whole]:
        failed = [name for name in group["models"] if not fits[name]["passed"]]
        choice = group["choice"]
        outscored = group["best"] in failed and choice
        if not choice or (outscored and not group["differences"][choice]["comparable"]):
            found += sorted(failed, key=lambda name: -fits[name]["elpd"])[:1]
    return found


@helper
def stray_rows(summary: Facts) -> list[int]:
    """The rows that lie too far out for the models under repair."""
    checks = (
        c for model in to_repair(summary) for c in summary["models"][model]["checks"].values()
    )
    return sorted({check["detail"]["row"] for check in checks if check["remedy"] == "outlier"})


@helper
def next_models(summary: Facts) -> dict[str, Facts]:
    """The repairs that are new, under names that are free. Each says what it is a repair `of`."""
    taken = {name.casefold() for name in summary["models"]}
    names = (name for number in count(1) if (name := f"try_{number}") not in taken)
    new: dict[tuple[str, ...], Facts] = {}
    for model in to_repair(summary):
        for repair in repairs(summary, model):
            if not repair["tried"]:
                new.setdefault(_key(repair["settings"]), repair | {"of": model})
    return dict(zip(names, new.values(), strict=False))


@helper
def as_config(suggested: dict[str, Facts]) -> str:
    """Indented to go under a scenario's `models:`."""
    models = {name: repair["settings"] for name, repair in suggested.items()}
    text = yaml.safe_dump(models, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    return textwrap.indent(text, " " * 6).rstrip()


@helper
def as_commands(summary: Facts, suggested: dict[str, Facts], file: str) -> list[str]:
    """One command for each family, beside the model under repair. None can say `spread:`."""
    formulas: dict[str, dict[str, None]] = {}
    for repair in suggested.values():
        new, old = repair["settings"], summary["models"][repair["of"]]
        if "spread" not in new:
            both = [old, new] if old["family"] == new["family"] else [new]
            formulas.setdefault(new["family"], {}).update({each["formula"]: None for each in both})
    start = ["crossexam", "check", f"./{file}" if file.startswith("-") else file]
    return [
        shlex.join([*start, *each, *([] if family == "gaussian" else ["--family", family])])
        for family, each in formulas.items()
    ]


def _key(model: Facts) -> tuple[str, ...]:
    return tuple("".join((model.get(key) or "").split()) for key in SETTINGS)
