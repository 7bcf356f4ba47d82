"""Find the characters of a page that no font on this machine can put in its PDF."""

import re

from crossexam.pages.rendering import quarto, workshop
from crossexam.pages.state import Written

# Latin, Greek, Cyrillic, common punctuation and signs: the fonts that we bring have them all.
_SURE = re.compile(
    "[\t\n\r -~\xa0-\u024f\u0391-\u03a1\u03a3-\u03ce\u0400-\u045f\u2010-\u2027\u2080-\u2089"
    "\u2190-\u21ff\u2200-\u22ff\U000f0000-\U000f007f]"
)


def missing_characters(written: Written) -> list[str]:
    """Typst draws a box for them without a word, unless it is held to the PDF/A standard."""
    characters = set(written.text).union(*written.files.values())
    doubtful = sorted(_SURE.sub("", "".join(characters)))
    if not doubtful:
        return []
    lines = "".join(f'#"\\u{{{ord(each):x}}}"\n\n' for each in doubtful)
    with workshop() as folder:
        (folder / "probe.typ").write_text(lines)
        options = ["--pdf-standard=a-2b", "--diagnostic-format=short", "--font-path=fonts"]
        errors = quarto(folder, "typst", "compile", "probe.typ", *options).stderr
    numbers = re.findall(r"probe\.typ:(\d+):.*could not be displayed", errors)
    return [doubtful[int(number) // 2] for number in dict.fromkeys(numbers)]
