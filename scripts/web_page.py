"""Put a page's body, figures and navigation into one file."""

from pathlib import Path

from crossexam import store
from crossexam.pages import shelf, site
from crossexam.pages.state import Written


def main(settings: str, body: str, page: str) -> None:
    rendered = store.load_json(body)
    values = store.load_json(settings) | {"name": Path(page).stem, "stamp": shelf.stamp(page)}
    html = site.web_page(Written(**rendered["written"]), rendered["template"], **values)
    shelf.place(page, html.encode())
