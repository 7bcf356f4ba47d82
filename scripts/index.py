"""Write the front page of a folder of pages."""

from crossexam import store
from crossexam.pages import shelf, site


def main(settings: str, page: str) -> None:
    html = site.index_page(stamp=shelf.stamp(page), **store.load_json(settings))
    shelf.place(page, html.encode())
