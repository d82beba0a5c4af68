"""Finds identifiers, such as order numbers and versions. They must match exactly, apart from hyphens and capitals."""

import re

_IDENTIFIER = re.compile(
    r"(?<![\w$€£.,-])(?:(?![A-Za-z]\d\b)[A-Za-z]{1,10}(?:-[A-Za-z]{1,10}){0,2}-?\d+(?:-?[A-Za-z0-9]+)*+"
    r"|\d+(?:\.\d+){2,}|(?!(?:19|20)\d\d\b)\d{4,}(?:-\d+)*+)(?![\w,]\w|\w)"
)


def identifiers_in(text: str) -> set[str]:
    return {each.replace("-", "").casefold() for each in _IDENTIFIER.findall(text)}


def holds(text: str, identifier: str) -> bool:
    """Tell whether a text has this identifier, and not merely a longer one that begins or ends like it."""
    spelled = "[-, ]?".join(map(re.escape, identifier))
    before = r"(?<![\d.])" if identifier[0].isdigit() else r"(?<!\w)"
    return re.search(rf"{before}{spelled}(?!\w|\.\d)", text, re.IGNORECASE) is not None
