"""Kinds of figure, and the one function that draws them.

A kind is a function of the results (or a study's summary), the names to show, and any
options that a template gives it. It yields a `Plot` for each figure.
"""

import importlib
import inspect
import pkgutil
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import matplotlib
from matplotlib.axes import Axes

from crossexam import figures
from crossexam.errors import UserError, did_you_mean
from crossexam.figures.canvas import to_svg
from crossexam.figures.names import Names, Picture
from crossexam.figures.style import RC


@dataclass(frozen=True)
class Plot:
    name: str  # unique within the kind; often a model's name
    axes: Axes | None  # None: numbers for the page, with nothing to draw
    facts: dict[str, Any] = field(default_factory=dict)  # JSON-ready, for caption and alt text


Kind = TypeVar("Kind", bound=Callable[..., Iterable[Plot]])
_KINDS: dict[str, Callable[..., Iterable[Plot]]] = {}


def kind(function: Kind) -> Kind:
    """Let templates ask for this function's figures by its name."""
    _KINDS[function.__name__] = function
    return function


def draw(name: str, results: Any, names: Names, /, **options: Any) -> dict[str, Picture]:
    """Every figure of one kind, by name."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a personal matplotlibrc must not change a page
        matplotlib.rcParams.update(RC)
        # The reader's fonts draw the text, so a letter that matplotlib's font lacks is no loss.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        return {
            plot.name: Picture(plot.name, to_svg(plot.axes) if plot.axes else "", plot.facts)
            for plot in _find(name, options)(results, names, **options)
        }


def _find(name: str, options: dict[str, Any]) -> Callable[..., Iterable[Plot]]:
    if name not in _KINDS:
        for module in pkgutil.walk_packages(figures.__path__, f"{figures.__name__}."):
            importlib.import_module(module.name)
    if name not in _KINDS:
        raise UserError(f"there is no kind of figure '{name}'. {did_you_mean(name, _KINDS)}")
    try:
        inspect.signature(_KINDS[name]).bind(None, None, **options)
    except TypeError as error:
        raise UserError(f"the figure '{name}': {error}.") from None
    return _KINDS[name]
