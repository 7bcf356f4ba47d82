"""Fill a page's template with results, which gives Quarto's source for each format."""

from typing import Any

from jinja2 import BytecodeCache

from crossexam.pages import sources
from crossexam.pages.cases import Case
from crossexam.pages.environment import environment, naming_mistakes
from crossexam.pages.overrides import check_overrides
from crossexam.pages.plan import Sheet
from crossexam.pages.state import PageState, Written
from crossexam.pages.text import to_quarto
from crossexam.pages.theme import LAYOUT, PARTS


def write(
    sheet: Sheet,
    cases: dict[str, Case | None],
    values: dict[str, Any],
    compiled: BytecodeCache | None = None,
) -> tuple[dict[str, Written], list[str]]:
    """The sources by format, and the notices."""
    page = PageState(sheet)
    sandbox = environment(page=page, notice=page.notice, **values, **cases)
    sandbox.bytecode_cache = compiled
    written = {}
    with naming_mistakes():
        check_overrides(sandbox, sheet.template + sources.SUFFIX)
        parts = vars(sandbox.get_template(PARTS).module)
        sandbox.globals.update({name: part for name, part in parts.items() if name[0] != "_"})
        for format in ("html", "pdf"):
            written[format] = page.start(format)
            body = sandbox.get_template(sheet.template + sources.SUFFIX).render()
            written[format].text = to_quarto(sandbox.get_template(LAYOUT).render(body=body))
    return written, list(page.notices)
