"""Fill a page's template with results, which gives Quarto's source for each format."""

import pandas as pd
from jinja2 import BytecodeCache

from crossexam.pages import downloads, provenance, sources
from crossexam.pages.cases import Case
from crossexam.pages.environment import environment, naming_mistakes
from crossexam.pages.overrides import check_overrides
from crossexam.pages.plan import Part, Sheet
from crossexam.pages.state import PageState, Written
from crossexam.pages.text import to_quarto
from crossexam.pages.theme import LAYOUT, PARTS


def cast(sheet: Sheet, part: Part, summary: dict, figures: dict, rows: pd.DataFrame | None) -> Case:
    """Public data are known by their hash, so that whatever takes their place is private."""
    scenario, record = part.scenario, provenance.record(part, rows)
    public = scenario.data.simulate or sheet.page.downloads or record["data"] in sheet.header.public
    download = downloads.offer(scenario, rows) if public and rows is not None else None
    return Case(record["name"], scenario, summary, figures, part.study, download, record)


def write(
    sheet: Sheet, cases: dict[str, Case | None], values: dict, compiled: BytecodeCache | None = None
) -> tuple[dict[str, Written], list[str]]:
    """The sources by format, and the notices."""
    page, template = PageState(sheet), sheet.page.template + sources.SUFFIX
    records = {str(case.record): case.record for case in cases.values() if case}
    made = {"versions": provenance.versions(), "records": list(records.values())}
    sandbox = environment(page=page, notice=page.notice, made=made, **values, **cases)
    sandbox.bytecode_cache = compiled
    written = {}
    with naming_mistakes():
        check_overrides(sandbox, template)
        parts = vars(sandbox.get_template(PARTS).module)
        sandbox.globals.update({name: part for name, part in parts.items() if name[0] != "_"})
        for format in ("html", "pdf"):
            written[format] = page.start(format, template)
            body = sandbox.get_template(template).render()
            written[format].text = to_quarto(sandbox.get_template(LAYOUT).render(body=body))
    return written, list(page.notices)
