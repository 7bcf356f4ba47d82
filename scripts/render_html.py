"""Have Quarto make the body of a web page."""

from dataclasses import replace

from crossexam import store
from crossexam.pages.rendering import render


def main(text: str, body: str) -> list[str]:
    written = store.load(text)["html"]
    html, notices = render(written, "html")
    store.save(body, replace(written, text=html.decode()))
    return notices
