"""Cross-examine regression models: `crossexam.check(data, "y ~ x", "y ~ x + z")`."""

import importlib

from crossexam.errors import UserError

# A subpackage is called check too. Loaded any later, it would take the function's place.
importlib.import_module("crossexam.check")

from crossexam.api import check  # noqa: E402

__all__ = ["UserError", "check"]
