"""The settings of each job that makes pages. A job is told what it uses and no more, so that
an edit reruns only the jobs that it affects."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from crossexam import store
from crossexam.config.project import Config
from crossexam.figures.names import Names
from crossexam.pages import sources, theme
from crossexam.pages.plan import PUBLIC, Part, Sheet
from crossexam.pages.shelf import CACHE, stamp

Job = tuple[str, dict[str, Any]]  # a settings file, and what it holds


def targets(config: Config, sheets: list[Sheet]) -> list[str]:
    pages = [f"{sheet.path}.{format}" for sheet in sheets for format in config.formats]
    return pages + [f"{folder}/index.html" for folder in folders(sheets)]


def folders(sheets: list[Sheet]) -> list[str]:
    return list(dict.fromkeys([PUBLIC, *(sheet.folder for sheet in sheets)]))


def jobs(config: Config, sheets: list[Sheet]) -> dict[str, dict[str, Any]]:
    web = _digests([*theme.web_files(), *theme.images().values()])
    quarto = {format: _digests(theme.quarto_files(format).values()) for format in ("html", "pdf")}
    site = {folder: _site(config, sheets, folder) | {"files": web} for folder in folders(sheets)}
    found = {f"{CACHE}/{folder}/index.site.json": value for folder, value in site.items()}
    for sheet in sheets:
        found.update(_figure_jobs(config, sheet))
        found[f"{CACHE}/{sheet.path}.write.json"] = _writing(config, sheet)
        for format, files in quarto.items():
            rendering = {"template": sheet.template, "files": files}
            found[f"{CACHE}/{sheet.path}.{format}.json"] = rendering
    return found


def _figure_jobs(config: Config, sheet: Sheet) -> Iterator[Job]:
    for part in sheet.filled:
        given = _settings_of(config, part)
        names = Names.of(given["scenario"], given["study"].labels if part.is_study else None)
        for name, request in part.figures.items():
            path = part.figure_file(name).removesuffix(".json") + ".settings.json"
            yield path, {"request": request, "names": names}


def _settings_of(config: Config, part: Part) -> dict[str, Any]:
    study = config.studies[part.name] if part.is_study else None
    return {"study": study, "scenario": config.scenarios[study.scenario if study else part.name]}


def _writing(config: Config, sheet: Sheet) -> dict[str, Any]:
    templates = sources.files_used(sheet.template + sources.SUFFIX, theme.LAYOUT, theme.PARTS)
    return {
        "sheet": sheet,
        "roles": {role: _settings_of(config, part) for role, part in sheet.parts.items() if part},
        "values": {
            "course": config.course,
            "theme": {"accent": theme.readable(config.theme.accent), "paper": config.theme.paper},
            "stamp": stamp(f"{sheet.path}.pdf"),
        },
        "files": _digests(templates),
    }


def _site(config: Config, sheets: list[Sheet], folder: str) -> dict[str, Any]:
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
            {"name": each.name, "title": each.title, "summary": each.summary, "draft": each.draft}
            for each in sheets
            if each.folder == folder
        ],
    }


def _digests(paths: Iterable[Path]) -> list[tuple[str, str]]:
    return [(path.name, store.digest(path)) for path in paths]
