"""Cross-examine regression models: `crossexam.check(data, "y ~ x", "y ~ x + z")`."""

from crossexam.api import check
from crossexam.errors import UserError

__all__ = ["UserError", "check"]
