"""Users' text stays text, wherever a template puts it. Quarto and Chromium are the judges."""

import io
import random
import re
import string
from pathlib import Path

import pytest
from pypdf import PdfReader

from crossexam.errors import UserError
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, draw, kind
from crossexam.pages import site
from crossexam.pages.environment import environment
from crossexam.pages.glyphs import missing_characters
from crossexam.pages.rendering import render
from crossexam.pages.state import Written
from crossexam.pages.text import to_html, to_plain

LABEL = """σ a_b $x$ @smith <b>c</b> {{< env HOME >}} "Ann's" \\n `d` | *e* #f"""
TRICKS = [
    *("1. a", "- a", "+ a", "= a", "/ a: b", "# a", "> a", "a -- b --- c...", "a // b /* c", "-1"),
    *("a~b", "&amp;", "[a](b)", ":::", "```", "</script>", "<!-- a", ">}}", "{{{< a >}}}", "a-?b"),
    *("https://a.b/c", '<img src="files/1.svg">', "{% raw %}", "?@fig-a", "\\u{41}", "^[a]"),
]
_rng = random.Random(5)
TRICKS += ["".join(_rng.choices(string.punctuation + "ab1", k=8)) for _ in range(40)]

EVERYWHERE = """
## Heading {{ label }}

{% macro joined() %}*Macro* {{ [label] | join }}{% endmacro %}
Paragraph {{ label }} {{ "%s" | format(joined() ~ " Joined " ~ label) }} Code {{ label | code }}

{% call figure(picture, alt="Alt " ~ label) %}Caption {{ label }}{% endcall %}
{% call table(["Head " ~ label], [["Cell " ~ label]]) %}Table {{ label }}{% endcall %}
{% call callout("Callout " ~ label) %}Body{% endcall %}
{% call reveal("Reveal " ~ label) %}Body{% endcall %}
{{ listing("Listing " ~ label, "python") }}
{% call widget("echo", ["</script>", label]) %}Waiting{% endcall %}

{% for trick in tricks %}
{{ trick }}

{% endfor %}
{{ table(["a", "b"], tricks | batch(2, "")) }}
"""
PLACES = ["Title", "Heading", "Paragraph", "Macro", "Joined", "Code", "Caption", "Head", "Cell"]
PLACES += ["Table", "Callout", "Reveal", "Listing"]


@kind
def labelled(results, names):
    yield Plot("only", canvas(names.label("x")))


@pytest.fixture
def written(desk):
    Path("templates/widgets").mkdir(parents=True)
    Path("templates/widgets/echo.js").write_text("element.textContent = data.join('');")
    picture = draw("labelled", None, Names({"x": f"Axis {LABEL}"}))["only"]
    config = desk.config({"title": f"Title {LABEL}"})
    return desk.write(EVERYWHERE, config, label=LABEL, tricks=TRICKS, picture=picture)[0]


def test_in_a_web_page(desk, written, browser):
    source = written["html"]
    source.text = render(source, "html")[0].decode()
    page = browser.new_page()
    page.set_content(site.web_page(source, name="mine", stamp="", **desk.site))
    text = page.inner_text("main")
    assert [place for place in PLACES if f"{place} {LABEL}" not in text] == []
    assert page.title() == f"Title {LABEL}"
    assert page.get_attribute("img", "alt") == f"Alt {LABEL}"
    assert page.inner_text(".widget") == f"</script>{LABEL}"
    assert page.inner_text("em") == "Macro"  # the template's own markup still works
    for selector in (".text > p", "tbody th, tbody td"):
        assert set(TRICKS) <= set(page.locator(selector).all_text_contents())


def test_in_a_pdf(written):
    pdf = PdfReader(io.BytesIO(render(written["pdf"], "pdf")[0]))
    text = squeezed("".join(page.extract_text() for page in pdf.pages))
    assert [place for place in [*PLACES, "Axis"] if squeezed(place + LABEL) not in text] == []
    assert [trick for trick in TRICKS if text.count(squeezed(trick)) < 2] == []
    assert pdf.metadata.title == f"Title {LABEL}"


def squeezed(text):
    return re.sub(r"\s", "", text)


def test_a_character_that_no_font_has_is_reported():
    unassigned = "\u0378"
    written = Written("mine.qmd.j2", "σ größe ≥ ☃", {"files/1.svg": f"<text>{unassigned}</text>"})
    assert missing_characters(written) == [unassigned]


def test_a_mistake_that_only_quarto_sees_names_the_file_and_line(desk):
    written = desk.write("Write to @smith.\n\n![This](images/gone.png)\n\n$$\n\\sigmaa\n$$")[0]
    with pytest.raises(UserError, match=r"^templates/mine\.qmd\.j2, line 3: .*images/gone\.png"):
        render(written["pdf"], "pdf")
    body, notices = render(written["html"], "html")
    assert notices[0].startswith("templates/mine.qmd.j2, line 6: the formula \\sigmaa")
    with pytest.raises(UserError, match=r"^templates/mine\.qmd\.j2, line 3: .*images/gone\.png"):
        site.web_page(Written("mine.qmd.j2", body.decode()), name="mine", stamp="", **desk.site)


def test_without_quarto():
    text = environment().from_string("<p>{{ 'x ' ~ label }}</p>").render(label="<b> & _")
    assert to_html(text) == "<p>x &lt;b&gt; &amp; _</p>"
    assert to_plain(text) == "<p>x <b> & _</p>"
