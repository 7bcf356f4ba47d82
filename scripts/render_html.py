"""Have Quarto make the body of a web page."""

from crossexam import store
from crossexam.build.console import say
from crossexam.pages.quarto import find_quarto
from crossexam.pages.rendering import render
from crossexam.pages.state import Written


def main(settings: str, text: str, body: str) -> list[str]:
    source = store.load_json(text)["html"]
    template = store.load_json(settings)["template"]
    html, notices = render(find_quarto(say), Written(**source), "html", template)
    store.save_json(body, {"written": source | {"text": html.decode()}, "template": template})
    return notices
