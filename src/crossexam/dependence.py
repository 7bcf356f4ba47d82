"""Find the columns along which rows may be dependent: groups, and time.

Only names and values count, never the order of the rows. A column in doubt is not taken.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import chdtr

from crossexam.errors import UserError, about
from crossexam.formula.rows import column, require_column

MOST_GROUPS = 3
FILLED = 0.8  # the share of rows in which a column must have a value
ENOUGH_LEVELS = 8  # for a column whose name does not settle it
MANY_LEVELS = 20  # more kinds of anything than a design or a questionnaire has
FEWEST_PAIRS = 7  # of neighbours in time, for a lag-1 correlation

# What the words of a column's name suggest.
UNIT = (
    "subj(ect)?|patient|person|participant|individual|respondent|student|pupil|user|customer|"
    "client|employee|worker|player|rater|judge|observer|interviewer|operator|teacher|doctor|"
    "therapist|child|mother|animal|mouse|rat|dog|cow|pig|bird|chick|plant|tree|site|cent(er|re)|"
    "clinic|hospital|ward|inst(itution)?|lab|school|classroom|team|firm|company|store|farm|herd|"
    "nest|brood|cage|pen|tank|(sub)?plot|block|batch|lot|plate|cluster|pair|station|transect|"
    "village|city|county|district|country|study|department|dept|branch|shop|office|rabbit"
)
MAYBE_UNIT = (
    "group|grp|class|section|unit|case|sample|set|item|run|family|household|litter|state|region|"
    "location|town|field|zip|postcode"
)
TIME = "year|yr|wave|week|wk|visit|period|occasion|timepoint"
MAYBE_TIME = "t|time|day|month|quarter|hour|minute|session|(year|week|day|month|hour|minute)s"
TREATMENT = "treat(ment)?|trt|tx|arm|cond(ition)?|drug|dose|diet|method|variety|type|level"
MEASURE = (
    "age|count|n|size|total|score|rating|rank|grade|weight|height|length|temp(erature)?|price|"
    "income|conc|rate|educ(ation)?|occupation|category|weekday|rep(licate)?|trial|order|index"
)
NOT_TIME = "dob|yob|birth.*|born|built"
FILLER = "no|nr|num|number|code|name|label|of"
ID = f"([cpsu]|uu|hh|pt|pat|fam|usubj|{UNIT}|{MAYBE_UNIT})?id|id(no|num|code)|identifier"


@dataclass(frozen=True)
class Dependence:
    groups: list[str]
    time: str | None
    series: list[str]  # the columns that tell apart series that run side by side
    groups_given: bool
    time_given: bool


def find_dependence(
    data: pd.DataFrame,
    outcomes: Collection[str],
    predictors: Collection[str],
    groups: Sequence[str] | None = None,
    time: str | Literal[False] | None = None,
) -> Dependence:
    """`groups` and `time` are the scenario's keys. Each is found if it is None."""
    table = _Table(data, outcomes, predictors)
    with about("groups"):
        found = _find_groups(table, time) if groups is None else _given_groups(table, groups)
    with about("time"):
        if time is None:
            when, series = _find_time(table, found)
        else:
            when, series = (time, _given_time(table, time, found)) if time else (None, [])
    return Dependence(found, when, series, groups is not None, time is not None)


def time_values(data: pd.DataFrame, name: str) -> np.ndarray:
    """A time column as numbers, with NaN for a blank. It may hold "week 3" or "2024Q1"."""
    cells = column(data, name)
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.to_numpy(float)
    labels = [str(label) for label in cells.cat.categories.tolist()]
    periods = [re.fullmatch(r"(\d{4})(?:[-/ ]?([Qq])|[-/Mm])(\d\d?)", x) for x in labels]
    parts = [re.split(r"(\d+(?:\.\d+)?)", label) for label in labels]
    if all(periods):
        numbers = [float(p[1]) * (4 if p[2] else 12) + float(p[3]) for p in periods if p]
    elif {len(p) for p in parts} == {3} and len({(p[0], p[2]) for p in parts}) == 1:
        numbers = [float(p[1]) for p in parts]
    elif name in data.attrs.get("ordered", ()):
        numbers = list(range(len(labels)))
    else:
        raise UserError(f"'{name}' holds text with no order. Give a column of numbers or dates.")
    return np.append(numbers, np.nan)[cells.cat.codes.to_numpy()]


