"""Distributions for the outcome. Each file here is one family, named after the file."""

import pkgutil
from importlib import import_module

from crossexam.errors import UserError, did_you_mean
from crossexam.families._base import Family, Linear, are_counts

__all__ = ["Family", "Linear", "are_counts", "family_named", "family_names"]


def family_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]


def family_named(name: str) -> Family:
    if name not in family_names():
        raise UserError(f"There is no family '{name}'. {did_you_mean(name, family_names())}")
    return import_module(f"{__name__}.{name}").FAMILY
