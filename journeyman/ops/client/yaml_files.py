"""Reads a file in YAML or JSON into a model. Each fault in it is given with its line."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from yaml.reader import ReaderError

from journeyman.outcomes import Refused, bad_input

MOST_VALUES, DEEPEST = 250_000, 20

M = TypeVar("M", bound=BaseModel)


def checked(shape: type[M], text: str, path: Path, if_empty: str) -> M:
    text = text.replace("\xa0", " ")  # as copied from a web page
    if sum(map(text.count, ",\n")) > MOST_VALUES:
        raise Refused("too-large", f"{path} has more than {MOST_VALUES:,} lines or values.", "Split it.")
    fields = _fields(text, path)
    if not isinstance(fields, dict) or not fields:
        raise Refused("bad-input", f"{path} lists nothing.", if_empty)
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        tree, faults = _tree(text), error.errors(include_url=False, include_input=False)
        placed = [{**fault, "loc": (*_line_of(tree, fault["loc"]), *fault["loc"])} for fault in faults]
        raise bad_input(placed, str(path)) from error


def _fields(text: str, path: Path) -> Any:
    as_json = None
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        as_json = error if path.suffix.lower() == ".json" else None
    except (ValueError, RecursionError):  # the YAML reader finds the line, but takes no tabs
        text = text.replace("\t", " ")
    try:
        return yaml.load(text, _AsWritten)
    except ReaderError as error:
        line, cause = text.count("\n", 0, error.position), "it has a control character"
    except yaml.MarkedYAMLError as error:
        line, cause = error.problem_mark.line if error.problem_mark else 0, str(error.problem)
        cause = "it has a tab, where YAML needs spaces" if "'\\t'" in cause else cause
    if as_json:
        line, cause = as_json.lineno - 1, as_json.msg
    raise Refused("bad-input", f"{path} line {line + 1} is not valid YAML or JSON: {cause}.", "Mend that line.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len({_folded(key) for key, _ in pairs}) < len(pairs):
        raise ValueError("a repeated key")
    return dict(pairs)


def _folded(key: str) -> str:
    return key.strip().lower()


def _tree(text: str) -> yaml.Node | None:
    try:
        tree: yaml.Node | None = yaml.compose(text.replace("\t", " "), _AsWritten)
    except yaml.YAMLError:  # a little JSON is not YAML, and its faults go without lines
        return None
    return tree


def _line_of(node: yaml.Node | None, steps: Sequence[str | int]) -> list[str]:
    """Return the line of a value, or of the entry that lacks it."""
    if node is None:
        return []
    line = node.start_mark.line
    for step in steps:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            named = node = node.value[step]
        elif isinstance(node, yaml.MappingNode):
            named, node = next(((key, value) for key, value in node.value if _folded(key.value) == step), (None, None))
        else:
            break
        line = named.start_mark.line if named else line
    return [f"line {line + 1},"]


class _AsWritten(yaml.SafeLoader):
    """A loader that keeps "No" a name and 0123 a phone number, and refuses a repeated key."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._values = 0
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """Limit depth and size. An alias counts in full, since a few lines of them can stand for billions."""
        mark, is_alias, before = self.get_mark(), self.check_event(yaml.AliasEvent), self._values
        self._depth += 1
        if self._depth > DEEPEST:
            raise _fault(f"it is more than {DEEPEST} levels deep", mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._values += self._sizes.get(node, MOST_VALUES) if is_alias else index is not None
        self._sizes.setdefault(node, self._values - before)
        if self._values > MOST_VALUES:
            raise _fault(f"it makes more than {MOST_VALUES:,} values", mark)
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault("a key must be a word", key.start_mark)
            if _folded(key.value) in seen:
                raise _fault(f"the key {key.value[:80]!r} is repeated", key.start_mark)
            seen.add(_folded(key.value))
        return node


def _fault(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


for _kind in ("bool", "int", "float", "timestamp"):
    _AsWritten.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)