class _Table:
    """The data, with each column's levels worked out at most once."""

    def __init__(self, data: pd.DataFrame, outcomes: Collection[str], predictors: Collection[str]):
        self.data, self.outcomes, self.predictors = data, outcomes, predictors
        self.others = sorted(name for name in data.columns.tolist() if name not in outcomes)
        self.dates, self.faults = data.attrs.get("dates", ()), data.attrs.get("faults", ())
        self._levels: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self.measurements = set(filter(self._has_fractions, self.others))

    def levels(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Each row's code, with -1 for a blank, and the distinct values."""
        if name not in self._levels:
            typed = name in self.data.attrs.get("labels", ()) and name not in self.outcomes
            cells = column(self.data, name, as_labels=True) if typed else self.data[name]
            codes, distinct = cells.array.factorize()
            self._levels[name] = codes, np.asarray(distinct)
        return self._levels[name]

    def _has_fractions(self, name: str) -> bool:
        """Its first rows show that it is no ID or year, which spares a closer look."""
        cells = self.data[name].array[:100]
        plain = cells.dtype.kind == "f" and name not in self.data.attrs.get("labels", ())
        return plain and bool((np.asarray(cells) % 1 > 0).any())

    def sizes(self, name: str) -> np.ndarray:
        codes = self.levels(name)[0]
        return np.bincount(codes[codes >= 0])

    def count(self, *names: str) -> int:
        """How many combinations of these columns' values there are."""
        joint = np.zeros(len(self.data), np.int64)
        for codes, distinct in map(self.levels, names):
            joint = pd.factorize(joint * (len(distinct) + 1) + codes + 1)[0]
        return int(joint.max(initial=0)) + 1


@lru_cache(maxsize=4096)
def _suggests(name: str) -> str:
    """One of "unit", "maybe unit", "time", "maybe time", "neither", or "" for no evidence."""
    words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    words = [word for word in words if not re.fullmatch(FILLER, word)]

    def said(pattern: str) -> list[bool]:
        return [bool(re.fullmatch(pattern, word)) for word in words] or [False]

    timed = any(said(f"{TIME}|{MAYBE_TIME}|date"))
    if any(said(f"{TREATMENT}|{NOT_TIME}")):
        return "neither"
    if any(said(ID)):
        return "maybe unit" if timed else "unit"
    if any(said(MEASURE)):
        return "neither"
    if timed:
        return "time" if all(said(f"{TIME}|study|survey|calendar|fiscal")) else "maybe time"
    if all(said(f"{UNIT}|{MAYBE_UNIT}")) and not name[-1].isdigit():  # brood2 is one of a set
        return "unit" if any(said(UNIT)) else "maybe unit"
    return ""


def _given_groups(table: _Table, groups: Sequence[str]) -> list[str]:
    for name in groups:
        _require_usable(table, name)
        if table.sizes(name).max() < 2:
            raise UserError(f"No two rows have the same '{name}', so it makes no groups.")
    return list(dict.fromkeys(groups))


def _require_usable(table: _Table, name: str) -> None:
    require_column(name, table.data.columns)
    if name in table.outcomes:
        raise UserError(f"'{name}' is the outcome. Give another column.")
    if len(table.sizes(name)) < 2:
        raise UserError(f"'{name}' needs at least two different values.")


def _find_groups(table: _Table, time: object) -> list[str]:
    def priority(name: str) -> tuple:
        return not _suggests(name), -len(table.sizes(name)), name not in table.predictors

    found: list[str] = []
    for name in sorted((x for x in table.others if x != time and _is_id(table, x)), key=priority):
        repeats = (table.count(name) == table.count(x) == table.count(name, x) for x in found)
        if len(found) < MOST_GROUPS and not any(repeats) and not _bins_outcome(table, name):
            found.append(name)
    return found


def _is_id(table: _Table, name: str) -> bool:
    hint = _suggests(name)
    if hint not in ("unit", "maybe unit", "") or name in table.dates or name in table.measurements:
        return False
    values, sizes, rows = table.levels(name)[1], table.sizes(name), len(table.data)
    balanced = hint and len(sizes) >= 5 and np.ptp(sizes) == 0 and name not in table.predictors
    fewest = 3 if hint == "unit" or balanced else ENOUGH_LEVELS
    if len(sizes) < fewest or sizes.sum() < FILLED * rows:
        return False
    if sizes[sizes > 1].sum() < rows * (0.2 if hint == "unit" else FILLED):
        return False
    if values.dtype.kind == "f" and not (np.isfinite(values) & (values == values.round())).all():
        return False
    if hint:
        return True
    if name in table.faults:
        return False
    # Chance does not share a measurement's values out as evenly as a design does.
    scatter = sizes.var() / sizes.mean()
    even = scatter < 1 / 3 and chdtr(len(sizes) - 1, scatter * len(sizes)) < 1e-4
    if values.dtype.kind != "O":
        return bool(even) and name not in table.predictors and not _are_years(values)
    labels = [str(label) for label in values]
    if all(re.fullmatch(r"[^\W\d]*[-_. ]?\d+", label) for label in labels):
        return True  # codes, such as P07
    named = all(label[:1].isalpha() for label in labels)
    return named and bool(len(sizes) >= MANY_LEVELS or (even and name not in table.predictors))


def _bins_outcome(table: _Table, name: str) -> bool:
    """Whether the groups only cut an outcome's range into touching pieces, as grades do marks."""
    codes, distinct = table.levels(name)
    for outcome in table.outcomes:
        rows, values = table.levels(outcome)
        values = values if values.dtype.kind == "f" else np.argsort(np.argsort(values))
        known = (codes >= 0) & (rows >= 0)
        low, high = np.full(len(distinct), np.inf), np.full(len(distinct), -np.inf)
        np.minimum.at(low, codes[known], values[rows[known]])
        np.maximum.at(high, codes[known], values[rows[known]])
        low, high = np.sort(low[low <= high]), np.sort(high[low <= high])
        if len(gaps := low[1:] - high[:-1]) and gaps.min() > 0:
            finest = np.diff(np.sort(values)).min()
            if np.median(gaps) <= max(np.median(high - low), finest):
                return True
    return False


def _given_time(table: _Table, name: str, groups: list[str]) -> list[str]:
    _require_usable(table, name)
    return _series(table, name, _evenness(time_values(table.data, name)), groups) or []


def _find_time(table: _Table, groups: list[str]) -> tuple[str | None, list[str]]:
    """The column with the most pairs of neighbours, and then one that a model uses."""
    found = [
        ((pairs, name in table.predictors, name in table.dates), name, series)
        for name, series, pairs in _times(table, groups)
        if pairs >= FEWEST_PAIRS
    ]
    return max(found, key=lambda each: each[0])[1:] if found else (None, [])


def _times(table: _Table, groups: list[str]) -> Iterator[tuple[str, list[str], int]]:
    """Each column that is plainly time, with its series and its count of pairs of neighbours."""
    for name in table.others:
        hint, dated = _suggests(name), name in table.dates
        if name in groups or re.search(f"(?i){NOT_TIME}", name):
            continue
        whole = not hint and name not in table.measurements
        if not (dated or "time" in hint or (whole and _are_years(table.levels(name)[1]))):
            continue
        try:
            values = time_values(table.data, name)
        except UserError:
            continue
        times, evenness = len(table.sizes(name)), _evenness(values)
        if times < 3 or np.isfinite(values).mean() < FILLED:
            continue
        if any(table.count(group, name) == table.count(group) for group in groups):
            continue  # it describes the group, as a date of enrolment does
        series = _series(table, name, evenness, groups)
        lines, points = table.count(*series or []), table.count(name, *series or [])
        shared = points / (lines * times)  # how many of the times a typical series has
        if hint == "time":
            stepped = evenness >= 1 / 3
        else:  # "days" may be a duration, so it must also tell the rows apart
            stepped = evenness >= 2 / 3 and series is not None and shared >= 0.3
        if dated or stepped or (lines > 1 and shared >= 0.6):
            yield name, series or [], points - lines


def _are_years(values: np.ndarray) -> bool:
    return values.dtype.kind == "f" and all((values >= 1700) & (values <= 2100) & (values % 1 == 0))


def _evenness(values: np.ndarray) -> float:
    """The share of the steps between times that have the usual length. The rest are gaps."""
    steps = np.sort(np.diff(np.unique(values[np.isfinite(values)])))
    return float(np.mean(abs(steps / steps[len(steps) // 4] - 1) < 0.15)) if len(steps) else 0.0


def _series(table: _Table, time: str, evenness: float, groups: list[str]) -> list[str] | None:
    """The fewest columns within which times do not repeat. None if there are no such columns."""
    timed = table.levels(time)[0] >= 0
    rows = int(timed.sum())

    def tells_apart(*names: str) -> bool:  # allowing for the odd row entered twice
        return table.count(time, *names) >= 0.95 * rows and table.count(*names) <= rows / 2.5

    alone = tells_apart()
    if alone and evenness >= 2 / 3:
        return []
    names = [name for name in groups if name != time]
    if len(table.sizes(time)) <= 0.6 * rows:  # with few ties, any column might split them by luck
        factors = [x for x in table.others if x not in (time, *names) and _is_factor(table, x)]
        names += sorted(factors, key=lambda name: name not in table.predictors)[:6]
    for size in (1, 2, 3):
        for each in combinations(names, size):
            # Many short series of chance combinations are no design: those share most times.
            full = 2 * rows >= table.count(*each) * len(table.sizes(time))
            if (full or set(each) <= set(groups)) and tells_apart(*each):
                return list(each)
    return [] if alone else None


def _is_factor(table: _Table, name: str) -> bool:
    values = table.levels(name)[1]
    coded = name in table.predictors or _suggests(name) in ("unit", "maybe unit", "time")
    return 1 < len(values) <= len(table.data) / 3 and (coded or values.dtype.kind == "O")
