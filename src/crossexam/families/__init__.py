"""Distributions for the outcome. Each file here is one family, named after the file."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from crossexam.errors import require

if TYPE_CHECKING:  # checking a config must not load SciPy
    from crossexam.families.base import Family


def family_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]


@cache
def family_named(name: str) -> Family:
    require(name, family_names(), "There is no family")
    return import_module(f"{__name__}.{name}").FAMILY
