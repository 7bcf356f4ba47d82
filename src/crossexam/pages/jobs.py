"""Which settings and files each step uses that makes pages."""

from collections.abc import Iterator
from typing import Any

from crossexam.build.settings import Share
from crossexam.config.project import Config
from crossexam.figures.names import Names
from crossexam.pages import sources, theme
from crossexam.pages.plan import PUBLIC, Sheet
from crossexam.pages.shelf import CACHE, stamp


def targets(config: Config, sheets: list[Sheet]) -> list[str]:
    pages = [f"{sheet.path}.{format}" for sheet in sheets for format in config.formats]
    return pages + [f"{folder}/index.html" for folder in folders(sheets)]


def folders(sheets: list[Sheet]) -> list[str]:
    return list(dict.fromkeys([PUBLIC, *(sheet.folder for sheet in sheets)]))


def page_shares(config: Config, sheets: list[Sheet], code: str) -> Iterator[Share]:
    for sheet in sheets:
        for part in sheet.filled:
            for name, request in part.figures.items():
                arguments = {"request": request, "names": Names.of(part.scenario, part.study)}
                yield Share(part.figure_file(name).removesuffix(".pickle"), arguments)
        arguments = {"sheet": sheet, "values": page_values(config, sheet), "code": code}
        files = sources.files_used(sheet.page.template + sources.SUFFIX, theme.LAYOUT, theme.PARTS)
        yield Share(f"{CACHE}/{sheet.path}.write", arguments, files)
    for format in ("html", "pdf"):
        yield Share(f"{CACHE}/{format}", {}, [*theme.quarto_files(format).values()])
    for folder in folders(sheets):
        yield Share(
            f"{CACHE}/{folder}/site", site_values(config, sheets, folder), theme.web_files()
        )


def page_values(config: Config, sheet: Sheet) -> dict[str, Any]:
    look = {"accent": theme.readable(config.theme.accent), "paper": config.theme.paper}
    return {"course": config.course, "theme": look, "stamp": stamp(f"{sheet.path}.pdf")}


def site_values(config: Config, sheets: list[Sheet], folder: str) -> dict[str, Any]:
    """What the index and the pages of one folder show of each other."""
    top, _, edition = folder.partition("/")
    others = [other for other in folders(sheets) if other.startswith(f"{top}/")]
    return {
        "course": config.course,
        "accent": theme.readable(config.theme.accent),
        "formats": config.formats,
        "instructor": top != PUBLIC,
        "edition": edition,
        "editions": [] if edition else [other.partition("/")[2] for other in others],
        "pages": [
            {"name": s.name, "title": s.title, "summary": s.header.summary, "draft": s.page.draft}
            for s in sheets
            if s.folder == folder
        ],
    }
