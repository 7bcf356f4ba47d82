"""The page text that a new course starts with."""

import re

from crossexam.pages import sources

_BLOCK = re.compile(
    r"\{%-?\s*block\s+(\w+)[^%]*%\}\n?((?:(?!\{%-?\s*block\b).)*?)\{%-?\s*endblock", re.DOTALL
)
_ADVICE = """\
{# Your text for this page, in Markdown. Each block is one section.
   - Reword any of them, then run snakemake. An empty block hides its section.
   - super() stands for crossexam's own wording, which follows the results. Write before or
     after it, or in its place.
   - Delete a block to go back to crossexam's. Upgrades never touch this file. #}
"""


def starter_text(template: str) -> str:
    """Plain prose is copied, ready to edit. Sections that hold results stay with us."""
    name = sources.ORIGINAL + template + sources.SUFFIX
    text = f'{{% extends "{name}" %}}\n{_ADVICE}'
    for block, words in _BLOCK.findall(sources.body(sources.lineage(name)[0])):
        own = "{{ super() }}\n" if re.search(r"\{[{%]", words) else words
        text += f"\n{{% block {block} %}}\n{own}{{% endblock %}}\n"
    return text
