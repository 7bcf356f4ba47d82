"""A browser, and pages made in process from a few lines of template."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from crossexam.config.project import Config, completed
from crossexam.pages import jobs, plan
from crossexam.pages.cases import Case
from crossexam.pages.writing import write

SCENARIO = {"data": {"values": {"y": [1, 2, 4]}}, "models": {"m": {"formula": "y ~ 1"}}}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield found
        found.close()


class Desk:
    """A course folder, as the working directory, with one page and no statistics."""

    def template(self, text, name="mine"):
        Path("templates").mkdir(exist_ok=True)
        Path(f"templates/{name}.qmd.j2").write_text(text, encoding="utf-8")

    def config(self, page=None, **settings):
        pages = {"mine": {"template": "mine", **(page or {})}}
        given = {"scenarios": {"one": SCENARIO}, "pages": pages, **settings}
        return completed(Config.model_validate(given))

    def write(self, text, config=None, copy=0, **values):
        """The page's sources by format, and its notices."""
        self.template(text)
        config = config or self.config()
        sheets = plan.sheets(config)
        sheet, settings = sheets[copy], jobs.jobs(config, sheets)
        self.site = settings[f"results/_pages/{sheet.folder}/index.site.json"]
        cases = {
            role: part and Case(part.name, config.scenarios[part.name], {})
            for role, part in sheet.parts.items()
        }
        values |= settings[f"results/_pages/{sheet.path}.write.json"]["values"]
        return write(sheet, cases, {}, values | {"made": {"versions": {}, "records": []}})


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk()
