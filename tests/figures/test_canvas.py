from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from crossexam.errors import UserError
from crossexam.figures import style
from crossexam.figures.canvas import canvas, to_svg
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, draw, kind

LONG = "Concentration of dissolved oxygen at the surface, in milligrams per litre"


def crowded(words, half=False, scale=1):
    axes = canvas(words, words, half=half)
    for index in range(3):
        axes.plot([0, scale], [0, -scale * index], label=f"{words}{index}", **style.series(index))
    axes.set_title(words)
    return axes


@kind
def example(results, names, words="x"):
    yield Plot("only", crowded(words), {"top": 1})


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize(("words", "scale"), [("x", 1), (LONG, 1e6), ("W" * 200, 1e12)])
def test_nothing_is_cut_off(words, half, scale):
    with matplotlib.rc_context(style.RC):
        axes = crowded(words, half, scale)
        to_svg(axes)
        used = axes.figure.get_tightbbox(FigureCanvasAgg(axes.figure).get_renderer())
    page = axes.figure.bbox_inches.padded(0.02)
    assert page.contains(*used.min) and page.contains(*used.max)


def test_labels_are_literal():
    svg = draw("example", None, Names(), words="_$a$ <b>\x0b")["only"].svg
    texts = {text.strip() for text in ElementTree.fromstring(svg).itertext()}
    assert {"_$a$ <b>", "_$a$ <b> 0"} <= texts


def test_personal_settings_neither_change_a_figure_nor_are_changed():
    plain = draw("example", None, Names())
    with matplotlib.rc_context({"axes.grid": True, "font.size": 30}):
        assert draw("example", None, Names()) == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_a_wrong_kind_or_option_is_named():
    with pytest.raises(UserError, match="Did you mean 'example'"):
        draw("exampel", None, Names())
    with pytest.raises(UserError, match="'colour'"):
        draw("example", None, Names(), colour="red")
    with pytest.raises(UserError, match="no option 'names'"):
        draw("example", None, Names(), names="mine")
    with pytest.raises(UserError, match="Did you mean 'models'"):
        draw("fit", None, Names(), modles="all")
