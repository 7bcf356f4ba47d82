"""For each failed check, a picture of where the data and the replicates part."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from crossexam.checks.groups import Groups
from crossexam.figures import bins, marks, overlays, style
from crossexam.figures.canvas import canvas
from crossexam.figures.groups import draw_effects
from crossexam.figures.registry import Plot, model_kind
from crossexam.figures.scales import Scale
from crossexam.figures.view import View
from crossexam.formula.groups import Grouped

Check = dict[str, Any]
Drawn = tuple[Axes, dict[str, Any]]  # the facts hold the picture's `form`
HEIGHT = 2.0
BINS = 12
LAGS = 10
QUANTILES = 60  # dots in a Q-Q plot


@model_kind
def misfits(view: View) -> Iterator[Plot]:
    """Named MODEL/CHECK. A quantity with no picture of its own gets the outcome's distribution."""
    for key, check in view.facts["checks"].items():
        if check["verdict"] == "fail":
            draw = outcome if check["custom"] else PICTURES.get(check["quantity"], outcome)
            axes, facts = draw(view, check)
            yield Plot(f"{view.name}/{key}", axes, facts | {"model": view.name, "check": key})


def outcome(view: View, check: Check) -> Drawn:
    axes = panel(view.outcome, "")
    piled = check["quantity"] in ("zeros", "censored_count") and not view.fit.discrete
    return axes, (overlays.draw_ecdf if piled else overlays.draw_distribution)(axes, view)


def mean(view: View, check: Check) -> Drawn:
    label, x = axis_of(view, check)
    repeated = x.nunique() <= len(x) / 2 or isinstance(x.dtype, pd.CategoricalDtype)
    if check["quantity"] == "group_means" and repeated and x.nunique() > bins.MOST_GROUPS:
        groups = Groups(codes_of(x))
        means = groups.sums(view.residuals) / groups.sizes
        return qq(view, means, f"Mean residual by {label}"), {"form": "group_qq"}
    most = 2 * BINS if check["quantity"] in ("smoothness", "wiggles") else BINS
    return summarised(view, label, x, "Mean residual", most=most), {"form": "mean"}


def spread(view: View, check: Check) -> Drawn:
    label, x = axis_of(view, check)
    return summarised(view, label, x, "RMS residual", 2), {"form": "spread"}


def shape(view: View, check: Check) -> Drawn:
    return qq(view, view.residuals, "Residual"), {"form": "qq"}


def interaction(view: View, check: Check) -> Drawn:
    """The mean residual in each cell of two predictors, a number being cut at its median."""
    columns = check["detail"]["columns"]
    (first, names), (second, others) = (split(view.data[column]) for column in columns)
    cells = [f"{a}, {b}" for a in names for b in others]
    x = pd.Series(pd.Categorical.from_codes(first * len(others) + second, cells))
    label = ", ".join(map(view.names.label, columns))
    return summarised(view, label, x, "Mean residual"), {"form": "mean"}


def scatter(view: View, check: Check) -> Drawn:
    label, column = axis_of(view, check)
    x, residuals = view.thinned(column.to_numpy(), view.residuals[0])
    if not view.binned:  # a sample might miss the very row
        far = column.to_numpy() == check["detail"]["value"]
        x, residuals = (
            np.append(x, column[far][:1]),
            np.append(residuals, view.residuals[0, far][0]),
        )
    axes, across, up = panel(label, "Residual"), Scale(x), Scale(residuals)
    axes.axhline(0, **style.GUIDE)
    marks.points(axes, across(x), up(residuals), "Observed")
    across.mark(axes.xaxis)
    up.mark(axes.yaxis)
    return axes, {"form": "scatter"}


def slopes(view: View, check: Check) -> Drawn:
    """The residuals' slope within each group, in standard errors."""
    label, x, index = by_grouping(view, check)
    x, groups = x - bins.bin_means(index, x)[index], Groups(index.astype(float))
    squares = groups.sums(x[None] ** 2)[0]
    z = groups.sums(view.residuals * x)[:, squares > 1e-9] / np.sqrt(squares[squares > 1e-9])
    return qq(view, z, f"z for slope of {label}"), {"form": "slope_qq"}


