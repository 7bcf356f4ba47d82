"""What the lessons work out besides the results: a textbook tail area, and a practice answer."""

from dataclasses import replace
from typing import Any

from crossexam.data.parser import parse
from crossexam.data.tree import Call, Constant, Name, Node, names_in, show
from crossexam.pages.cases import Case
from crossexam.pages.helpers import helper

WIDER = 2.5  # takes a spread of 8 to 20


@helper
def chi_square_tail(df: int) -> float:
    """The chance that a chi-square variable is at least its own mean."""
    from scipy.special import chdtrc

    return float(chdtrc(df, df))


@helper
def mentioned_in(expression: str) -> list[str]:
    return names_in(parse(expression))


@helper
def widening(case: Case, column: str) -> dict[str, Any] | None:
    """The one edit that widens a column's normal scatter: to a parameter, or else to the column."""
    simulation, parameters = case.scenario.data.simulate, case.scenario.parameters
    tree = (
        parse(text)
        if simulation and isinstance(text := simulation.columns.get(column), str)
        else None
    )
    if not isinstance(tree, Call) or tree.function != "normal" or len(tree.arguments) != 2:
        return None
    place = int(tree.keywords[0] != "sd" and tree.keywords[1] != "mean")
    spread: Node = tree.arguments[place]
    if isinstance(spread, Name) and spread.name in parameters and spread.name.isidentifier():
        old = parameters[spread.name]
        return {"parameter": True, "key": spread.name, "old": _scaled(old, 1), "new": _scaled(old)}
    wider = (
        _scaled(float(spread.value))
        if isinstance(spread, Constant)
        else f"{WIDER} * ({show(spread)})"
    )
    arguments = tuple(parse(wider) if i == place else each for i, each in enumerate(tree.arguments))
    new = show(replace(tree, arguments=arguments))
    return {"parameter": False, "key": column, "old": show(tree), "new": new}


@helper
def after_edit(case: Case, edit: dict[str, Any]) -> Case:
    """The first model's results after `widening`'s edit, just as a student's build gives them."""
    from crossexam.config.scenario import Scenario
    from crossexam.data.load import load_table
    from crossexam.results import examine

    settings = case.scenario.model_dump()
    target = (
        settings["parameters"] if edit["parameter"] else settings["data"]["simulate"]["columns"]
    )
    target[edit["key"]] = float(edit["new"]) if edit["parameter"] else edit["new"]
    settings["models"] = dict([next(iter(settings["models"].items()))])
    scenario = Scenario.model_validate(settings)
    table = load_table(scenario.data, scenario.parameters, scenario.seed)
    return Case(case.name, scenario, examine(scenario, table).summary)


def _scaled(value: float, factor: float = WIDER) -> str:
    return f"{value * factor:.12g}"
