"""Attribute paths, and the filters that directories send: `eq` tests, joined by `and`."""

from typing import Any, NamedTuple

from scim2_models import SCIMException, ScimFilter
from scim2_models import path as syntax

from journeyman.org.scim.resources import CORE
from journeyman.outcomes import Refused


class Path(NamedTuple):
    """An attribute path. `emails[type eq "work"].value` has all three parts."""

    attribute: str
    where: tuple["Test", ...]
    part: str | None


class Test(NamedTuple):
    path: Path
    value: str | bool | None
    """None where the path's own filter is the whole test."""


def parse(text: str) -> tuple[Test, ...]:
    try:
        return _tests(ScimFilter(text).ast)
    except (SCIMException, ValueError, RecursionError) as error:
        raise _unreadable(text) from error


def parse_path(text: str) -> Path:
    try:
        return _path(syntax.Path(text.strip()).ast)
    except (SCIMException, ValueError, RecursionError) as error:
        message = f"{text[:200]!r} is not an attribute's path."
        raise Refused("invalid-path", message, "See RFC 7644, section 3.5.2.") from error


def matches(resource: Any, tests: tuple[Test, ...]) -> bool:
    """Tell whether a resource, whose attribute names are in lower case, passes every test."""
    return isinstance(resource, dict) and all(_passes(resource, test) for test in tests)


def wanted(tests: tuple[Test, ...], attribute: str) -> str | None:
    return next(
        (test.value for test in tests if test.path.attribute == attribute and isinstance(test.value, str)), None
    )


def _passes(resource: dict[str, Any], test: Test) -> bool:
    held = resource.get(test.path.attribute)
    values = [each for each in (held if isinstance(held, list) else [held]) if each is not None]
    if test.path.where:
        values = [each for each in values if matches(each, test.path.where)]
    if test.value is None:
        return bool(values)
    values = [each.get(test.path.part or "value") if isinstance(each, dict) else each for each in values]
    if test.path.attribute == "externalid":  # the only one here whose case counts
        return test.value in values
    return str(test.value).casefold() in (str(each).casefold() for each in values if each is not None)


def _tests(node: syntax.FilterNode) -> tuple[Test, ...]:
    match node:
        case syntax.Comparison(op="eq", value=str() | bool()):
            str(node.value).encode()  # half of a surrogate pair can't be looked up
            return (Test(_path(node.attr_path), node.value),)
        case syntax.ValuePath():
            return (Test(_path(node), None),)
        case syntax.LogicalExpr(op="and"):
            return tuple(test for term in node.terms for test in _tests(term))
    raise _unreadable(str(node))


def _path(node: object) -> Path:
    match node:
        case syntax.AttrPath(attr=name, uri=uri, sub_attr=part):
            ours = uri is None or uri.lower() in (f"{CORE}:user", f"{CORE}:group")
            return Path((name if ours else f"{uri}:{name}").lower(), (), part and part.lower())
        case syntax.ValuePath(sub_attr=part):
            return Path(_path(node.attr_path).attribute, _tests(node.val_filter), part and part.lower())
    raise ValueError("It names no attribute.")


def _unreadable(text: str) -> Refused:
    return Refused("invalid-filter", f"Can't filter by {text[:200]!r}.", "Use `eq` tests, joined by `and`.")
