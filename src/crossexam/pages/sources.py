"""Where templates are, and what the header at the top of one asks for."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, ValidationError

from crossexam.config.fields import Settings
from crossexam.config.load import describe
from crossexam.errors import UserError

OWN = Path("templates")  # in the course folder; searched first
SHIPPED = Path(__file__).parents[1] / "workflow" / "templates"
ORIGINAL = "crossexam/"  # a name that starts so skips the course's own file
SUFFIX = ".qmd.j2"

_HEADER = re.compile(r"\A---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_COMMENT = re.compile(r"\{# .*?#\}", re.DOTALL)
_EXTENDS = re.compile(r"""\{%-?\s*extends\s+["'](.+?)["']""")
_USES = re.compile(
    r"""\{%-?\s*(?:extends|include|import|from)\s+(?:["']([^"']+)["']\s*(?=[-%a-z]))?"""
)


class Role(Settings):
    """A part that a scenario or a study plays on a page."""

    default: str | None = None  # who plays it if the config does not say
    required: bool = False  # otherwise the template must allow for its being none
    figures: dict[str, dict[str, Any] | None] = Field({})  # name -> kind and options


class Header(Settings):
    title: str | None = None
    summary: str | None = None  # a line under the title, and on the index
    answers: bool = False  # there is an instructor's copy
    public: list[str] = Field([])  # hashes of data that any reader may download
    scenarios: dict[str, Role] = Field({})
    studies: dict[str, Role] = Field({})


def locate(name: str) -> Path | None:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        return None
    folders = [SHIPPED] if name.startswith(ORIGINAL) else [OWN, SHIPPED]
    paths = (folder / name.removeprefix(ORIGINAL) for folder in folders)
    return next((path for path in paths if path.is_file()), None)


def template_names() -> list[str]:
    paths = [*OWN.glob(f"*{SUFFIX}"), *SHIPPED.glob(f"*{SUFFIX}")]
    return sorted({path.name.removesuffix(SUFFIX) for path in paths})


def read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path}: save this file as UTF-8 text.") from None


def body(path: Path) -> str:
    """The template with a comment in place of its header, so that lines keep their numbers."""
    return _HEADER.sub(lambda head: "{# " + "\n" * (head[0].count("\n") - 1) + " #}\n", read(path))


def lineage(name: str) -> list[Path]:
    """A template, the one that it extends, and so on."""
    paths: list[Path] = []
    while path := locate(name):
        if path in paths:
            raise UserError(f"{path}: it extends itself. To build on ours, use '{ORIGINAL}{name}'.")
        paths.append(path)
        if not (parent := _EXTENDS.search(_COMMENT.sub("", read(path)))):
            break
        name = parent[1]
    return paths


def files_used(*names: str) -> list[Path]:
    """These templates and all that they extend, include or import."""
    found: list[Path] = []
    waiting = list(names)
    while waiting:
        if (path := locate(waiting.pop())) and path not in found:
            found.append(path)
            used = _USES.findall(read(path))
            if "" in used:  # a name that is worked out could be any
                return sorted([*OWN.rglob("*.*"), *SHIPPED.rglob("*.*")])
            waiting += used
    return found


def where(template: str, words: str) -> str:
    """The file and line where a page's template has these words, or else its file."""
    paths = files_used(template + SUFFIX)
    for path in paths if words else ():
        before, found, _ = path.read_bytes().partition(words.encode())
        if found:
            return f"{path}, line {len((before + found[:1]).splitlines())}"
    return str(locate(template + SUFFIX))


def header_of(template: str) -> Header:
    """A template's header, laid over those of the templates that it extends."""
    merged: dict[str, Any] = {}
    for path in reversed(lineage(template + SUFFIX)):
        merged = _overlay(merged, _own_header(path).model_dump(exclude_unset=True))
    return Header(**merged)


def _overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = [key for key in over if isinstance(over[key], dict) and isinstance(under.get(key), dict)]
    return under | over | {key: _overlay(under[key], over[key]) for key in both}


def _own_header(path: Path) -> Header:
    head = _HEADER.match(read(path))
    try:
        given = yaml.safe_load(head[1]) if head else None
        return Header.model_validate(given or {})
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 2 if error.problem_mark else 1
        raise UserError(f"{path}, line {line}: {error.problem}.") from None
    except ValidationError as error:
        raise UserError(_header_mistake(path, error, given)) from None


def _header_mistake(path: Path, error: ValidationError, given: Any) -> str:
    fault = error.errors()[0]
    problem = describe(fault, given)
    text, place = read(path), 0
    for key in [*fault["loc"], *re.findall("unknown key '(.*?)'", problem)]:
        place = max(place, text.find(f"{key}:", place))
    line = text.count("\n", 0, place) + 1
    return f"{path}, line {line}: {problem}"
