"""What the sentences about a study need."""

from typing import Any

from crossexam import study
from crossexam.figures import titles
from crossexam.pages.helpers import helper

helper(titles.study_check_title)
helper(titles.grid_label)
helper(titles.setting)


@helper
def pick(values: Any, key: str | int) -> Any:
    """For `map`, whose `attribute` would read a model named 2 or items as something else."""
    return values[key]


@helper
def never_checked(rates: dict[str, Any]) -> bool:
    return all(check["cannot_fail"]["rate"] == 1 for check in rates["checks"].values())


@helper
def widest_miss(repetitions: int) -> float:
    """How common something may be that never happened in this many repetitions."""
    return study.rate(0, repetitions)["upper"]
