"""Have Quarto and Typst make a PDF."""

from crossexam import store
from crossexam.build.console import say
from crossexam.errors import listed
from crossexam.pages import shelf
from crossexam.pages.glyphs import missing_characters
from crossexam.pages.quarto import find_quarto
from crossexam.pages.rendering import render
from crossexam.pages.state import Written


def main(settings: str, text: str, pdf: str) -> list[str]:
    written, quarto = Written(**store.load_json(text)["pdf"]), find_quarto(say)
    content, notices = render(quarto, written, "pdf", store.load_json(settings)["template"])
    if missing := missing_characters(quarto, written):
        notices.append(
            f"{pdf} shows a box in place of {listed(missing, most=10)}: no font here has "
            "them. Install one that does, delete the PDF and build again."
        )
    shelf.place(pdf, content)
    return notices
