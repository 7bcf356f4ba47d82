"""Fill a page's template with results."""

from dataclasses import asdict, replace
from typing import Any

from jinja2 import FileSystemBytecodeCache
from pydantic import TypeAdapter

from crossexam import store
from crossexam.config.scenario import Scenario, Study
from crossexam.figures.names import Picture
from crossexam.pages import downloads, provenance
from crossexam.pages.cases import Case
from crossexam.pages.plan import Part, Sheet
from crossexam.pages.writing import write


def main(settings: str, text: str) -> list[str]:
    given = store.load_json(settings)
    sheet = TypeAdapter(Sheet).validate_python(given["sheet"])
    cases: dict[str, Case | None] = dict.fromkeys(sheet.parts)
    records = {}
    for role, part in sheet.parts.items():
        if part:
            case = load_case(part, **given["roles"][role])
            rows = None if part.is_study else store.load(f"{part.folder}/data.pickle")
            records[part.folder] = provenance.record(case, rows)
            offered = None if rows is None else downloads.offer(sheet, case.scenario, rows)
            cases[role] = replace(case, download=offered)

    made = {"versions": provenance.versions(), "records": list(records.values())}
    # Compiling the templates is most of this step, so Jinja keeps them, as Python does its .pyc.
    compiled = FileSystemBytecodeCache(pattern=f"crossexam-{given['code']}-%s")
    written, notices = write(sheet, cases, given["values"] | {"made": made}, compiled)
    store.save_json(text, {format: asdict(each) for format, each in written.items()})
    if not notices or (sheet.instructor and not sheet.draft):  # the students' copy says the same
        return []
    edition = f", edition {sheet.edition}" if sheet.edition else ""
    return [f"{sheet.name}{edition}: {' '.join(notices)}"]


def load_case(part: Part, scenario: dict[str, Any], study: dict[str, Any] | None) -> Case:
    figures = {
        name: {each["name"]: Picture(**each) for each in store.load_json(part.figure_file(name))}
        for name in part.figures
    }
    return Case(
        part.name.partition("@")[0],
        Scenario.model_validate(scenario),
        store.load_json(f"{part.folder}/summary.json"),
        figures,
        Study.model_validate(study) if study else None,
    )
