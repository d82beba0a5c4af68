"""Choosing the words to quote: a sentence that tells something, with just enough around it."""

import re

from journeyman.language.passages import Span, is_question, sentences
from journeyman.language.terms import terms

QUOTE_LENGTH = 420
SLIGHT = 0.8
SHORT = 70
"""A sentence shorter than this seldom stands alone."""

_LINK = re.compile(r"<?https?://\S+|\[\d+\]:?")
_GREETING = re.compile(r"(?i:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b(?: [\w@.'-]+){0,3} ?[,!.:*]+\s*")
_COURTESY = re.compile(
    r"(?:hi|hello|hey|dear|(?:many )?thanks|thank you|thx|cheers|(?:best |kind )?regards)\b\W*(?:[^\W\d]+\W*){0,3}",
    re.I,
)
_CODE = re.compile(r"[a-z][A-Z]|[A-Za-z][./_(][A-Za-z]|[{}=<>$`]|\(\)|\);|[-.*#]{4}|^\[[A-Z]+\]$")
_LABEL = re.compile(r":\s*<?https?://\S+$")
_SIGNED = re.compile(r"(?:--|—|–)\s*[A-Z][a-z]+(?: [A-Z][a-z]+)?\.?")
_STILL_ASKING = re.compile(r"\b(?:I|me|my|please|wonder\w*|asking|urgent\w*)\b|\b(?:we|they) need\b", re.IGNORECASE)
_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
_LEANS_BACK = re.compile(r"(?:it|this|that|these|those|they|he|she|so|but|otherwise|however|instead)\b", re.IGNORECASE)


def without_links(text: str) -> str:
    return _LINK.sub(" ", text)


def substance(sentence: str, subject: str) -> float:
    """1 for prose. Less for what matches more often than it answers: "+1", code, a link's label, the subject again."""
    words = without_links(sentence)
    pieces = words.split()
    code = sum(len(piece) for piece in pieces if _CODE.search(piece))
    bare = sum(map(str.isalpha, words)) < 10
    label = len(pieces) <= 8 and _LABEL.search(sentence)
    echo = subject and len(set(terms(words)) - set(terms(subject))) <= ("://" in sentence) * 2
    return SLIGHT if bare or label or echo or 2 * code > sum(map(len, pieces)) else 1


class Sentences:
    """The sentences of one passage, and of what follows it, since an answer may run over a passage's end."""

    def __init__(self, text: str, passage: Span) -> None:
        self._text = text
        self._spans = [self._ungreeted(*span) for span in sentences(text, passage)]
        self._own = len(self._spans)
        self._spans += sentences(text, (passage[1], min(len(text), passage[1] + 2 * QUOTE_LENGTH)))

    def cores(self) -> list[Span]:
        """Each statement, and each question together with the statement that follows it."""
        cores = []
        for position, (start, end) in enumerate(self._spans[: self._own]):
            if self._tells(position):
                cores.append((start, end))
            elif is_question(self._text[start:end]) and self._tells(position + 1) and self._replies(position + 1):
                cores.append((start, self._spans[position + 1][1]))
        return cores

    def quote(self, core: Span, telling: set[Span]) -> Span:
        """The core, with what it leans on, what it introduces, and adjoining sentences that are also `telling`."""
        first = next(n for n, span in enumerate(self._spans) if span[0] == core[0])
        last = next(n for n, span in enumerate(self._spans) if span[1] == core[1])
        leans = _LEANS_BACK.match(self._at(first)) or (self._tells(first - 1) and self._at(first - 1).endswith(":"))
        if self._tells(first - 1) and (leans or self._spans[first - 1] in telling) and self._fits(first - 1, last):
            first -= 1
        while last + 1 < len(self._spans) and self._fits(first, last + 1):
            in_list = any(
                self._at(each).endswith(":") or _ITEM.match(self._at(each)) for each in range(first, last + 1)
            )
            listed = self._at(last).endswith(":") or (in_list and _ITEM.match(self._at(last + 1)))
            brief = self._spans[last][1] == core[1] or self._spans[last][1] - self._spans[first][0] < SHORT
            wanted = (
                self._spans[last + 1] in telling
                or _LEANS_BACK.match(self._at(last + 1))
                or (brief and self._same_paragraph(last + 1))
            )
            if not (listed or (wanted and self._tells(last + 1))):
                break
            last += 1
        start, end = self._spans[first][0], self._spans[last][1]
        # What it introduces is too long to quote whole.
        if self._at(last).endswith(":") and last + 1 < len(self._spans):
            opening = self._spans[last + 1][0]
            end = max(end, self._text.rfind("\n", opening, start + QUOTE_LENGTH))
        return start, start + len(self._text[start:end].rstrip())

    def _at(self, position: int) -> str:
        return self._text[slice(*self._spans[position])] if 0 <= position < len(self._spans) else ""

    def _tells(self, position: int) -> bool:
        words = without_links(self._at(position)).strip()
        return (
            any(map(str.isalnum, words))
            and not _SIGNED.fullmatch(words)
            and not is_question(words)
            and not _COURTESY.fullmatch(words)
        )

    def _replies(self, position: int) -> bool:
        """Someone who asks, and then says why or goes on asking, has not answered."""
        asks_on = is_question(self._at(position + 1)) and self._same_paragraph(position + 1)
        return not asks_on and not _STILL_ASKING.search(self._at(position))

    def _same_paragraph(self, position: int) -> bool:
        return self._text.count("\n", self._spans[position - 1][1], self._spans[position][0]) < 2

    def _fits(self, first: int, last: int) -> bool:
        return self._spans[last][1] - self._spans[first][0] <= QUOTE_LENGTH

    def _ungreeted(self, start: int, end: int) -> Span:
        greeting = _GREETING.match(self._text, start, end)
        return (greeting.end(), end) if greeting and greeting.end() < end else (start, end)
