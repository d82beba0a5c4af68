"""Finding the keys and tokens that are known by their shape. Nothing here uses the network."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import re2

_KEY_LINE = r"(?:[\s>\"'+]|\\[nr])++(?:[A-Za-z0-9+/=]{20,}+|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+)"
# What the catalog lacks: our own tokens, and keys that were cut short, as by a subject's limit or a line's end.
_OURS = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    rf"(?:(?:(?!-----).)*+-----END [A-Z0-9 ]{{0,50}}-----|(?:{_KEY_LINE})++)"
    r"|(?<![A-Za-z0-9-])(?:jm\.[a-z0-9_]+\.cr_[0-9a-f]+\.[0-9a-f]+|(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])"
    r"|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|sk-|[sr]k_(?:live|test)_|AIza|ya29\.|ATATT|npm_|pypi-|hf_)"
    r"(?=[\w-]{0,60}?(?=[A-Za-z]{24}|[A-Za-z]{0,23}\d)[A-Za-z0-9]{12})[\w=.-]{15,}[\w=]"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+",
    re.DOTALL | re.ASCII,
)


def spans(text: str) -> Iterator[tuple[int, int]]:
    yield from (found.span() for found in _OURS.finditer(text))
    shapes, patterns = _catalog()
    data = text.encode("ascii", "replace")  # a byte for each character, so that offsets hold
    for number in patterns.Match(data) or ():
        shape, pattern = shapes[number], patterns.re(number)
        group = min(shape["group"], pattern.groups)
        for found in pattern.finditer(data):
            if found[group] and _is_random(found[group].decode(), shape["entropy"]):
                yield found.span(group)


@cache
def _catalog() -> tuple[list[dict[str, Any]], Any]:
    """Load the shapes into an RE2 filter, which tries only those whose fixed words occur, each in linear time."""
    shapes = json.loads((files("journeyman.redacting") / "catalog" / "shapes.json").read_bytes())
    patterns = re2.Filter()
    for shape in shapes:
        patterns.Add(shape["pattern"].encode())
    patterns.Compile()
    return shapes, patterns


def _is_random(value: str, least_entropy: float) -> bool:
    """Tell whether a value looks random. Words and names in code have no digits, and few capitals or only capitals."""
    shares = [count / len(value) for count in Counter(value).values()]
    mixed = len(value) / 4 < sum(map(str.isupper, value)) and not value.isupper()
    return (mixed or any(map(str.isdigit, value))) and -sum(each * math.log2(each) for each in shares) >= least_entropy