def between(view: View, check: Check) -> Drawn:
    """Each group's effect against its mean of the predictor."""
    label, x, index = by_grouping(view, check)
    name, (_, draws) = next(iter(effects_of(view, check).items()))
    x, y = bins.bin_means(index, x), draws.mean(axis=0)
    rows = bins.some_rows(len(x))
    x, y = bins.binned_means(x, [y], view.least) if view.private else (x[rows], y[rows])
    axes = panel(f"Group’s mean {label}", name)
    axes.axhline(0, **style.GUIDE)
    marks.points(axes, x, y, "Posterior mean")
    return axes, {"form": "between"}


def by_grouping(view: View, check: Check) -> tuple[str, np.ndarray, np.ndarray]:
    """The predictor that a check points to, and each row's group."""
    label, column = axis_of(view, check)
    terms = (term for term in view.design.mean.random if isinstance(term, Grouped))
    index = next(term.index for term in terms if term.name == check["detail"]["grouping"])
    return label, numbers_of(column), index


def effects_of(view: View, check: Check) -> dict[str, tuple[tuple[str, ...], np.ndarray]]:
    ending = f" | {check['detail']['grouping']}"
    return {name: each for name, each in view.fit.group_effects().items() if name.endswith(ending)}


def effects(view: View, check: Check) -> Drawn:
    """Of the grouping's effects, those with the most outlying one."""
    every = effects_of(view, check)
    means = {name: draws.mean(axis=0) for name, (_, draws) in every.items()}
    name = max(means, key=lambda name: np.abs(means[name]).max() / means[name].std())
    return draw_effects(view, name, *every[name]), {"form": "group_effects"}


def odds(view: View, check: Check) -> Drawn:
    """Proportional odds make each cutpoint's log odds ratio about the same."""
    label, column = axis_of(view, check)
    x, values = numbers_of(column), np.unique(view.y)
    high, sets = x > np.median(x) if np.median(x) < x.max() else x == x.max(), view.sets(400)

    def log_odds(part: np.ndarray) -> np.ndarray:
        above = np.transpose([(part > value).sum(axis=1) for value in values[:-1]])
        return np.log((above + 0.5) / (part.shape[1] - above + 0.5))

    cuts = [f"> {level}" for level in view.categories(values[:-1])]
    axes = marks.by_group(view.outcome, cuts, f"Log odds ratio, by {label}", most=18)
    ratios = log_odds(sets[:, high]) - log_odds(sets[:, ~high])
    marks.against_replicates(axes, np.arange(len(cuts)), ratios, level=True)
    return axes, {"form": "odds"}


def correlogram(view: View, check: Check) -> Drawn:
    """The mean product of two rows' residuals, among the nearer pairs of some rows."""
    places = view.data[check["detail"]["columns"]].to_numpy(float)
    known = np.flatnonzero(~np.isnan(places).any(axis=1))
    rows = known[bins.some_rows(len(known), 400)]
    r, distance = view.residuals[:, rows], np.linalg.norm(places[rows, None] - places[rows], axis=2)
    r = (r - r.mean(axis=1, keepdims=True)) / np.maximum(r.std(axis=1, keepdims=True), 1e-300)
    np.fill_diagonal(distance, np.inf)
    edges = np.unique(np.quantile(distance, np.linspace(0.15, 0.7, 8) ** 2, method="lower"))
    pairs = [np.searchsorted(edges, distance) == ring for ring in range(len(edges))]
    products = np.transpose([np.vecdot(r @ each, r) / each.sum() for each in pairs])
    axes = panel("Distance", "Correlation")
    axes.axhline(0, **style.GUIDE)
    marks.against_replicates(axes, np.array([distance[each].mean() for each in pairs]), products)
    return axes, {"form": "correlogram"}


