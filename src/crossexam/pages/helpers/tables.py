"""Rows of cells as a Markdown table."""

import re
from collections.abc import Iterable, Sequence

from crossexam.errors import UserError
from crossexam.figures.names import one_line
from crossexam.pages.helpers.formats import MISSING
from crossexam.pages.text import markup, to_plain

_NUMBER = re.compile(rf"[*<>≤≥ ]*[−+-]?\d[\d.,%e−+±/()* ]*(to .*)?|{MISSING}|")
_RULES = {"l": ":--", "r": "--:", "c": ":-:"}


def pipe_table(header: Sequence[object], rows: Iterable[Iterable[object]], align: str = "") -> str:
    """`align` has a letter for each column, l, c or r. Left out, numbers go to the right."""
    head, *cells = [[one_line(str(cell)) for cell in row] for row in [header, *rows]]
    for row in cells:
        if len(row) != len(head):
            raise UserError(f"a row of this table has {len(row)} cells, its header {len(head)}.")
    align = align or "l" + "".join(_side([row[i] for row in cells]) for i in range(1, len(head)))
    rule, bar = [markup(_RULES[letter]) for letter in align], markup("|")
    return "\n".join(f"{bar} {f' {bar} '.join(row)} {bar}" for row in [head, rule, *cells])


def _side(column: list[str]) -> str:
    return "r" if all(_NUMBER.fullmatch(to_plain(cell)) for cell in column) else "l"
