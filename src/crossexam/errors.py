"""The one kind of error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """A mistake in the input. Its message is shown alone, with no traceback."""


def did_you_mean(name: str, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, or else lists some."""
    names = {str(option).lower(): str(option) for option in known}
    if nearest := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean '{names[nearest[0]]}'?"
    return f"Choose from: {listed(names.values(), most=20)}."


def listed(items: Iterable[object], most: int = 5) -> str:
    """'3, 8, 9 and 4 more': enough to find the fault without flooding the screen."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest
