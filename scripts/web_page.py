"""Put a page's body, figures and navigation into one file."""

from pathlib import Path
from typing import Any

from crossexam import store
from crossexam.pages import shelf, site


def main(body: str, page: str, **values: Any) -> None:
    html = site.web_page(store.load(body), name=Path(page).stem, stamp=shelf.stamp(page), **values)
    shelf.place(page, html.encode())
