"""Which pages a config asks for, who plays each role on them, and which figures they need."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from crossexam.config.project import Config, Page
from crossexam.errors import UserError, did_you_mean
from crossexam.pages import sources
from crossexam.pages.sources import Header, Role

PUBLIC, PRIVATE = "reports", "instructor"


@dataclass(frozen=True)
class Part:
    """A role, filled."""

    name: str  # of the scenario or the study
    is_study: bool
    figures: dict[str, dict[str, Any]]  # the template's name -> kind and options

    @property
    def folder(self) -> str:
        return f"results/_studies/{self.name}" if self.is_study else f"results/{self.name}"

    def figure_file(self, name: str) -> str:
        """Named for what it holds, so that pages which ask for the same figures share them."""
        request = self.figures[name]
        options = hashlib.sha256(json.dumps(request, sort_keys=True, default=str).encode())
        return f"{self.folder}/figures/{request['kind']}-{options.hexdigest()[:8]}.json"


@dataclass(frozen=True)
class Sheet:
    """One copy of a page: for students or the instructor, in one edition."""

    name: str
    template: str
    title: str
    summary: str | None
    parts: dict[str, Part | None]  # by role
    downloads: bool
    public: list[str]
    draft: bool
    edition: str | None
    instructor: bool

    @property
    def folder(self) -> str:
        return str(PurePosixPath(PRIVATE if self.instructor else PUBLIC, self.edition or ""))

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}"

    @property
    def filled(self) -> list[Part]:
        return [part for part in self.parts.values() if part]


def sheets(config: Config) -> list[Sheet]:
    """A draft is built for the instructor alone."""
    found = []
    for name, page in config.pages.items():
        header = _header(name, page)
        readers = [True] if page.draft else [False, True] if header.answers else [False]
        for edition in [None] if page.draft else [None, *config.editions]:
            found += [_sheet(name, header, config, edition, reader) for reader in readers]
    return found


def _header(name: str, page: Page) -> Header:
    if not sources.locate(page.template + sources.SUFFIX):
        raise UserError(
            f"config.yaml: pages.{name}.template: there is no template '{page.template}'. "
            + did_you_mean(page.template, sources.template_names())
        )
    return sources.header_of(page.template)


def _sheet(name: str, header: Header, config: Config, edition: str | None, private: bool) -> Sheet:
    page, key = config.pages[name], f"config.yaml: pages.{name}"
    scenarios = _cast(f"{key}.scenarios", header.scenarios, page.scenarios, config.scenarios)
    studies = _cast(f"{key}.studies", header.studies, page.studies, config.studies)
    roles = header.scenarios | header.studies
    parts: dict[str, Part | None] = dict.fromkeys(roles)
    for role, player in (scenarios | studies).items():
        figures = {k: {"kind": k, **(given or {})} for k, given in roles[role].figures.items()}
        copy = f"{player}@{edition}" if edition and role in scenarios else player
        parts[role] = Part(copy, role in studies, figures)
    titles = [
        page.title,
        header.title,
        *(config.studies[study].title for study in studies.values()),
        *(config.scenarios[scenario].title for scenario in scenarios.values()),
    ]
    title = " ".join(next(filter(None, titles), name).split())
    return Sheet(
        name,
        page.template,
        title,
        header.summary,
        parts,
        page.downloads,
        header.public,
        page.draft,
        edition,
        private,
    )


def _cast(key: str, roles: dict[str, Role], given: dict[str, str], known: dict) -> dict[str, str]:
    for role in given:
        if role not in roles:
            hint = did_you_mean(role, roles) if roles else "It has none."
            raise UserError(f"{key}: the template has no role '{role}'. {hint}")
    cast = {role: given.get(role, wanted.default or "") for role, wanted in roles.items()}
    for role, player in cast.items():
        if roles[role].required and player not in known:
            raise UserError(f"{key}.{role}: the template needs this role to be filled.")
    return {role: player for role, player in cast.items() if player in known}
