"""Finding the secrets that have no shape of their own, by what stands before them, such as `password=`."""

import re
from collections.abc import Iterator

_NAME = (
    r"(?=[pstaPSTA])(?:pass(?:word|wd|phrase)|(?<=_)pass|pwd|secret(?:_key_base)?|token"
    r"|(?:api|access|private|account|secret)[ _-]?key)"
)
_VALUE = r"""(?P<value>"[^"\n]{4,2000}"|'[^'\n]{4,2000}'|[^\s"'`,;\\]{3,}[^\s"'`,;.\\])"""
_ODD = r"(?=\S{0,60}[\d!@#$%^&*_])"
_AFTER_A_CUE = [
    re.compile(r"://(?:[^\s/:@]{0,100}:|(?=[\w-]{20,200}@))(?P<value>[^\s/]{1,200})(?=@)"),
    re.compile(r"(?:Bearer|Basic|: token) (?P<value>(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{12,})"),
    re.compile(r"(?s)A[KS]IA[A-Z0-9]{16}.{1,200}?(?<![\w/+])(?P<value>(?![0-9a-f]{40})[A-Za-z0-9/+]{40})(?![\w/+])"),
    re.compile(r"[?&](?:sig|Signature|X-Amz-Signature)=(?P<value>[\w%+/=-]{16,})"),
    re.compile(
        rf"""-(?:-(?:password|token|api-key) {_ODD}|(?:u|-user) ["']?[\w.@-]{{1,60}}:{_ODD}(?!\d+\b)){_VALUE}"""
    ),
    re.compile(rf"mysql\w{{0,8}} [^\n]{{0,100}}?(?<= )-p{_VALUE}"),
    re.compile(
        rf"""{_NAME}(?:\\?["'])?(?:[ \t]{{0,20}}=(?!=)>?[ \t]{{0,20}}|:[ \t]{{0,20}}(?:(?=\\?["'])|{_ODD})"""
        rf"""|>(?=\S{{4,200}}</))(?:\\")?{_VALUE}""",
        re.I,
    ),
    re.compile(
        rf"""{_NAME}(?: (?:for|of|to|on)(?: \S{{1,40}}){{1,4}}?)? (?:is|was):? `?"""
        rf"""(?=["']|\S{{0,60}}[\d!@#$%^&*]){_VALUE}""",
        re.I,
    ),
]
_NO_SECRET = re.compile(r"""["']?(?:[$<]|\[secret|\{\{|os\.environ|[A-Za-z_.]+\(|(?:true|false|null|None)\b)""")
"""A placeholder, or code that fetches the secret."""


def spans(text: str) -> Iterator[tuple[int, int]]:
    for pattern in _AFTER_A_CUE:
        yield from (found.span("value") for found in pattern.finditer(text) if not _NO_SECRET.match(found["value"]))
