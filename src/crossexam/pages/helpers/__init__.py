"""What templates may call, or use as a filter: each public function of a module here."""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from crossexam.figures import titles


def all_helpers() -> dict[str, Callable]:
    names = [module.name for module in pkgutil.iter_modules(__path__, f"{__name__}.")]
    return {
        name: value
        for module in [titles, *map(import_module, names)]
        for name, value in vars(module).items()
        if name[0] != "_" and getattr(value, "__module__", None) == module.__name__
    }
