"""How figures look. Colour follows role, and a line style or marker always repeats it."""

from typing import Any

INK = "#1b2733"  # the observed data: dark, and on top
LIGHT = "#b9d3e8"  # replicates: light, and behind
MID = "#5d8fba"  # their outlines, and thin lines of them
MODEL = "#14598c"  # what a model fitted
ALERT = "#b3401b"  # what needs a second look
GREY = "#66717c"  # guides such as zero and y = x

# Keyword arguments for matplotlib: axes.plot(x, y, **OBSERVED_POINTS, label="Observed").
Style = dict[str, Any]
OBSERVED_POINTS: Style = {"ls": "none", "marker": "o", "ms": 4, "color": INK, "mew": 0, "zorder": 5}
OBSERVED_LINE: Style = {"color": INK, "linewidth": 2.2, "zorder": 5}
REPLICATE_LINE: Style = {"color": MID, "linewidth": 0.7, "alpha": 0.55}
REPLICATE_AREA: Style = {"facecolor": LIGHT, "edgecolor": MID, "linewidth": 0.7}
MODEL_LINE: Style = {"color": MODEL, "linewidth": 1.8, "zorder": 4}
GUIDE: Style = {"color": GREY, "linewidth": 0.9, "linestyle": (0, (4, 3)), "zorder": 3}

_COLOURS = (MODEL, ALERT, "#2b7a4b", "#7a4b9c", "#946c00", INK, "#b0397a", "#0f7f8a")
_DASHES = ("-", "--", "-.", ":", (0, (7, 2)), (0, (5, 1, 1, 1, 1, 1)), (0, (2, 2)))
_MARKERS = "os^DvPX*<"

RC: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],  # comes with matplotlib, so layout is the same anywhere
    "font.size": 10.5,
    "text.parse_math": False,  # a label such as "$ per $100" is meant as typed
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 7),
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # a fixed place spares matplotlib from measuring every tick
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text: small files, and any script the reader can show
    "svg.hashsalt": "crossexam",  # the same ids, and so the same bytes, each time
}


def series(index: int) -> Style:
    """One of several rival lines, told apart by dash and marker as well as by colour."""
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "markersize": 5,
        "linewidth": 1.7,
    }
