"""Put a page's body, figures and navigation into one file."""

from pathlib import Path

from crossexam import store
from crossexam.pages import shelf, site
from crossexam.pages.state import Written


def main(settings: str, body: str, page: str) -> None:
    rendered, given = Written(**store.load_json(body)), store.load_json(settings)
    html = site.web_page(rendered, name=Path(page).stem, stamp=shelf.stamp(page), **given)
    shelf.place(page, html.encode())
