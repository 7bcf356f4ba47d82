"""YAML as plain data, without its traps.

Values stay text until a setting says what type it wants, so `title: 1.10` and a column named
`no` mean what they say. Only the items of a list, which may be data, are read as numbers here.
"""

import re
from typing import Any

import yaml

from crossexam.errors import UserError

MOST_VALUES = 500_000  # once aliases are expanded
MOST_DEPTH = 20
NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def parse_yaml(text: str) -> Any:
    try:
        check_size(text)
        root = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1  # type: ignore[union-attr]
        raise UserError(
            f"line {line}: not valid YAML ({error.problem}). Indent with spaces, and put quotes "
            "round text that holds ': ' or starts with a symbol."
        ) from None
    except yaml.YAMLError:
        raise UserError("holds a control character, which YAML does not allow.") from None
    return root and plain(root)


def check_size(text: str) -> None:
    """Count values before building any: a few aliases of aliases can stand for billions."""
    count = 0
    sizes: dict[str | None, tuple[int, int]] = {}  # anchor -> its values and its depth
    opened: list[tuple[str | None, int]] = []
    deepest = [0]
    for event in yaml.parse(text, yaml.CBaseLoader):
        size, depth = 1, 0
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
            deepest.append(0)
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), size, depth = opened.pop(), 0, deepest.pop() + 1
            sizes[anchor] = count - before, depth
        elif isinstance(event, yaml.ScalarEvent):
            size += len(event.value) // 100
            sizes[event.anchor] = size, 0
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in sizes:
                raise UserError(f"{place(event)}: *{event.anchor} names nothing above it.")
            size, depth = sizes[event.anchor]
        count, deepest[-1] = count + size, max(deepest[-1], depth)
        if len(opened) + depth > MOST_DEPTH:
            raise UserError(f"{place(event)}: nested more than {MOST_DEPTH} levels deep.")
        if count > MOST_VALUES:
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
