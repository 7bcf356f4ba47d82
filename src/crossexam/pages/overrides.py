"""Jinja drops, without a word, text that an extending template has no place for. We object."""

from pathlib import Path

from jinja2 import Environment, nodes

from crossexam.errors import UserError, did_you_mean
from crossexam.pages import sources


def check_overrides(environment: Environment, template: str) -> None:
    paths = sources.lineage(template)
    if len(paths) < 2:
        return
    known: set[str] = set()
    for path in reversed(paths):
        tree = environment.parse(sources.body(path), filename=str(path))
        if path != paths[-1]:
            _check_top_level(path, tree, known)
        known |= {block.name for block in tree.find_all(nodes.Block)}


def _check_top_level(path: Path, parent: nodes.Node, known: set[str]) -> None:
    for node in parent.iter_child_nodes():
        if isinstance(node, nodes.If):
            _check_top_level(path, node, known)
        elif isinstance(node, nodes.Block) and node.name not in known:
            raise UserError(
                f"{path}, line {node.lineno}: the page has no section '{node.name}'. "
                + did_you_mean(node.name, sorted(known))
            )
        elif line := _first_shown_line(node):
            raise UserError(
                f"{path}, line {line}: this would not appear on the page. "
                "Move it between a {% block ... %} and its {% endblock %}."
            )


def _first_shown_line(node: nodes.Node) -> int | None:
    if isinstance(node, nodes.CallBlock | nodes.For | nodes.Include):
        return node.lineno
    for piece in node.nodes if isinstance(node, nodes.Output) else ():
        if not isinstance(piece, nodes.TemplateData):
            return piece.lineno
        if text := piece.data.lstrip():
            return piece.lineno + piece.data.removesuffix(text).count("\n")
    return None
