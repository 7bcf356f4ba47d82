"""Write the front page of a folder of pages."""

from typing import Any

from crossexam.pages import shelf, site


def main(page: str, **values: Any) -> None:
    shelf.place(page, site.index_page(stamp=shelf.stamp(page), **values).encode())
