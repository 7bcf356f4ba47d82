"""Tables, words and boxes too big for the page."""

from itertools import combinations

import pytest

from crossexam.figures.names import Picture
from crossexam.pages import site
from crossexam.pages.rendering import render

PANEL = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 245 195">
<text y="190" font-size="9" font-family="DejaVu Sans">Axis</text></svg>"""
AWKWARD = """
{% set word = "speciesGentoo:SEX_MALE:flipper_length_mm" %}
## {{ word * 2 }}

{{ word * 4 }} and {{ (word * 4) | code }}

{{ table(["Model"] + ["A long heading"] * 12, [[word] + ["−1,234.56"] * 12] * 2) }}
{{ table([word | upper] * 4, [[word | code, "some words " * 30, word * 3, 1]]) }}
{% call table(["Row", "Value"], [["a", 1]] * 70) %}Longer than a page.{% endcall %}
{% call callout(word * 3) %}{{ "Longer than a page. " * 300 }}{% endcall %}
{{ listing("x = '" ~ word * 5 ~ "'", "python") }}

{% for room in range(1, 8) %}
```{=typst}
#pagebreak()
Filler #v(100% - {{ room }}cm)
```

### Near the foot

{% call figure([picture] * 7, alt=["A plot"] * 7) %}Tall.{% endcall %}

{% endfor %}
{% for length in range(40) %}
### Heading

{{ table(["a"], [["b"]] * length) if length is odd else "Word " * length }}

{% endfor %}
"""


@pytest.fixture
def written(desk):
    picture = Picture("one", PANEL, {})
    return desk.write(AWKWARD, desk.config({"title": "Long_title" * 9}), picture=picture)[0]


def test_on_paper_nothing_overlaps_or_leaves_the_margins(written, typesetting):
    pdf, _ = render(written["pdf"], "pdf")
    for boxes in typesetting(pdf):
        for a, b in combinations(boxes, 2):
            across, up = (min(a[i + 2], b[i + 2]) - max(a[i], b[i]) for i in (0, 1))
            assert across < 1.5 or up < 1.5, (a, b)


def test_on_a_phone_only_tables_scroll(desk, written, browser):
    source = written["html"]
    source.text = render(source, "html")[0].decode()
    page = browser.new_page(viewport={"width": 375, "height": 800})
    page.set_content(site.web_page(source, name="mine", stamp="", **desk.site))
    assert page.locator("h3").count() == 47
    assert page.evaluate("document.documentElement.scrollWidth") == 375
