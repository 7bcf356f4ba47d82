"""Numbers and lists as a sentence needs them."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from crossexam.checks.checking import LEVEL
from crossexam.errors import UserError
from crossexam.pages.text import markup, to_plain

MISSING = "n/a"
WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEX = {"\\": r"{\backslash}", "^": r"{\wedge}", "~": r"{\sim}"}


def num(value: float | None, places: int = 2, apart: float | Sequence[float] = ()) -> str:
    """1,234.50. More places are shown if rounding would reach or cross a value in `apart`."""
    if value is None or not math.isfinite(value):
        return MISSING
    limits = apart if isinstance(apart, Sequence) else [apart]
    while any(_side(round(value, places), limit) != _side(value, limit) for limit in limits):
        places += 1
    if abs(value) >= 1e12 or places > 8:
        return _minus(f"{value:.3g}" if abs(value) < 1e-4 or places <= 8 else repr(float(value)))
    return _minus(f"{round(value, places):z,.{max(places, 0)}f}")


def sig(value: float | None, digits: int = 3, apart: float | Sequence[float] = ()) -> str:
    """Significant digits, for a number of any size. Whole numbers are left whole."""
    if not value or not math.isfinite(value) or value == round(value):
        return num(value, 0)
    return num(value, max(0, digits - 1 - math.floor(math.log10(abs(value)))), apart)


def signed(value: float | None, places: int = 1, apart: float | Sequence[float] = ()) -> str:
    """+7.4 or −7.4, but 0.0."""
    text = num(value, places, apart)
    return f"+{text}" if value and value > 0 and re.search("[1-9]", text) else text


def percent(share: float | None, places: int = 0, apart: float | Sequence[float] = ()) -> str:
    """47% for 0.468. Only none is 0% and only all is 100%. `apart` holds shares too."""
    if share is None or not math.isfinite(share):
        return MISSING
    limits = [0, 1, *(apart if isinstance(apart, Sequence) else [apart])]
    return num(round(100 * share, 10), places, [round(100 * each, 10) for each in limits]) + "%"


def pvalue(p: float | None, level: float = LEVEL) -> str:
    """0.47 or 0.003; never rounded to 0, to 1 or to either side's `level`."""
    if p in (0, 1):
        return num(p, 0)
    return num(p, 2 if p is None or 0.1 <= p <= 0.99 else 3, (0, level, 1 - level, 1))


def plural(count: float, one: str, many: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{sig(count)} {agree(count, one, many)}"


def agree(count: float, one: str, many: str | None = None) -> str:
    """The word alone: 'row' or 'rows', 'fails' or 'fail'."""
    return one if count == 1 else (f"{one}s" if many is None else many)


def spelt(count: int) -> str:
    """'no', 'one' ... 'nine', '10'."""
    return WORDS[count] if 0 <= count < len(WORDS) else num(count, 0)


def series(items: Iterable[object], last: str = "and") -> str:
    """'a, b and c'."""
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def through(items: Iterable[object], macro: Callable, *before: object) -> list[str]:
    """Jinja's `map` takes only filters. Each item is the macro's last argument."""
    return [macro(*before, item) for item in items]


def upfirst(text: str) -> str:
    """Start a sentence. Unlike Jinja's `capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def code(text: object) -> str:
    return markup("`") + to_plain(text) + markup("`")


def bold(text: object) -> str:
    return markup("**") + str(text).strip() + markup("**")


def tex(text: object) -> str:
    """Words for use inside a formula. TeX's own signs stand between the pieces of text."""
    pieces = re.split(r"([\\^~_%&#${}])", " ".join(to_plain(text).split()))
    return "".join(
        markup(_TEX.get(piece, f"\\{piece}"))
        if odd % 2
        else markup("\\text{") + piece + markup("}")
        for odd, piece in enumerate(pieces)
        if piece
    )


def exp(value: float | None) -> float | None:
    return None if value is None else math.exp(value)


def log(value: float | None, base: float = math.e) -> float | None:
    if value is not None and value <= 0:
        raise UserError(f"{value:g} has no logarithm.")
    return None if value is None else math.log10(value) if base == 10 else math.log(value, base)


def _side(value: float, limit: float) -> int:
    return int(value > limit) - int(value < limit)


def _minus(text: str) -> str:
    return text.replace("-", "−")
