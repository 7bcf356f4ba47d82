"""YAML as plain data, without its traps.

Values stay text until a setting says what type it wants, so `title: 1.10` and a column named
`no` mean what they say. Only the items of a list, which may be data, are read as numbers here.
"""

import re
from itertools import chain
from typing import Any

import yaml

from crossexam.errors import UserError

MOST_VALUES = 500_000  # once aliases are expanded
MOST_DEPTH = 20
NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def parse_yaml(content: bytes) -> Any:
    try:
        depth = 0
        for event in yaml.parse(content, yaml.CBaseLoader):  # composing would overflow C's stack
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            check_depth(event, depth)
        root = yaml.compose(content, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1  # type: ignore[union-attr]
        raise UserError(
            f"line {line}: not valid YAML ({error.problem}). Indent with spaces, and put quotes "
            "round text that holds ': ' or starts with a symbol."
        ) from None
    except yaml.YAMLError:
        raise UserError("save this file as UTF-8 text, with no control characters.") from None
    check_size(root)
    return root and plain(root)


def check_depth(item: Any, depth: int) -> None:
    if depth > MOST_DEPTH:
        raise UserError(f"{place(item)}: nested more than {MOST_DEPTH} levels deep.")


def check_size(root: yaml.Node | None) -> None:
    """Count values before building any: a few aliases of aliases can stand for billions."""
    size, waiting = 0, [(root, 1)] if root else []
    while waiting and size <= MOST_VALUES:
        node, depth = waiting.pop()
        if isinstance(node, yaml.ScalarNode):
            size += len(node.value) // 100
            continue
        check_depth(node, depth)
        parts = [*chain(*node.value)] if isinstance(node, yaml.MappingNode) else node.value
        size += len(parts)
        waiting += [(part, depth + 1) for part in parts]
    if size > MOST_VALUES:
        raise UserError(f"holds over {MOST_VALUES:,} values. Put large data in a file.")


def plain(node: yaml.Node, in_list: bool = False) -> Any:
    if isinstance(node, yaml.MappingNode):
        return mapping(node)
    if isinstance(node, yaml.SequenceNode):
        return [plain(item, in_list=True) for item in node.value]
    text = node.value
    if node.style:  # type: ignore[attr-defined]
        return text
    if text in ("", "~", "null"):
        return None
    if in_list and NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() and len(text) < 19 else float(text)
    return {"true": True, "false": False}.get(text, text) if in_list else text


def mapping(node: yaml.MappingNode) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise UserError(f"{place(key)}: text that starts with {{ or [ needs quotes round it.")
        if key.value in entries:
            raise UserError(f"{place(key)}: '{key.value}' is given twice.")
        entries[key.value] = plain(value)
        if node.flow_style and key.value.count(")") > key.value.count("("):
            raise UserError(
                f"{place(key)}: inside {{ }}, a comma starts a new key ('{key.value}'). "
                "Put quotes round the text, or write one key on each line with no braces."
            )
    merged = entries.pop("<<", [])
    for base in merged if isinstance(merged, list) else [merged]:
        if not isinstance(base, dict):
            raise UserError(f"{place(node)}: << takes an alias of other settings, such as *name.")
        entries = base | entries
    return entries


def place(item: Any) -> str:
    return f"line {item.start_mark.line + 1}"
