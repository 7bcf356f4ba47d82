"""Functions that templates may call, or use as filters. Each module here may add some."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any, TypeVar

Helper = TypeVar("Helper", bound=Callable[..., Any])
_HELPERS: dict[str, Callable[..., Any]] = {}


def helper(function: Helper) -> Helper:
    _HELPERS[function.__name__] = function
    return function


def all_helpers() -> dict[str, Callable[..., Any]]:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return _HELPERS
