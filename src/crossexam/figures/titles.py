"""What a check is called, in a figure and in a sentence alike."""

from typing import Any

from crossexam.figures.names import Names


def check_title(names: Names, model: str, key: str, check: dict[str, Any]) -> str:
    """The config's title, or else the quantity's own with its settings."""
    title = check["title"]
    if check["threshold"] is not None:
        title = f"{title.removesuffix(' a threshold')} {check['threshold']:,.10g}"
    if check["by"]:
        title = f"{title} by {names.label(check['by'])}"
    return names.check(model, key, title)
