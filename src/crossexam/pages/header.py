"""What the header at the top of a page's template asks for."""

import re
from pathlib import Path
from typing import Any

import yaml

from crossexam.config.fields import Settings, laid_over
from crossexam.config.load import validated
from crossexam.errors import UserError
from crossexam.pages import sources


class Role(Settings):
    """A part that a scenario or a study plays on a page."""

    default: str | None = None  # who plays it if the config does not say
    required: bool = False  # otherwise the template must allow for its being none
    figures: dict[str, dict[str, Any] | None] = {}  # name -> kind and options


class Header(Settings):
    title: str | None = None
    summary: str | None = None  # a line under the title, and on the index
    answers: bool = False  # there is an instructor's copy
    public: list[str] = []  # hashes of data that any reader may download
    scenarios: dict[str, Role] = {}
    studies: dict[str, Role] = {}


def header_of(template: str) -> Header:
    """A template's header, laid over those of the templates that it extends."""
    merged: dict[str, Any] = {}
    for path in reversed(sources.lineage(template + sources.SUFFIX)):
        merged = laid_over(merged, _own_header(path).model_dump(exclude_unset=True))
    return Header(**merged)


def _own_header(path: Path) -> Header:
    head = sources.HEADER.match(text := sources.read(path))
    try:
        return validated(Header, head and yaml.safe_load(head[1]))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 2 if error.problem_mark else 1
        raise UserError(f"{path}, line {line}: {error.problem}.") from None
    except UserError as error:
        place = 0
        for key in re.findall(r"[\w-]+", re.split("[:.] (?!unknown key)", str(error))[0]):
            place = max(place, text.find(f"{key}:", place))  # down the keys that the message names
        line = text.count("\n", 0, place) + 1
        raise UserError(f"{path}, line {line}: {error}") from None
