"""The analysis page's answer, as plain text."""

import re
import textwrap
from types import SimpleNamespace
from typing import Any

from crossexam.figures.names import Names
from crossexam.pages.environment import environment
from crossexam.pages.text import markup, to_plain

WIDTH = 88
VERBATIM = markup("|")
GLUE = "\0"  # stands for a space that must not end a line


def verdict_text(summary: dict[str, Any], file: str | None = None) -> str:
    """With `file`, the data's path as typed, the advice comes as a command too."""
    return answer_text(SimpleNamespace(summary=summary, names=Names()), file=file, python=False)


def answer_text(case: Any, *, file: str | None, python: bool) -> str:
    template = environment().get_template("crossexam/answer/terminal.j2")
    lines = template.render(case=case, file=file, python=python).split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(wrapped, lines))).strip()


def wrapped(line: str) -> str:
    # A column's name must not be able to send commands to the terminal.
    text = re.sub(r"[\0-\x1f\x7f-\x9f]", "\ufffd", to_plain(line.replace(markup("`"), "")))
    if line.startswith(VERBATIM):
        return text[1:]
    indent = " " * (len(text) - len(text.lstrip(" -")))
    text = text.replace(" ± ", f"{GLUE}±{GLUE}")
    text = textwrap.fill(text, WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return text.replace(GLUE, " ")
