"""`crossexam check`: from a data file and some formulas to verdicts and a report."""

import os
import re
import shlex
import shutil
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from crossexam import store
from crossexam.build.folder import lock_folder
from crossexam.cli.init import add_missing, runnable_folder
from crossexam.cli.launch import build
from crossexam.config.load import validated
from crossexam.config.project import Config
from crossexam.config.scenario import ModelSpec
from crossexam.errors import UserError, require
from crossexam.families import family_named, family_names
from crossexam.formula.syntax import read_formula

HEADER = """\
# Edit this file, then run `snakemake` in this folder. Once you have edited it,
# `crossexam check` will not replace it. Fingerprint as written: {}
"""
MODEL_KEYS = [
    key for key in ModelSpec.model_fields if key not in ("formula", "priors", "fitted", "checks")
]
EARLIER = Path("earlier")


def add_file_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--sheet", help="of a workbook")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the file's decimal mark: . or ,")


def add_arguments(check: ArgumentParser) -> None:
    add = check.add_argument
    add("data", type=Path, help="a CSV, TSV, Excel, Parquet, .rds, Stata or SPSS file")
    add(
        "formulas",
        nargs="+",
        metavar="formula",
        help="as in R, in single quotes: 'y ~ x + `Exam Score`'. A model's own settings follow "
        f"semicolons: 'y ~ x; family: poisson; inflation: ~ x'. They are {', '.join(MODEL_KEYS)}",
    )
    add("--family", default="gaussian", help=f"{', '.join(family_names())}; default: gaussian")
    groups, time = check.add_mutually_exclusive_group(), check.add_mutually_exclusive_group()
    about = "rows with the same value may be alike; can be repeated; default: found in the file"
    groups.add_argument("--group", dest="groups", action="append", metavar="COLUMN", help=about)
    about = "take no column for groups"
    groups.add_argument("--no-groups", dest="groups", action="store_const", const=[], help=about)
    about = "what orders the rows, within a group; default: found in the file"
    time.add_argument("--time", metavar="COLUMN", help=about)
    about = "take no column for time"
    time.add_argument("--no-time", dest="time", action="store_const", const=False, help=about)
    add("--no-repair", dest="repair", action="store_false", help="do not search for a better model")
    add_file_options(check)
    add("--out", type=Path, metavar="DIR", help="default: the file's name + -check")
    add("--pdf", action="store_true", help="write a PDF besides the web page")
    add("--appendix", action="store_true", help="write a PDF with all that the web page folds away")


def run(data: Path, out: Path | None, **options: Any) -> None:
    if not data.is_file():
        raise UserError(f"There is no file {data}. The data file comes first, then the formulas.")
    folder = out or Path(f"{data.stem}-check")
    from_folder = os.path.relpath(data.parent.resolve() / data.name, folder.resolve())
    config = config_for(data if data.is_absolute() else Path(from_folder), **options)
    scenario = validated(Config, config).scenarios["analysis"]
    if edited(folder / "config.yaml"):
        raise UserError(
            f"{folder / 'config.yaml'} has been edited, so it was left alone. Build it as it "
            f"stands with `cd {shlex.quote(str(folder))} && snakemake`, or choose another --out."
        )

    add_missing(folder, runnable_folder())
    with chdir(folder):
        lock_folder()
        with keeping_the_last_report(folder):
            text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=sys.maxsize)
            store.write("config.yaml", signed(text).encode())
            if build() is None:
                sys.exit(1)

    from crossexam.pages.cases import Case
    from crossexam.pages.terminal import answer_text

    summary = store.load_json(folder / "results/analysis/summary.json")
    print(answer_text(Case("analysis", scenario, summary, personal=True), python=False))
    print("\nReport:", *(folder / f"reports/analysis.{kind}" for kind in config["formats"]))


def config_for(
    file: Path, formulas: list[str], family: str, pdf: bool, appendix: bool, **options: Any
) -> dict[str, Any]:
    """The models come last, so that one more can be added at the end of the file."""
    given = {key: value for key, value in options.items() if value is not None}
    data = {"file": file.as_posix()} | {k: given.pop(k) for k in ("sheet", "decimal") if k in given}
    models = {f"model_{i}": read_model(text, family) for i, text in enumerate(formulas, start=1)}
    config: dict[str, Any] = {"formats": ["html", "pdf"] if pdf or appendix else ["html"]}
    config["personal"] = True  # so it shows single rows, and is never published
    if appendix:
        page = {"template": "analysis", "scenarios": {"analysis": "analysis"}, "appendix": True}
        config["pages"] = {"analysis": page}
    scenario = {"title": file.name, "data": data, **given, "models": models}
    return config | {"scenarios": {"analysis": scenario}}


def read_model(text: str, family: str) -> dict[str, Any]:
    """'y ~ x; family: poisson' as a model's settings. A semicolon within quotes is only text."""
    formula, *settings = re.findall(r"""(?:`[^`]*`|"[^"]*"|'[^']*'|[^;])+""", text) or [""]
    model: dict[str, Any] = {}
    for setting in filter(str.strip, settings):
        if not (found := re.fullmatch(r"(?s)\s*(\w+)\s*[:=]\s*(.*\S)\s*", setting)):
            raise UserError(f"After the semicolon in '{text}', give a setting: 'family: poisson'.")
        key, value = found.groups()
        require(key, MODEL_KEYS, "A model has no setting")
        if key in model:
            raise UserError(f"'{text}' gives {key} twice.")
        if key == "levels" and not value.startswith("["):
            value = f"[{value}]"
        try:
            nested = key in ("censored", "levels")
            model[key] = yaml.load(value, yaml.BaseLoader) if nested else value
        except yaml.YAMLError:
            example = "{below: 0}" if key == "censored" else "[low, middle, high]"
            raise UserError(f"In '{text}', write it like '{key}: {example}'.") from None
    model = {"formula": formula.strip(), "family": family} | model
    family_named(model["family"])
    read_formula(model["formula"])
    return model


@contextmanager
def keeping_the_last_report(folder: Path) -> Iterator[None]:
    """Copy the report and its config to earlier/N first. The copy goes if neither then changes."""
    before = report_in(Path("reports"))
    if not before or any(before.items() <= report_in(kept).items() for kept in EARLIER.glob("*/")):
        yield
        return
    copy = next(path for number in count(1) if not (path := EARLIER / str(number)).exists())
    config = Path("config.yaml")
    settings = config.read_bytes() if config.exists() else b""
    for name, content in (before | {config.name: settings}).items():
        store.write(copy / name, content)
    try:
        yield
    finally:
        if report_in(Path("reports")) == before and config.read_bytes() == settings:
            shutil.rmtree(copy if len(list(EARLIER.iterdir())) > 1 else EARLIER)
        else:
            store.write(EARLIER / ".gitignore", b"*\n")  # as reports/ is ignored
            print(f"The earlier report and its config are kept in {folder / copy}.\n")


def report_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("analysis.*")}


def signed(body: str) -> str:
    return HEADER.format(store.fingerprint(repr(body))) + body


def edited(config: Path) -> bool:
    if not config.exists():
        return False
    text = config.read_text(encoding="utf-8", errors="replace")
    return text != signed(text.split("\n", HEADER.count("\n"))[-1])
