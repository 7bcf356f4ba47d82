"""Blank axes to draw on, and the small SVG that they become.

Margins are worked out from the labels alone. matplotlib's layout engines draw a figure
twice to find them, and leave plots that stand side by side at different heights.
"""

import io
import re
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

POINTS = 72  # per inch
LINE = 13.5  # points from one line of text to the next
WIDE, HALF = 5.2, 3.4  # inches: at either, text can be read on a phone


def canvas(
    xlabel: str = "", ylabel: str = "", *, title: str = "", half: bool = False, height: float = 2.7
) -> Axes:
    """One plot. Two `half` ones stand side by side on a page, and stack on a phone.

    The title, and a legend of the artists given a `label`, go above the plot.
    """
    axes = Figure(figsize=(HALF if half else WIDE, height)).add_subplot()
    axes.xaxis.set_major_locator(MaxNLocator(5 if half else 7, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3))
    axes.set(xlabel=xlabel, ylabel=ylabel, title=title)
    return axes


def to_svg(axes: Axes) -> str:
    figure = axes.get_figure(root=True)
    assert figure is not None
    _arrange(figure, axes)
    out = io.StringIO()
    figure.savefig(out, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    svg = re.sub(r"[\0-\t\v-\x1f]", " ", out.getvalue())  # XML allows no control characters
    return re.sub(r' (?:d|x|y)="[-\d\s.MLCQz]*"', _shorter, svg[svg.index("<svg") :])


def _shorter(coordinates: re.Match[str]) -> str:
    """A hundredth of a point is finer than any printer."""
    return " " + " ".join(re.sub(r"(\.\d\d)\d+", r"\1", coordinates[0]).split())


def _arrange(figure: Figure, axes: Axes) -> None:
    """Fit the margins to the labels. The figure grows to hold a title and a legend."""
    width, height = figure.get_size_inches() * POINTS
    ylabel = _wrapped(axes.get_ylabel(), height - 40)
    beside = 10 + max(map(_width, _ticks(axes.yaxis)), default=0)
    left = min(beside + 4 + _depth(ylabel), 0.6 * width)
    across = width - left - max([12, *(_width(tick) / 2 for tick in _ticks(axes.xaxis)[-1:])])
    xlabel, title = _wrapped(axes.get_xlabel(), across), _wrapped(axes.get_title(), width * 0.85)
    bottom = 24 + _depth(xlabel)
    up = height - 24 - LINE - 10
    heading = _depth(title) + 4 * bool(title)
    legend = _add_legend(figure, axes, width)
    height = bottom + up + 12 + legend + heading

    figure.set_size_inches(width / POINTS, height / POINTS)
    axes.set_position((left / width, bottom / height, across / width, up / height))
    axes.set(xlabel=xlabel, ylabel=ylabel, title="")
    axes.xaxis.set_label_coords(0.5, -22 / up)
    axes.yaxis.set_label_coords(-beside / across, 0.5)
    if title:
        figure.text(4 / width, 1 - 3 / height, title, va="top", weight="bold")
    if legend:
        figure.legends[0].set_bbox_to_anchor((0.5, 1 - heading / height))


def _add_legend(figure: Figure, axes: Axes, width: float) -> float:
    """Put the legend in as few rows as fit, and return its height."""
    artists: list[Any] = [*axes.patches, *axes.collections, *axes.lines]
    # matplotlib names the unlabelled _child0 and so on. A user's "_x" still belongs here.
    unnamed = r"_(child\d+|nolegend_|no_legend_)?"
    named = {
        _wrapped(label, width - 40): artist
        for artist in artists
        if (label := str(artist.get_label() or "_")) and not re.fullmatch(unnamed, label)
    }
    if not named:
        return 0
    widths = [_width(label) + 38 for label in named]
    columns = len(named) if sum(widths) <= width else max(1, int(width // max(widths)))
    figure.legend(
        list(named.values()),
        list(named),
        loc="upper center",
        ncols=columns,
        borderaxespad=0,
        columnspacing=1.0,
        handletextpad=0.5,
        labelspacing=0.3,
    )
    return -(-len(named) // columns) * (max(map(_depth, named)) + 1) + 2


def _ticks(axis: Axis) -> list[str]:
    return axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))


def _wrapped(text: str, room: float) -> str:
    share = room / max(_width(text), 1)
    if share >= 1:
        return text
    return textwrap.fill(text, max(4, int(0.9 * share * len(text))), max_lines=4, placeholder="…")


def _width(text: str) -> float:
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, FontProperties(), False)[0] for line in text.split("\n"))


def _depth(text: str) -> float:
    return LINE * len(text.splitlines())