def serial(view: View, check: Check) -> Drawn:
    """The residuals' autocorrelation at each lag, within each series."""
    within, rows = check["detail"]["within"], view.data.reset_index(drop=True)
    if time := check["detail"]["column"]:
        rows = rows.dropna(subset=[time, *within]).sort_values(time, kind="stable")
    series = rows.groupby(within, observed=True).ngroup() if within else pd.Series(0, rows.index)
    series = series.sort_values(kind="stable")
    r, ids = view.residuals[:, series.index], series.to_numpy()
    r -= r.mean(axis=1, keepdims=True)
    lags = np.arange(1, min(LAGS, max(series.value_counts().max() // 2, 1)) + 1)
    products = []
    for k in lags:  # scaled as the check is, since short series have few pairs
        pairs = ids[k:] == ids[:-k]
        products.append(
            np.einsum("ij,ij,j->i", r[:, k:], r[:, :-k], pairs) * len(ids) / (pairs.sum() + k)
        )
    axes = panel("Lag", "Autocorrelation")
    axes.axhline(0, **style.GUIDE)
    marks.against_replicates(axes, lags, (products / np.maximum(np.vecdot(r, r), 1e-300)).T)
    marks.whole_ticks(axes)
    axes.set_xlim(0.4, lags[-1] + 0.6)
    return axes, {"form": "autocorrelation"}


def summarised(
    view: View, label: str, x: pd.Series, statistic: str, power: int = 1, most: int = BINS
) -> Axes:
    """The residuals' mean, or root mean square, in groups or in bins along a number."""

    def in_each(groups: Groups) -> np.ndarray:
        return (groups.sums(view.residuals**power) / groups.sizes) ** (1 / power)

    if grouped := bins.group_codes(x, least=view.least):
        axes = marks.by_group(label, grouped[1], statistic, most=18)
        places = np.arange(len(grouped[1]))
        marks.against_replicates(axes, places, in_each(Groups(grouped[0])), level=True)
        return axes
    numbers = numbers_of(x)
    known, slices = ~np.isnan(numbers), np.full(len(x), np.nan)
    count = int(np.clip(known.sum() // 8, 3, most))
    slices[known] = bins.equal_bins(numbers[known].round(9), count, view.least)
    groups, scale, axes = Groups(slices), Scale(numbers), panel(label, statistic)
    axes.axhline(power - 1, **style.GUIDE)
    centres = groups.sums(np.where(known, scale(numbers), 0)[None])[0] / groups.sizes
    marks.against_replicates(axes, centres, in_each(groups))
    scale.mark(axes.xaxis)
    return axes


def qq(view: View, sets: np.ndarray, label: str) -> Axes:
    """The first set's quantiles against the others', with the dots closest in the tails."""
    ordered = bins.in_runs(sets, view.least) if view.private else np.sort(sets)
    if (count := ordered.shape[1]) > QUANTILES:
        shares = 1 / (1 + float(2 * count) ** np.linspace(1, -1, QUANTILES))
        ordered = ordered[:, np.unique((shares * count).astype(int))]
    scale = Scale(np.append(sets[:2], 0))
    expected, observed = scale(np.median(ordered[1:], axis=0)), scale(ordered[0])
    axes = panel("Expected quantile", label)
    band = scale(bins.middle(ordered[1:]))
    axes.fill_between(expected, *band, color=style.LIGHT, linewidth=0, label=marks.BAND)
    axes.plot(expected, expected, **style.GUIDE)
    marks.points(axes, expected, observed, "Observed")
    scale.mark(axes.xaxis)
    scale.mark(axes.yaxis)
    return axes


def panel(xlabel: str, ylabel: str) -> Axes:
    return canvas(xlabel, ylabel, half=True, height=HEIGHT)


def axis_of(view: View, check: Check) -> tuple[str, pd.Series]:
    """The column that a check goes by or points to, or else the fitted value."""
    if column := check["detail"].get("column") or check["by"]:
        return view.label(column), view.data[column]
    trials = 1 if view.design.trials is None else view.design.trials
    return "Fitted value", pd.Series(view.fit.fitted / trials).round(9)


def codes_of(x: pd.Series) -> np.ndarray:
    codes = pd.factorize(x, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


def numbers_of(x: pd.Series) -> np.ndarray:
    return codes_of(x) if isinstance(x.dtype, pd.CategoricalDtype) else x.to_numpy(float)


def split(x: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's level if there are few, or else its half."""
    if isinstance(x.dtype, pd.CategoricalDtype) or x.nunique() <= 2:
        codes, levels = pd.factorize(x, sort=True)
        return codes, [f"{each:g}" if isinstance(each, float) else str(each) for each in levels]
    middle = x.median()
    return (x > middle if middle == x.min() else x >= middle).to_numpy(int), ["low", "high"]


PICTURES: dict[str, Callable[[View, Check], Drawn]] = {
    **dict.fromkeys(["curvature", "bends", "group_means", "smoothness", "prior_conflict"], mean),
    **dict.fromkeys(["dispersion", "residual_sd", "spread_ratio", "spread_trend"], spread),
    **dict.fromkeys(["skewness", "tails", "largest_residual"], shape),
    "wiggles": mean,
    "interaction": interaction,
    "autocorrelation": serial,
    "spatial_correlation": correlogram,
    "high_leverage": scatter,
    "random_slope": slopes,
    "group_mean_effect": between,
    "group_outlier": effects,
    "group_skewness": effects,
    "proportional_odds": odds,
}
