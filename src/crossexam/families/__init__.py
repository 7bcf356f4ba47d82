"""Distributions for the outcome. Each file here is one family, named after the file."""

import pkgutil
from importlib import import_module

from crossexam.errors import require
from crossexam.families._base import Family, Linear, are_counts

__all__ = ["Family", "Linear", "are_counts", "family_named", "family_names"]


def family_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]


def family_named(name: str) -> Family:
    require(name, family_names(), "There is no family")
    return import_module(f"{__name__}.{name}").FAMILY
